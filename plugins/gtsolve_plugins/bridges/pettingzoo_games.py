"""PettingZoo's Parallel environments as simulators."""

from collections.abc import Callable, Collection, Hashable, Mapping
from math import isclose
from typing import Any

import numpy as np

import gtsolve as gt
from gtsolve.bridges.extras import require
from gtsolve.games.environment import StepResult
from gtsolve_plugins.bridges.farama import Wrapped, seed_from
from gtsolve_plugins.bridges.options import check_options

ByAgent = Mapping[Any, Any]
StateKey = Callable[[ByAgent], Any]


class ParallelSimulator(Wrapped):
    """The players are the possible agents. An episode lasts until the last of them has left."""

    def __init__(
        self, environment: Any, discount: Any, state_key: StateKey | None, zero_sum: bool
    ) -> None:
        self.agents = tuple(environment.possible_agents)
        spaces = [environment.action_space(agent) for agent in self.agents]
        title = getattr(environment, "metadata", {}).get("name", type(environment).__name__)
        super().__init__(environment, title, spaces, discount)
        if zero_sum and len(self.agents) != 2:
            raise gt.InputError(f"zero_sum needs 2 agents, and {title} has {len(self.agents)}.")
        self.players = tuple(map(str, self.agents))
        self.state_key, self.is_zero_sum = state_key, zero_sum
        self._has_state = hasattr(environment, "state_space")

    def reset(self, rng: np.random.Generator) -> Hashable:
        observations, infos = self.environment.reset(seed=seed_from(rng))
        return self._state(observations, infos, self.environment.agents)

    def step(self, actions: tuple[Any, ...]) -> StepResult:
        present = self.environment.agents
        sent = {agent: action for agent, action in zip(self.agents, actions) if agent in present}
        observations, rewards, terminated, truncated, infos = self.environment.step(sent)
        paid = [rewards.get(agent, 0.0) for agent in self.agents]
        if self.is_zero_sum and not isclose(paid[0], -paid[1], rel_tol=1e-6, abs_tol=1e-12):
            raise gt.InputError(f"{self.title} is not zero-sum: it paid {paid} for {sent}.")
        if staying := self.environment.agents:
            return self._state(observations, infos, staying), paid, False, False
        # The state in which the agents that were cut short would go on still has its value.
        if cut_short := [agent for agent in sent if truncated[agent] and not terminated[agent]]:
            return self._state(observations, infos, cut_short), paid, False, True
        return None, paid, True, False

    def _state(self, observations: ByAgent, infos: ByAgent, present: Collection[Any]) -> Hashable:
        legal = tuple(
            self.allowed(player, observations[agent], infos.get(agent, {}))
            if agent in present
            else ()
            for player, agent in enumerate(self.agents)
        )
        if self.state_key is not None:
            return self.state(self.state_key(observations), legal)
        if self._has_state:
            return self.state(self.environment.state(), legal)
        seen = [observations[agent] if agent in present else None for agent in self.agents]
        return self.state(seen, legal)


def pettingzoo_game(
    game: Any,
    discount: Any = 0.99,
    state_key: StateKey | None = None,
    zero_sum: bool = False,
    **options: Any,
) -> ParallelSimulator:
    """A PettingZoo Parallel environment with discrete actions, such as game=classic/rps-v2."""
    pettingzoo = require("pettingzoo", "pettingzoo")
    check_options(game, state_key, options)
    if isinstance(game, str):
        game = _made(pettingzoo, game, options)
    if not isinstance(game, pettingzoo.ParallelEnv):
        raise gt.InputError(
            f"This needs a name or a ParallelEnv, not a {type(game).__name__}. "
            "pettingzoo.utils.aec_to_parallel converts an AEC environment."
        )
    if not hasattr(game, "possible_agents"):
        raise gt.InputError(f"{type(game).__name__} must list its possible_agents.")
    return ParallelSimulator(game, discount, state_key, zero_sum)


def _made(pettingzoo: Any, name: str, options: dict[str, Any]) -> Any:
    from pettingzoo.env_registry.exceptions import PettingZooRegistryError

    try:
        return pettingzoo.make("parallel", name, **options)
    except (PettingZooRegistryError, TypeError, ValueError, AssertionError) as error:
        raise gt.InputError(f"PettingZoo cannot make {name!r}: {error}") from error


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("pettingzoo", pettingzoo_game)]
