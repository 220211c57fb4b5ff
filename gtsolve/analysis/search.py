"""The extreme equilibria of a bimatrix game, as pairs of vertices of its best-response polytopes.

These are `P = {x >= 0: x B <= 1}` and `Q = {y >= 0: A y <= 1}`, with no payoff negative. The search
visits each vertex `x` of `P`. Its partners are the vertices of the face of `Q` on which `y` uses
only best replies to `x`, and every action of `x` is a best reply to `y`.

Unlike `numerics.double_description`, which holds all of a small game's vertices at once and trusts
a tolerance, this proves every sign, needs little memory, and gives its finds as it goes.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, product
from math import comb, inf
from typing import NamedTuple

import numpy as np

from gtsolve.analysis import jobs, simplex
from gtsolve.analysis.clock import Clock, Stopped
from gtsolve.analysis.jobs import FOUND, IN_DOUBT, OWN, PARTNER, Search
from gtsolve.analysis.simplex import NONE
from gtsolve.analysis.tableau import (
    Tableau,
    exact_tableau,
    read_point,
    rounded_tableau,
)
from gtsolve.native import Bools

Constraints = Sequence[Sequence[int]]

_SMALL = 40_000  # bases times entries: Python finishes these before numba would have loaded
_EXACT_COST = 100  # of a job in integers, over one in floats
_TIES_EFFORT = 50_000_000  # entries to visit in search of a tie: a second or two
_SLICE = 1_000_000  # entries visited between looks at the clock


class Vertex(NamedTuple):
    """A vertex of a best-response polytope is `weights / determinant`."""

    weights: tuple[int, ...]
    determinant: int


def is_small(rows: int, columns: int) -> bool:
    size = rows * columns
    return size <= _SMALL and size * comb(rows + columns, rows) <= _SMALL


def vertex_pairs(
    own: Constraints, partner: Constraints, zero_sum: bool, clock: Clock
) -> Iterator[tuple[Vertex, Vertex]]:
    """The extreme equilibria, where `P` has the constraints `own` and `Q` those of `partner`.

    An action that leaves the other player indifferent is the apex of a pyramid over the rest of its
    polytope. It would have a basis for each vertex there, and every one a tie, so it is set apart.
    """
    mine, theirs = (_apexes(payoffs) & (not zero_sum) for payoffs in (own, partner))
    for tips in product(_tips(own, mine), _tips(partner, theirs)):
        clock.check()
        yield tips
    yield from _pairs_with_apexes(own, partner, mine, theirs, clock)
    yield from (pair[::-1] for pair in _pairs_with_apexes(partner, own, theirs, mine, clock))
    yield from _pairs(own, partner, [~mine], theirs, clock, zero_sum)


def has_ties(own: Constraints, clock: Clock) -> bool:
    """Whether some mixture of `k` actions has more than `k` best replies.

    It raises `Stopped` on a polytope with too many vertices to see them all.
    """
    replies, actions = len(own), len(own[0])
    usable, barred = np.ones(actions, bool), np.zeros(replies, bool)
    most = _TIES_EFFORT / (replies * actions)
    return any(_finds(own, [[1]], [usable], barred, clock, most, seeks_ties=True))


def _apexes(payoffs: Constraints) -> Bools:
    return np.array([min(column) == max(column) for column in zip(*payoffs)])


def _each_alone(marks: Bools) -> list[Bools]:
    return [np.arange(len(marks)) == action for action in np.flatnonzero(marks)]


def _tips(payoffs: Constraints, apexes: Bools) -> list[Vertex]:
    levels = compress(payoffs[0], apexes)
    return [
        Vertex(tuple(map(int, alone)), level) for alone, level in zip(_each_alone(apexes), levels)
    ]


def _pairs_with_apexes(
    own: Constraints, partner: Constraints, apexes: Bools, barred: Bools, clock: Clock
) -> Iterator[tuple[Vertex, Vertex]]:
    """Other actions' payoffs are blanked, as their long numbers would leave every tie in doubt."""
    if apexes.any():
        blanked = [[payoff if is_apex else 0 for payoff, is_apex in zip(own[0], apexes)]] * len(own)
        yield from _pairs(blanked, partner, _each_alone(apexes), barred, clock, zero_sum=False)


def _pairs(
    own: Constraints,
    partner: Constraints,
    parts: list[Bools],
    barred: Bools,
    clock: Clock,
    zero_sum: bool,
) -> Iterator[tuple[Vertex, Vertex]]:
    for first, second in _finds(own, partner, parts, barred, clock, zero_sum=zero_sum):
        yield _vertex(first, own, clock), _vertex(second, partner, clock)


def _vertex(tableau: Tableau, payoffs: Constraints, clock: Clock) -> Vertex:
    """Where floats show only the basis for certain, its equations are solved in integers."""
    if tableau.is_point_exact:
        return Vertex(tuple(map(int, tableau.point)), int(tableau.determinant))
    basic = set(tableau.actions[tableau.basic[1:]].tolist())
    used = np.array([action in basic for action in range(len(payoffs[0]))])
    tight = exact_tableau([row for reply, row in enumerate(payoffs) if ~reply not in basic], clock)
    simplex.start_at_origin(tight, jobs.fill(tight, used, True))
    simplex.move_to(tight, np.arange(tight.height + tight.width))  # exchange every variable
    read_point(tight)
    return _vertex(tight, payoffs, clock)


def _finds(
    own: Constraints,
    partner: Constraints,
    parts: list[Bools],
    barred: Bools,
    clock: Clock,
    effort: float = inf,
    **aim: bool,
) -> Iterator[tuple[Tableau, Tableau]]:
    """Search the parts of `P` in turn, and pause at each find with the tableaux that show it."""
    replies, actions = len(own), len(own[0])
    places, most_children = 2 * min(actions, replies) + 2, actions + replies
    search = Search(
        jobs=np.zeros((2 * most_children, 2, places), np.int64),
        job=np.zeros((2, places), np.int64),
        usable=parts[0],
        barred=barred,
        played=np.zeros(actions, bool),
        inferior=np.zeros(replies, bool),
        **aim,
    )
    at_once = 1 + _SLICE // (actions * replies)
    exact = exact_tableau(own, clock), exact_tableau(partner, clock)
    rounded = () if is_small(actions, replies) else tuple(map(rounded_tableau, (own, partner)))
    while search.pending or parts:
        clock.check()
        if not search.pending:
            search.usable, search.jobs[0], search.pending = parts.pop(), NONE, 1
            exact[OWN].is_reusable, last_basis = False, None
        visited = search.visited
        if visited > effort:
            raise Stopped
        if search.pending + most_children > len(search.jobs):
            search.jobs = np.concatenate([search.jobs, search.jobs])
        outcome, tableaux = IN_DOUBT, rounded
        if rounded:
            outcome = clock.call(jobs.visit_many, search, *rounded, at_once)
        if outcome == IN_DOUBT:
            basis = search.jobs[search.pending - 1, OWN].tobytes()
            exact[PARTNER].is_reusable &= basis == last_basis
            outcome, tableaux, last_basis = jobs.visit(search, *exact), exact, basis
            effort -= _EXACT_COST
        clock.advance(search.visited - visited)
        if outcome == FOUND:
            yield tableaux[OWN], tableaux[PARTNER]
