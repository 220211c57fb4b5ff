"""Plugins from other distributions, found through real entry points in a fresh process."""

import json
import os
import subprocess
import sys
from typing import Literal

import pytest

import gtsolve as gt

SOLVER = """
import gtsolve as gt

@gt.hookimpl
def gtsolve_solvers():
    return [gt.as_solver(lambda game: [[1, 0], [0, 1]], name={name!r})]
"""
PLUGINS = {
    "a-crash": "raise RuntimeError('no licence')",
    "a-nonsense": "import gtsolve as gt\n@gt.hookimpl\ndef gtsolve_solvers(): return [42]",
    "a-typo": "import gtsolve as gt\n@gt.hookimpl\ndef gtsolve_solver(): return []",
    "a-unmarked": "def gtsolve_solvers(): return []",
    "a-alias": SOLVER.format(name="x").replace("name=", "aliases=None, name="),
    "good": SOLVER.format(name="corner"),
    "squatter": SOLVER.format(name="maximin"),
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    for distribution, source in PLUGINS.items():
        module = distribution.replace("-", "_")
        (site / f"{module}.py").write_text(source)
        info = site / f"{module}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[gtsolve]\nsame_name = {module}\n")

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            [sys.executable, *words], env=environment, capture_output=True, text=True, check=False
        )

    return run


def test_broken_plugins_are_listed_and_hide_no_others(python):
    listed = json.loads(python("-m", "gtsolve", "list", "--json").stdout)
    origins = {(each["name"], each["distribution"]) for each in listed["solvers"]}
    assert {("corner", "good"), ("maximin", "gtsolve"), ("maximin", "squatter")} <= origins
    errors = {each["distribution"]: each["error"] for each in listed["broken"]}
    assert set(errors) == {"a-alias", "a-crash", "a-nonsense", "a-typo", "a-unmarked"}
    assert "no licence" in errors["a-crash"]
    assert "returned 42, not a Solver" in errors["a-nonsense"]


def test_a_clash_names_both_distributions_and_spares_the_default(python):
    clash = python("-m", "gtsolve", "solve", "matching-pennies", "maximin")
    assert clash.returncode == 2
    assert "of squatter" in clash.stderr
    assert "of gtsolve" in clash.stderr
    assert "Nash equilibrium" in python("-m", "gtsolve", "solve", "matching-pennies").stdout


def test_listing_imports_no_heavy_library(python):
    script = "import sys; from gtsolve.cli import main; main(['list']); print(*sys.modules)"
    imported = set(python("-c", script).stdout.splitlines()[-1].split())
    assert "gtsolve_plugins.solvers.cvxpy_maximin" in imported
    assert not imported & {"cvxpy", "nashpy", "matplotlib", "pandas", "dask", "numba", "scipy"}


def test_a_registered_recipe_has_its_options_checked(register):
    def lottery(prize: float, tickets: int = 2, kind: Literal["fair", "rigged"] = "fair"):
        return gt.StageGame([[prize] * tickets])

    hook = gt.hookimpl(lambda: [gt.Recipe("lottery", lottery)])
    register(type("Plugin", (), {"gtsolve_environments": staticmethod(hook)}))
    assert gt.make("Lottery", prize=3, tickets=4.0).shape == (4,)
    assert gt.make("lottery", prize=3, discount=0.5).discount == 0.5
    for options, message in [
        ({}, "needs the option prize"),
        ({"prize": "big"}, "prize of lottery must be a number"),
        ({"prize": 1, "tickets": 1.5}, "must be a whole number"),
        ({"prize": 1, "ticket": 1}, "Did you mean 'tickets'"),
        ({"prize": 1, "kind": "odd"}, "'fair' or 'rigged'"),
    ]:
        with pytest.raises(gt.InputError, match=message):
            gt.make("lottery", **options)


def test_a_recipe_that_builds_no_game_is_named(register):
    hook = gt.hookimpl(lambda: [gt.Recipe("empty", lambda: None)])
    register(type("Plugin", (), {"gtsolve_environments": staticmethod(hook)}))
    with pytest.raises(gt.PluginError, match="not a game"):
        gt.make("empty")
