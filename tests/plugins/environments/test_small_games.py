import numpy as np
import pytest

import gtsolve as gt
from tests.plugins.environments import reference


@pytest.mark.parametrize("discount", [0.5, 0.9, 0.99])
def test_the_big_match_has_its_closed_form(discount):
    values, [(rows, columns), *_] = reference.solve_zero_sum(
        gt.make("big-match", discount=discount)
    )
    assert values[0, 0] == pytest.approx(1 / (2 * (1 - discount)))
    assert rows[1] == pytest.approx((1 - discount) / (2 - discount), abs=1e-6)
    assert columns == pytest.approx([0.5, 0.5], abs=1e-6)


def test_an_absorbed_big_match_repeats_its_result():
    game = gt.make("big-match")
    assert game.outcomes(0, ("Bottom", "Right")) == [(1, "won", (1, -1))]
    assert game.outcomes("won", ("Top", "Left")) == [(1, "won", (1, -1))]
    assert game.outcomes("lost", ("Top", "Left")) == [(1, "lost", (0, 0))]


def test_the_irrational_value_is_five_over_root_two():
    values, [(rows, columns)] = reference.solve_zero_sum(gt.make("irrational-value"))
    assert (values[0, 0], rows[0], columns[0]) == pytest.approx(
        (5 / 2**0.5, 2**0.5 - 1, 1 - 0.5**0.5)
    )


def test_policy_iteration_cycles_round_the_value_of_van_der_wals_game():
    game = gt.make("van-der-wal")
    values, seen = np.zeros((1, 2)), []
    for _ in range(4):
        pair = reference.maximin(reference.stage_games(game, values)[0][..., 0])
        values = reference.worth(game, np.outer(*pair).ravel())
        seen.append(values[0, 0])
    assert seen == pytest.approx([12, 4, 12, 4])
    assert reference.solve_zero_sum(game)[0][0, 0] == pytest.approx(8)


def test_both_movers_are_indifferent_in_the_equilibrium_of_nosde():
    game = gt.make("nosde")
    assert game.actions == (("keep", "send"),) * 2
    values = reference.worth(game, np.array([1 / 3, 2 / 3, 7 / 12, 5 / 12]))
    assert values == pytest.approx(np.array([[4, 16 / 3], [16 / 3, 4]]))
    for mover, stage in enumerate(reference.stage_games(game, values)):
        assert stage[..., mover].ravel() == pytest.approx([4, 4])
