import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt

GAME = gt.StochasticGame.from_arrays(
    np.zeros((3, 2, 2, 2)),
    np.full((3, 2, 2, 3), 1 / 3),
    0.9,
    legal=[np.ones((3, 2)), [[1, 1], [0, 1], [1, 1]]],
    terminal=[2],
    states=["open", "narrow", "over"],
    actions=[["up", "down"], ["left", "right"]],
)
LEGAL = [[0.5, 0.5], [0, 1]]
BACKWARDS = gt.Policy([[[0, 1]] * 2] * 2, states=["narrow", "open"], joint=[1])


@given(st.integers(1, 3), st.integers(0, 1000))
def test_the_uniform_policy_spreads_over_the_legal_actions(players, seed):
    game = gt.make("random-game", players=players, ragged=True, seed=seed)
    for strategy, legal in zip(gt.Policy.uniform(game).strategies, game.legal, strict=True):
        assert np.array_equal(strategy > 0, legal)
        assert (strategy * legal.sum(axis=1, keepdims=True))[legal] == pytest.approx(1)


def test_one_strategy_is_played_in_every_state_that_is_not_terminal():
    policy = gt.Policy.of(GAME, [[0.25, 0.75], [0, 1]])
    assert policy.at("narrow") == ({"up": 0.25, "down": 0.75}, {"left": 0, "right": 1})
    assert policy.at("over") == ({"up": 1, "down": 0}, {"left": 1, "right": 0})


def test_a_policy_owns_its_arrays():
    strategy = np.array([[0.25, 0.75]])
    policy = gt.Policy([strategy])
    strategy[0] = 0
    assert policy.strategies[0].tolist() == [[0.25, 0.75]]
    assert not policy.strategies[0].flags.writeable


def test_states_are_matched_by_label_and_terminal_ones_may_be_missing():
    policy = gt.Policy([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], states=["narrow", "open"])
    fitted = gt.Policy.of(GAME, policy)
    assert fitted.strategies[0][:2].tolist() == [[0, 1], [1, 0]]
    assert fitted.strategies[1][:2].tolist() == [[1, 0], [0, 1]]


def test_a_policy_may_depend_on_the_step():
    policy = gt.Policy([[[[1, 0]], [[0, 1]]]])
    assert (policy.horizon, policy.at(0, step=1)) == (2, ({0: 0, 1: 1},))
    assert gt.Policy([[1, 0]]).horizon is None


def test_correlation_is_kept_when_a_policy_is_fitted_again():
    game = gt.StageGame(np.zeros((2, 2, 2)))
    policy = gt.Policy.of(game, [[0.5, 0.5]] * 2, joint=[0.5, 0, 0, 0.5], coarse=True)
    again = gt.Policy.of(game, policy)
    assert (again.joint.tolist(), again.coarse) == ([0.5, 0, 0, 0.5], True)


def test_a_policy_prints_its_supports_by_label():
    lines = repr(gt.Policy.of(GAME, LEGAL)).splitlines()
    assert " ".join(lines[2].split()) == "open up: 0.5, down: 0.5 right"
    assert len(repr(gt.Policy([np.ones((1000, 1))])).splitlines()) < 30


def test_an_unknown_state_gets_a_suggestion():
    with pytest.raises(gt.InputError, match="Did you mean 'narrow'"):
        gt.Policy.uniform(GAME).at("narow")


@pytest.mark.parametrize(
    ("strategies", "labels", "message"),
    [
        ([], {}, "for each player"),
        (None, {}, "for each player"),
        ([[[1, 0], [0.5, 0.4]]], {}, r"strategies\[0\]\[1\] sums to 0.9"),
        ([[1, 0], [2, -1]], {}, r"strategies\[1\]\[1\] is -1"),
        ([[np.nan, 1]], {}, "nan"),
        ([np.ones((2, 1)), np.ones((3, 1))], {}, "shape"),
        ([np.ones((1, 1, 1, 1))], {}, "shape"),
        ([[1, 0]], {"states": ["a", "b"]}, "2 labels for 1 states"),
        ([[1, 0]], {"actions": [["a"]]}, "1 labels for 2 actions"),
    ],
)
def test_faulty_strategies_are_refused_with_the_place(strategies, labels, message):
    with pytest.raises(gt.InputError, match=message):
        gt.Policy(strategies, **labels)


@pytest.mark.parametrize(
    ("policy", "correlation", "message"),
    [
        ([[1, 0]], {}, "each of 2 players"),
        ([[1, 0, 0], [0, 1]], {}, "Player 1 has shape"),
        ([[1, 0], [1, 0]], {}, "plays 'left' in state 'narrow'"),
        (gt.Policy(LEGAL, states=["open"]), {}, "nothing about the state 'narrow'"),
        (gt.Policy(LEGAL, states=["open"], joint=[1]), {}, "nothing about the state"),
        (BACKWARDS, {}, "order of states"),
        (LEGAL, {"joint": [1]}, "each of 7 cells"),
        (LEGAL, {"joint": [0.5] * 7}, "distribution in every state"),
    ],
)
def test_a_policy_that_does_not_fit_the_game_is_refused(policy, correlation, message):
    with pytest.raises(gt.InputError, match=message):
        gt.Policy.of(GAME, policy, **correlation)
