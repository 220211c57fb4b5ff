"""Firms that set prices under logit demand (Calvano, Calzolari, Denicolò and Pastorello, 2020)."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gtsolve as gt
from gtsolve.games import Dynamics, inputs
from gtsolve.limits import require_memory

_COST, _QUALITY, _DIFFERENTIATION = 1.0, 2.0, 0.25
_MARGIN = 0.1  # how far the prices on offer reach beyond Nash and monopoly, as a share of the gap
_MOST_FIRMS = 30  # two prices each then make more states than an index can count


class Market(NamedTuple):
    """A price that all firms charge, and what each of them earns in a step."""

    price: float
    profit: float


def profits(prices: Any) -> NDArray[np.float64]:
    """Each firm's profit, from prices whose last axis runs over the firms."""
    prices = np.atleast_1d(inputs.numbers(prices, "prices"))
    appeal = (_QUALITY - prices) / _DIFFERENTIATION
    total = np.logaddexp.reduce(appeal, axis=-1, keepdims=True, initial=0)  # 0: buying nothing
    return (prices - _COST) * np.exp(appeal - total)


def nash(firms: int = 2) -> Market:
    """The equilibrium of a single step, with any price allowed."""
    return _optimum(firms, cartel=1)


def monopoly(firms: int = 2) -> Market:
    """The price that gives the firms the most in total."""
    return _optimum(firms, cartel=firms)


def _optimum(firms: int, cartel: int) -> Market:
    """Where a group of `cartel` firms gains nothing by changing its price."""
    from scipy.optimize import brentq

    firms = inputs.whole_number(firms, "firms")

    def share(price: float) -> float:
        return 1 / (firms + np.exp((price - _QUALITY) / _DIFFERENTIATION))

    def slope(price: float) -> float:
        return _DIFFERENTIATION - (price - _COST) * (1 - cartel * share(price))

    price = brentq(slope, _COST, 10 * _QUALITY)
    return Market(price, float((price - _COST) * share(price)))


def pricing(firms: int = 2, prices: int = 15, discount: float = 0.95) -> gt.StochasticGame:
    """Firms choose among evenly spaced prices, and the state is the prices of the last step."""
    firms, prices = inputs.whole_number(firms, "firms", 2), inputs.whole_number(prices, "prices", 2)
    states = prices ** min(firms, _MOST_FIRMS)
    require_memory(states**2 * (48 + 8 * firms), f"Pricing with {firms} firms and {prices} prices")
    low, high = nash(firms).price, monopoly(firms).price
    margin = _MARGIN * (high - low)
    offered = np.linspace(low - margin, high + margin, prices)
    dynamics = Dynamics(
        np.arange(states**2 + 1),
        np.tile(np.arange(states, dtype=np.int32), states),
        np.ones(states**2),
        np.tile(profits(list(product(offered, repeat=firms))), (states, 1)),
    )
    labels = offered.round(4).tolist()
    return gt.StochasticGame(
        dynamics,
        [np.ones((states, prices), bool)] * firms,
        discount=discount,
        states=list(product(labels, repeat=firms)),
        players=[f"Firm {number + 1}" for number in range(firms)],
        actions=[labels] * firms,
        title="Pricing",
    )


@gt.hookimpl
def gtsolve_environments() -> list[gt.Recipe]:
    return [gt.Recipe("pricing", pricing)]
