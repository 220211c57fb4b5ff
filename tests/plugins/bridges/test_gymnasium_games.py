import numpy as np
import pytest

import gtsolve as gt

gymnasium = pytest.importorskip("gymnasium")


def value_iteration(environment, discount):
    table = environment.unwrapped.P
    values = np.zeros(len(table))
    for _ in range(300):
        values = np.array(
            [
                max(
                    sum(
                        p * (paid + discount * values[after] * (not ends))
                        for p, after, paid, ends in row
                    )
                    for row in table[state].values()
                )
                for state in range(len(table))
            ]
        )
    return values


class Corridor(gymnasium.Env):
    """Action 5 stays and earns 1, and 6 earns 2 and ends. Its mask rules out 7."""

    action_space = gymnasium.spaces.Discrete(3, start=5)

    def reset(self, seed=None, options=None):
        return np.zeros((1, 2), int), {"action_mask": np.array([1, 1, 0])}

    def step(self, action):
        assert action in (5, 6)
        observation, info = self.reset()
        return observation, action - 4, action == 6, False, info


@pytest.mark.parametrize("model", [True, False])
def test_q_learning_agrees_with_value_iteration_on_frozen_lake(model):
    game = gt.from_gymnasium("FrozenLake-v1", discount=0.9)
    exact = value_iteration(gymnasium.make("FrozenLake-v1"), 0.9)
    assert gt.solve(game).values[:, 0] == pytest.approx(exact, abs=1e-8)
    assert np.flatnonzero(game.terminal).tolist() == [5, 7, 11, 12, 15]

    learned_on = gt.from_gymnasium("FrozenLake-v1", discount=0.9, model=model)
    steps, error = (3_000_000, 0.01) if model else (100_000, 0.04)
    rate = gt.Schedule.decay(1, 10)
    run = gt.learn(learned_on, "q-learning", steps, learning_rate=rate, exploration=0.5, seed=0)
    assert run.values[:, 0] == pytest.approx(exact[list(run.states)], abs=error)
    assert gt.evaluate(game, run.policy).exploitability < 1e-3


def test_the_cliff_is_passed_in_thirteen_steps():
    game = gt.from_gymnasium("CliffWalking-v1", discount=0.9)
    assert gt.solve(game).report.values[0] == pytest.approx(-(1 - 0.9**13) / (1 - 0.9))


def test_the_plan_for_taxi_earns_its_value_in_gymnasium():
    environment = gymnasium.make("Taxi-v4")
    plan = gt.solve(gt.from_gymnasium(environment, discount=0.9))
    for seed in range(10):
        start = state = environment.reset(seed=seed)[0]
        rewards, ended = [], False
        while not ended and len(rewards) < 50:
            state, reward, ended, *_ = environment.step(plan.policy.strategies[0][state].argmax())
            rewards.append(reward)
        assert np.polyval(rewards[::-1], 0.9) == pytest.approx(plan.values[start, 0])


def test_options_reach_gymnasium():
    game = gt.from_gymnasium("FrozenLake-v1", map_name="8x8", is_slippery=False, discount=0.9)
    assert gt.solve(game).report.values[0] == pytest.approx(0.9**13)


def test_a_model_that_does_not_describe_the_environment_is_not_used():
    doubled = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 2 * r)
    fickle = gymnasium.make("Taxi-v4", fickle_passenger=True)
    for environment, reason in [(doubled, "TransformReward"), (fickle, "fickle")]:
        assert isinstance(gt.from_gymnasium(environment), gt.Environment)
        with pytest.raises(gt.InputError, match=reason):
            gt.from_gymnasium(environment, model=True)


def test_a_time_limit_bootstraps_and_masks_and_the_first_action_are_heeded():
    game = gt.from_gymnasium(gymnasium.wrappers.TimeLimit(Corridor(), 1), discount=0.75)
    run = gt.learn(game, "q-learning", 1000, learning_rate=1, seed=0)
    assert run.states == [((0, 0), ((5, 6),))]
    assert run.q[0][0] == pytest.approx([4, 2, np.nan], nan_ok=True)


def test_the_seed_fixes_a_run_on_a_simulator():
    game = gt.from_gymnasium("Blackjack-v1", discount=1)
    first, again, other = (gt.learn(game, "q-learning", 300, seed=seed) for seed in (0, 0, 1))
    assert first.states == again.states != other.states
    assert np.array_equal(first.q[0], again.q[0])


def test_a_key_turns_continuous_observations_into_states():
    game = gt.from_gymnasium("CartPole-v1", state_key=lambda seen: seen[2:] > 0)
    assert len(gt.learn(game, "q-learning", 500, seed=0).states) == 4


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("Pendulum-v1", {}, "only Discrete"),
        ("FrozenLak-v1", {}, "FrozenLake"),
        ("FrozenLake-v1", {"slippery": True}, "slippery"),
        ("FrozenLake-v1", {"map_name": "9x9"}, "9x9"),
        ("Blackjack-v1", {"model": True}, "does not publish"),
        ("Blackjack-v1", {"discount": -1}, "between 0 and 1"),
        (Corridor(), {"size": 3}, "takes no size"),
        (None, {}, "a name or a gymnasium.Env"),
    ],
)
def test_an_environment_that_does_not_fit_is_refused_with_the_reason(game, options, message):
    with pytest.raises(gt.InputError, match=message):
        gt.from_gymnasium(game, **options)


def test_a_time_limit_that_is_asked_for_is_kept():
    lake = gt.from_gymnasium("FrozenLake-v1", max_episode_steps=1)
    assert gt.learn(lake, "q-learning", 10, seed=0).episodes == 10
    made = gt.from_gymnasium(gymnasium.make("FrozenLake-v1", max_episode_steps=1))
    assert gt.learn(made, "q-learning", 10, seed=0).episodes == 10
