from copy import deepcopy
from itertools import product, repeat
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gtsolve as gt
from gtsolve.games import END, Dynamics, as_stochastic

REWARDS, TRANSITIONS = np.zeros((2, 2, 2, 2)), np.full((2, 2, 2, 2), 0.5)
GAME = gt.StochasticGame.from_arrays(REWARDS, TRANSITIONS, 0.9, states=["calm", "storm"])


@st.composite
def dense_games(draw):
    """Sparse, ragged arrays with terminal states, and rewards that depend on the next state."""
    states, shape = (
        draw(st.integers(1, 4)),
        draw(st.lists(st.integers(1, 3), min_size=1, max_size=3)),
    )
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))

    def some(*size):
        return (rng.random(size) < 0.4) | np.eye(size[-1], dtype=bool)[
            rng.choice(size[-1], size[:-1])
        ]

    weights = some(states, *shape, states) * rng.uniform(0.1, 1, (states, *shape, states))
    rewards = rng.integers(-9, 9, (states, len(shape), *shape, states))
    legal = [some(states, size) for size in shape]
    return rewards, weights / weights.sum(axis=-1, keepdims=True), legal, ~some(states)


def rules_of(rewards, transitions, legal):
    def actions(state):
        return [np.flatnonzero(mask[state]).tolist() for mask in legal]

    def step(state, joint):
        chances = enumerate(transitions[state, *joint])
        return [(p, after, tuple(rewards[state, :, *joint, after])) for after, p in chances if p]

    return actions, step


def assert_has_rules(game, actions, step, terminal):
    for index, state in enumerate(game.states):
        assert game.terminal[index] == terminal[state]
        if terminal[state]:
            (only,) = product(*game.legal_actions(index))
            assert game.outcomes(state, only) == [(1, None, (0,) * game.n_players)]
            continue
        assert list(map(sorted, game.legal_actions(index))) == actions(state)
        for joint in product(*actions(state)):
            found, expected = game.outcomes(state, joint), step(state, joint)
            assert [each[1:] for each in found] == [each[1:] for each in expected]
            assert [each[0] for each in found] == pytest.approx([each[0] for each in expected])


@given(dense_games())
def test_a_game_from_arrays_has_their_outcomes(arrays):
    rewards, transitions, legal, terminal = arrays
    game = gt.StochasticGame.from_arrays(rewards, transitions, 0.9, legal=legal, terminal=terminal)
    assert_has_rules(game, *rules_of(rewards, transitions, legal), terminal)
    assert game.start == pytest.approx(~terminal / (~terminal).sum())


@given(dense_games())
def test_a_game_from_rules_has_their_outcomes(arrays):
    *dense, terminal = arrays
    rules, start = rules_of(*dense), int(terminal.argmin())
    game = gt.StochasticGame.from_function(start, *rules, 0.9, terminal=terminal.__getitem__)
    assert_has_rules(game, *rules, terminal)
    assert game.start[game.index(start)] == 1


@given(dense_games())
def test_a_discount_of_one_is_allowed_just_when_every_way_of_playing_ends(arrays):
    rewards, transitions, legal, terminal = arrays
    actions, step = rules_of(rewards, transitions, legal)
    endless = set(np.flatnonzero(~terminal).tolist())
    for _ in terminal:
        endless = {
            state
            for state in endless
            for joint in product(*actions(state))
            if all(after in endless for _, after, _ in step(state, joint))
        }
    game = gt.StochasticGame.from_arrays(rewards, transitions, 0.9, legal=legal, terminal=terminal)
    assert game.replace(discount=1, horizon=3).discount == 1
    if endless:
        with pytest.raises(gt.InputError, match=f"from state [{''.join(map(str, endless))}] play"):
            game.replace(discount=1)
    else:
        assert game.replace(discount=1).discount == 1


