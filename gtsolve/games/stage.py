"""A game in normal form."""

from collections.abc import Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice
from numbers import Rational
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gtsolve import text
from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.native import Matrix, compiled

_ROUNDING = 1e-12  # of the payoff range: what computing B = c - A in floats may leave
_SHOWN = 12


class StageGame(inputs.Sealed, text.Printable):
    """A finite game in which all players move once, at the same time.

    `payoffs[player][a1]...[an]` holds ints, floats or Fractions. `players` names the players, and
    `actions` has a list of labels for each of them.

    >>> StageGame([[[3, 0], [5, 1]], [[3, 5], [0, 1]]], actions=[["C", "D"], ["C", "D"]]).shape
    (2, 2)
    """

    def __init__(
        self,
        payoffs: Any,
        *,
        players: Sequence[str] | None = None,
        actions: Sequence[Sequence[Hashable]] | None = None,
        title: str = "",
    ) -> None:
        floats = inputs.numbers(payoffs, "payoffs")
        if floats.ndim < 2 or floats.ndim != len(floats) + 1:
            raise InputError(
                f"payoffs has shape {floats.shape}, but needs one table for each player and one "
                "axis of each table for each player: (players, a1, ..., an). "
                "For a single zero-sum matrix, use StageGame.zero_sum."
            )
        self.payoffs: NDArray[np.float64] = inputs.frozen(floats)
        self.shape: tuple[int, ...] = floats.shape[1:]
        self.players = inputs.player_names(players, len(floats))
        self.actions = inputs.action_labels(actions, self.players, self.shape)
        self.title = str(title)
        self._given = None if _holds_floats(payoffs) else inputs.frozen(np.array(payoffs, object))

    @classmethod
    def zero_sum(cls, payoffs: Any, **labels: Any) -> Self:
        """The two-player game in which the column player pays the row player `payoffs[i][j]`."""
        matrix: NDArray[Any] = inputs.numbers(payoffs, "payoffs")
        if matrix.ndim != 2:
            raise InputError(f"A zero-sum game needs one matrix, not shape {matrix.shape}.")
        if not _holds_floats(payoffs):
            matrix = to_fractions(np.array(payoffs, dtype=object))
        return cls(np.array([matrix, 0 - matrix]), **labels)

    def with_payoffs(self, payoffs: NDArray[np.float64]) -> Self:
        """A game with the same labels, made sooner than the constructor can check them again."""
        floats = inputs.frozen(inputs.numbers(payoffs, "payoffs"))
        if floats.shape != self.payoffs.shape:
            raise InputError(f"payoffs has shape {floats.shape}, not {self.payoffs.shape}.")
        game = object.__new__(type(self))
        labels = {name: vars(self)[name] for name in ("shape", "players", "actions", "title")}
        vars(game).update(labels, payoffs=floats, _given=None)
        return game

    @property
    def n_players(self) -> int:
        return len(self.shape)

    @property
    def given(self) -> NDArray[Any]:
        """The payoffs as they were passed in, or as floats if those hold them exactly."""
        return self.payoffs if self._given is None else self._given

    @cached_property
    def exact(self) -> NDArray[np.object_]:
        """The payoffs as Fractions. A float stands for its shortest decimal, so 0.1 is 1/10."""
        return inputs.frozen(to_fractions(self.given))

    @cached_property
    def is_constant_sum(self) -> bool:
        """Whether the players' payoffs have the same total in every outcome, up to rounding."""
        return is_constant_sum(self.payoffs.reshape(self.n_players, -1))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, StageGame):
            return NotImplemented
        same_labels = (self.players, self.actions) == (other.players, other.actions)
        return same_labels and np.array_equal(self.exact, other.exact)

    def __hash__(self) -> int:
        return hash((self.players, self.actions))

    def _headline(self) -> str:
        size = "x".join(map(str, self.shape))
        cut = ", in part" if max(self.shape) > _SHOWN or self.payoffs[0].size > _SHOWN**2 else ""
        return f"{self.title or 'Stage game'} ({size}{cut})"

    def _rows(self) -> list[Sequence[Any]]:
        def cell(*profile: int) -> str:
            return ", ".join(text.show(payoffs[profile]) for payoffs in self.given)

        if self.n_players == 2:
            rows, columns = (labels[:_SHOWN] for labels in self.actions)
            body = [[row, *(cell(i, j) for j in range(len(columns)))] for i, row in enumerate(rows)]
            return [[" \\ ".join(self.players), *columns], *body]
        body = [
            [*(labels[action] for labels, action in zip(self.actions, profile)), cell(*profile)]
            for profile in islice(np.ndindex(self.shape), _SHOWN**2)
        ]
        return [[*self.players, "payoffs"], *body]


@compiled
def is_constant_sum(payoffs: Matrix) -> bool:
    """Whether `payoffs[player, cell]` has the same total in every cell, up to rounding."""
    drift = scale = 0.0
    for cell in range(payoffs.shape[1]):
        total = 0.0
        for player in range(len(payoffs)):
            total += payoffs[player, cell] - payoffs[player, 0]
        drift = max(drift, abs(total))
        scale = max(scale, abs(payoffs[0, cell] - payoffs[0, 0]))
    return drift <= _ROUNDING * scale


def _holds_floats(payoffs: Any) -> bool:
    """Whether the payoffs are arrays that float64 represents exactly."""
    if isinstance(payoffs, np.ndarray):
        kind = payoffs.dtype.kind
        return kind in "bf" or (kind in "iu" and -(2**53) < payoffs.min() <= payoffs.max() < 2**53)
    return isinstance(payoffs, list | tuple) and all(map(_holds_floats, payoffs))


def _to_fraction(number: Any) -> Fraction:
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    return Fraction(int(number) if isinstance(number, np.bool_) else Decimal(str(number)))


def to_fractions(numbers: NDArray[Any], shortest: bool = True) -> NDArray[np.object_]:
    """An array of Fractions. A float is its shortest decimal, or else its exact binary value."""
    return np.frompyfunc(_to_fraction if shortest else Fraction, 1, 1)(numbers)
