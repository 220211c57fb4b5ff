import json
import signal
from fractions import Fraction
from itertools import combinations, count, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gtsolve as gt
from gtsolve.analysis import clock, kind, pure_equilibria, search

HARD_GAMES = json.loads((Path(__file__).parents[1] / "data/hard_games.json").read_text())
fractions = np.frompyfunc(Fraction, 1, 1)


@pytest.fixture(params=["exact", "rounded"], scope="class")  # Hypothesis refuses function scope
def arithmetic(request):
    """Runs a test with small games uncompiled, as usual, and again with them sent to the floats."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "rounded":
            patch.setattr(search, "_SMALL", 0)
        yield


def games(payoffs, largest=4):
    shapes = st.tuples(st.just(2), st.integers(1, largest), st.integers(1, largest))
    return arrays(object, shapes, elements=st.sampled_from(payoffs), fill=st.nothing())


def listed(found):
    return sorted(tuple(map(tuple, each.strategies)) for each in found)


def solve_system(rows):
    """Gauss-Jordan elimination on rows that end in their right-hand side."""
    rows = fractions(np.array(rows, dtype=object))
    for i in range(len(rows)):
        usable = [k for k in range(i, len(rows)) if rows[k, i]]
        if not usable:
            return None
        rows[[i, usable[0]]] = rows[[usable[0], i]]
        pivot = rows[i] / rows[i, i]
        rows -= np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, -1]


def corners(payoffs):
    """Each mixture of k rows that is fixed by making k columns best, with all its best columns."""
    found = {}
    for size in range(1, min(payoffs.shape) + 1):
        for rows, columns in product(*(combinations(range(n), size) for n in payoffs.shape)):
            equations = [[*payoffs[rows, column], -1, 0] for column in columns]
            solution = solve_system([*equations, [1] * size + [0, 1]])
            if solution is not None and min(solution[:-1]) >= 0:
                mixture = np.zeros(len(payoffs), object)
                mixture[list(rows)] = solution[:-1]
                earned = mixture @ payoffs
                if max(earned) == solution[-1]:
                    found[tuple(mixture)] = set(np.flatnonzero(earned == solution[-1]))
    return found


def check_against_brute_force(payoffs):
    game = gt.StageGame(payoffs)
    rows, columns = corners(game.exact[1]), corners(game.exact[0].T)
    expected = [
        (x, y)
        for x, y in product(rows, columns)
        if set(np.flatnonzero(y)) <= rows[x] and set(np.flatnonzero(x)) <= columns[y]
    ]
    found = gt.equilibria(game)
    assert found.complete
    assert listed(found) == sorted(expected)
    for each in found:
        x, y = each.strategies
        assert list(each.values) == [x @ table @ y for table in game.exact]
        assert {type(number) for number in [*x, *y, *each.values]} == {Fraction}
    crowded = [len(best) > np.count_nonzero(x) for x, best in [*rows.items(), *columns.items()]]
    assert kind(game).degenerate == any(crowded)


@pytest.mark.parametrize("case", HARD_GAMES, ids=lambda case: case["name"])
def test_hard_games_have_exactly_their_listed_equilibria(case, arithmetic):
    game = gt.StageGame(fractions(np.array([case["A"], case["B"]], dtype=object)))
    expected = [
        tuple(tuple(map(Fraction, each)) for each in pair) for pair in case["extreme_equilibria"]
    ]
    assert listed(gt.equilibria(game)) == sorted(expected)
    assert kind(game).degenerate == case["degenerate"]


@given(games([0, 1, 2]))
def test_degenerate_games_agree_with_brute_force(arithmetic, payoffs):
    check_against_brute_force(payoffs)


@given(games([-1, 0, 1]))
def test_zero_sum_games_agree_with_brute_force(arithmetic, payoffs):
    check_against_brute_force([payoffs[0], -payoffs[0]])


@given(games([0, 1, 1 + Fraction(1, 10**30), 2, 0.1 + 0.2, 0.3, 1e-320, -1e100]))
def test_differences_too_small_for_floats_still_count(arithmetic, payoffs):
    check_against_brute_force(payoffs)


@pytest.mark.parametrize("values", [3, 1000, 2**31, 10**17])
@pytest.mark.parametrize("density", [0.5, 1])
def test_floats_with_error_bounds_find_what_integers_find(values, density, monkeypatch):
    random = np.random.default_rng(values)
    game = gt.StageGame(random.integers(values, size=(2, 8, 9)) * (random.random((8, 9)) < density))
    compiled = listed(gt.equilibria(game))
    monkeypatch.setattr(search, "_SMALL", np.inf)
    assert compiled == listed(gt.equilibria(game))


@pytest.mark.parametrize("values", [5, 9, 10**17])
def test_actions_that_leave_the_other_indifferent_agree_with_brute_force(arithmetic, values):
    payoffs = np.random.default_rng(values).integers(values, size=(2, 5, 5))
    payoffs[1, :2] = payoffs[0, :, 0] = values // 2
    check_against_brute_force(payoffs)


def test_a_time_limit_cuts_short_making_a_large_game_exact():
    payoffs = np.random.default_rng(0).random((2, 200, 200))
    payoffs[:, 3, 5] = 1.1
    game = gt.StageGame(payoffs)
    found, report = gt.equilibria(game, time_limit=0), gt.analyse(game, time_limit=0)
    assert [Fraction(11, 10)] * 2 in [list(each.values) for each in found]
    assert "Security levels: not found in time" in repr(report)
    assert "exact" not in vars(game)


def test_a_coordination_game_has_an_equilibrium_for_each_set_of_actions():
    found = gt.equilibria(gt.StageGame([np.diag(range(1, 10))] * 2))
    assert len(found) == len(found.components) == 2**9 - 1


@pytest.mark.parametrize("step", [1, -1])
def test_a_long_game_has_an_equilibrium_at_each_kink_where_interests_cross(step):
    """Each column is a tangent to a parabola, and the row player's preference alternates."""
    at = fractions(np.arange(1, 201).astype(object)) / 201
    payoffs = np.array([[(-1) ** np.arange(200), np.zeros(200, int)], [2 * at - at**2, -(at**2)]])
    found = gt.equilibria(gt.StageGame(payoffs if step == 1 else payoffs[::-1].swapaxes(1, 2)))
    chances = sorted(each.strategies[::step][0][0] for each in found)
    assert chances == list((at[:-1] + at[1:]) / 2)


