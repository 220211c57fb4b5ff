"""What holds for every adaptive solver, and for every learner's defaults."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt
from gtsolve.testing.strategies import stage_games, stochastic_games

MAXIMISERS = [
    "greedy",
    "boltzmann",
    "friend",
    "belief",
    "regret-matching",
    "wolf-q",
    "phc",
    "wolf-phc",
]
ADAPTIVE = [*MAXIMISERS, "fixed"]


def scaled(game, factor):
    return game.replace(dynamics=game.dynamics._replace(rewards=game.dynamics.rewards * factor))


@pytest.mark.parametrize("solver", ADAPTIVE)
@settings(max_examples=20)
@given(game=stage_games() | stochastic_games())
def test_a_harsh_game_gives_a_policy_and_finite_values(solver, game):
    run = gt.learn(game, solver, 500, seed=0, records=1)
    for strategies, legal in zip(run.policy.strategies, run.game.legal):
        assert_allclose(strategies.sum(axis=1), 1)
        assert strategies.min() >= 0
        assert not strategies[~legal].any()
    assert np.isfinite(run.values).all()


@pytest.mark.parametrize("solver", [*ADAPTIVE, "minimax-q", "nash-q", "ce-q"])
@settings(max_examples=12)
@given(seed=st.integers(0, 999), power=st.integers(-200, 200), zero_sum=st.booleans())
def test_the_policy_does_not_depend_on_the_scale_of_the_rewards(solver, seed, power, zero_sum):
    levels = 3 if seed % 2 else None
    game = gt.make("random-game", ragged=True, zero_sum=zero_sum, levels=levels, seed=seed)
    plain, other = (
        gt.learn(each, solver, 2000, seed=seed) for each in (game, scaled(game, 2.0**power))
    )
    assert_allclose(other.policy.strategies, plain.policy.strategies, atol=1e-9)
    assert_allclose(other.values / 2.0**power, plain.values, atol=1e-9)


@pytest.mark.parametrize("solver", MAXIMISERS)
def test_alone_a_learner_finds_the_shortest_way(solver):
    assert (
        gt.success_rate(gt.make("grid-world"), solver, "shortest-path", seeds=3, steps=100_000) == 1
    )


@pytest.mark.parametrize("solver", MAXIMISERS)
def test_a_learner_comes_to_exploit_a_biased_opponent(solver):
    rivals = [solver, gt.Agent.fixed([0.6, 0.3, 0.1])]
    run = gt.learn(gt.make("rock-paper-scissors"), rivals, 200_000, seed=0)
    assert run.policy.at(0)[0]["Paper"] > 0.95


@pytest.mark.parametrize(
    "solver", ["greedy", "boltzmann", "wolf-q", "phc", "wolf-phc", "regret-matching"]
)
def test_exploring_does_not_keep_learners_colliding_in_grid_game_2(solver):
    game = gt.make("grid-game-2")
    # Colliding for ever is exploitable by 149: it loses 100, where going up earns 49.
    assert gt.evaluate(game, gt.learn(game, solver, seed=0).policy).exploitability < 149 / 10


def test_minimax_q_learns_the_value_of_a_game_between_two_teams():
    # The pair wins by matching the lone player together, which needs a coin that they share.
    wins = np.zeros((2, 2, 2))
    wins[0, 0, 0], wins[1, 1, 1] = 3, 1
    game = gt.teams(gt.StageGame([wins / 2, wins / 2, -wins]), [[0, 1], [2]])
    run = gt.learn(game, "minimax-q", 5000, seed=0)
    assert_allclose(run.policy.strategies[0][0], [1 / 4, 0, 0, 3 / 4], atol=1e-9)
    assert_allclose(run.values[0], [3 / 4, -3 / 4])


@pytest.mark.parametrize(
    ("rules", "actions"),
    [
        ([{"rule": "kth"}] * 2, [0, 0]),
        ([{"rule": "kth", "index": 1}] * 2, [1, 1]),
        ([{"rule": "kth", "index": 1}, {"rule": "kth"}], [1, 0]),
        ([{"rule": "selfish"}] * 2, [0, 1]),
        ([{"rule": "player", "player": 1}] * 2, [1, 1]),
    ],
)
def test_separate_nash_learners_each_play_their_part_of_their_own_choice(rules, actions):
    agents = [gt.Agent("nash-q", **rule) for rule in rules]
    run = gt.learn(gt.make("battle-of-the-sexes"), agents, 2000, seed=0)
    assert_array_equal(np.array(run.policy.strategies)[:, 0], np.eye(2)[actions])


@pytest.mark.parametrize(
    ("solver", "option", "value"),
    [
        ("boltzmann", "temperature", -1.0),
        ("wolf-q", "ratio", 0.0),
        ("wolf-phc", "ratio", np.inf),
        ("phc", "step_size", 2.0),
        ("belief", "iterations", 0),
        ("regret-matching", "tolerance", np.nan),
    ],
)
def test_a_bad_option_is_refused_by_name(solver, option, value):
    with pytest.raises(gt.InputError, match=option):
        gt.solver(solver, **{option: value})
