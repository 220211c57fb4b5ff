import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import gtsolve as gt

A = [[1, 2], [3, 4]]
FLOATS = st.floats(-1e100, 1e100)
PAYOFFS = array_shapes(max_dims=3, max_side=3).flatmap(
    lambda shape: arrays(float, (len(shape), *shape), elements=FLOATS)
)


@given(PAYOFFS)
def test_payoffs_are_kept_to_the_bit_in_floats_and_in_fractions(payoffs):
    game = gt.StageGame(payoffs.tolist())
    assert (game.n_players, *game.shape) == payoffs.shape
    assert np.array_equal(game.payoffs, payoffs)
    assert np.array_equal(game.exact.astype(float), payoffs)


@given(PAYOFFS)
def test_equal_games_hash_alike_and_survive_pickling(payoffs):
    game = gt.StageGame(payoffs)
    assert len({game, gt.StageGame(payoffs.tolist()), pickle.loads(pickle.dumps(game))}) == 1
    assert game != gt.StageGame(2 * np.abs(payoffs) + 1)


def test_the_game_does_not_share_the_callers_array():
    payoffs = np.zeros((2, 2, 2))
    game = gt.StageGame(payoffs)
    payoffs[0] = 1
    assert not game.payoffs.any()
    with pytest.raises(ValueError, match="read-only"):
        game.payoffs[0] = 1


def test_exact_payoffs_are_the_numbers_as_written():
    game = gt.StageGame([[0.1, Fraction(1, 3), 2**70 + 1, Decimal("0.7"), True]])
    assert game.exact[0].tolist() == [
        Fraction(1, 10),
        Fraction(1, 3),
        2**70 + 1,
        Fraction(7, 10),
        1,
    ]


@pytest.mark.parametrize(
    "matrix", [A, np.array(A, np.uint8), [[Fraction(1, 3), 0.1]], np.array([[2**60 + 1]])]
)
def test_a_zero_sum_game_negates_exactly(matrix):
    game = gt.StageGame.zero_sum(matrix)
    assert game.exact[0].tolist() == gt.StageGame([matrix, matrix]).exact[0].tolist()
    assert not game.exact.sum(axis=0).any()


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_being_constant_sum_allows_rounding_and_nothing_more_at_any_scale(scale):
    first = np.array([[0.1, 0.7], [0.3, 0.2]]) * scale
    assert gt.StageGame([first, scale - first]).is_constant_sum
    assert not gt.StageGame([first, scale - first * (1 + 1e-9)]).is_constant_sum


def test_labels_have_defaults_and_count_in_equality():
    game = gt.StageGame([A, A])
    assert (game.players, game.actions) == (("Player 1", "Player 2"), ((0, 1), (0, 1)))
    assert game != gt.StageGame([A, A], actions=[["a", "b"], [0, 1]])


def test_labels_stay_plain_text():
    game = gt.StageGame([A, A], actions=[["<b>", "two\nlines"], ["\x1b[31m", "y"]])
    assert len(repr(game).splitlines()) == 4
    assert "\x1b" not in repr(game)
    assert "&lt;b&gt;" in game._repr_html_()


def test_a_large_game_prints_in_part():
    lines = repr(gt.StageGame(np.zeros((2, 200, 200)))).splitlines()
    assert "200x200, in part" in lines[0]
    assert len(lines) < 20


@pytest.mark.parametrize(
    ("payoffs", "labels", "message"),
    [
        ([], {}, "empty"),
        ([[[]], [[]]], {}, "empty"),
        (None, {}, "not a real number"),
        (A, {}, "use StageGame.zero_sum"),
        ([A, A, A], {}, r"shape \(3, 2, 2\)"),
        ([A, [[1, 2], [3]]], {}, r"ragged: payoffs\[1\]\[1\]"),
        ([A, [[1, 2], [np.nan, 4]]], {}, r"payoffs\[1\]\[1\]\[0\] is nan"),
        ([[1, -np.inf]], {}, r"payoffs\[0\]\[1\] is -inf"),
        ([[1, 1e200]], {}, "within"),
        ([[1, 10**400]], {}, "beyond"),
        ([[1, "2"]], {}, r"payoffs\[0\]\[1\] is '2'"),
        ([[1j]], {}, "not a real number"),
        ([A, A], {"players": ["one"]}, "1 labels for 2 players"),
        ([A, A], {"players": "ab"}, "as a list"),
        ([A, A], {"players": ["a", "a"]}, "both called 'a'"),
        ([A, A], {"actions": [["a", "b"]]}, "each of the 2 players"),
        ([A, A], {"actions": [["a", "b"], ["a"]]}, "actions of Player 2"),
        ([A, A], {"actions": [[[1], [2]], [1, 2]]}, "hashable"),
    ],
)
def test_a_faulty_game_is_refused_with_the_place(payoffs, labels, message):
    with pytest.raises(gt.InputError, match=message):
        gt.StageGame(payoffs, **labels)


def test_a_zero_sum_game_needs_one_matrix():
    with pytest.raises(gt.InputError, match="one matrix"):
        gt.StageGame.zero_sum([A, A])
