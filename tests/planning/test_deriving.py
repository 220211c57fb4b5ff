import numpy as np
import pytest
from hypothesis import given

import gtsolve as gt
from gtsolve.planning import unrolled
from tests.planning.oracle import dense_games

DILEMMA = gt.StageGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]], actions=[["C", "D"]] * 2)


@pytest.mark.parametrize(("memory", "states"), [(0, 1), (1, 5), (3, 85)])
def test_a_repeated_game_remembers_the_last_rounds(memory, states):
    game = gt.repeated(DILEMMA, memory=memory, discount=0.9)
    assert game.n_states == states
    for past in game.states:
        remembered = (*past, ("D", "C"))[-memory:] if memory else ()
        assert game.outcomes(past, ("D", "C")) == [(1, remembered, (5, 0))]


@pytest.mark.parametrize(("discount", "gain"), [(0.4, 5 + 0.4 / 0.6 - 3 / 0.6), (0.5, 0), (0.9, 0)])
def test_the_grim_trigger_holds_from_a_discount_of_one_half(discount, gain):
    def grim(past, player):
        return "C" if past in ((), (("C", "C"),)) else "D"

    report = gt.evaluate(gt.repeated(DILEMMA, discount=discount), grim)
    assert report.gains == pytest.approx([gain, gain], abs=1e-12)


@given(dense_games(players=[3]))
def test_a_team_earns_the_sum_of_its_members(dense):
    dense = dense._replace(discounts=[0.9] * 3)
    policy = dense.random_policy(0)
    together = (policy[2][:, :, None] * policy[0][:, None]).reshape(len(policy[0]), -1)
    game = gt.teams(dense.game(), [[2, "Player 1"], [1]])
    values = gt.evaluate(game, [together, policy[1]]).state_values
    assert values[:, 0] == pytest.approx(dense.values(policy, 2) + dense.values(policy, 0))
    assert values[:, 1] == pytest.approx(dense.values(policy, 1))


@given(dense_games(players=[2, 3]))
def test_holding_the_others_leaves_the_problem_of_a_best_response(dense):
    policy = dense.random_policy(1)
    held = {player: each for player, each in enumerate(policy) if player != 1}
    plan = gt.solve(gt.hold(dense.game(), held))
    assert plan.values[:, 0] == pytest.approx(dense.best_values(policy, 1), abs=1e-9)


def test_a_stage_game_stays_a_stage_game():
    team = gt.teams(DILEMMA, [[0, 1]])
    assert (team.payoffs.tolist(), team.actions[0][1]) == ([[6, 5, 5, 2]], ("C", "D"))
    for policy in "D", [0, 1], gt.solve(DILEMMA), lambda state, player: "D":
        assert gt.hold(DILEMMA, {"Player 1": policy}).payoffs.tolist() == [[0, 1]]


def test_terminal_states_survive():
    arrays = np.ones((2, 2, 2, 2)), np.full((2, 2, 2, 2), 0.5)
    game = gt.StochasticGame.from_arrays(*arrays, 1, terminal=[1])
    assert gt.solve(gt.hold(game, {0: [0.3, 0.7]})).values[:, 0] == pytest.approx([2, 0])
    assert gt.solve(gt.teams(game, [[0, 1]])).values[:, 0] == pytest.approx([4, 0])
    short = unrolled(game.replace(horizon=2))
    assert gt.evaluate(short, gt.Policy.uniform(short)).values == pytest.approx([1.5, 1.5])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gt.repeated(DILEMMA, memory=10**9, discount=0.9), "GB of memory"),
        (lambda: gt.repeated(DILEMMA, memory=-1, discount=0.9), "memory must be"),
        (lambda: gt.teams(DILEMMA, [[0], [0, 1]]), "exactly once"),
        (lambda: gt.teams(DILEMMA, [0, 1]), "exactly once"),
        (lambda: gt.teams(gt.repeated(DILEMMA, discount=[0.1, 0.2]), [[0, 1]]), "same discount"),
        (lambda: gt.hold(DILEMMA, {0: "C", 1: "C"}), "left free"),
        (lambda: gt.hold(DILEMMA, {2: "C"}), "Unknown player 2"),
        (lambda: gt.hold(DILEMMA, {0: "X"}), "policy of Player 1"),
        (lambda: unrolled(gt.repeated(DILEMMA, discount=0.9)), "with a horizon"),
        (lambda: unrolled(gt.repeated(DILEMMA, discount=1, horizon=10**12)), "GB of memory"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(build, message):
    with pytest.raises(gt.InputError, match=message):
        build()
