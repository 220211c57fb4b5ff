"""The extreme equilibria of a bimatrix game, as pairs of vertices of its best-response polytopes.

These are `P = {x >= 0: x B <= 1}` and `Q = {y >= 0: A y <= 1}`, with no payoff negative. The search
visits each vertex `x` of `P`. Its partners are the vertices of the face of `Q` on which `y` uses
only best replies to `x`, and every action of `x` is a best reply to `y`.

A job is a basis of `P` and a basis of that face. Floats work each from the payoffs afresh, so
errors do not build up. A job that they leave in doubt is done again in integers.
"""

from collections.abc import Iterator, Sequence
from math import comb, inf
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis import simplex
from gtsolve.analysis.clock import Clock, Stopped
from gtsolve.analysis.simplex import NONE
from gtsolve.analysis.tableau import (
    BOUNDS,
    COSTS,
    Tableau,
    aim_here,
    exact_tableau,
    read_point,
    rounded_tableau,
)
from gtsolve.native import Bools, IntMatrix, Struct, compiled, helper

Constraints = Sequence[Sequence[int]]

_OWN, _PARTNER = 0, 1
_NOTHING, _FOUND, _IN_DOUBT = range(3)
_SMALL = 40_000  # bases times entries: Python finishes these before numba would have loaded
_EXACT_COST = 100  # of a job in integers, over one in floats
_TIES_EFFORT = 50_000_000  # entries to visit in search of a tie: a second or two
_SLICE = 1_000_000  # entries visited between looks at the clock


class Vertex(NamedTuple):
    """A vertex of a best-response polytope is `weights / determinant`."""

    weights: tuple[int, ...]
    determinant: int


class Search(Struct):
    jobs: Annotated[NDArray[np.int64], "int64", 3]
    """A stack, by job, polytope and place in the basis."""
    pending: int
    visited: int
    """How many jobs have been done."""
    zero_sum: bool
    """If so, only the vertices of `P` that ensure the game's value can have partners."""
    seeks_ties: bool
    """Whether to look for a vertex of `P` with too many best replies, in place of equilibria."""
    usable: Bools
    """The actions that span the part of `P` being searched."""
    job: IntMatrix
    played: Bools
    inferior: Bools
    """At the vertex of `P` in hand: the actions that it uses, and the replies that are not best."""


def is_small(rows: int, columns: int) -> bool:
    size = rows * columns
    return size <= _SMALL and size * comb(rows + columns, rows) <= _SMALL


def vertex_pairs(
    own: Constraints, partner: Constraints, zero_sum: bool, clock: Clock
) -> Iterator[tuple[Vertex, Vertex]]:
    """The extreme equilibria, where `P` has the constraints `own` and `Q` those of `partner`."""
    for first, second in _finds(own, partner, clock, zero_sum=zero_sum):
        yield _vertex(first), _vertex(second)


def has_ties(own: Constraints, clock: Clock) -> bool:
    """Whether some mixture of `k` actions has more than `k` best replies.

    It raises `Stopped` on a polytope with too many vertices to see them all.
    """
    most = _TIES_EFFORT / (len(own) * len(own[0]))
    return any(_finds(own, [[1]], clock, most, seeks_ties=True))


def _vertex(tableau: Tableau) -> Vertex:
    return Vertex(tuple(map(int, tableau.point)), int(tableau.determinant))


