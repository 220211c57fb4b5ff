import json
from fractions import Fraction

import numpy as np

from gtsolve.cli.output import print_json


def test_what_json_has_no_type_for_becomes_null_or_text(capsys):
    arrays = {1: np.array([[0.5, np.nan]]), "whole": np.arange(2), "one": np.float32(np.inf)}
    print_json({'a "name"': arrays, "exact": (Fraction(1, 3), np.float64(2), "\x1b")})
    assert json.loads(capsys.readouterr().out) == {
        'a "name"': {"1": [[0.5, None]], "whole": [0, 1], "one": None},
        "exact": ["1/3", 2, "\x1b"],
    }
