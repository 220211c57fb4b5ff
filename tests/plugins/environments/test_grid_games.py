from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import gtsolve as gt
from tests.plugins.environments import reference

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
START = (2, 0, 2, 2)


def plain_grid_game(number):
    goals = [(0, 2), (0, 0)] if number == 1 else [(0, 1), (0, 1)]

    def aims(cell, action):
        target = tuple(np.clip(np.add(cell, STEPS[action]), 0, 2).tolist())
        barrier = number == 2 and action == "up" and cell in ((2, 0), (2, 2))
        return [target, cell] if barrier else [target]

    def outcome(state, actions, targets):
        cells, rewards = targets, np.zeros(2)
        if targets[0] == targets[1] and targets[0] not in goals:
            cells, rewards = (state[:2], state[2:4]), rewards - (50 if number == 3 else 1)
        after = (*cells[0], *cells[1])
        if number == 3:
            for player in range(2 * state[4]):
                rewards[player] += 20 * (actions == ("up", "up")) + 25 * (targets[player] == (2, 1))
            after += (int(state[4] and after == START),)
        arrived = np.array([cell == goal for cell, goal in zip(cells, goals)])
        return None if arrived.any() else after, tuple(rewards + 100 * arrived)

    def rule(state, actions):
        ways = list(product(aims(state[:2], actions[0]), aims(state[2:4], actions[1])))
        return [(1 / len(ways), *outcome(state, actions, targets)) for targets in ways]

    return rule


def start_stage(game, value=None):
    """The payoffs at the start, ordered (sideways, up) for both, if the start is worth `value`."""
    (start,) = reference.start_states(game)
    values = reference.pure_equilibrium_values(game, None if value is None else {start: value})
    assert game.legal_actions(game.index(start)) == (("up", "right"), ("up", "left"))
    return reference.stage_games(game, values)[game.index(start)][::-1, ::-1]


@pytest.mark.parametrize("walls", ["illegal", "stay"])
@pytest.mark.parametrize("number", [1, 2, 3])
def test_grid_games_follow_their_rules(number, walls):
    reference.assert_follows(gt.make(f"grid-game-{number}", walls=walls), plain_grid_game(number))


@pytest.mark.parametrize(
    ("number", "walls", "states", "cells"),
    [(1, "illegal", 57, 424), (1, "stay", 57, 912), (2, "illegal", 56, 382)],
)
def test_sizes_are_those_of_hu_and_wellman(number, walls, states, cells):
    game = gt.make(f"grid-game-{number}", walls=walls)
    assert (game.n_states, game.n_cells) == (states, cells)


def test_grid_game_1_has_the_published_q_values():
    expected = [[(95.1, 95.1), (97, 97)], [(97, 97), (97, 97)]]
    assert start_stage(gt.make("grid-game-1")) == pytest.approx(np.array(expected), abs=0.05)


def test_grid_game_2_has_the_published_q_values():
    expected = [[(47, 96), (98, 49)], [(49, 98), (61, 73)]]
    stage = start_stage(gt.make("grid-game-2"), (49.005, 98.01))
    assert stage == pytest.approx(np.array(expected), abs=0.6)
    assert stage[1, 0] == pytest.approx([49.005, 98.01])


def test_grid_game_2_has_the_published_mixed_equilibrium():
    stage = start_stage(gt.make("grid-game-2"), 49.369)
    assert stage[..., 0] @ [0.97021, 1 - 0.97021] == pytest.approx([49.369, 49.369], abs=1e-3)
    assert stage[..., 1] == pytest.approx(stage[..., 0].T)


def test_grid_game_3_scores_about_117_in_its_best_correlated_equilibrium():
    game = gt.make("grid-game-3")
    stage = start_stage(game, 98.278)[::-1, ::-1]
    mine = stage[..., 0]
    assert mine == pytest.approx(np.array([[101, 81], [106, 63.45]]), abs=1e-3)
    (a, b), (c, d) = mine[1] - mine[0], mine[0] - mine[1]
    gains = [[a, b, 0, 0], [0, 0, c, d], [a, 0, b, 0], [0, c, 0, d]]
    joint = linprog(-stage.sum(axis=2).ravel(), gains, np.zeros(4), [np.ones(4)], [1]).x
    assert joint @ mine.ravel() == pytest.approx(98.278, abs=1e-3)
    totals = start_stage(game.replace(discount=1 - 1e-9), 0)[::-1, ::-1, 0].ravel()
    assert joint @ totals / (1 - joint[3]) == pytest.approx(117.28, abs=0.01)