def test_rewards_need_no_axis_for_the_next_state():
    game = gt.StochasticGame.from_arrays(np.arange(16).reshape(REWARDS.shape), TRANSITIONS, 0.9)
    assert game.outcomes(1, (1, 0)) == [(0.5, 0, (10, 14)), (0.5, 1, (10, 14))]


def test_the_callers_arrays_are_left_alone_and_the_games_are_read_only():
    transitions, legal = TRANSITIONS.copy(), np.ones((2, 2, 2), bool)
    game = gt.StochasticGame.from_arrays(REWARDS, transitions, 0.9, legal=legal, terminal=[1])
    assert legal.all()
    assert np.array_equal(transitions, TRANSITIONS)
    assert not any(each.flags.writeable for each in (*game.dynamics, *game.legal, game.start))


def test_single_precision_probabilities_are_rescaled():
    game = gt.StochasticGame.from_arrays(np.zeros((3, 1, 1)), np.full((3, 1, 3), 1 / 3, "f"), 0.9)
    assert game.dynamics.probability == pytest.approx(1 / 3, abs=1e-15)


def test_equal_outcomes_merge_and_impossible_ones_are_not_explored():
    outcomes = [(0.25, "here", 1), (0.25, "here", 1), (0.5, None, 2), (0, "never", 0)]
    game = gt.StochasticGame.from_function("here", [1], lambda *_: outcomes, 0.9)
    assert game.states == ("here",)
    assert game.outcomes("here", [0]) == [(0.5, "here", (1,)), (0.5, None, (2,))]


@pytest.mark.parametrize(
    ("start", "expected"),
    [((1, 2), {(1, 2): 1}), ([1, 2], {1: 0.5, 2: 0.5}), ({1: 0.2, 2: 0.8}, {1: 0.2, 2: 0.8})],
)
def test_a_start_is_a_state_a_list_or_a_distribution(start, expected):
    game = gt.StochasticGame.from_function(start, [1], lambda *_: [(1, None, 0)], 0.9)
    assert dict(zip(game.states, game.start)) == expected


def test_replacing_changes_only_what_is_named():
    changed = GAME.replace(discount=[0.5, 0.6], start=1)
    assert (changed.discount, changed.start.tolist()) == ((0.5, 0.6), [0, 1])
    assert (changed.states, GAME.discount) == (("calm", "storm"), 0.9)


def test_players_of_unequal_patience_do_not_play_a_zero_sum_game():
    assert GAME.is_zero_sum
    assert not GAME.replace(discount=[0.5, 0.6]).is_zero_sum


def test_the_rows_of_an_array_serve_as_labels():
    game = GAME.replace(states=np.array([[0, 5], [1, 7]]))
    assert (list(game.states), game.index((1, 7))) == ([(0, 5), (1, 7)], 1)
    for stranger in (0, 7), (1,), 1:
        with pytest.raises(gt.InputError, match="Unknown state"):
            game.index(stranger)


def test_a_stage_game_is_repeated_with_no_discount_unless_one_is_given():
    stage = gt.StageGame.zero_sum([[1, 2]], actions=[["x"], ["y", "z"]])
    assert as_stochastic(stage).outcomes(0, ("x", "z")) == [(1, 0, (2, -2))]
    assert (as_stochastic(stage).discount, as_stochastic(stage, 0.5).discount) == (0, 0.5)
    with pytest.raises(gt.InputError, match="known model"):
        as_stochastic("soccer")


def test_an_unknown_state_or_action_is_named():
    with pytest.raises(gt.InputError, match="Did you mean 'storm'"):
        GAME.outcomes("strom", (0, 0))
    with pytest.raises(gt.InputError, match=r"\(0, 2\) is not a legal joint action"):
        GAME.outcomes("calm", (0, 2))


