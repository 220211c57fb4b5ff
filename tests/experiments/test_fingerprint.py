import functools
import os
import subprocess
import sys

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.experiments.fingerprint import fingerprint

SOURCE = """
import dataclasses, functools, threading, numpy as np, gtsolve as gt
WEIGHTS = {"heat": 2}
@functools.cache
def scale(n): return 3 * n if n < 2 else scale(n - 1)
def rule(game, floor=4):
    return [np.exp(x) * WEIGHTS["heat"] * scale(1) for x in game if x in {"p", "q", "r"}]
@dataclasses.dataclass(frozen=True)
class Mine(gt.Solver):
    name = "mine"
    heat: float = 5
    @property
    def exploration(self): return 0.6
    @gt.compiled
    def update(self, stage): stage.values[0] = 7
class Walk:
    def __init__(self, size):
        self.size, self.rng, self.lock = size, np.random.default_rng(), threading.Lock()
    @classmethod
    def step(cls): return 8
def make(k): return lambda run: k
settings = [rule, Mine(), Walk(9), make(10), functools.partial(rule, floor=11),
            gt.Schedule.decay(1, 12), np.arange(13), gt.as_solver(rule, players=14)]
"""


def of(source):
    scope = {"__name__": "notebook"}
    exec(source, scope)
    return fingerprint(scope["settings"])


def test_equal_settings_are_recognised_in_another_process_and_on_other_lines():
    code = f"scope = {{'__name__': 'notebook'}}; exec({SOURCE!r}, scope)\n"
    code += (
        "from gtsolve.experiments.fingerprint import fingerprint as f; print(f(scope['settings']))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "5"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == of(SOURCE) == of("\n\n# moved\n" + SOURCE)


CHANGES = ['": 2', "3 * n", "floor=4", "float = 5", "0.6", "= 7", "return 8", "(9", "(10", "=11"]


@pytest.mark.parametrize("part", [*CHANGES, ", 12", "(13", "=14", "np.exp", '"q"'])
def test_any_change_to_a_users_code_or_data_counts(part):
    words = {"np.exp": "np.log", '"q"': '"z"', "3 * n": "3 + n"}
    assert of(SOURCE.replace(part, words.get(part, part + "1"))) != of(SOURCE)


def test_a_variable_that_only_shares_an_attributes_name_does_not_count():
    assert of(SOURCE + "exp = 1") == of(SOURCE)


def test_a_helper_module_of_the_users_counts_by_its_content():
    helpers = type(sys)("helpers")
    scope = {"helpers": helpers}
    exec("def rule(): return helpers.heat", scope)
    digests = set()
    for helpers.heat in (1, 2, 1):
        digests.add(fingerprint(scope["rule"]))
    assert len(digests) == 2


def test_a_cached_value_or_the_type_of_a_number_does_not_count():
    game = gt.make("matching-pennies", discount=0.5)
    before = fingerprint(functools.partial(print, game, 1))
    assert game.is_zero_sum
    assert fingerprint(functools.partial(print, game, np.float64(1))) == before
