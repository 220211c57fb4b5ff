import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import gtsolve as gt

HARD_GAMES = json.loads((Path(__file__).parents[2] / "data" / "hard_games.json").read_text())
matrices = arrays(
    int,
    array_shapes(min_dims=2, max_dims=2, max_side=6),
    elements=st.integers(-1, 2),
    fill=st.nothing(),
)


def solved(matrix):
    found = gt.solve(gt.StageGame.zero_sum(matrix), "max-entropy")
    assert found.solver == "max-entropy"
    return found.strategies


def test_clones_share_their_weight():
    cloned = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])[[0, 1, 2, 2]][:, [0, 0, 0, 1, 2]]
    rows, columns = solved(cloned)
    assert rows == pytest.approx(np.array([2, 2, 1, 1]) / 6, abs=1e-9)
    assert columns == pytest.approx(np.array([1, 1, 1, 3, 3]) / 9, abs=1e-9)


def test_a_constant_game_is_played_uniformly():
    rows, columns = solved(np.full((4, 5), 0.1))
    assert [*rows, *columns] == pytest.approx([1 / 4] * 4 + [1 / 5] * 5, abs=1e-9)


def test_the_spread_stops_where_the_opponent_could_exploit_it():
    rows, columns = solved([[0, 1], [0, -3]])
    assert [*rows, *columns] == pytest.approx([0.75, 0.25, 1, 0], abs=1e-9)


@given(matrices)
def test_entropy_falls_towards_every_extreme_equilibrium(matrix):
    found = solved(matrix)
    for extreme in gt.equilibria(gt.StageGame.zero_sum(matrix)):
        for mine, other in zip(found, extreme.strategies):
            assert not other[mine == 0].any()
            assert (other - mine)[mine > 0] @ -np.log(mine[mine > 0]) <= 1e-8


@given(matrices, st.integers(4, 16))
def test_clones_share_their_weight_among_near_ties(matrix, digits):
    noisy = matrix + np.random.default_rng(digits).random(matrix.shape) * 10.0**-digits
    rows, _ = solved(np.vstack([noisy, noisy]))
    assert rows[: len(matrix)] == pytest.approx(rows[len(matrix) :], abs=1e-8)


@pytest.mark.parametrize("case", [c for c in HARD_GAMES if c["zero_sum"]], ids=lambda c: c["name"])
def test_hard_games_get_their_value(case):
    matrix = np.vectorize(lambda text: float(Fraction(text)))(case["A"])
    rows, columns = solved(matrix)
    margin = 1e-9 * np.ptp(matrix) + 1e-15 * abs(matrix).max()
    assert rows @ matrix @ columns == pytest.approx(float(Fraction(case["value"])), abs=margin)


def test_other_games_are_refused():
    with pytest.raises(gt.InputError, match="zero-sum"):
        gt.solve(gt.StageGame([np.eye(2), np.eye(2)]), "max-entropy")
    with pytest.raises(gt.InputError, match="too large"):
        solved(np.eye(201))


def test_the_learner_spreads_its_weight_over_clones():
    game = gt.StageGame.zero_sum([[1, -1], [-1, 1], [-1, 1]])
    run = gt.learn(game, "max-entropy", steps=2000, seed=0)
    assert run.policy.strategies[0][0] == pytest.approx([0.5, 0.25, 0.25], abs=1e-6)