def with_row(row):
    transitions = TRANSITIONS.copy()
    transitions[1, 0, 1] = row
    return {"transitions": transitions}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rewards": REWARDS[0]}, "rewards has shape"),
        ({"rewards": REWARDS + np.nan}, r"rewards\[0\]\[0\]\[0\]\[0\] is nan"),
        ({"transitions": TRANSITIONS[..., :1]}, "transitions has shape"),
        (with_row([0.5, 0.4]), r"state 1 with actions \(0, 1\) sum to 0.9"),
        (with_row([0, 0]), r"state 1 with actions \(0, 1\) sum to 0"),
        (
            with_row([1.5, -0.5]),
            r"state 1 with actions \(0, 1\) has a probability that is negative",
        ),
        ({"discount": 1.1}, "between 0 and 1"),
        ({"discount": -0.1}, "between 0 and 1"),
        ({"discount": np.nan}, "discount is nan"),
        ({"discount": [0.9] * 3}, "each of 2 players"),
        ({"horizon": 0}, "horizon must be"),
        ({"horizon": 2.5}, "horizon must be"),
        ({"legal": [np.ones((2, 2))]}, "legal needs"),
        ({"legal": [np.ones((2, 2)), [[1, 1], [0, 0]]]}, "Player 2 has no legal action in state 1"),
        ({"terminal": [2]}, "from 0 to 1"),
        ({"terminal": [-1]}, "from 0 to 1"),
        ({"terminal": [True, True]}, "Every state is terminal"),
        ({"start": 2}, "from 0 to 1"),
        ({"start": [1]}, "each of the 2 states"),
        ({"start": [0.5, 0.6]}, "start sums to 1.1"),
        ({"start": [2, -1]}, "negative"),
        ({"states": ["a"]}, "1 labels for 2 states"),
        ({"states": ["a", "a"]}, "both called 'a'"),
    ],
)
def test_faulty_arrays_are_refused_with_the_place(changes, message):
    valid = {"rewards": REWARDS, "transitions": TRANSITIONS, "discount": 0.9}
    with pytest.raises(gt.InputError, match=message):
        gt.StochasticGame.from_arrays(**valid | changes)


def giving(outcomes):
    return {"step": lambda state, actions: outcomes}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"start": []}, "start states"),
        ({"start": [[0]]}, "hashable"),
        ({"start": {0: 0.5}}, "sums to 0.5"),
        ({"actions": 2}, "a list of actions for each player"),
        ({"actions": [[], [1]]}, "actions in state 0"),
        ({"actions": [["a", "a"], [1]]}, "both called 'a'"),
        ({"actions": lambda state: [2] * (2 + state)}, "State 1 has 3 players"),
        ({"actions": [1000] * 6}, "memory"),
        ({"terminal": lambda state: True}, "Every state is terminal"),
        ({"step": lambda state, _: [(1, state + 1, (0, 0))], "max_states": 50}, "more than 50"),
        (giving(None), r"step\(0, \(0, 0\)\) gave None"),
        (giving((1, 0, (0, 0))), "not a list of"),
        (giving([]), "no outcome for state 0"),
        (giving([(1, [0], (0, 0))]), "unhashable"),
        (giving([(1, 0, (0,))]), "2 finite rewards"),
        (giving([(1, 0, (0, np.inf))]), "2 finite rewards"),
        (giving([(-1, 0, (0, 0)), (2, 0, (0, 0))]), "negative"),
        (giving([(0.7, 0, (0, 0))]), "sum to 0.7"),
    ],
)
def test_faulty_rules_are_refused_with_the_place(changes, message):
    valid = {"start": 0, "actions": [2, 2], "discount": 0.9, **giving([(1, 1, (0, 0))])}
    with pytest.raises(gt.InputError, match=message):
        gt.StochasticGame.from_function(**valid | changes)


