import pickle
from math import perm

import numpy as np
import pytest

import gtsolve as gt
from gtsolve_plugins.environments.grid_worlds import grid_view
from tests.plugins.environments import reference

STEPS = {"stay": (0, 0), "up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def plain_walk(text, goals):
    ground = {(r, c): mark for r, row in enumerate(text.split("/")) for c, mark in enumerate(row)}

    def home(cells):
        return [ground[cell] == goal for cell, goal in zip(cells, goals)]

    def rule(state, actions):
        origins = list(zip(state[::2], state[1::2]))
        if all(home(origins)):
            return [(1, None, (0,) * len(goals))]
        aims = [(r + STEPS[a][0], c + STEPS[a][1]) for (r, c), a in zip(origins, actions)]
        cells = [at if ground.get(aim, "#") == "#" else aim for at, aim in zip(origins, aims)]
        hit = set()
        while len(set(cells)) < len(cells):
            hit |= {agent for agent, cell in enumerate(cells) if cells.count(cell) > 1}
            cells = [origins[agent] if agent in hit else cell for agent, cell in enumerate(cells)]
        rewards = tuple(
            -10 if ground[cell] == "P" else -2 if agent in hit else 1 if there else -1
            for agent, (cell, there) in enumerate(zip(cells, home(cells)))
        )
        return [(1, sum(cells, ()), (10,) * len(goals) if all(home(cells)) else rewards)]

    return rule


def best_total(game):
    """The most that the players can earn together from the start."""
    values = np.zeros((game.n_states, game.n_players))
    for _ in range(300):
        totals = reference.cell_values(game, values).sum(axis=1)
        values[:] = np.maximum.reduceat(totals, game.cell_start[:-1])[:, None] / game.n_players
    return game.start @ values.sum(axis=1)


@pytest.mark.parametrize("actions", [5, 4, "goal-ward"])
@pytest.mark.parametrize(
    ("name", "text", "goals"),
    [
        ("grid-world", "S.#G/.P../S#.G", "G"),
        ("path-finding", "B.A/.../a.b", "AB"),
        ("path-finding", "B#AC/acPb", "ABC"),
    ],
)
def test_walking_follows_the_rules(name, text, goals, actions):
    game = gt.make(name, map=text, actions=actions)
    assert game.n_states == perm(len(text.replace("/", "").replace("#", "")), len(goals))
    reference.assert_follows(game, plain_walk(text, goals))


@pytest.mark.parametrize(
    ("options", "steps"), [({}, 7), ({"map": "S.../..../...G"}, 5), ({"map": "SPG/..."}, 4)]
)
def test_the_best_walk_is_the_shortest_that_avoids_pits(options, steps):
    expected = 10 * 0.95 ** (steps - 1) - sum(0.95**step for step in range(steps - 1))
    assert best_total(gt.make("grid-world", **options)) == pytest.approx(expected)


@pytest.mark.parametrize("discount", [0.5, 0.8, 0.95, 0.999])
def test_waiting_for_ever_is_worth_less_than_finishing(discount):
    game = gt.make("path-finding", discount=discount)
    (waiting,) = game.outcomes((0, 2, 0, 1), ("stay", "stay"))
    (finishing,) = game.outcomes((0, 2, 0, 1), ("stay", "left"))
    assert 0 < waiting.rewards[0] / (1 - discount) < finishing.rewards[0]


@pytest.mark.parametrize("actions", [5, 4, "goal-ward"])
def test_both_agents_can_finish_in_four_steps_and_can_do_no_better(actions):
    each = 10 * 0.8**3 - 1 - 0.8 - 0.8**2
    assert best_total(gt.make("path-finding", actions=actions)) == pytest.approx(2 * each)


def test_goal_ward_moves_lead_round_walls():
    game = gt.make("grid-world", map="S#G/...", actions="goal-ward")
    assert game.legal_actions(game.index((0, 0))) == (("down",),)
    game = gt.make("path-finding", actions="goal-ward")
    assert game.legal_actions(game.index((2, 0, 0, 0))) == (("up", "right"), ("stay",))


def test_random_starts_leave_out_goals_and_squares_that_are_cut_off():
    game = gt.make("grid-world", map="..G#.", random_start=True)
    assert reference.start_states(game) == {(0, 0): 0.5, (0, 1): 0.5}
    assert len(reference.start_states(gt.make("path-finding", random_start=True))) == 71


def test_a_map_may_be_indented_and_spaced():
    game = gt.make("grid-world", map="\r\n  S . #\r\n  P . G\n  ")
    assert game.board.marks == {(0, 2): "wall", (1, 0): "pit", (1, 2): "goal"}
    assert game.board.shape == (2, 3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("grid-world", " \n", "empty"),
        ("grid-world", "S../.G", "Row 1 of the map has 2 squares, but row 0 has 3"),
        ("grid-world", "S../.Gé", "'é' at row 1, column 2"),
        ("grid-world", "S..", "needs 'G'"),
        ("grid-world", "..G", "needs 'S'"),
        ("grid-world", "G#./.#S", "start at row 1, column 2"),
        ("path-finding", "...", "needs 'A'"),
        ("path-finding", "aAb", "goal of agent b"),
        ("path-finding", "aAB", "start of agent b"),
        ("path-finding", "aA/.a", "at row 0, column 0 and again at row 1, column 1"),
        ("path-finding", "S.G", "'S' at row 0, column 0"),
    ],
)
def test_a_faulty_map_is_refused_with_the_place(name, text, message):
    with pytest.raises(gt.InputError, match=message):
        gt.make(name, map=text)


def test_the_view_shows_walls_edges_pits_and_other_agents():
    observe = grid_view(gt.make("path-finding", map="B#A./.P../a..b"), 1)
    assert observe((1, 0, 2, 1), 0) == ("#.#/#.P/#.@", (-1, 1))
    assert observe((1, 0, 2, 1), 1) == ("@P./.../###", (-1, -1))
    assert observe((0, 2, 2, 3), 0) == ("###/#../P..", (0, 0))


def test_the_view_is_the_same_on_another_board_and_survives_pickling():
    small = grid_view(gt.make("grid-world", map="S../.../..G"))
    large = grid_view(gt.make("grid-world", map="S.#../...../...../....G"))
    assert small((1, 1), 0) == pickle.loads(pickle.dumps(large))((2, 1), 0)


def test_the_view_points_to_the_nearest_goal():
    observe = grid_view(gt.make("grid-world", map="G.S..G"), 0)
    assert [observe((0, column), 0) for column in (2, 3)] == [(".", (0, -1)), (".", (0, 1))]


def test_the_view_refuses_what_it_cannot_show():
    game = gt.make("grid-world")
    with pytest.raises(gt.InputError, match="on a board"):
        grid_view(gt.make("chicken"))
    with pytest.raises(gt.InputError, match="vision distance"):
        grid_view(game, -1)
    with pytest.raises(gt.InputError, match="memory"):
        grid_view(game, 10**7)
    with pytest.raises(gt.InputError, match="not a state"):
        grid_view(game)((9, 9), 0)
