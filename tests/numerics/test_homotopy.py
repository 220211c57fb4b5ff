import numpy as np
import pytest

import gtsolve as gt
from gtsolve.numerics import coupling, lu
from gtsolve.numerics.homotopy import find_nash
from gtsolve.numerics.logit_layout import lay_out, read_strategies
from gtsolve.numerics.logit_system import linearise


def coupled(game):
    """The game's system, laid out from Python, so that a test can see its arrays."""
    rewards = np.add.reduceat(
        game.dynamics.rewards * game.dynamics.probability[:, None], game.dynamics.outcome_start[:-1]
    )
    whole = coupling.CoupledSystem(game, rewards, lambda _: None)
    lay_out.function(whole.system, game.action_counts, *whole._storage)
    return whole.system


def equations(game, unknowns, temperature):
    """The logit equations of a uniform prior, in the logs of chances and the values."""
    parts = np.split(unknowns, np.cumsum(game.action_counts.ravel() + 1)[:-1])
    values = np.array([part[-1] for part in parts]).reshape(game.n_states, -1)
    starts, after, chances, rewards = game.dynamics
    payoffs = np.add.reduceat(
        chances[:, None] * (rewards + game.discounts * values[after]), starts[:-1]
    )
    errors = []
    for state, counts in enumerate(game.action_counts):
        logs = [part[:-1] for part in parts[state * game.n_players :][: game.n_players]]
        for player, own in enumerate(logs):
            earned = payoffs[slice(*game.cell_start[state : state + 2]), player].reshape(counts)
            for other in reversed(range(game.n_players)):
                if other != player:
                    earned = np.tensordot(earned, np.exp(logs[other]), (other, 0))
            errors += [*temperature * (own + np.log(len(own))) - earned + values[state, player]]
            errors.append(np.exp(own).sum() - 1)
    return np.array(errors)


@pytest.mark.parametrize("size", [1, 2, 7])
def test_lu_agrees_with_numpy(size):
    for matrix in np.random.default_rng(size).normal(size=(5, size, size)):
        factors, swaps = matrix.copy(), np.empty(size, int)
        assert lu.factor(factors, swaps) == np.sign(np.linalg.det(matrix))
        for solve, system in ((lu.solve, matrix), (lu.solve_transposed, matrix.T)):
            vector = np.arange(1.0, size + 1)
            solve(factors, swaps, vector)
            assert system @ vector == pytest.approx(np.arange(1, size + 1))


@pytest.mark.parametrize("dense", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_elimination_gives_the_step_slope_and_sign_of_the_whole_jacobian(monkeypatch, seed, dense):
    if not dense:
        monkeypatch.setattr(coupling, "_ALWAYS_DENSE", 0)
        monkeypatch.setattr(coupling, "_DENSE_SHARE", np.inf)
    game = gt.make(
        "random-game", players=2 + seed % 2, states=5, branching=2, ragged=True, seed=seed
    )
    game, temperature = game.replace(discount=[0.9, 0.5, 0.7][: game.n_players]), 0.02
    system, sizes = coupled(game), game.action_counts.ravel()
    is_action = np.ones((sizes + 1).sum(), bool)
    is_action[np.cumsum(sizes + 1) - 1] = False
    system.log_prior[:-1] = -np.log(np.repeat(sizes, sizes + 1))
    system.point[:] = [*np.random.default_rng(seed).random(len(is_action)), temperature]
    linearise(system)

    at = np.where(is_action, system.logs[:-1], system.point[:-1])
    tiny = 1e-20j  # a complex step differentiates without rounding error
    nudged = [equations(game, at + tiny * unit, temperature) for unit in np.eye(len(at))]
    jacobian = np.transpose(nudged).imag / tiny.imag
    warming = equations(game, at, temperature + tiny).imag / tiny.imag
    rates = np.where(is_action, system.chances[:-1] + temperature, 1)
    newton = -rates * np.linalg.solve(jacobian, equations(game, at, temperature))
    slope = -rates * np.linalg.solve(jacobian, warming) + is_action * at
    assert system.newton[:-1] == pytest.approx(newton, rel=1e-6, abs=1e-8)
    assert system.slope[:-1] == pytest.approx(slope, rel=1e-6, abs=1e-8)
    assert system.sign == np.sign(np.linalg.det(jacobian))


@pytest.mark.parametrize("patience", [0, 10_000])
def test_an_equilibrium_is_found_with_restarts_and_without(patience):
    game = gt.make("random-game", states=20, actions=4, branching=2, discount=0.95)
    system, strategies = coupled(game), np.zeros((20, 2, 4))
    system.chances[:] = 0
    assert find_nash(system, 40.0, 1e-9, patience, 1.0)
    read_strategies(system, strategies)
    assert gt.evaluate(game, list(strategies.swapaxes(0, 1))).state_gains.max() < 1e-9 / 0.05


def test_the_search_ends_when_there_is_no_path():
    game = gt.make("random-game", states=2)
    whole = coupling.CoupledSystem(game, np.full((game.n_cells, 2), np.nan), lambda _: None)
    assert not find_nash(whole.system, 20.0, 1e-9, 10, 1.0)
