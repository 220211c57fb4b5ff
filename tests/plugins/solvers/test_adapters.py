"""The solvers that call cvxpy and nashpy."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import cvxpy
import nashpy.algorithms.support_enumeration
import nashpy.linalg
import numpy as np
import pytest
from cvxpy.reductions.solvers.solving_chain import SolvingChain

import gtsolve as gt
from gtsolve_plugins.solvers import cvxpy_maximin

pytestmark = pytest.mark.filterwarnings("error")

FALLBACKS = {
    "cvxpy-maximin": "maximin",
    "nashpy-support-enumeration": "lemke-howson",
    "nashpy-lemke-howson": "lemke-howson",
}
WEIGHTED = gt.StageGame.zero_sum([[0, -1, 2], [1, 0, -3], [-2, 3, 0]])
EQUILIBRIUM = [1 / 2, 1 / 3, 1 / 6]


def random_games(count, *shape):
    return list(map(gt.StageGame.zero_sum, np.random.default_rng(0).random((count, *shape))))


def raising(error):
    def call(*arguments, **keywords):
        raise error

    return call


@pytest.mark.parametrize("name", FALLBACKS)
def test_weighted_rock_paper_scissors_has_its_closed_form(name):
    solution = gt.solve(WEIGHTED, name)
    assert solution.solver == name
    assert np.array(solution.strategies) == pytest.approx(np.array([EQUILIBRIUM] * 2))


@pytest.mark.parametrize(
    ("name", "owner", "attribute", "failure"),
    [
        ("cvxpy-maximin", SolvingChain, "solve_via_data", raising(cvxpy.SolverError())),
        (
            "nashpy-support-enumeration",
            nashpy.algorithms.support_enumeration,
            "solve_indifference",
            lambda *_: False,
        ),
        ("nashpy-lemke-howson", nashpy.linalg, "create_row_tableau", raising(FloatingPointError())),
    ],
)
def test_the_fallback_answers_when_the_library_fails(name, owner, attribute, failure, monkeypatch):
    monkeypatch.setattr(owner, attribute, failure)
    solution = gt.solve(WEIGHTED, name)
    assert solution.solver == FALLBACKS[name]
    assert solution.strategies[0] == pytest.approx(EQUILIBRIUM)


def test_a_program_that_stops_short_hands_over_without_a_warning(monkeypatch):
    monkeypatch.setitem(cvxpy_maximin._program(3, 3).options, "simplex_iteration_limit", 1)
    assert gt.solve(WEIGHTED, "cvxpy-maximin").solver == "maximin"


def test_a_path_that_cycles_is_abandoned(monkeypatch):
    monkeypatch.setattr(nashpy.linalg.tableau.TableauLex, "pivot_and_drop_label", lambda *_: -1)
    assert gt.solve(WEIGHTED, "nashpy-lemke-howson").solver == "lemke-howson"


@pytest.mark.parametrize(
    ("name", "columns"),
    [("cvxpy-maximin", 125_001), ("nashpy-support-enumeration", 13), ("nashpy-lemke-howson", 101)],
)
def test_a_game_past_the_size_limit_goes_to_the_fallback(name, columns):
    assert gt.solve(*random_games(1, 2, columns), name).solver == FALLBACKS[name]


@pytest.mark.parametrize("name", FALLBACKS)
@pytest.mark.parametrize("shape", [(7, 2), (2, 7), (6, 3)], ids=str)
def test_rectangular_games_need_no_fallback(name, shape):
    assert {gt.solve(game, name).solver for game in random_games(10, *shape)} == {name}


def test_games_that_overflow_nashpys_tableaux_are_answered():
    for game in random_games(3, 20, 20):
        assert gt.solve(game, "nashpy-lemke-howson").regret <= 1e-9


@pytest.mark.parametrize("name", FALLBACKS)
def test_threads_get_the_same_answers_and_leave_the_warning_filters_alone(name):
    games = random_games(24, 3, 3)
    alone = [gt.solve(game, name) for game in games]
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda game: gt.solve(game, name), games))
    assert warnings.filters == filters
    for one, other in zip(alone, together):
        assert other.solver == name
        assert np.array_equal(one.strategies, other.strategies)
