"""Nash equilibria from nashpy's building blocks.

nashpy's own loops have no bound and compare floats exactly, so they can hang or lose an answer.
These solvers let it do the algebra, on payoffs scaled to [0, 1], and keep the loop and the test.
"""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

import gtsolve as gt
from gtsolve.native import Floats, Matrix
from gtsolve.numerics.unit_range import unit_range

Profile = tuple[Floats, Floats]

_MOST_SUPPORT_PAIRS = 50_000
_PIVOTS = 4  # on one path, for each action; nashpy's numbers overflow sooner unless it cycles

_lock = threading.Lock()  # nashpy's pivots change the warning filters, which all threads share


@dataclass(frozen=True)
class _NashpySolver(gt.Solver):
    concept = gt.Concept.NASH
    players = 2
    reusable = True
    requires = ("nashpy",)
    fallback = "gtsolve/lemke-howson"

    most_actions = 0
    """The most actions that a player may have."""

    def candidates(self, first: Matrix, second: Matrix) -> Iterator[Profile]:
        """A bounded number of profiles that may be equilibria of the game with these payoffs."""
        raise NotImplementedError

    def update(self, stage: gt.Stage) -> None:
        rows, columns = stage.actions.tolist()
        first, second = map(unit_range, stage.payoffs.reshape(2, rows, columns))
        if min(rows, columns) == 1:  # nashpy cannot build a tableau for these
            profile = _best_against_one_action(first, second)
        elif max(rows, columns) > self.most_actions:
            raise gt.SolverError(f"it takes up to {self.most_actions} actions for each player")
        else:
            profile = self._first_equilibrium(first, second)
        stage.strategies[0, :rows], stage.strategies[1, :columns] = profile

    def _first_equilibrium(self, first: Matrix, second: Matrix) -> Profile:
        with np.errstate(all="ignore"):
            for mine, theirs in self.candidates(first, second):
                by_row, by_column = first @ theirs, mine @ second
                gains = by_row.max() - mine @ by_row, by_column.max() - by_column @ theirs
                if all(gain <= self.tolerance / 4 for gain in gains):
                    return mine, theirs
        raise gt.SolverError("nashpy found no equilibrium")


@dataclass(frozen=True)
class NashpySupportEnumeration(_NashpySolver):
    """A Nash equilibrium with the smallest supports, by nashpy's support enumeration.

    `lemke-howson` answers in its place if a player has over 12 actions, or none of the first
    50,000 pairs of supports, which is all of them up to 9x9, gives an equilibrium.
    """

    name = "nashpy-support-enumeration"
    most_actions = 12

    def candidates(self, first: Matrix, second: Matrix) -> Iterator[Profile]:
        from nashpy.algorithms.support_enumeration import (
            potential_support_pairs,
            solve_indifference,
        )

        pairs = potential_support_pairs(first, second, non_degenerate=True)
        for rows, columns in islice(pairs, _MOST_SUPPORT_PAIRS):
            # On the whole matrix it would solve for the zeros too, and reject a rounded -1e-17.
            block, support = np.ix_(rows, columns), range(len(rows))
            on_columns = solve_indifference(first[block], support, support)
            if on_columns is False:
                continue
            on_rows = solve_indifference(second[block].T, support, support)
            if on_rows is not False:
                mine, theirs = map(np.zeros, first.shape)
                mine[list(rows)], theirs[list(columns)] = on_rows, on_columns
                yield mine, theirs


@dataclass(frozen=True)
class NashpyLemkeHowson(_NashpySolver):
    """A Nash equilibrium at the end of a Lemke-Howson path, on nashpy's tableaux.

    nashpy pivots without dividing, so only short paths end before its numbers overflow. Each label
    is tried in turn. `lemke-howson` answers if none works, or a player has over 100 actions.
    """

    name = "nashpy-lemke-howson"
    most_actions = 100

    def candidates(self, first: Matrix, second: Matrix) -> Iterator[Profile]:
        for label in range(sum(first.shape)):
            profile = None
            # After rounding has gone wrong, nashpy may find no label to drop.
            failures = suppress(FloatingPointError, ValueError, KeyError)
            with _lock, failures, np.errstate(over="raise", under="raise"):
                profile = _path_end(first, second, label)
            if profile is not None:
                yield profile


def _path_end(first: Matrix, second: Matrix, label: int) -> Profile | None:
    """The strategies where the path that drops `label` ends, if it does so soon."""
    from nashpy.linalg import create_col_tableau, create_row_tableau

    rows, columns = first.shape
    mine = create_row_tableau(second, lexicographic=True)
    theirs = create_col_tableau(first, lexicographic=True)
    # nashpy lists probabilities in the order of these sets, which need not be ascending.
    row_order, column_order = list(mine.non_basic_variables), list(theirs.non_basic_variables)
    entering = label
    turns = cycle((mine, theirs) if label < rows else (theirs, mine))
    for tableau in islice(turns, _PIVOTS * (rows + columns)):
        entering = tableau.pivot_and_drop_label(entering)
        if entering == label:
            on_rows = mine.to_strategy(theirs.non_basic_variables)
            on_columns = theirs.to_strategy(mine.non_basic_variables)
            if (len(on_rows), len(on_columns)) != (rows, columns):
                return None
            profile = on_rows[np.argsort(row_order)], on_columns[np.argsort(column_order)]
            return profile if min(on_rows.min(), on_columns.min()) > -1e-12 else None
    return None


def _best_against_one_action(first: Matrix, second: Matrix) -> Profile:
    rows, columns = first.shape
    return (
        1.0 * (np.arange(rows) == first[:, 0].argmax()),
        1.0 * (np.arange(columns) == second[0].argmax()),
    )


@gt.hookimpl
def gtsolve_solvers() -> list[gt.Solver]:
    return [NashpySupportEnumeration(), NashpyLemkeHowson()]
