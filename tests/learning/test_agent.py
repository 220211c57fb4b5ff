import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt


@pytest.mark.parametrize(
    "policy",
    [
        [0.8, 0.2],
        [[0.8, 0.2]],
        {0: {"Heads": 0.8, "Tails": 0.2}},
        lambda state, player: (0.8, 0.2),
        gt.Policy([[[0.5, 0.5]], [[0.8, 0.2]]]),
    ],
)
def test_a_fixed_opponent_is_exploited_and_learns_its_value(policy):
    fixed = gt.Agent.fixed(policy, learning_rate=gt.Schedule.decay(1))
    learner = gt.Agent("q-learning", exploration=0.2)
    run = gt.learn(gt.make("matching-pennies"), [learner, fixed], 100_000, seed=0)
    assert_allclose(run.policy.strategies, [[[1, 0]], [[0.8, 0.2]]])
    assert run.values[0, 1] == pytest.approx(-(0.9 - 0.1) * (0.8 - 0.2), abs=0.02)


def test_a_fixed_policy_may_not_play_an_illegal_action(ragged):
    with pytest.raises(gt.InputError, match="plays 'a' in state 1, where it is not legal"):
        gt.learn(ragged, [gt.Agent.fixed("a"), "random", "random"], 1)


@pytest.mark.parametrize("solver", ["minimax-q", "wolf-phc", "lemke-howson"])
@pytest.mark.parametrize("player", [0, 1])
def test_a_frozen_agent_keeps_what_it_learned(solver, player):
    game = gt.make("random-game", states=4, actions=3, ragged=True, zero_sum=True, seed=1)
    first = gt.learn(game, solver, 2000, seed=0)
    agents = ["q-learning", "q-learning"]
    agents[player] = first.agent(player, frozen=True)
    second = gt.learn(game, agents, 2000, seed=1)
    assert_array_equal(second.q[player], first.q[player])
    assert_array_equal(second.visits[player], first.visits[player])
    assert_array_equal(second.policy.strategies[player], first.policy.strategies[player])
    assert_array_equal(second.values[:, player], first.values[:, player])


def test_a_trained_agent_goes_on_learning_without_changing_its_source(soccer):
    agent = gt.learn(soccer, "wolf-phc", 1000, seed=0).agent(0)
    runs = [gt.learn(soccer, [agent, "random"], 500, seed=1) for _ in range(2)]
    assert runs[0].visits[0].sum() == 1500
    assert_array_equal(runs[0].q[0], runs[1].q[0])


def test_an_agent_that_observes_carries_over_to_a_larger_environment(corridor):
    blind = gt.Agent("q-learning", observe=lambda state, player: "corridor")
    short = gt.learn(corridor(length=3), blind, 500, seed=0)
    long = gt.learn(corridor(length=50), short.agent(frozen=True), 500)
    assert short.observations == (["corridor"] * 2,)  # with and without a wall on the left
    assert long.episodes == 10


def test_an_agent_that_observes_has_a_policy_for_every_state_of_a_model(soccer):
    agent = gt.Agent("q-learning", observe=lambda state, player: state[4] == player)
    run = gt.learn(soccer, agent, 5000, seed=0)
    assert run.q[0].shape == (2, 5)
    assert len(np.unique(run.policy.strategies[0], axis=0)) <= 2
    assert run.policy.strategies[0].shape == (760, 5)


def test_an_agent_that_recognises_nothing_is_refused(soccer):
    stranger = gt.learn(gt.make("chicken"), "q-learning", 10).agent()
    with pytest.raises(gt.InputError, match="recognises no state"):
        gt.learn(soccer, [stranger, "random"], 10)


@pytest.mark.parametrize("solver", ["wolf-phc", "minimax-q"])
def test_an_agent_forgets_nothing_while_it_learns_another_game(soccer, solver):
    first = gt.learn(soccer, [solver, "random"], 3000, seed=0, observe=lambda state, player: state)
    away = gt.learn(gt.make("chicken"), [first.agent(0), "random"], 100, seed=0)
    back = gt.learn(soccer, [away.agent(0), "random"], 500, seed=1)
    stayed = gt.learn(soccer, [away.agent(0), "random"], 0)
    assert_array_equal(stayed.q[0], first.q[0])
    assert_array_equal(stayed.policy.strategies[0], first.policy.strategies[0])
    assert back.visits[0].sum() == 3500


def test_settings_for_all_agents_leave_a_fixed_one_as_it_is():
    agents = [gt.Agent.fixed("Heads"), "jal"]
    run = gt.learn(gt.make("matching-pennies"), agents, 500, exploration=0.5, policy=[0, 1], seed=0)
    assert run.visits[1][0].sum(axis=1).tolist() == [500, 0]


def test_a_trained_agent_is_refused_another_seat_or_solver(soccer):
    run = gt.learn(soccer, "minimax-q", 10)
    with pytest.raises(gt.InputError, match="learned as player 0 cannot play as player 1"):
        gt.learn(soccer, run.agent(0), 10)
    with pytest.raises(gt.InputError, match="cannot take over"):
        run.agent(0, solver="friend")
