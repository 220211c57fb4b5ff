import numpy as np
import pytest

import gtsolve as gt
from gtsolve_plugins.environments.pricing import monopoly, nash, profits


def test_the_benchmarks_are_the_published_ones():
    assert nash() == pytest.approx((1.47293, 0.22293), abs=1e-5)
    assert monopoly() == pytest.approx((1.92498, 0.33749), abs=1e-5)


@pytest.mark.parametrize("firms", [1, 2, 3, 5])
def test_no_price_on_a_fine_grid_improves_on_the_benchmarks(firms):
    together = np.linspace(1, 3, 2001)[:, None].repeat(firms, axis=1)
    assert profits(together).max() == pytest.approx(monopoly(firms).profit, rel=1e-5)
    together[:, 1:] = nash(firms).price
    assert profits(together)[:, 0].max() == pytest.approx(nash(firms).profit, rel=1e-5)


def test_prices_reach_a_tenth_beyond_the_benchmarks():
    game = gt.make("pricing")
    assert game.actions[0] == pytest.approx(np.linspace(1.427725, 1.970185, 15), abs=1e-4)
    assert (game.n_states, game.discount) == (225, 0.95)


@pytest.mark.parametrize("firms", [2, 3])
def test_the_state_is_the_last_prices_and_demand_is_logit(firms):
    game = gt.make("pricing", firms=firms, prices=3)
    for prices in game.states:
        (outcome,) = game.outcomes(game.states[1], prices)
        appeal = np.exp((2 - np.array(prices)) / 0.25)
        assert outcome.state == prices
        expected = (np.array(prices) - 1) * appeal / (1 + appeal.sum())
        assert outcome.rewards == pytest.approx(expected, abs=1e-4)
