"""How often a training ends well."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gtsolve.errors import InputError, unknown
from gtsolve.games import END, Policy, StochasticGame, inputs
from gtsolve.learning.learn import learn
from gtsolve.learning.run import Run
from gtsolve.learning.training import Agents
from gtsolve.planning import evaluate

_NEGLIGIBLE = 1e-3  # of the range of the rewards


def success_rate(
    game: Any,
    agents: Agents,
    success: str | Callable[[Run], bool] = "equilibrium",
    *,
    seeds: int = 50,
    **settings: Any,
) -> float:
    """The share of trainings, with seeds from 0, that end in `success`. See `learn` for `settings`.

    "equilibrium": from the start, no player gains more than 0.001 of the range of the rewards.
    "shortest-path": the likeliest play ends the game in the fewest steps that are possible.
    Or give a function of the run.
    """
    tests = {"equilibrium": _is_equilibrium, "shortest-path": _is_shortest}
    if not callable(success) and success not in tests:
        raise unknown("kind of success", success, tests)
    test = success if callable(success) else tests[success]
    successes = 0
    for seed in range(inputs.whole_number(seeds, "seeds")):
        run = learn(game, agents, seed=seed, **settings)
        if run.interrupted:
            raise KeyboardInterrupt
        successes += bool(test(run))
    return successes / seeds


def likeliest_path(game: StochasticGame, policy: Policy, start: int | None = None) -> list[int]:
    """The indices of the states that the likeliest actions and outcomes lead through.

    It begins at `start`, by default the likeliest start, and closes with END or a repeated state.
    """
    policy, dynamics = Policy.of(game, policy), game.dynamics
    path, seen = [int(game.start.argmax()) if start is None else start], {END}
    while (state := path[-1]) not in seen:
        seen.add(state)
        cell = _likeliest_cell(game, policy, state)
        first, stop = dynamics.outcome_start[cell : cell + 2]
        after = int(dynamics.next_state[first + dynamics.probability[first:stop].argmax()])
        path.append(END if after == END or game.terminal[after] else after)
    return path


def _likeliest_cell(game: StochasticGame, policy: Policy, state: int) -> int:
    first, stop = game.cell_start[state : state + 2]
    if policy.joint is not None:
        return int(first + policy.joint[first:stop].argmax())
    best = [each[state, mask[state]].argmax() for each, mask in zip(policy.strategies, game.legal)]
    return int(first + np.ravel_multi_index(best, game.action_counts[state]))


def _model(run: Run) -> StochasticGame:
    if run.game is None:
        raise InputError("Without a model, success must be a function of the run.")
    return run.game


def _is_equilibrium(run: Run) -> bool:
    game = _model(run)
    allowed = _NEGLIGIBLE * np.ptp(game.dynamics.rewards, axis=0)
    return bool((evaluate(game, run.policy).gains <= allowed).all())


def _is_shortest(run: Run) -> bool:
    game, policy = _model(run), run.policy
    fewest = _fewest_steps(game)
    paths = (likeliest_path(game, policy, start) for start in np.flatnonzero(game.start).tolist())
    return all(path[-1] == END and len(path) - 1 == fewest[path[0]] for path in paths)


def _fewest_steps(game: StochasticGame) -> Any:
    """From each state, the length of the shortest play that can end the game."""
    from scipy.sparse import csgraph

    ends = [*np.flatnonzero(game.terminal), game.n_states]
    return csgraph.dijkstra(game.successors().T, indices=ends, unweighted=True, min_only=True)
