from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linprog

import gtsolve as gt
from gtsolve.analysis import iterated_dominance

games = array_shapes(min_dims=1, max_dims=3, max_side=4).flatmap(
    lambda shape: arrays(int, (len(shape), *shape), elements=st.integers(0, 4), fill=st.nothing())
)


def table(game, player, alive):
    kept = [range(game.shape[i]) if i == player else actions for i, actions in enumerate(alive)]
    return np.moveaxis(game.exact[player][np.ix_(*kept)], player, 0).reshape(game.shape[player], -1)


def dominates(gains, weak):
    return min(gains) >= 0 and max(gains) > 0 if weak else min(gains) > 0


def is_justified(gains, weak):
    """Pearce: undominated means best against some belief, with full support if `weak`."""
    size = gains.shape[1]
    bounds = (1 if weak else 0, None)
    rows, limits = np.vstack([gains, -np.ones(size)]).astype(float), [0] * len(gains) + [-1]
    return linprog(np.zeros(size), rows, limits, bounds=bounds).success


def check(game, weak, mixtures):
    result = iterated_dominance(game, weak=weak, mixtures=mixtures)
    for step in result.steps:
        gone = {(each.player, each.action) for each in result.steps if each.round < step.round}
        alive = [[a for a in own if (i, a) not in gone] for i, own in enumerate(game.actions)]
        payoffs = table(game, step.player, alive)
        assert min(step.by) >= 0
        assert sum(step.by[alive[step.player]]) == sum(step.by) == 1
        assert mixtures or max(step.by) == 1
        assert dominates(step.by @ payoffs - payoffs[step.action], weak)
    assert sum(map(len, result.remaining)) + len(result.steps) == sum(game.shape)
    for player, left in enumerate(result.remaining):
        payoffs = table(game, player, result.remaining)[list(left)]
        for row in payoffs:
            assert not any(dominates(gains, weak) for gains in payoffs - row)
            assert not mixtures or is_justified(payoffs - row, weak)
    return result


@given(games, st.booleans(), st.booleans())
def test_each_step_is_a_domination_and_nothing_left_is_dominated(payoffs, weak, mixtures):
    assert check(gt.StageGame(payoffs), weak, mixtures).complete


@pytest.mark.parametrize("weak", [False, True])
def test_large_tables_are_decided_exactly_too(weak):
    payoffs = np.random.default_rng(0).integers(100, size=(2, 70, 6))
    steps = check(gt.StageGame(payoffs), weak, True).steps
    assert any(max(step.by) < 1 for step in steps)


@pytest.mark.parametrize("weak", [False, True])
def test_an_action_that_only_a_long_mixture_dominates_is_removed(weak):
    mine = np.vstack([120 * np.eye(14, dtype=int), np.full(14, 8)])
    (step,) = check(gt.StageGame([mine, np.zeros_like(mine)]), weak, True).steps
    assert step.action == 14
    assert np.count_nonzero(step.by) == 14


@pytest.mark.parametrize(("excess", "strict", "weak"), [(-1, 1, 1), (0, 0, 0), (1, 0, 0)])
def test_a_hair_decides_whether_a_mixture_dominates(excess, strict, weak):
    middle = 1 + Fraction(excess, 10**40)
    game = gt.StageGame([[[2, 0], [0, 2], [middle, middle]], np.zeros((3, 2), int)])
    assert len(iterated_dominance(game).steps) == strict
    assert len(iterated_dominance(game, weak=True).steps) == weak


def test_the_travellers_dilemma_unravels_to_the_lowest_claim():
    claims = np.arange(2, 12)
    mine, yours = np.meshgrid(claims, claims, indexing="ij")
    payoffs = np.minimum(mine, yours) + 2 * np.sign(yours - mine)
    game = gt.StageGame([payoffs, payoffs.T], actions=[claims, claims])
    assert iterated_dominance(game, weak=True, mixtures=False).remaining == [(2,), (2,)]
    assert iterated_dominance(game).remaining == [(2,), (2,)]
    assert iterated_dominance(game, mixtures=False).steps == []


def test_a_stopped_removal_says_so():
    result = iterated_dominance(gt.make("prisoners-dilemma"), time_limit=0)
    assert not result.complete
    assert "stopped" in repr(result)
