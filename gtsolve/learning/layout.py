"""Between a table's rows, which hold legal actions only, and arrays over all actions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.games.building import legal_cells
from gtsolve.solving import View
from gtsolve.solving.rows import MIXED
from gtsolve.solving.table import Table, grown


class Layout:
    """Knows which actions are legal in each row of a table."""

    def __init__(self, table: Table) -> None:
        self.table, self.view, self.owner = table, table.solver.view, table.player
        self.legal = [np.zeros((0, size), bool) for size in table.shape]
        everyone = list(range(len(table.shape)))
        others = [player for player in everyone if player != self.owner]
        by_view = {View.FULL: everyone, View.JOINT: [self.owner, *others]}
        self.shown = by_view.get(self.view, [self.owner])
        """The players whose actions a row has, in the order of the view."""

    def extend(self, legal: Sequence[NDArray[np.bool_]]) -> slice:
        """Add rows to the table."""
        added = self.table.extend(np.array([mask.sum(axis=1) for mask in legal]).T)
        for player, mask in enumerate(legal):
            self.legal[player] = grown(self.legal[player], added.stop)
            self.legal[player][added.start : added.stop] = mask
        return slice(added.start, added.stop)

    def signature(self, legal: Sequence[NDArray[np.bool_]], row: int) -> bytes:
        """The same for two rows of `legal` if the view shows the same actions in both."""
        return b"".join([legal[player][row].tobytes() for player in self.shown])

    def is_foe(self, player: int) -> bool:
        """Whether `player` is the minimiser in a table that two zero-sum players share."""
        return self.view == View.JOINT and player != self.owner

    @property
    def entry_shape(self) -> tuple[int, ...]:
        """The shape of one state's Q for one player: by its own action, by all, or by none."""
        own = () if self.view == View.STATE else (self.table.shape[self.owner],)
        return self.table.shape if self.view in (View.JOINT, View.FULL) else own

    def q(self, player: int) -> NDArray[np.float64]:
        """A player's Q by row and action, NaN where an action is illegal."""
        payees = self.table.rows.values.shape[1]
        dense = self._spread(self.table.rows.payoffs, payees, np.nan)
        return 0 - dense[:, 0] if self.is_foe(player) else dense[:, player if payees > 1 else 0]

    def visits(self) -> NDArray[np.int64]:
        return self._spread(self.table.rows.visits, 1, 0)[:, 0]

    def values(self, player: int) -> NDArray[np.float64]:
        values = self.table.rows.values[: self.table.size]
        return 0 - values[:, 0] if self.is_foe(player) else values[:, player % values.shape[1]]

    def strategies(self, player: int) -> NDArray[np.float64]:
        """A player's strategies by row and action: the average ones, if that is its result."""
        rows, size = self.table.rows, self.table.size
        legal, seat = self.legal[player][:size], self._seat(player)
        packed = rows.strategies[:size, seat]
        if len(rows.average) and seat == rows.stage.player:
            answered = rows.average[:size].any(axis=1, keepdims=True)
            packed = np.where(answered, rows.average[:size], packed)
        dense = np.zeros(legal.shape)
        dense[legal] = packed[self._in_use(slice(size), seat)]
        return dense

    def payoffs(self, span: slice) -> NDArray[np.float64]:
        """The flat Q of some rows, as a view."""
        rows = self.table.rows
        first, stop = rows.cell_start[[span.start, span.stop]] * rows.values.shape[1]
        return rows.payoffs[first:stop]

    def write_q(self, added: slice, dense: NDArray[np.float64]) -> None:
        """Fill rows from `dense[row, payee, *entry_shape]`."""
        self.payoffs(added)[:] = self._in_view_order(dense)[self._cells(added, dense.shape[1])]

    def write_strategies(self, added: slice, player: int, dense: NDArray[np.float64]) -> None:
        seat = self._seat(player)
        packed = self.table.rows.strategies[added, seat]
        packed[self._in_use(added, seat)] = dense[self.legal[player][added]]

    def play_average(self, chosen: NDArray[np.int64]) -> None:
        rows = self.table.rows
        rows.strategies[chosen, rows.stage.player] = rows.average[chosen]
        rows.pure[chosen] = MIXED

    def _seat(self, player: int) -> int:
        return player if self.view == View.FULL else int(player != self.owner)

    def _in_use(self, span: slice, seat: int) -> NDArray[np.bool_]:
        rows = self.table.rows
        return np.arange(rows.strategies.shape[2]) < rows.actions[span, seat, None]

    def _cells(self, span: slice, payees: int) -> NDArray[np.bool_]:
        """Which entries of `[row, payee, *actions in view order]` the table holds."""
        cells = legal_cells([self.legal[player][span] for player in self.shown])
        if self.view == View.STATE:
            cells = np.ones(len(cells), bool)
        return np.broadcast_to(cells[:, None], (len(cells), payees, *cells.shape[1:]))

    def _in_view_order(self, dense: NDArray[Any]) -> NDArray[Any]:
        return np.moveaxis(dense, 2 + self.owner, 2) if self.view == View.JOINT else dense

    def _spread(self, flat: NDArray[Any], payees: int, filler: float) -> NDArray[Any]:
        size = self.table.size
        dense = np.full((size, payees, *self.entry_shape), filler, flat.dtype)
        used = self.table.rows.cell_start[size] * payees
        self._in_view_order(dense)[self._cells(slice(size), payees)] = flat[:used]
        return dense
