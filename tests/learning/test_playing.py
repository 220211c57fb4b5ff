import numpy as np
import pytest
from numpy.testing import assert_allclose

import gtsolve as gt
from gtsolve.learning import episode

RPS = gt.make("rock-paper-scissors")
ROCK, PAPER, SCISSORS = np.eye(3)


def test_playouts_count_wins_draws_and_returns():
    result = gt.play(RPS, [ROCK, [0.2, 0.3, 0.5]], episodes=50_000, seed=0)
    assert_allclose([*result.wins, result.draws], [0.5, 0.3, 0.2], atol=0.01)
    assert_allclose(result.returns, [0.2, -0.2], atol=0.02)
    assert (result.episodes, result.length) == (50_000, 1)


def test_a_correlated_policy_is_played_from_its_joint_distribution():
    chicken = gt.make("chicken")
    lights = gt.Policy.of(chicken, [[0.5, 0.5]] * 2, joint=[0, 0.5, 0.5, 0])
    assert gt.play(chicken, lights, seed=0).draws == 0
    assert gt.play(chicken, [lights, lights], seed=0).draws == pytest.approx(0.5, abs=0.05)


def test_a_run_is_played_without_exploring(corridor):
    run = gt.learn(corridor(), "q-learning", 2000, seed=0)
    assert gt.play(corridor(), run, 20).length == gt.play(corridor(), run.policy, 20).length == 4


def test_a_tournament_plays_both_seats():
    result = gt.tournament(RPS, {"rock": ROCK, "paper": PAPER, "scissors": SCISSORS}, episodes=3)
    assert result.wins.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    assert "100.0%" in repr(result)


def test_an_episode_follows_the_rules(soccer):
    moves = episode(soccer, "random", steps=5000, seed=2)
    assert soccer.start[soccer.index(moves[0].state)] > 0
    assert [move.next_state for move in moves] == [*(move.state for move in moves[1:]), None]
    for state, actions, rewards, after in moves:
        assert (after, rewards) in [outcome[1:] for outcome in soccer.outcomes(state, actions)]


@pytest.mark.parametrize("success", ["equilibrium", "shortest-path"])
def test_success_tells_a_trained_agent_from_an_untrained_one(success):
    world = gt.make("grid-world")
    assert gt.success_rate(world, "q-learning", success, seeds=3, steps=50_000) == 1
    assert gt.success_rate(world, "q-learning", success, seeds=3, steps=3) == 0


def test_a_solution_and_a_plan_can_be_played(soccer):
    assert gt.play(RPS, gt.solve(RPS), seed=0).draws == pytest.approx(1 / 3, abs=0.05)
    assert gt.play(soccer, [gt.solve(soccer), "random"], seed=0).wins[0] > 0.95
