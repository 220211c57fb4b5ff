"""Input that could be misread in silence is matched by label, or refused."""

from decimal import Decimal

import numpy as np
import pytest

import gtsolve as gt

CHICKEN = gt.make("chicken")
TWO_STATES = gt.StochasticGame.from_arrays(np.zeros((2, 1, 2)), np.full((2, 2, 2), 0.5), 0.9)


def test_a_policy_is_matched_by_its_action_labels():
    backwards = [labels[::-1] for labels in CHICKEN.actions]
    policy = gt.Policy.of(CHICKEN, gt.Policy([[1, 0], [0.25, 0.75]], actions=backwards))
    assert np.array(policy.strategies).tolist() == [[[0, 1]], [[0.75, 0.25]]]


def test_a_policy_is_matched_by_its_state_labels_even_if_they_are_numbers():
    found_backwards = gt.Policy([np.eye(2)], states=[1, 0])
    assert gt.Policy.of(TWO_STATES, found_backwards).at(1) == ({0: 1, 1: 0},)
    swapped = TWO_STATES.replace(states=[1, 0])
    assert gt.Policy.of(swapped, gt.Policy.of(TWO_STATES, [np.eye(2)])).at(0) == ({0: 1, 1: 0},)
    assert gt.Policy.of(swapped, gt.Policy([np.eye(2)])).at(1) == ({0: 1, 1: 0},)


def one_step(rewards):
    return gt.StochasticGame.from_function(0, [1, 1], lambda *_: [(1, None, rewards)], 0.9)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gt.Policy.of(TWO_STATES, gt.Policy([np.eye(2)], states=["a", "b"])), "nothing"),
        (lambda: gt.Policy.of(CHICKEN, [[1, 0], [1, 0]], joint=[0, 0, 0, 1]), "marginals"),
        (lambda: gt.Policy.of(TWO_STATES.replace(horizon=2), [[np.eye(2)] * 3]), "3 steps"),
        (lambda: one_step({0: 5, 1: 7}), "a list of 2 finite rewards"),
        (lambda: one_step("12"), "a list of 2 finite rewards"),
        (lambda: one_step([10**400, 0]), "a list of 2 finite rewards"),
        (lambda: TWO_STATES.replace(states=[None, 1]), "None cannot be a state"),
        (lambda: TWO_STATES.replace(states=np.zeros((2, 3), int)), "both called"),
        (lambda: gt.StageGame(np.ma.masked_equal([[1, 2]], 2)), r"payoffs\[0\]\[1\] is nan"),
        (lambda: gt.StageGame(np.ma.array([["1", "2"]])), "not a real number"),
        (lambda: gt.StageGame(np.ma.array([[1j, 2]])), "not a real number"),
        (lambda: gt.StageGame([[1, Decimal("sNaN")]]), r"payoffs\[0\]\[1\] is Decimal"),
        (lambda: gt.StageGame(CHICKEN.payoffs, players=[1, "1"]), "both called"),
    ],
)
def test_what_could_be_misread_is_refused(build, message):
    with pytest.raises(gt.InputError, match=message):
        build()


def test_next_states_must_be_integers():
    dynamics = TWO_STATES.dynamics._replace(next_state=np.full(8, np.nan))
    with pytest.raises(gt.InputError, match="must hold integers"):
        TWO_STATES.replace(dynamics=dynamics)


def test_zeros_and_ones_for_every_state_mark_the_terminal_ones():
    arrays = np.zeros((3, 1, 2)), np.full((3, 2, 3), 1 / 3)
    game = gt.StochasticGame.from_arrays(*arrays, 0.9, terminal=np.array([0, 0, 1]))
    assert game.terminal.tolist() == [False, False, True]


def test_other_payoffs_keep_the_labels_and_nothing_else():
    assert not CHICKEN.is_constant_sum
    flat = CHICKEN.with_payoffs(np.ones((2, 2, 2)))
    assert flat == gt.StageGame(np.ones((2, 2, 2)), actions=CHICKEN.actions)
    assert flat.is_constant_sum
    with pytest.raises(gt.InputError, match="shape"):
        CHICKEN.with_payoffs(np.ones((2, 2, 3)))
