"""A game of ours behind PettingZoo's Parallel API. Importing this module imports PettingZoo."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from gtsolve.bridges.episodes import ModelEpisodes, SimulatorEpisodes, as_features
from gtsolve.errors import InputError
from gtsolve.games import Policy, StageGame, StochasticGame, as_stochastic, inputs
from gtsolve.games.choices import as_strategy
from gtsolve.limits import require_memory

Observation = dict[str, NDArray[Any]]

_MAX_CYCLES = 1000


class ParallelGame(ParallelEnv):
    """What `to_pettingzoo` returns.

    PettingZoo's own tests, and libraries that know no masks, play illegal actions. Such an action
    counts as the first legal one, both in `step` and in `policy`.
    """

    render_mode = None

    def __init__(
        self, game: Any, observe: Callable[[Hashable, int], Any] | None, max_cycles: int | None
    ) -> None:
        if observe is not None and not callable(observe):
            raise InputError(f"observe must be a function of (state, player), not {observe!r}.")
        model = as_stochastic(game) if isinstance(game, StageGame | StochasticGame) else None
        self._model, self._observe, self._once = model, observe, isinstance(game, StageGame)
        self._episodes: Any = ModelEpisodes(model) if model else SimulatorEpisodes(game)
        self._horizon = model.horizon if model else None
        if max_cycles is None:
            max_cycles = self._horizon or _MAX_CYCLES
        self.max_cycles = inputs.whole_number(max_cycles, "max_cycles")
        self.metadata = {"name": self._episodes.title or "gtsolve", "render_modes": []}
        self.possible_agents = [f"player_{number}" for number in range(len(self._episodes.shape))]
        self.agents: list[str] = []
        self._rng = np.random.default_rng()

        low, high = (0, 1) if model and observe is None else (-np.inf, np.inf)
        sample = self._episodes.reset(np.random.default_rng(0))
        self.action_spaces, self.observation_spaces = {}, {}
        for player, (agent, size) in enumerate(zip(self.possible_agents, self._episodes.shape)):
            features = spaces.Box(low, high, self._features(sample, player, 0).shape, np.float32)
            mask = spaces.Box(0, 1, (size,), np.int8)
            self.observation_spaces[agent] = spaces.Dict(observation=features, action_mask=mask)
            self.action_spaces[agent] = spaces.Discrete(size)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self._state, self._step = self._episodes.reset(self._rng), 0
        return self._observations(self._state, 0), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        """Play an index for each agent. On termination the agents see the last state again."""
        if not self.agents:
            raise InputError("No episode is under way. Call reset first.")
        agents, masks = self.agents, self._episodes.masks(self._state)
        played = [self._played(actions, agent, mask) for agent, mask in zip(agents, masks)]
        after, rewards, terminated, truncated = self._episodes.step(self._state, played)
        self._step += 1
        terminated = terminated or self._once or self._step == self._horizon
        truncated = not terminated and (truncated or self._step >= self.max_cycles)
        if not terminated:
            self._state = after
        if terminated or truncated:
            self.agents = []
        return (
            self._observations(self._state, self._step),
            dict(zip(agents, rewards)),
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            {agent: {} for agent in agents},
        )

    def policy(self, act: Callable[[Observation, str], Any]) -> Policy:
        """Ask `act(observation, agent)` in every state, for a policy that `evaluate` can grade.

        It gives the index of an action, or a probability for each.
        """
        game = self._model
        if game is None:
            raise InputError(f"{self} is a simulator, so its states cannot be listed.")
        steps = self._horizon or 1
        require_memory(24 * steps * game.n_states * sum(game.shape), f"A policy of {steps:,} steps")
        strategies = [np.zeros((steps, *legal.shape)) for legal in game.legal]
        for step in range(steps):
            for state in np.flatnonzero(~game.terminal).tolist():
                for strategy, (agent, seen) in zip(
                    strategies, self._observations(state, step).items()
                ):
                    name = f"The choice of {agent} in state {game.states[state]!r}"
                    legal = seen["action_mask"] == 1
                    strategy[step, state] = _legal_strategy(act(seen, agent), legal, name)
        return Policy.of(game, strategies if self._horizon else [each[0] for each in strategies])

    def _played(self, actions: Mapping[str, Any], agent: str, mask: NDArray[Any]) -> int:
        action = np.asarray(actions.get(agent))
        if action.dtype.kind not in "iu" or action.size != 1 or not 0 <= action.item() < len(mask):
            raise InputError(
                f"{agent} needs an action from 0 to {len(mask) - 1}, not {actions.get(agent)!r}."
            )
        return action.item() if mask[action.item()] else int(mask.argmax())

    def _observations(self, state: Any, step: int) -> dict[str, Observation]:
        observations = {}
        masks = self._episodes.masks(state)
        for player, (agent, mask) in enumerate(zip(self.possible_agents, masks)):
            features = self._features(state, player, step)
            (size,) = self.observation_space(agent)["observation"].shape
            if len(features) != size:
                raise InputError(
                    f"{agent} sees {len(features)} numbers in state "
                    f"{self._episodes.label(state)!r}, but {size} at the start."
                )
            observations[agent] = {"observation": features, "action_mask": mask.astype(np.int8)}
        return observations

    def _features(self, state: Any, player: int, step: int) -> NDArray[np.float32]:
        """What a player sees, and last the share of the horizon that has passed."""
        if self._observe is None:
            features = self._episodes.features(state)
        else:
            features = as_features(self._observe(self._episodes.label(state), player))
        return np.append(features, np.float32(step / self._horizon)) if self._horizon else features


def _legal_strategy(choice: Any, legal: NDArray[np.bool_], name: str) -> NDArray[np.float64]:
    if hasattr(choice, "tolist"):  # an array or a tensor
        choice = choice.tolist()
    strategy = as_strategy(choice, tuple(range(len(legal))), name)
    strategy[legal.argmax()] += strategy[~legal].sum()
    return strategy * legal
