"""What a policy earns, and what each player would gain by an exact best response."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gtsolve import text
from gtsolve.games import Policy, StageGame, StochasticGame, as_stochastic
from gtsolve.limits import require_memory
from gtsolve.native import Floats, Matrix
from gtsolve.planning.chains import exact_values
from gtsolve.planning.policies import as_policy, play_of
from gtsolve.planning.problem import Problem
from gtsolve.planning.process import blended, rebase
from gtsolve.planning.responses import Deviations
from gtsolve.solving.stage import Concept


@dataclass(eq=False, repr=False)
class Report(text.Printable):
    """The exact grade of a policy. With a horizon, values and gains are those at the first step."""

    players: tuple[str, ...]
    values: Floats
    """What each player earns from the start distribution."""
    gains: Floats
    """What each would earn on top of that by a best response."""
    state_values: Matrix
    """By state and player."""
    state_gains: Matrix
    best_responses: tuple[Matrix, ...]
    """For each player, probabilities by state and action; with a horizon, by step first."""

    @property
    def exploitability(self) -> float:
        """The mean of the gains."""
        return float(self.gains.mean())

    def _headline(self) -> str:
        return f"Exploitability {text.show(self.exploitability)}"

    def _rows(self) -> list[Sequence[Any]]:
        header = ("player", "value", "gain by best response", "largest gain in any state")
        return [header, *zip(self.players, self.values, self.gains, self.state_gains.max(axis=0))]


def evaluate(game: StageGame | StochasticGame, policy: Any) -> Report:
    """Grade `policy` exactly.

    It is a `Policy`, a `Solution`, a `Plan`, a run, an array for each player, or a function
    `policy(state, player)` of a state's label and a player's index that gives an action's label or
    probabilities.

    >>> evaluate(StageGame.zero_sum([[1, -1], [-1, 1]]), [[1, 0], [0.5, 0.5]]).gains
    array([0., 1.])
    """
    game = as_stochastic(game)
    return grade(Problem(game), as_policy(game, policy))


def grade(problem: Problem, policy: Policy) -> Report:
    """`evaluate` for a checked policy."""
    game = problem.game
    if horizon := game.horizon or policy.horizon:
        values, gains, responses = _grade_by_step(problem, policy, horizon)
    else:
        values, gains, responses = _grade_stationary(problem, policy)
    values, gains = np.transpose(values)[:-1], np.maximum(np.transpose(gains)[:-1], 0)
    at_start = game.start @ values, game.start @ gains
    return Report(game.players, *at_start, values, gains, tuple(responses))


def _concept(policy: Policy) -> Concept:
    if policy.joint is None:
        return Concept.NASH
    return Concept.COARSE if policy.coarse else Concept.CORRELATED


def _grade_stationary(problem: Problem, policy: Policy) -> tuple[Any, Any, Any]:
    """Each player's values, gains and best response."""
    game, process = problem.game, problem.process
    play, concept = play_of(game, policy), _concept(policy)
    joint = play.chances(game.n_cells)
    chain, paid = blended(process, problem.rewards, play)
    values: list[Floats] = []
    gains, responses = [], []
    for player, legal in enumerate(game.legal):
        if player == 1 and game.is_zero_sum:
            values.append(0 - values[0])
        else:
            values.append(exact_values(chain, game.discounts[player], paid[player]))
        deviations = Deviations.of(game, process, player, problem.rewards[player], joint, concept)
        gains.append(deviations.best_gains(values[player], np.abs(paid[player]).max()))
        responses.append(deviations.strategy(legal, policy.strategies[player], concept))
    return values, gains, responses


def _grade_by_step(problem: Problem, policy: Policy, horizon: int) -> tuple[Any, Any, Any]:
    """The same for a finite horizon, from the last step to the first."""
    game, process = problem.game, problem.process
    require_memory(8 * horizon * game.n_states * sum(game.shape), f"Grading {horizon:,} steps")
    concept = _concept(policy)
    values, best = np.zeros((2, game.n_players, game.n_states + 1))
    responses = [np.empty((horizon, *legal.shape)) for legal in game.legal]
    for step in reversed(range(horizon)):
        if policy.horizon or step == horizon - 1:
            play = play_of(game, policy, step)
            chain, paid = blended(process, problem.rewards, play)
            joint = play.chances(game.n_cells)
            deviations = [
                Deviations.of(game, process, player, rewards, joint, concept)
                for player, rewards in enumerate(problem.rewards)
            ]
        for player, (legal, strategy) in enumerate(zip(game.legal, policy.strategies)):
            change = paid[player].copy()
            rebase(chain, game.discounts[player], values[player], change)
            values[player, :-1] += change
            deviations[player].back_up(best[player].copy(), best[player])
            now = strategy[step] if policy.horizon else strategy
            responses[player][step] = deviations[player].strategy(legal, now, concept)
    return values, best - values, responses
