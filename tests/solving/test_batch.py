import os
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gtsolve as gt
from gtsolve.solving import solvers

EXACT = [entry.record for entry in solvers.entries() if not entry.record.approaches]


@pytest.mark.parametrize("solver", EXACT, ids=lambda solver: solver.name)
def test_a_batch_gives_what_single_calls_give(solver):
    matrices = np.random.default_rng(0).integers(0, 4, (12, 2, 3)).astype(float)
    batch = gt.solve_batch(matrices, solver, workers=2)
    for index, matrix in enumerate(matrices):
        alone = gt.solve(gt.StageGame.zero_sum(matrix), solver)
        for player in range(2):
            assert_array_equal(batch.strategies[player][index], alone.strategies[player])
        assert_array_equal(batch.values[index], alone.values)
        assert batch.regret[index] == alone.regret


def test_mixed_2x2_games_have_their_closed_form_value():
    a, b, c, d = np.random.default_rng(1).random((4, 5000)) * [[1], [-1], [-1], [1]]
    batch = gt.solve_batch(np.stack([a, b, c, d], axis=1).reshape(-1, 2, 2))
    assert_allclose(batch.values[:, 0], (a * d - b * c) / (a + d - b - c), atol=1e-12)
    assert (batch.solver, batch.concept) == ("maximin", "nash")


def test_the_callers_array_stays_writable():
    payoffs = np.zeros((3, 2, 2))
    gt.solve_batch(payoffs)
    assert payoffs.flags.writeable


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failure_names_its_game(workers):
    payoffs = np.zeros((9, 2, 2))
    payoffs[7] = [[0, 0], [1, 1]]
    first = gt.as_solver(lambda game: [[1, 0], [1, 0]], concept="nash")
    with pytest.raises(gt.SolverError, match="on game 7"):
        gt.solve_batch(payoffs, first, workers=workers)
    rescued = gt.as_solver(first, concept="nash", fallback="lemke-howson")
    assert gt.solve_batch(payoffs, rescued, workers=workers).fallbacks == {7: "lemke-howson"}


@pytest.mark.parametrize(
    ("payoffs", "message"),
    [
        (np.zeros((2, 2)), "a batch needs"),
        (np.zeros((5, 3, 2, 2)), "a batch needs"),
        (np.zeros((0, 2, 2)), "empty"),
        (np.array([[[0.0]], [[np.inf]]]), r"payoffs\[1\]\[0\]\[0\] is inf"),
    ],
)
def test_a_bad_batch_is_refused(payoffs, message):
    with pytest.raises(gt.InputError, match=message):
        gt.solve_batch(payoffs)


def test_more_workers_than_cores_start_no_more_threads():
    threads = set()

    def first_actions(game):
        threads.add(threading.get_ident())
        return [[1, 0], [1, 0]]

    gt.solve_batch(np.ones((500, 2, 2)), first_actions, workers=500)
    assert 1 <= len(threads) <= os.cpu_count()
