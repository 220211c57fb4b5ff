from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import FancyArrow, Rectangle

import gtsolve as gt
from gtsolve.learning import likeliest_path
from gtsolve.plots import save
from gtsolve.plots.board import plot_policy, states_shown

ON_A_BOARD = [
    *("soccer", "soccer-2x4", "grid-game-1", "grid-game-2", "grid-game-3", "grid-world"),
    *("path-finding", "tag-2x2", "tag-6x6", "territory-2x2", "territory-6x6"),
]


def arrows(axes):
    """The direction of each arrow, by its cell."""
    found = {}
    for arrow in axes.findobj(FancyArrow):
        tip, cell = arrow.get_xy()[0], arrow.get_xy().mean(axis=0).round()
        found.setdefault(tuple(cell[::-1]), set()).add(tuple(np.sign((tip - cell).round(6))[::-1]))
    return found


def test_arrows_and_numbers_show_the_probabilities():
    game = gt.make("grid-world", map="S.G", actions=4)
    (axes,) = plot_policy(game, gt.learn(game, gt.Agent.fixed([0, 0.25, 0, 0.75]), 1)).axes
    assert arrows(axes) == {(0, 0): {(1, 0), (0, 1)}, (0, 1): {(1, 0), (0, 1)}}
    assert sorted(text.get_text() for text in axes.texts) == [
        *[".25"] * 2,
        *[".75"] * 2,
        "0",
        "1",
        "goal",
    ]


@pytest.mark.parametrize(
    ("start", "grey"),
    [(None, {(1, 0), (1, 1), (1, 2)}), ((0, 1), {(0, 0), (1, 0), (1, 1), (1, 2)})],
)
def test_cells_off_the_likeliest_path_are_grey(start, grey):
    game = gt.make("grid-world", map="S.G/...")
    (axes,) = plot_policy(game, gt.solve(game).policy, start).axes
    squares = [each for each in axes.findobj(Rectangle) if to_hex(each.get_fc()) == "#eeeeee"]
    assert {tuple(each.get_center()[::-1]) for each in squares} == grey


def test_a_cell_shows_the_state_with_the_other_where_it_stands_by_then():
    game = gt.make("grid-game-1")
    path = [game.index(state) for state in [(2, 0, 2, 2), (1, 0, 2, 1), (0, 0, 1, 1), (0, 1, 1, 0)]]
    shown = {cell: game.states[state] for cell, state in states_shown(game, 0, path).items()}
    assert shown[0, 0] == (0, 0, 1, 1)
    assert shown[1, 2] == (1, 2, 1, 0)  # three steps from the start
    assert shown[2, 1] == (2, 1, 2, 2)  # one step, but the other is there then
    assert (0, 2) not in shown  # the goal


@pytest.mark.parametrize("name", ON_A_BOARD)
def test_every_board_is_drawn_with_a_move_at_each_step_of_the_path(name):
    game = gt.make(name)
    policy = gt.Policy.uniform(game)
    path = likeliest_path(game, policy)[:-1]
    for player, axes in enumerate(plot_policy(game, policy).axes):
        assert set(map(tuple, game.board.positions[path, player])) <= set(arrows(axes))


def test_names_stay_text(tmp_path):
    game = gt.make("tag-2x2").replace(players=[r"$\oops$", "$"], title=r"$\oops$")
    save(plot_policy(game, gt.Policy.uniform(game)), tmp_path / "a.png")
    assert (tmp_path / "a.png").stat().st_size


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(gt.InputError, match="played on a board"):
        plot_policy(gt.make("chicken"), [[1, 0], [1, 0]])
    game = gt.make("grid-world").replace(horizon=3)
    with pytest.raises(gt.InputError, match="depends on the time"):
        plot_policy(game, gt.solve(game).policy)


def plot_with_board(**changes):
    game = gt.make("grid-world", map="S.G")
    return plot_policy(game.replace(board=replace(game.board, **changes)), gt.solve(game))


@pytest.mark.parametrize("mark", ["goal b", "goal 7"])
def test_a_mark_that_is_no_players_goal_is_drawn_as_it_was_written(mark):
    assert mark in [each.get_text() for each in plot_with_board(marks={(0, 2): mark}).axes[0].texts]


def test_a_board_too_large_to_see_is_refused():
    with pytest.raises(gt.InputError, match="20,000 cells, not 1000x1000"):
        plot_with_board(shape=(1000, 1000))
