import pickle
from inspect import Parameter

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.registry import environments

checks = pytest.importorskip("pettingzoo.test")

NAMES = [
    entry.record.name
    for entry in environments.entries()
    if not any(default is Parameter.empty for default in entry.record.options.values())
]


def ragged_game(**details):
    """Random, with illegal actions, a terminal state and three players."""
    rng, shape = np.random.default_rng(0), (2, 3, 4)
    legal = [np.array([rng.permutation(size) != state % 3 for state in range(4)]) for size in shape]
    transitions = rng.dirichlet(np.ones(4), (4, *shape))
    rewards = rng.random((4, 3, *shape, 4))
    return gt.StochasticGame.from_arrays(
        rewards, transitions, 1, legal=legal, terminal=[3], **details
    )


class Words:
    actions = (("stop", "go"),)

    def reset(self, rng):
        return "red"

    def step(self, actions):
        return "green", [actions == ("go",)], False, True


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", NAMES)
def test_every_game_passes_pettingzoos_own_tests(name):
    game = gt.make(name)
    checks.parallel_api_test(gt.to_pettingzoo(game), num_cycles=50)
    checks.parallel_seed_test(lambda: gt.to_pettingzoo(game), num_cycles=20)
    exported = pickle.loads(pickle.dumps(gt.to_pettingzoo(game)))
    for agent, seen in exported.reset(seed=0)[0].items():
        assert seen in exported.observation_space(agent)


@pytest.mark.parametrize("horizon", [None, 2])
def test_a_function_of_the_observation_is_graded_by_what_it_earns(horizon):
    game = ragged_game(horizon=horizon)
    exported = gt.to_pettingzoo(game)

    def act(seen, agent):
        """It depends on the state and the time, and pays no heed to the mask."""
        features, size = seen["observation"], len(seen["action_mask"])
        return np.int64(features @ np.arange(len(features))) % size

    exported.reset(seed=0)
    returns = np.zeros((1500, 3))
    for earned in returns:
        observations, _ = exported.reset()
        while exported.agents:
            actions = {agent: act(seen, agent) for agent, seen in observations.items()}
            observations, rewards, terminated, *_ = exported.step(actions)
            earned += list(rewards.values())
        assert all(terminated.values())
    errors = returns.mean(axis=0) - gt.evaluate(game, exported.policy(act)).values
    assert (np.abs(errors) < 4 * returns.std(axis=0) / np.sqrt(len(returns))).all()


def test_each_step_is_an_outcome_of_the_game():
    game = ragged_game()
    exported = gt.to_pettingzoo(game, observe=lambda state, player: (state, [player]))
    rng = np.random.default_rng(0)
    for seed in range(100):
        observations, _ = exported.reset(seed=seed)
        state, player = observations["player_2"]["observation"].astype(int)
        masks = [seen["action_mask"] for seen in observations.values()]
        assert player == 2
        assert all(np.array_equal(mask, legal[state]) for mask, legal in zip(masks, game.legal))
        joint = [rng.choice(np.flatnonzero(mask)) for mask in masks]
        observations, rewards, terminated, *_ = exported.step(dict(zip(exported.agents, joint)))
        after = 3 if terminated["player_0"] else observations["player_0"]["observation"][0]
        assert (after, tuple(rewards.values())) in [
            each[1:] for each in game.outcomes(state, joint)
        ]


def test_a_stage_game_is_played_once_and_actions_are_indices_whatever_the_labels():
    game = gt.StageGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]], actions=[[1, 0], [1, 0]])
    exported = gt.to_pettingzoo(game)
    exported.reset()
    _, rewards, terminated, truncated, _ = exported.step({"player_0": 1, "player_1": 0})
    assert rewards == {"player_0": 5, "player_1": 0}
    assert (terminated["player_0"], truncated["player_0"], exported.agents) == (True, False, [])
    assert gt.evaluate(game, exported.policy(lambda seen, agent: 0)).values.tolist() == [3, 3]
    mixed = exported.policy(lambda seen, agent: np.float32([0.5, 0.5]))
    assert gt.evaluate(game, mixed).values.tolist() == [2.25, 2.25]


def test_a_game_that_goes_on_is_truncated_and_can_be_learned_back():
    game = gt.make("nosde")
    back = gt.from_pettingzoo(gt.to_pettingzoo(game, max_cycles=3), discount=0.75)
    run = gt.learn(back, gt.Agent.fixed(0, learning_rate=1), 600, seed=0)
    assert run.episodes == 200
    assert np.array(sorted(run.values.tolist())) == pytest.approx(np.array([[4, 0], [12, 4]]))


def test_a_simulator_is_played_by_its_labels_and_needs_numbers_to_show():
    with pytest.raises(gt.InputError, match="'red'. Pass observe"):
        gt.to_pettingzoo(Words())
    exported = gt.to_pettingzoo(Words(), observe=lambda state, player: state == "green")
    exported.reset()
    observations, rewards, _, truncated, _ = exported.step({"player_0": 1})
    assert observations["player_0"]["observation"].tolist() == [1]
    assert (rewards, truncated) == ({"player_0": 1}, {"player_0": True})
    with pytest.raises(gt.InputError, match="is a simulator"):
        exported.policy(lambda seen, agent: 0)


def test_observations_must_keep_their_size():
    exported = gt.to_pettingzoo(Words(), observe=lambda state, player: list(state.encode()))
    exported.reset()
    with pytest.raises(gt.InputError, match="5 numbers in state 'green', but 3"):
        exported.step({"player_0": 0})


@pytest.mark.parametrize("actions", [{}, {"player_0": 2}, {"player_0": -1}, {"player_0": 0.5}])
def test_an_action_that_does_not_exist_is_refused(actions):
    exported = gt.to_pettingzoo(gt.StageGame([[1, 2]]))
    with pytest.raises(gt.InputError, match="Call reset"):
        exported.step(actions)
    exported.reset()
    with pytest.raises(gt.InputError, match="player_0 needs an action from 0 to 1"):
        exported.step(actions)


def test_a_simulator_that_cannot_be_copied_is_refused():
    bandit = gt.make("bandit")
    bandit.rounds = (each for each in range(3))
    with pytest.raises(gt.InputError, match="must be copied"):
        gt.to_pettingzoo(bandit)
