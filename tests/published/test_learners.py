"""The learners against the founding papers, through the experiments of `examples/published.py`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gtsolve as gt
from examples import published

ALL_BUT_ONE = 49 / 50


@pytest.mark.parametrize("name", ["grid-game-1", "grid-game-2"])
def test_by_default_nash_q_ends_on_an_equilibrium_path(name):
    assert gt.success_rate(gt.make(name), "nash-q", steps=100_000, records=1) >= ALL_BUT_ONE


@pytest.mark.parametrize("solver", ["nash-q", "wolf-phc"])
def test_by_default_two_agents_with_five_actions_find_a_shortest_path(solver):
    game = gt.make("path-finding", actions=5)
    assert gt.success_rate(game, solver, "shortest-path", steps=100_000, records=1) >= ALL_BUT_ONE


@pytest.mark.parametrize(
    ("solver", "steps"), [("minimax-q", 10_000), ("nash-q", 10_000), ("wolf-phc", 1_000_000)]
)
def test_by_default_tag_2x2_is_played_evenly(solver, steps):
    assert published.even_tag_rate(solver, steps) >= ALL_BUT_ONE


def test_the_exact_soccer_score_is_what_littmans_test_would_count():
    game, rng = gt.make("soccer"), np.random.default_rng(0)
    policy = gt.Policy.of(game, [[0.1, 0.1, 0.1, 0.6, 0.1], [0.2] * 5])
    lengths, episodes = np.unique(rng.geometric(0.1, 40_000), return_counts=True)
    goals, steps = np.zeros(2), 0
    for length, count in zip(lengths.tolist(), episodes.tolist()):
        played = gt.play(game, policy, count, episode_length=length, seed=length)
        goals, steps = goals + count * played.wins, steps + count * played.length
    counted = 100 * goals[0] / goals.sum(), 100_000 * goals.sum() / steps
    assert_allclose(published.soccer_score(game, policy), counted, rtol=0.03)


@pytest.mark.parametrize(
    ("name", "least", "most"), [("QR", 0, 1), ("QQ", 0, 1), ("MR", 10, 100), ("MM", 25, 100)]
)
def test_a_challenger_routs_q_learning_but_not_minimax_q(name, least, most):
    solver, opponent, (against_random, _), _ = published.LITTMAN[name]
    trials = [published.littman_trial(solver, opponent, seed) for seed in range(3)]
    won = np.median(trials, axis=0)[:, 0]
    assert won[0] == pytest.approx(against_random, abs=1)
    assert least <= won[1] <= most


@pytest.mark.parametrize("objective", ["utilitarian", "egalitarian"])
def test_correlated_q_scores_117_in_grid_game_3(objective):
    assert_allclose(published.grid_game_3_scores(objective), 117, atol=1)


def test_wolf_phc_converges_in_three_player_pennies_at_ratio_3_and_not_at_2():
    assert published.late_distance("three-player-pennies", ratio=3) < 0.05
    assert published.late_distance("three-player-pennies", ratio=2) > 0.25


def test_a_constant_rate_tracks_a_drifting_bandit_better_than_averaging():
    constant, averaging = (
        published.bandit_reward(rate, 10) for rate in (0.1, gt.Schedule.decay(1))
    )
    assert constant > 1.05 * averaging > 0


def test_the_command_prints_rows_that_the_manual_holds(capsys, pytestconfig):
    published.main(["correlated_q"])
    page = (pytestconfig.rootpath / "docs" / "published.md").read_text(encoding="utf-8")
    rows = capsys.readouterr().out.splitlines()
    assert len(rows) > 2
    assert set(rows) <= set(page.splitlines())


def test_an_unknown_part_is_refused():
    with pytest.raises(SystemExit, match="No part is called 'chess'"):
        published.main(["chess"])
