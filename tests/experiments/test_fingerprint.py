import collections
import functools
import importlib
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


@pytest.mark.parametrize(
    "source",
    [
        "def settings(): return settings.heat\nsettings.heat = HEAT",
        "settings = collections.defaultdict(lambda: HEAT)",
        "class Rule(typing.NamedTuple):\n def __call__(self): return HEAT\nsettings = Rule()",
        "settings = functools.update_wrapper(functools.partial(max, HEAT), max)",
        "class Scaled:\n __call__ = __wrapped__ = max\nsettings = Scaled()\nsettings.by = HEAT",
        "class Live:\n __reduce_ex__ = None\nsettings = Live()\nsettings.heat = HEAT",
        "settings = type(int.__dict__)({'heat': HEAT})",
        "def settings():\n from helpers import heat",
        "def settings():\n import helpers, os\n return helpers.heat",
        "import helpers\nsettings = (lambda module: lambda: module.heat)(helpers)",
        "import helpers\nsettings = functools.partial(print, config=helpers)",
    ],
)
def test_a_setting_counts_wherever_it_hides(source, tmp_path, monkeypatch):
    (tmp_path / "helpers.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    helpers, digests = importlib.import_module("helpers"), set()
    for helpers.heat in (1, 2, 1):
        typed = source.replace("HEAT", str(helpers.heat))
        digests.add(of(f"import collections, functools, typing\n{typed}"))
    del sys.modules["helpers"]
    assert len(digests) == 2


def test_a_network_of_objects_counts_by_its_shape():
    class Node:
        pass

    def ring(size, marked):
        nodes = [Node() for _ in range(size)]
        for index, node in enumerate(nodes):
            node.place, node.marked = index, index == marked
            node.near = {nodes[index - step] for step in (1, 2, size - 1)}
        return nodes[0]

    assert fingerprint(ring(1200, 600)) == fingerprint(ring(1200, 600))
    assert fingerprint(ring(40, 20)) != fingerprint(ring(40, 21))


def test_order_counts_and_sharing_does_not():
    first, second = [[[[1]]]], [[[[2]]]]
    assert fingerprint([first, second]) != fingerprint([second, first])
    assert fingerprint(collections.namedtuple("Pair", "a b")(1, 2)) == fingerprint((1, 2))
    assert fingerprint([first, first]) == fingerprint([first, [[[[1]]]]])