def test_a_fault_in_the_callers_own_code_is_not_disguised():
    with pytest.raises(ZeroDivisionError):
        gt.StochasticGame.from_function(0, [1], lambda state, _: [(1 / state, 0, 0)], 0.9)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outcome_start": [0, 2]}, "3 entries"),
        ({"outcome_start": [1, 1, 2]}, "begin with 0"),
        ({"outcome_start": [0, 3, 2]}, "no outcome"),
        ({"outcome_start": [0, 1, 3]}, "Each of the 3 outcomes"),
        ({"next_state": [0, 1]}, "does not exist"),
        ({"next_state": [0, -2]}, "does not exist"),
        ({"next_state": [0, 2**32]}, "does not exist"),
        ({"probability": [1, np.nan]}, "not a number"),
        ({"rewards": [[0, 0], [0, 0]]}, "1 rewards"),
    ],
)
def test_dynamics_that_compiled_code_could_not_trust_are_refused(changes, message):
    dynamics = Dynamics([0, 1, 2], [0, END], [1, 1], [[0], [0]])._replace(**changes)
    with pytest.raises(gt.InputError, match=message):
        gt.StochasticGame(dynamics, [[[True, True]]], discount=0.9)


def test_a_state_that_goes_on_cannot_be_called_terminal():
    with pytest.raises(gt.InputError, match="pays nothing and ends"):
        GAME.replace(terminal=[0])


@pytest.mark.parametrize(
    "build",
    [
        lambda: gt.StageGame(np.broadcast_to(0, (40, *[2] * 40))),
        lambda: GAME.from_arrays(np.zeros((2, 1, 1)), np.broadcast_to(0, (10**7, 1, 10**7)), 0.9),
        lambda: GAME.from_function(range(10**13), [1], lambda *_: [], 0.9),
        lambda: GAME.from_function(0, [10**13], lambda *_: [], 0.9),
        lambda: GAME.from_function(0, [2] * 50, lambda *_: [], 0.9),
    ],
)
def test_a_game_that_cannot_fit_is_refused_with_its_size(build):
    with pytest.raises(gt.InputError, match="GB of memory"):
        build()


def test_a_search_is_refused_once_its_growing_states_would_fill_the_memory(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**27))
    with pytest.raises(gt.InputError, match="reached .* states.*GB"):
        GAME.from_function(b"", [1], lambda past, _: [(1, past + bytes(2**20), 0)], 0.9)


def test_outcomes_without_end_are_refused():
    with pytest.raises(gt.InputError, match="over 1,000,000 outcomes"):
        GAME.from_function(0, [1], lambda *_: repeat((0.5, 0, 0)), 0.9)


def test_a_number_of_joint_actions_cannot_overflow_to_none():
    dynamics = Dynamics(np.arange(2), np.zeros(1, int), np.ones(1), np.zeros((1, 64)))
    with pytest.raises(gt.InputError, match="joint actions"):
        gt.StochasticGame(dynamics, [np.array([[True, True], [True, False]])] * 64, discount=0.9)


def test_indices_that_the_caller_changes_afterwards_do_not_reach_the_game():
    starts, after, legal = np.arange(3), np.zeros((2, 1), np.int32), np.ones((1, 2, 1), bool)
    dynamics = Dynamics(starts, after.ravel(), np.ones(2), np.ones((2, 1)))
    game = gt.StochasticGame(dynamics, legal, discount=0.5)
    starts[:], after[:], legal[:] = 10**9, 10**9, False
    assert gt.solve(game).values.ravel() == pytest.approx([2, 2])
    assert game.replace(discount=0.9).dynamics.next_state is game.dynamics.next_state


def test_a_game_and_its_copies_cannot_be_changed_unchecked():
    for game in GAME, deepcopy(GAME):
        with pytest.raises(AttributeError, match="replace"):
            game.dynamics = game.dynamics._replace(next_state=game.dynamics.next_state + 9)
        with pytest.raises(AttributeError, match="start"):
            game.start = np.full(5, 0.2)
        with pytest.raises(ValueError, match="read-only"):
            game.dynamics.next_state[0] = 9
    with pytest.raises(AttributeError, match="payoffs"):
        gt.StageGame([[1, 2]]).payoffs = np.zeros((1, 1))
    with pytest.raises(AttributeError, match="is_constant_sum"):
        gt.make("chicken").is_constant_sum = True
