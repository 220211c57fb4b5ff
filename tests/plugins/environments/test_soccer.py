import numpy as np
import pytest

import gtsolve as gt
from tests.plugins.environments import reference

STEPS = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1), "stand": (0, 0)}


def plain_soccer(rows, columns, goals_on_field=False):
    def play(state, actions, order):
        cells, holder = [state[:2], state[2:4]], state[4]
        for mover in order:
            row, column = np.add(cells[mover], STEPS[actions[mover]]).tolist()
            through_mouth = row in (rows // 2 - 1, rows // 2) and column == (-1, columns)[mover]
            if through_mouth and holder == mover and not goals_on_field:
                return None, ((1, -1), (-1, 1))[mover]
            if (row, column) == cells[1 - mover]:
                holder = 1 - mover
            elif 0 <= row < rows and 0 <= column < columns:
                cells[mover] = (row, column)
            if goals_on_field and cells[holder][1] in (0, 3):
                return None, (100, -100) if cells[holder][1] == 0 else (-100, 100)
        return (*cells[0], *cells[1], holder), (0, 0)

    return lambda state, actions: [(0.5, *play(state, actions, o)) for o in ((0, 1), (1, 0))]


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (3, 2), (4, 5), (5, 6)])
def test_soccer_follows_littmans_rules(rows, columns):
    game = gt.make("soccer", rows=rows, columns=columns)
    assert game.n_states == 2 * rows * columns * (rows * columns - 1)
    assert game.is_zero_sum
    reference.assert_follows(game, plain_soccer(rows, columns))


def test_soccer_starts_as_in_littmans_figure():
    game = gt.make("soccer")
    assert reference.start_states(game) == {(1, 3, 2, 1, 0): 0.5, (1, 3, 2, 1, 1): 0.5}
    assert (game.n_states, game.players, game.discount) == (760, ("A", "B"), 0.9)


def test_the_famous_state_mixes_south_and_stand():
    game = gt.make("soccer")
    values, strategies = reference.solve_zero_sum(game)
    famous = game.index((1, 1, 1, 0, 0))
    assert strategies[famous][0] == pytest.approx([0, 0.5, 0, 0, 0.5], abs=1e-5)
    assert values[famous, 0] == pytest.approx(0.315218, abs=2e-6)
    assert values[game.start > 0, 0] == pytest.approx([0.218484, -0.218484], abs=2e-6)


def test_the_best_reply_to_a_random_player_matches_littmans_table():
    game = gt.make("soccer")
    play = reference.best_reply_to_random(game)
    moves, margin = reference.chain(game, play)
    visits = game.start @ np.linalg.inv(np.eye(760) - 0.9 * moves)  # a tenth of steps are draws
    decided = visits @ (1 - moves.sum(axis=1))
    assert 50 + 50 * (visits @ margin[:, 0]) / decided == pytest.approx(99.4, abs=0.05)
    assert 100_000 * decided / visits.sum() == pytest.approx(11_300, abs=50)


def test_the_small_soccer_follows_greenwalds_rules():
    game = gt.make("soccer-2x4")
    assert game.n_states == 56
    reference.assert_follows(game, plain_soccer(2, 4, goals_on_field=True))
    assert game.start @ reference.solve_zero_sum(game)[0][:, 0] == pytest.approx(-26.9103, abs=1e-4)


def test_the_board_shows_the_players_and_the_ball():
    game = gt.make("soccer")
    state = game.index((0, 4, 3, 2, 1))
    assert game.board.positions[state].tolist() == [[0, 4], [3, 2]]
    assert game.board.holder[state] == 1
    assert (game.board.marks[1, -1], game.board.marks[2, 5]) == ("goal 0", "goal 1")
