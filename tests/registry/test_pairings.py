"""Every registered solver with every registered environment that it says it can handle."""

from functools import cache
from inspect import Parameter

import numpy as np
import pytest

import gtsolve as gt
from gtsolve.games import as_stochastic
from gtsolve.registry import broken_plugins, environments
from gtsolve.solving import solvers

RECIPES = [entry.record for entry in environments.entries()]
READY = [each.name for each in RECIPES if Parameter.empty not in each.options.values()]


@cache
def built(name):
    return gt.make(name)


def uniform(game):
    return [np.full(size, 1 / size) for size in game.shape]


def test_no_first_party_plugin_is_broken():
    assert solvers.entries()
    assert environments.entries()
    assert broken_plugins() == {}


@pytest.mark.parametrize("name", READY)
def test_every_solver_that_fits_learns(name):
    environment = built(name)
    has_model = isinstance(environment, gt.StageGame | gt.StochasticGame)
    game = as_stochastic(environment) if has_model else environment
    for solver in [gt.as_solver(uniform), *(entry.record for entry in solvers.entries())]:
        if solver.misfit(len(game.actions), getattr(game, "is_zero_sum", False)):
            continue
        steps = 300 if solver.is_compiled else 30
        run = gt.learn(environment, solver, steps, seed=0)
        assert run.visits[0].sum() == steps, solver.name
        assert np.isfinite(run.values).all(), solver.name
        if has_model:
            gt.Policy.of(game, run.policy)  # raises unless it is legal and sums to 1
