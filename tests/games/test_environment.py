from types import SimpleNamespace

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.games import Simulator


def environment(result=(0, (0, 0), False, False), **parts):
    usual = {"actions": [["a", "b", "c"], 2], "reset": lambda rng: 0, "step": lambda _: result}
    return SimpleNamespace(**usual | parts)


def test_three_members_make_an_environment_and_the_rest_have_defaults():
    assert isinstance(environment(), gt.Environment)
    simulator = Simulator(environment())
    assert (simulator.actions, simulator.shape) == ((("a", "b", "c"), (0, 1)), (3, 2))
    assert (simulator.players, simulator.discount) == (("Player 1", "Player 2"), None)
    assert simulator.legal(0) == ((0, 1, 2), (0, 1))


def test_the_generator_reaches_the_environment():
    simulator = Simulator(environment(reset=lambda rng: rng.random()))
    assert simulator.reset(np.random.default_rng(3)) == np.random.default_rng(3).random()


def test_results_become_plain_numbers_and_keep_truncation_apart():
    result = Simulator(environment(("s", np.array([1, 2]), np.False_, 1))).step(("a", 0))
    assert repr(result) == "('s', (1.0, 2.0), False, True)"


def test_a_lone_player_may_get_a_bare_reward():
    assert Simulator(environment((0, 3, False, False), actions=[2])).step((0,))[1] == (3,)


def test_legal_labels_become_ascending_indices():
    simulator = Simulator(environment(legal_actions=lambda state: [["c", "a", "c"], [1]]))
    assert simulator.legal(0) == ((0, 2), (1,))


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        ("soccer", "no actions or reset or step"),
        (environment(actions=[]), "one entry for each player"),
        (environment(actions=2), "one entry for each player"),
        (environment(actions=[2, 0]), "actions of Player 2"),
        (environment(actions=["up", "down"]), "list of labels"),
        (environment(players=["one"]), "1 labels for 2 players"),
    ],
)
def test_a_faulty_environment_is_refused(candidate, message):
    with pytest.raises(gt.InputError, match=message):
        Simulator(candidate)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, r"not \(state, rewards"),
        ((0, (0, 0), False), r"not \(state, rewards"),
        ((0, (0, 0), False, False, {}), r"not \(state, rewards"),
        ((0, ("x", 0), False, False), r"not \(state, rewards"),
        ((0, 1, False, False), "2 finite rewards"),
        ((0, (0, np.nan), False, False), "2 finite rewards"),
        ((0, (np.inf, -np.inf), False, False), "2 finite rewards"),
        (([0], (0, 0), False, False), "not hashable"),
    ],
)
def test_a_faulty_step_is_refused(result, message):
    with pytest.raises(gt.InputError, match=message):
        Simulator(environment(result)).step(("a", 0))


def test_a_first_state_must_be_hashable():
    with pytest.raises(gt.InputError, match="reset gave the state"):
        Simulator(environment(reset=lambda rng: np.zeros(2))).reset(np.random.default_rng(0))


@pytest.mark.parametrize("legal", [None, [["a"]], [["a"], []], [["z"], [0]], [["a"], [0], [0]]])
def test_faulty_legal_actions_are_refused(legal):
    with pytest.raises(gt.InputError, match=r"legal_actions\('s'\)"):
        Simulator(environment(legal_actions=lambda state: legal)).legal("s")
