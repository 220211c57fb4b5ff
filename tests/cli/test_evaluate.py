import json

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.experiments.folder import lock

LEARN = ("learn", "soccer:rows=2,columns=3", "minimax-q")


def test_a_stored_run_gets_the_grade_that_learn_printed(cli, tmp_path):
    learned = json.loads(cli(*LEARN, "--steps", 2000, "--out", tmp_path / "run", "--json")[1])
    gt.compare(gt.make("matching-pennies"), "phc", seeds=1, steps=1, out=tmp_path / "run")
    status, output, _ = cli("evaluate", tmp_path / "run", "--json")
    assert status == 0
    assert json.loads(output)["gains"] == learned["gains"]


@pytest.mark.parametrize("solved", [("big-match",), ("chicken", "correlated")])
def test_a_policy_that_solve_stored_is_graded_as_an_equilibrium(cli, tmp_path, solved):
    assert cli("solve", *solved, "--out", tmp_path / "policy.gts")[0] == 0
    graded = json.loads(cli("evaluate", tmp_path / "policy.gts", solved[0], "--json")[1])
    assert graded["exploitability"] < 1e-8


def test_a_policys_table_is_refused_with_the_suffix_to_use(cli, tmp_path):
    cli("solve", "chicken", "--out", tmp_path / "policy.csv")
    assert "store a policy as .gts" in cli("evaluate", tmp_path / "policy.csv", "chicken")[2]


def test_learn_goes_on_with_the_run_in_its_folder_and_refuses_another(cli, tmp_path):
    assert cli(*LEARN, "--steps", 700, "--seed", 4, "--out", tmp_path)[0] == 0
    assert cli(*LEARN, "--steps", 2000, "--out", tmp_path)[0] == 0
    for change, named in [(("--seed", 5), "seed"), (("--exploration", 0.123), "agents")]:
        status, _, errors = cli(*LEARN, *change, "--out", tmp_path)
        assert status == 2
        assert f"differs in its {named}" in errors
    assert "already at step 2,000" in cli(*LEARN, "--steps", 700, "--out", tmp_path)[2]
    straight = gt.learn(gt.make("soccer", rows=2, columns=3), "minimax-q", 2000, seed=4)
    np.testing.assert_equal(gt.load(tmp_path).q, straight.q)


def test_learn_keeps_out_of_a_folder_in_which_another_run_is_under_way(cli, tmp_path):
    with lock(tmp_path / "run.gts"):
        status, _, errors = cli(*LEARN, "--steps", 10, "--out", tmp_path)
    assert status == 2
    assert "Another run is under way" in errors


def test_a_policy_is_graded_in_the_game_that_is_named(cli, tmp_path):
    file = tmp_path / "policy.gts"
    gt.save(gt.Policy([[1, 0], [0.5, 0.5]]), file)
    assert "Exploitability 0.5\n" in cli("evaluate", file, "matching-pennies")[1]
    for game, message in [((), "Name the game"), (("soccer",), "policy")]:
        status, _, errors = cli("evaluate", file, *game)
        assert status == 2
        assert message in errors


@pytest.mark.parametrize(
    ("name", "message"),
    [("game.gts", "not a run or a policy"), ("absent.gts", "No such file"), ("", "holds neither")],
)
def test_anything_else_is_refused(cli, tmp_path, name, message):
    gt.save(gt.make("matching-pennies"), tmp_path / "game.gts")
    status, _, errors = cli("evaluate", tmp_path / name)
    assert status == 2
    assert message in errors