def test_a_large_zero_sum_game_is_complete():
    game = gt.StageGame.zero_sum(np.random.default_rng(0).random((25, 25)))
    (only,) = gt.equilibria(game)
    x, y = only.strategies
    assert min(x @ game.exact[0]) == max(game.exact[0] @ y) == only.values[0]


def test_a_float_stands_for_its_shortest_decimal():
    (only,) = gt.equilibria(gt.StageGame.zero_sum(np.array([[0.1, 0], [0, 0.2]])))
    assert list(only.strategies[0]) == [Fraction(2, 3), Fraction(1, 3)]


def test_a_continuum_is_one_component():
    entry = gt.StageGame(
        [[[1, 1], [0, 2]], [[3, 3], [0, 1]]], actions=[["Out", "In"], ["Fight", "Yield"]]
    )
    found = gt.equilibria(entry)
    assert [len(component) for component in found.components] == [2, 1]
    assert "3 extreme Nash equilibria in 2 components" in repr(found)
    assert "1/2 Fight + 1/2 Yield" in repr(found.components[0])


def test_a_bent_continuum_is_made_of_its_straight_pieces():
    (component,) = gt.equilibria(gt.StageGame([[[1, 0], [1, 0]], [[3, 1], [0, 2]]])).components
    pieces = {
        tuple(frozenset(each[0] for each in side) for side in subset)
        for subset in component.nash_subsets
    }
    low, high, ends = frozenset({0, 0.5}), frozenset({0.5, 1}), frozenset({0, 1})
    assert pieces == {(low, frozenset({0})), (low & high, ends), (high, frozenset({1}))}


def test_three_players_get_their_pure_equilibria_and_no_claim_of_completeness():
    agree = np.zeros((2, 2, 2), int)
    agree[0, 0, 0] = agree[1, 1, 1] = 1
    game = gt.StageGame([agree] * 3, actions=[["L", "R"]] * 3)
    found = gt.equilibria(game)
    assert listed(found) == [((0, 1),) * 3, ((1, 0),) * 3]
    assert pure_equilibria(game) == [("L",) * 3, ("R",) * 3]
    assert not found.complete
    assert "not complete" in repr(found)


def test_one_player_may_mix_the_best_actions():
    found = gt.equilibria(gt.StageGame([[2, 1, 2]]))
    assert (len(found), len(found.components), found.complete) == (2, 1, True)


@pytest.mark.parametrize("size", [6, 20])
@pytest.mark.parametrize("cause", ["time", "ctrl-c"])
def test_a_stopped_search_gives_true_equilibria_and_says_it_is_incomplete(size, cause, monkeypatch):
    readings = count()

    def read_clock():
        reading = next(readings)
        if cause == "ctrl-c" and reading == 200:
            signal.raise_signal(signal.SIGINT)
        return reading

    monkeypatch.setattr(clock, "monotonic", read_clock)
    found = gt.equilibria(gt.StageGame([np.eye(size)] * 2), 200 if cause == "time" else None)
    assert not found.complete
    assert size < len(found) < 2**size - 1
    assert all(x == y and len(set(x) - {0}) == 1 for x, y in listed(found))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("limit", [-1, float("nan"), "soon"])
def test_a_bad_time_limit_is_refused(limit):
    with pytest.raises(gt.InputError, match="time_limit"):
        gt.equilibria(gt.StageGame([[1]]), limit)


def test_bare_payoffs_are_refused():
    with pytest.raises(gt.InputError, match="needs a StageGame"):
        gt.equilibria([[1, 2], [3, 4]])
