"""What holds for every registered solver that claims an equilibrium, with regret in Fractions."""

import json
from fractions import Fraction
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gtsolve as gt
from gtsolve.solving import solvers
from gtsolve.testing.strategies import stage_games

HARD_GAMES = json.loads((Path(__file__).parents[2] / "data/hard_games.json").read_text())
EQUILIBRIA = (gt.Concept.SECURITY, gt.Concept.NASH, gt.Concept.CORRELATED, gt.Concept.COARSE)
SOLVERS = [
    entry.record
    for entry in solvers.entries()
    if entry.record.concept in EQUILIBRIA and not entry.record.selfish
]
BOUND = Fraction(1, 10**9)

exact = np.frompyfunc(Fraction, 1, 1)
every_solver = pytest.mark.parametrize("solver", SOLVERS, ids=lambda solver: solver.name)


def needs_zero_sum(solver):
    """Security strategies are an equilibrium only there."""
    return solver.zero_sum_only or solver.concept == gt.Concept.SECURITY


def games_for(solver, **details):
    zero_sum = stage_games(zero_sum=True, max_actions=5, **details)
    if needs_zero_sum(solver):
        return zero_sum
    general = stage_games(solver.players, max_actions=3, **details)
    if solver.players in (None, 2):
        return zero_sum | stage_games(2, max_actions=5, **details) | general
    return general


def exact_joint(solution):
    chances = solution.strategies if solution.correlation is None else [solution.correlation]
    joint = reduce(np.multiply.outer, map(exact, chances))
    return joint / joint.sum()


def assert_no_deviation_gains(solver, payoffs, joint):
    for player, table in enumerate(exact(payoffs)):
        mine, chances = (
            np.moveaxis(each, player, 0).reshape(table.shape[player], -1) for each in (table, joint)
        )
        earned = chances @ mine.T  # by the action that is drawn, and the one that is played
        swaps = solver.concept == gt.Concept.CORRELATED
        best = earned.max(axis=1).sum() if swaps else earned.sum(axis=0).max()
        assert best - earned.trace() <= BOUND * (table.max() - table.min())


def assert_solves(solver, game):
    solution = gt.solve(game, solver)
    assert tuple(map(len, solution.strategies)) == game.shape
    for chances in (*solution.strategies, solution.joint):
        assert chances.min() >= 0
        assert chances.sum() == pytest.approx(1, abs=1e-12)
    joint = exact_joint(solution)
    assert_no_deviation_gains(solver, game.payoffs, joint)
    for table, value in zip(game.payoffs, solution.values):
        assert abs(value - (exact(table) * joint).sum()) <= rounding(table)
    return solution


def rounding(table):
    return 2e-9 * np.ptp(table) + 4 * np.spacing(np.abs(table).max())


def test_the_registry_supplies_the_solvers():
    names = {solver.name for solver in SOLVERS}
    assert names >= {"maximin", "cvxpy-maximin", "lemke-howson", "nashpy-lemke-howson"}


@every_solver
@settings(max_examples=100)
@given(data=st.data())
def test_harsh_games_get_distributions_from_which_no_deviation_gains(solver, data):
    assert_solves(solver, data.draw(games_for(solver)))


@every_solver
@settings(max_examples=40)
@given(data=st.data())
def test_generic_games_are_answered_by_the_solver_asked_for(solver, data):
    game = data.draw(games_for(solver, min_actions=2, families=["generic"]))
    # `nash` selects among the pure equilibria of three players, and leaves mixed ones to `logit`.
    delegates = solver.name == "nash" and game.n_players > 2
    assert assert_solves(solver, game).solver in ({"nash", "logit"} if delegates else {solver.name})


@every_solver
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1)], ids=str)
def test_a_player_with_one_action_meets_a_best_reply(solver, shape):
    game = gt.StageGame.zero_sum(np.random.default_rng(0).random(shape))
    assert assert_solves(solver, game).solver == solver.name


@every_solver
@settings(max_examples=30)
@given(data=st.data())
def test_a_positive_affine_change_maps_equilibria_to_equilibria(solver, data):
    game = data.draw(games_for(solver, families=["generic", "degenerate", "duplicated"]))
    # On this grid, the change below is exact in floats.
    payoffs = np.round(game.payoffs * 1024)
    changed = [
        (data.draw(st.integers(1, 99)) * table + data.draw(st.integers(-(10**12), 10**12)))
        * 2.0 ** data.draw(st.integers(-200, 200))
        for table in payoffs
    ]
    if needs_zero_sum(solver):
        changed[1] = -changed[0]
    solution = gt.solve(gt.StageGame(changed), solver)
    assert_no_deviation_gains(solver, payoffs, exact_joint(solution))


@every_solver
@settings(max_examples=30)
@given(data=st.data())
def test_a_permutation_of_players_and_actions_maps_equilibria_to_equilibria(solver, data):
    game = data.draw(games_for(solver))
    orders = np.ix_(*[data.draw(st.permutations(range(size))) for size in game.shape])
    seats = data.draw(st.permutations(range(game.n_players)))
    permuted = [game.payoffs[player][orders].transpose(seats) for player in seats]
    joint = np.empty(game.shape, object)
    joint[orders] = exact_joint(gt.solve(gt.StageGame(permuted), solver)).transpose(
        np.argsort(seats)
    )
    assert_no_deviation_gains(solver, game.payoffs, joint)


@every_solver
@settings(max_examples=30)
@given(game=stage_games(zero_sum=True, max_actions=5))
def test_maximin_equals_minimax_and_all_solvers_agree_on_it(solver, game):
    table = game.payoffs[0]
    maximin = gt.solve(game, solver).values[0]
    minimax = -gt.solve(gt.StageGame.zero_sum(-table.T), solver).values[0]
    assert abs(maximin - minimax) <= rounding(table)
    assert abs(maximin - gt.solve(game, "maximin").values[0]) <= rounding(table)


@every_solver
def test_every_hard_game_is_solved(solver):
    solved = 0
    for entry in HARD_GAMES:
        game = gt.StageGame(exact(np.array([entry["A"], entry["B"]], object)))
        if solver.misfit(2, game.is_constant_sum):
            continue
        if game.is_constant_sum or not needs_zero_sum(solver):
            solution, solved = assert_solves(solver, game), solved + 1
            if entry["zero_sum"]:
                error = solution.values[0] - Fraction(entry["value"])
                assert abs(error) <= rounding(game.payoffs[0]), entry["name"]
    assert solved >= 15 or solver.players not in (None, 2)


@pytest.mark.parametrize(
    "solver",
    [each for each in SOLVERS if each.concept == gt.Concept.SECURITY and not each.zero_sum_only],
    ids=lambda solver: solver.name,
)
@settings(max_examples=30)
@given(game=stage_games(max_actions=3))
def test_a_security_strategy_ensures_its_value_and_none_ensures_more(solver, game):
    solution = gt.solve(game, solver)
    for player, table in enumerate(game.payoffs):
        mine = np.moveaxis(table, player, 0).reshape(game.shape[player], -1)
        strategy = exact(solution.strategies[player])
        ensured = (strategy @ exact(mine)).min() / strategy.sum()
        foes = exact(gt.solve(gt.StageGame.zero_sum(mine), "lemke-howson").strategies[1])
        held_to = (exact(mine) @ foes).max() / foes.sum()
        assert held_to - rounding(table) <= solution.values[player] <= ensured + rounding(table)
