"""Hypothesis strategies that draw games, with the payoffs on which solvers tend to go wrong.

>>> from hypothesis import given
>>> @given(stage_games(players=2, zero_sum=True))
... def test_the_payoffs_cancel(game):
...     assert not game.payoffs.sum(axis=0).any()
>>> test_the_payoffs_cancel()
"""

from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.typing import NDArray

from gtsolve.errors import InputError, unknown
from gtsolve.games import StageGame, StochasticGame

__all__ = ["FAMILIES", "payoff_tables", "stage_games", "stochastic_games"]

FAMILIES = (
    "generic",
    "degenerate",
    "duplicated",
    "nearly tied",
    "sparse",
    "tiny",
    "huge",
    "offset",
    "mixed magnitudes",
)
"""Generic payoffs are uniform on [-1, 1] and have no ties. The others are harsh, as they say."""

_generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@st.composite
def payoff_tables(draw: st.DrawFn, shape: tuple[int, ...], family: str) -> NDArray[np.float64]:
    """`payoffs[player, a1, ..., an]` of this shape, from one of `FAMILIES`."""
    random = draw(_generators)
    generic = random.uniform(-1, 1, shape)
    whole = arrays(np.int64, shape, elements=st.integers(-2, 2), fill=st.nothing())

    def powers_of_ten(low: int, high: int) -> NDArray[np.float64]:
        by_player = (shape[0], *[1] * (len(shape) - 1))
        return np.power(10.0, draw(arrays(np.int64, by_player, elements=st.integers(low, high))))

    match family:
        case "generic":
            return generic
        case "degenerate":
            return draw(whole).astype(float)
        case "duplicated":
            originals = [random.integers(size, size=size) for size in shape[1:]]
            return generic[np.ix_(np.arange(shape[0]), *originals)]
        case "nearly tied":
            return draw(whole) + generic * powers_of_ten(-15, -5)
        case "sparse":
            return generic * (random.random(shape) < 0.25)
        case "tiny":
            return generic * powers_of_ten(-300, -9)
        case "huge":
            return generic * powers_of_ten(9, 140)
        case "offset":
            return generic + random.choice([-1, 1]) * powers_of_ten(6, 14)
        case "mixed magnitudes":
            return generic * 10.0 ** random.integers(-8, 9, shape)
    raise unknown("family", family, FAMILIES)


@st.composite
def stage_games(
    draw: st.DrawFn,
    players: int | None = None,
    *,
    zero_sum: bool = False,
    min_actions: int = 1,
    max_actions: int = 4,
    families: Sequence[str] = FAMILIES,
) -> StageGame:
    """Games from `families`, by default of 1 to 3 players, or of 2 if `zero_sum`."""
    count = draw(_player_counts(players, zero_sum))
    shape = draw(st.tuples(*[st.integers(min_actions, max_actions)] * count))
    payoffs = draw(payoff_tables((count, *shape), draw(st.sampled_from(families))))
    return StageGame.zero_sum(payoffs[0]) if zero_sum else StageGame(payoffs)


@st.composite
def stochastic_games(
    draw: st.DrawFn,
    players: int | None = None,
    *,
    zero_sum: bool = False,
    max_states: int = 4,
    max_actions: int = 3,
    families: Sequence[str] = ("generic", "degenerate", "sparse"),
) -> StochasticGame:
    """Small discounted games, with legal actions that vary by state and sparse transitions.

    Rewards come from `families`. Any state but the first may be terminal.
    """
    count, states = draw(_player_counts(players, zero_sum)), draw(st.integers(1, max_states))
    shape = draw(st.tuples(*[st.integers(1, max_actions)] * count))
    tables = payoff_tables((count, *shape), draw(st.sampled_from(families)))
    rewards = np.array([draw(tables) for _ in range(states)])
    if zero_sum:
        rewards[:, 1] = -rewards[:, 0]
    random = draw(_generators)
    weights = _some(random, (states, *shape, states)) * random.uniform(0.1, 1, (*shape, states))
    return StochasticGame.from_arrays(
        rewards,
        weights / weights.sum(axis=-1, keepdims=True),
        draw(st.sampled_from([0.5, 0.9, 0.0])),
        legal=[_some(random, (states, size)) for size in shape],
        terminal=[state for state in range(1, states) if random.random() < 0.2],
    )


def _player_counts(players: int | None, zero_sum: bool) -> st.SearchStrategy[int]:
    if zero_sum and players not in (None, 2):
        raise InputError(f"A zero-sum game has 2 players, not {players}.")
    return st.integers(1, 3) if players is None and not zero_sum else st.just(players or 2)


def _some(random: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Random booleans, with at least one that is true along the last axis."""
    draws = random.random(shape)
    return (draws > 0.4) | (draws == draws.max(axis=-1, keepdims=True))
