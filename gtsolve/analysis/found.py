"""A list of exact equilibria, and its connected components."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from gtsolve import text
from gtsolve.analysis.wording import mixture, outcome, payoff
from gtsolve.games import StageGame
from gtsolve.solving import Solution

_SHOWN = 100

NashSubset = tuple[list[NDArray[Any]], list[NDArray[Any]]]


class _Solutions(text.Printable, Sequence[Solution]):
    """Solutions in which equal strategies of a player are one and the same array."""

    def __init__(self, game: StageGame, solutions: Iterable[Solution]) -> None:
        self.game = game
        self._solutions = tuple(solutions)

    def __getitem__(self, index: Any) -> Any:
        return self._solutions[index]

    def __len__(self) -> int:
        return len(self._solutions)

    def _cells(self, solution: Solution) -> list[str]:
        payoffs = outcome(map(payoff, solution.values))
        return [*map(mixture, self.game.actions, solution.strategies), payoffs]


class Component(_Solutions):
    """The extreme equilibria of one connected set of equilibria: a point, or a continuum."""

    @cached_property
    def nash_subsets(self) -> list[NashSubset]:
        """The convex sets that make it up, for two players: each a list of strategies for each.

        Any mixture of the first list is in equilibrium with any mixture of the second.
        """
        arrays = {id(each): each for solution in self for each in solution.strategies}
        partners: dict[int, set[int]] = {}
        for solution in self:
            row, column = map(id, solution.strategies)
            partners.setdefault(row, set()).add(column)
        shared: dict[frozenset[int], None] = {}
        for own in map(frozenset, partners.values()):
            shared |= dict.fromkeys([own, *(own & other for other in shared if own & other)])
        return [
            (
                [arrays[row] for row, own in partners.items() if columns <= own],
                [array for key, array in arrays.items() if key in columns],
            )
            for columns in shared
        ]

    def _headline(self) -> str:
        if len(self) == 1:
            return "One equilibrium"
        return f"A continuum with {len(self):,} extreme equilibria"

    def _rows(self) -> list[Sequence[Any]]:
        return [[*self.game.players, "payoffs"], *map(self._cells, self[:_SHOWN])]


class Equilibria(_Solutions):
    """Extreme Nash equilibria in exact fractions, those with the fewest actions in play first.

    `complete` says whether there are no others. If it is false, components may be parts of one.
    """

    def __init__(self, game: StageGame, solutions: Iterable[Solution], complete: bool) -> None:
        super().__init__(game, solutions)
        self.complete = complete

    @cached_property
    def components(self) -> tuple[Component, ...]:
        """Extreme equilibria that differ in one player's strategy are joined by a segment."""
        leaders = list(range(len(self)))

        def leader(index: int) -> int:
            while leaders[index] != index:
                leaders[index] = leaders[leaders[index]]
                index = leaders[index]
            return index

        seen: dict[tuple[int, ...], int] = {}
        for index, solution in enumerate(self):
            keys = tuple(map(id, solution.strategies))
            for player in range(len(keys)):
                neighbour = seen.setdefault((player, *keys[:player], *keys[player + 1 :]), index)
                leaders[leader(index)] = leader(neighbour)
        groups: dict[int, list[Solution]] = {}
        for index, solution in enumerate(self):
            groups.setdefault(leader(index), []).append(solution)
        return tuple(Component(self.game, group) for group in groups.values())

    def _headline(self) -> str:
        kind = "pure" if self.game.n_players > 2 else "Nash"
        groups = len(self.components)
        if groups < len(self) and kind == "Nash":
            kind = "extreme Nash"
        found = f"{len(self):,} {kind} equilibri{'um' if len(self) == 1 else 'a'}"
        if groups < len(self):
            found += f" in {text.count(groups, 'component')}"
        if self.complete:
            return f"{found} (the list is complete)"
        if self.game.n_players > 2:
            return f"{found} (not complete: mixed ones are listed for two players only)"
        return f"{found} so far (not complete: the search was stopped)"

    def _rows(self) -> list[Sequence[Any]]:
        if not self:
            return []
        lines = (
            [_name(label, place, len(component)), *self._cells(solution)]
            for label, component in enumerate(self.components, 1)
            for place, solution in enumerate(component)
        )
        rows: list[Sequence[Any]] = [["", *self.game.players, "payoffs"], *islice(lines, _SHOWN)]
        if len(self) > _SHOWN:
            rows.append(["...", f"and {len(self) - _SHOWN:,} more", *[""] * self.game.n_players])
        return rows


def _name(label: int, place: int, size: int) -> str:
    return "" if place else f"{label} (continuum)" if size > 1 else str(label)
