"""Small solvers that share no code with gtsolve's, to hold the games against published values."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog


def cell_values(game, values):
    """Each player's reward plus discounted `values[state, player]`, by cell."""
    starts, after, chances, rewards = game.dynamics
    onward = np.vstack([values, np.zeros(game.n_players)])[after]
    return np.add.reduceat(chances[:, None] * (rewards + game.discounts * onward), starts[:-1])


def stage_games(game, values):
    """For each state, the payoffs as `[a1, ..., an, player]` over the legal actions."""
    blocks = np.split(cell_values(game, values), game.cell_start[1:-1])
    return [block.reshape(*counts, -1) for block, counts in zip(blocks, game.action_counts)]


def chain(game, play):
    """The transition matrix and expected rewards when cell `c` has the probability `play[c]`."""
    starts, after, chances, rewards = game.dynamics
    cell = np.repeat(np.arange(game.n_cells), np.diff(starts))
    state = np.searchsorted(game.cell_start, cell, side="right") - 1
    moves, paid = np.zeros((game.n_states, game.n_states + 1)), np.zeros(game.action_counts.shape)
    np.add.at(moves, (state, after), play[cell] * chances)
    np.add.at(paid, state, (play[cell] * chances)[:, None] * rewards)
    return moves[:, :-1], paid


def worth(game, play, discount=None):
    moves, paid = chain(game, play)
    return np.linalg.solve(np.eye(len(moves)) - (discount or game.discount) * moves, paid)


def maximin(matrix):
    """The row player's and the column player's optimal strategies."""
    rows, columns = matrix.shape
    row, column = matrix.min(axis=1).argmax(), matrix.max(axis=0).argmin()
    if matrix[row].min() >= matrix[:, column].max() - 1e-12:
        return np.eye(rows)[row], np.eye(columns)[column]
    program = linprog(np.ones(rows), A_ub=-(matrix - matrix.min() + 1).T, b_ub=-np.ones(columns))
    return program.x / program.fun, -program.ineqlin.marginals / program.fun


def solve_zero_sum(game):
    """The values and each state's strategies, by Newton's steps where they help, else Shapley's."""

    def backup(values):
        stages = stage_games(game, values)
        strategies = [maximin(stage[..., 0]) for stage in stages]
        play = np.concatenate([np.outer(*pair).ravel() for pair in strategies])
        new = np.add.reduceat(play[:, None] * cell_values(game, values), game.cell_start[:-1])
        return np.abs(new - values).max(), new, play, strategies

    residual, values, play, strategies = backup(np.zeros((game.n_states, 2)))
    for _ in range(100):
        if residual < 1e-7:
            return values, strategies
        newton = backup(worth(game, play))
        helps = newton[0] <= game.discount * residual
        residual, values, play, strategies = newton if helps else backup(values)
    raise AssertionError("The reference solver did not converge.")


def best_reply_to_random(game):
    """The probability of each cell if the first player does its best against uniform play."""
    values, (rows, columns) = np.zeros((game.n_states, 2)), game.shape
    for _ in range(300):
        means = cell_values(game, values)[:, 0].reshape(-1, rows, columns).mean(axis=2)
        values[:, 0] = means.max(axis=1)
    return np.eye(rows)[means.argmax(axis=1)].repeat(columns) / columns


def pure_equilibrium_values(game, fixed=None):
    """Value iteration with the pure equilibrium of most welfare. `fixed` gives values by state."""
    values = np.zeros((game.n_states, 2))
    for _ in range(12):
        for state, stage in enumerate(stage_games(game, values)):
            first, second = stage[..., 0], stage[..., 1]
            stable = (first >= first.max(axis=0)) & (second >= second.max(axis=1, keepdims=True))
            values[state] = max(stage[stable], key=sum, default=values[state])
        for state, value in (fixed or {}).items():
            values[game.index(state)] = value
    return values


def assert_follows(game, rule):
    """Every cell has the outcomes `(probability, next_state, rewards)` that `rule` lists."""
    starts, after, chances, rewards = (part.tolist() for part in game.dynamics)
    states, cell = [*game.states, None], 0
    for index, state in enumerate(game.states):
        for actions in product(*game.legal_actions(index)):
            expected = {}
            for chance, reached, paid in rule(state, actions):
                expected[reached, paid] = expected.get((reached, paid), 0) + chance
            span = range(starts[cell], starts[cell + 1])
            found = {(states[after[each]], tuple(rewards[each])): chances[each] for each in span}
            assert found == expected or found == pytest.approx(expected), (state, actions)
            assert len(span) == len(expected), "Equal outcomes must be merged."
            cell += 1


def start_states(game):
    return {game.states[index]: game.start[index] for index in np.flatnonzero(game.start)}