def _finds(
    own: Constraints, partner: Constraints, clock: Clock, effort: float = inf, **aim: bool
) -> Iterator[tuple[Tableau, Tableau]]:
    """Run the search, and pause at each find with the tableaux that show it."""
    replies, actions = len(own), len(own[0])
    places, most_children = 2 * min(actions, replies) + 2, actions + replies
    search = Search(
        jobs=np.zeros((2 * most_children, 2, places), np.int64),
        job=np.zeros((2, places), np.int64),
        usable=np.ones(actions, bool),
        played=np.zeros(actions, bool),
        inferior=np.zeros(replies, bool),
        **aim,
    )
    exact = exact_tableau(own, clock), exact_tableau(partner, clock)
    rounded = () if is_small(actions, replies) else tuple(map(rounded_tableau, (own, partner)))
    parts = [search.usable] if search.zero_sum else _parts(own)
    while search.pending or parts:
        clock.check()
        if not search.pending:
            search.usable, search.jobs[0], search.pending = parts.pop(), NONE, 1
            exact[_OWN].is_reusable, last_basis = False, None
        visited = search.visited
        if visited > effort:
            raise Stopped
        if search.pending + most_children > len(search.jobs):
            search.jobs = np.concatenate([search.jobs, search.jobs])
        outcome, tableaux = _IN_DOUBT, rounded
        if rounded:
            outcome = clock.call(_visit_many, search, *rounded, 1 + _SLICE // (actions * replies))
        if outcome == _IN_DOUBT:
            basis = search.jobs[search.pending - 1, _OWN].tobytes()
            exact[_PARTNER].is_reusable &= basis == last_basis
            outcome, tableaux, last_basis = _visit(search, *exact), exact, basis
            effort -= _EXACT_COST
        clock.advance(search.visited - visited)
        if outcome == _FOUND:
            yield tableaux[_OWN], tableaux[_PARTNER]


def _parts(own: Constraints) -> list[Bools]:
    """Sets of actions such that each vertex of `P` uses only those of one set.

    An action that leaves the other player indifferent is the apex of a pyramid over the rest of
    `P`. Searched with the rest, it would have a basis for each vertex there, and every one a tie.
    """
    is_apex = np.array([min(column) == max(column) for column in zip(*own)])
    return [*(np.arange(len(is_apex)) == apex for apex in np.flatnonzero(is_apex)), ~is_apex]


@compiled
def _visit_many(search: Search, own: Tableau, partner: Tableau, most: int) -> int:
    """Work until there is something for Python to do."""
    room = len(search.jobs) - len(search.played) - len(search.inferior)
    for _ in range(most):
        outcome = _visit(search, own, partner)
        if outcome != _NOTHING or not 0 < search.pending <= room:
            return outcome
    return _NOTHING


@helper
def _visit(search: Search, own: Tableau, partner: Tableau) -> int:
    """Replace the last job by its children; or, if in doubt, leave the stack as it was."""
    pending = search.pending
    search.pending -= 1
    _copy(search.jobs[pending - 1], search.job)
    partner.in_doubt = False
    found = _visit_own(search, own) and (search.seeks_ties or _visit_partner(search, partner))
    if found and not search.seeks_ties:
        read_point(own)
        read_point(partner)
    if own.in_doubt or partner.in_doubt:
        _copy(search.job, search.jobs[pending - 1])
        search.pending = pending
        return _IN_DOUBT
    search.visited += 1
    return _FOUND if found else _NOTHING


@helper
def _visit_own(search: Search, own: Tableau) -> bool:
    """Go to the job's basis of `P`, and say whether its vertex deserves a closer look."""
    if not own.is_reusable:
        _fill_own(search, own)
        if search.zero_sum:
            simplex.maximise(own)
            simplex.root_on_optimal_face(own)
        else:
            aim_here(own)
        own.is_reusable = not own.rounded
    if not simplex.move_to(own, search.job[_OWN]):
        return False
    if not search.job[_PARTNER].any():
        _push_children(search, own, _OWN)

    played, inferior, tied = search.played, search.inferior, False
    played.fill(False)
    inferior.fill(False)
    for row in range(1, own.height):
        action = own.actions[own.basic[row]]
        if own.entries[row][BOUNDS] == 0:
            tied = True
        elif action >= 0:
            played[action] = True
        else:
            inferior[~action] = True
    if search.seeks_ties:
        return tied
    return bool(played.any()) and simplex.is_first_basis(own)


@helper
def _visit_partner(search: Search, partner: Tableau) -> bool:
    """Go to the job's basis of the face of `Q`, and say whether it is a new vertex there."""
    if not partner.is_reusable:
        if _plays_in_vain(search, partner):
            return False
        _fill_partner(search, partner)
        simplex.maximise(partner)
        if partner.in_doubt or partner.entries[COSTS][BOUNDS] < 0:
            return False
        simplex.root_on_optimal_face(partner)
        partner.is_reusable = not partner.rounded
    if not simplex.move_to(partner, search.job[_PARTNER]):
        return False
    _push_children(search, partner, _PARTNER)
    return simplex.is_first_basis(partner)


@helper
def _plays_in_vain(search: Search, partner: Tableau) -> bool:
    """Whether a played action earns nothing against any best reply, as sparse games often have."""
    played, inferior = search.played, search.inferior
    for action in range(len(played)):
        if played[action]:
            for reply, payoff in enumerate(partner.payoffs[action]):
                if payoff > 0 and not inferior[reply]:
                    break
            else:
                return True
    return False


@helper
def _fill_own(search: Search, own: Tableau) -> None:
    """The program on `P` that maximises the total weight."""
    width = _fill(own, search.usable, True)
    for column in range(1, width):
        own.entries[COSTS][column] = -1
    simplex.start_at_origin(own, width)


@helper
def _fill_partner(search: Search, partner: Tableau) -> None:
    """The program on `Q` that minimises the slack of the played actions, using best replies."""
    width = _fill(partner, search.inferior, False)
    costs = partner.entries[COSTS]
    for action in range(len(search.played)):
        if search.played[action]:
            row = partner.entries[action + 1]
            for column in range(width):
                costs[column] -= row[column]
    simplex.start_at_origin(partner, width)


@helper
def _fill(tableau: Tableau, marks: Bools, wanted: bool) -> int:
    """Enter the constraints on the actions with the wanted mark, at no cost, and give the width."""
    entries, payoffs, free, width = tableau.entries, tableau.payoffs, tableau.free, 1
    entries[COSTS][BOUNDS] = 0
    for action in range(len(marks)):
        if bool(marks[action]) == wanted:
            entries[COSTS][width], free[width] = 0, action
            width += 1
    for reply in range(len(payoffs)):
        row, given = entries[reply + 1], payoffs[reply]
        row[BOUNDS] = 1
        for column in range(1, width):
            row[column] = given[free[column]]
    return width


@helper
def _push_children(search: Search, tableau: Tableau, polytope: int) -> None:
    for column in range(1, tableau.width):
        row = simplex.row_to_child(tableau, column)
        if row != NONE:
            child = search.jobs[search.pending]
            _copy(search.job, child)
            simplex.exchange(child[polytope], tableau.basic[row])
            simplex.exchange(child[polytope], tableau.free[column])
            search.pending += 1


@helper
def _copy(source: IntMatrix, target: IntMatrix) -> None:
    for polytope in range(len(source)):
        for place in range(source.shape[1]):
            target[polytope, place] = source[polytope, place]
