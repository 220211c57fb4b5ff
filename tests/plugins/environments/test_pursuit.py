import numpy as np
import pytest

import gtsolve as gt
from gtsolve.games import END
from tests.plugins.environments import reference

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def plain_chase(lost, won, step):
    def rule(state, actions):
        moves = STEPS[actions[0]] + STEPS[actions[1]]
        after = tuple(min(5, max(0, at + move)) for at, move in zip(state, moves))
        if after[2:] == (4, 4):
            return [(1, None, (-lost, lost))]
        if abs(after[0] - after[2]) <= 1 and abs(after[1] - after[3]) <= 1:
            prize = won or abs(after[2] - 4) + abs(after[3] - 4)
            return [(1, None, (prize, -prize))]
        return [(1, after, step)]

    return rule


@pytest.mark.parametrize(
    ("scheme", "step"),
    [
        ("terminal", (0, 0)),
        ("pay-defender", (1, -1)),
        ("pay-intruder", (-1, 1)),
        ("cost-both", (-1, -1)),
    ],
)
def test_tag_pays_by_its_scheme(scheme, step):
    game = gt.make("tag-6x6", rewards=scheme)
    reference.assert_follows(game, plain_chase(100, 100, step))
    assert game.is_zero_sum == (scheme != "cost-both")


def test_small_tag_is_matching_pennies():
    game = gt.make("tag-2x2")
    assert game.actions == (("up", "left"), ("down", "right"))
    assert game.dynamics.rewards[:, 0].tolist() == [-1, 1, 1, -1]
    assert (game.dynamics.next_state == END).all()


def test_the_small_territory_has_the_published_q_values():
    game = gt.make("territory-2x2")
    values, start = reference.solve_zero_sum(game)[0], game.index((1, 1, 0, 0))
    stage = reference.stage_games(game, values)[start]
    assert stage[..., 0] == pytest.approx(np.array([[-9, 1], [1, -9]]))
    assert game.start @ values == pytest.approx([-4, 4])


def test_the_intruder_is_caught_two_squares_from_the_large_territory():
    game = gt.make("territory-6x6")
    assert (game.n_states, reference.start_states(game)) == (1013, {(5, 0, 0, 0): 1})
    reference.assert_follows(game, plain_chase(10, None, (0, 0)))
    values, strategies = reference.solve_zero_sum(game)
    assert game.start @ values[:, 0] == pytest.approx(2 * 0.9**5)
    play = np.concatenate([np.outer(*pair).ravel() for pair in strategies])
    assert game.start @ reference.worth(game, play, discount=1 - 1e-9)[:, 0] == pytest.approx(2)


def test_a_random_intruder_is_caught_at_the_published_distance():
    game = gt.make("territory-6x6")
    distances = reference.worth(game, reference.best_reply_to_random(game), discount=1)
    assert game.start @ distances[:, 0] == pytest.approx(6.6, abs=0.05)
