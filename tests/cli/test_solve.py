import csv
import json

import pytest

import gtsolve as gt


def document(cli, *words):
    status, output, errors = cli("solve", *words, "--json")
    assert status == 0, errors
    return json.loads(output)


def test_a_matrix_game_is_solved_with_its_labels(cli):
    found = document(cli, "rock-paper-scissors")
    assert found["strategies"][0] == pytest.approx([1 / 3] * 3)
    assert [label.lower() for label in found["actions"][0]] == ["rock", "paper", "scissors"]


def test_a_solver_takes_options(cli):
    assert document(cli, "chicken", "correlated:coarse=true")["concept"] == "coarse"


def test_a_stochastic_game_is_solved_with_its_labels(cli):
    found = document(cli, "soccer")
    start = found["states"].index([1, 3, 2, 1, 0])
    assert found["state_values"][start][0] == pytest.approx(0.218484, abs=5e-7)
    assert found["exploitability"] <= found["error_bound"] < 1e-9


def test_a_game_is_built_with_the_discount_that_is_given(cli):
    assert document(cli, "big-match", "--discount", 0.5)["values"] == pytest.approx([1, -1])


def test_each_player_of_a_named_game_may_have_its_own_discount(cli):
    assert document(cli, "nosde", "--discount", "0.5,0.9")["discount"] == [0.5, 0.9]
    assert document(cli, "chicken", "--discount", "1,0.5", "--horizon", 2)["discount"] == [1, 0.5]


def test_a_horizon_or_a_discount_repeats_a_matrix_game(cli):
    once = document(cli, "prisoners-dilemma")["values"][0]
    assert document(cli, "prisoners-dilemma", "--horizon", 4)["values"][0] == 4 * once
    repeated = document(cli, "prisoners-dilemma", "--discount", 0.5)
    assert repeated["values"][0] == pytest.approx(2 * once)
    assert document(cli, "soccer", "--discount", 1, "--horizon", 2)["horizon"] == 2


def test_the_summary_says_that_a_shortfall_ends_the_game(cli, tmp_path):
    table = tmp_path / "game.csv"
    table.write_text("state,a_me,u_me,phi_on\non,work,1,0.5\non,rest,0,1\n")
    status, output, errors = cli("solve", table, "--discount", 0.8)
    assert status == 0, errors
    assert "can end after 1 of its 2 joint actions" in output
    assert "short of 1 by 0.5" in output
    assert "can end" not in cli("solve", "nosde")[1]


@pytest.mark.parametrize(("game", "chance"), [("big-match", 10 / 11), ("matching-pennies", 0.5)])
def test_the_policy_is_exported(cli, tmp_path, game, chance):
    assert cli("solve", game, "--out", tmp_path / "policy.csv")[0] == 0
    _, row, *_ = csv.reader((tmp_path / "policy.csv").read_text().splitlines())
    assert float(row[1]) == pytest.approx(chance)


def test_the_policy_does_not_replace_the_game(cli, tmp_path):
    (game := tmp_path / "game.csv").write_text("1,-1\n-1,1\n")
    status, _, errors = cli("solve", game, "--out", game)
    assert (status, game.read_text()) == (2, "1,-1\n-1,1\n")
    assert "would replace the game" in errors


def test_a_stored_game_takes_a_discount(cli, tmp_path):
    gt.save(gt.StageGame.zero_sum([[3]]), tmp_path / "game.gts")
    assert document(cli, tmp_path / "game.gts", "--discount", 0.5)["values"] == pytest.approx(
        [6, -6]
    )


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["nosde", "nash"], 1, "cycles"),
        (["nosde", "logit:solver=1"], 2, "no option 'solver'"),
        (["nosde", "nash", "--out", "policy.doc"], 2, "must end in .csv"),
        (["game.csv", "-o", "path=1"], 2, "no option 'path'"),
        (["soccer", "--horizon", "1e30"], 2, "1e30 is too large"),
        ([f"soccer:discount={10**400}"], 2, "discount"),
        (["socer"], 2, "Did you mean 'soccer'"),
        (["soccer", "--discount", "2"], 2, "between 0 and 1"),
        (["soccer", "--discount", "high"], 2, "discount"),
        (["soccer", "--discount", "1"], 2, "go on for ever"),
        (["soccer", "--horizon", "0"], 2, "horizon"),
        (["position-balancing"], 2, "no model"),
    ],
)
def test_a_failure_gets_a_message_and_a_status(cli, words, status, message):
    found, output, errors = cli("solve", *words)
    assert (found, output) == (status, "")
    assert message in errors
