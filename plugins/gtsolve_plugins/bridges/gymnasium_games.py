"""Gymnasium's environments with discrete actions: as known games if they publish a model."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

import gtsolve as gt
from gtsolve.bridges.extras import require
from gtsolve.games.environment import StepResult
from gtsolve_plugins.bridges.farama import Wrapped, action_labels, seed_from
from gtsolve_plugins.bridges.options import check_options

StateKey = Callable[[Any], Any]

_NO_TIME_LIMIT = -1
_TIMED = "P leaves out max_episode_steps"


class GymnasiumSimulator(Wrapped):
    def __init__(self, environment: Any, discount: Any, state_key: StateKey | None) -> None:
        super().__init__(environment, _title(environment), [environment.action_space], discount)
        self.state_key = state_key

    def reset(self, rng: np.random.Generator) -> Hashable:
        return self._state(*self.environment.reset(seed=seed_from(rng)))

    def step(self, actions: tuple[Any, ...]) -> StepResult:
        observation, reward, terminated, truncated, info = self.environment.step(actions[0])
        return self._state(observation, info), [reward], terminated, truncated

    def _state(self, observation: Any, info: Mapping[str, Any]) -> Hashable:
        key = observation if self.state_key is None else self.state_key(observation)
        return self.state(key, (self.allowed(0, observation, info),))


def published_model(environment: Any, discount: Any) -> gt.StochasticGame:
    """The game in `P[state][action]`, a list of (probability, next state, reward, terminated)."""
    table, title = environment.unwrapped.P, _title(environment)
    actions = action_labels(environment.action_space, title)

    def step(state: int, played: tuple[int, ...]) -> list[tuple[float, int | None, float]]:
        outcomes = table[state][played[0]]
        return [(chance, None if ends else after, paid) for chance, after, paid, ends in outcomes]

    def is_over(state: int) -> bool:
        return all(
            tuple(outcome[1:]) == (state, 0, True)
            for action in actions
            for outcome in table[state][action]
        )

    # Listing every state, even with no chance of starting there, keeps Gymnasium's numbering.
    start = dict(enumerate(environment.unwrapped.initial_state_distrib))
    return gt.StochasticGame.from_function(
        start, [actions], step, discount, terminal=is_over, title=title
    )


def _why_no_model(environment: Any, state_key: StateKey | None) -> str | None:
    from gymnasium import Wrapper, registry, wrappers

    if state_key is not None:
        return "state_key changes its states"
    if not all(hasattr(environment.unwrapped, name) for name in ("P", "initial_state_distrib")):
        return "it does not publish P and initial_state_distrib"
    if getattr(environment.unwrapped, "fickle_passenger", False):
        return "P leaves out the fickle passenger"
    spec = environment.spec
    usual = spec and registry.get(spec.id)
    has_usual_limit = usual and usual.max_episode_steps == spec.max_episode_steps
    harmless = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
    while isinstance(environment, Wrapper):
        if type(environment) not in harmless:
            return f"P leaves out what {type(environment).__name__} does"
        if type(environment) is wrappers.TimeLimit and not has_usual_limit:
            return _TIMED
        environment = environment.env
    return None


def _title(environment: Any) -> str:
    return environment.spec.id if environment.spec else type(environment.unwrapped).__name__


def gymnasium_game(
    game: Any,
    discount: Any = 0.99,
    model: bool | None = None,
    state_key: StateKey | None = None,
    **options: Any,
) -> gt.StochasticGame | GymnasiumSimulator:
    """A Gymnasium environment with discrete actions, such as game=FrozenLake-v1."""
    gymnasium = require("gymnasium", "gymnasium")
    check_options(game, state_key, options)
    if isinstance(game, str):
        game = _made(gymnasium, game, options)
    if not isinstance(game, gymnasium.Env):
        raise gt.InputError(f"This needs a name or a gymnasium.Env, not a {type(game).__name__}.")
    is_timed = options.get("max_episode_steps") not in (None, _NO_TIME_LIMIT)
    obstacle = _TIMED if is_timed else _why_no_model(game, state_key)
    if model and obstacle:
        raise gt.InputError(f"{_title(game)} has no exact model: {obstacle}.")
    if obstacle or model is False:
        return GymnasiumSimulator(game, discount, state_key)
    return published_model(game, discount)


def _made(gymnasium: Any, name: str, options: dict[str, Any]) -> Any:
    faults = (ImportError, TypeError, ValueError, KeyError, AssertionError)
    try:
        return gymnasium.make(name, **options)
    except (gymnasium.error.Error, *faults) as error:
        raise gt.InputError(f"Gymnasium cannot make {name!r}: {error}") from error


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("gymnasium", gymnasium_game)]
