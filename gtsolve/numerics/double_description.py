"""The vertices of a best-reply polyhedron, in floats when compiled and in Fractions when not.

For `payoffs[action, reply]` in [0, 1], the polyhedron holds each strategy `x` with every value `v`
that is at least `x @ payoffs[:, reply]` for all replies. A point is stored as `x`, then each
reply's shortfall from `v`, then `v`. Its label has a bit for each of those numbers that is zero.

The double description method (Motzkin, Raiffa, Thompson and Thrall, 1953) cuts by one reply at a
time. Every new point is a weighted mean of two old ones, so no tie or near tie can amplify a
rounding error, as a small pivot would. That suits a learner's small games; `analysis.search` is for
exact lists, of games whose vertices need not fit in memory.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Ints, helper, inlined, window
from gtsolve.numerics.objectives import extent
from gtsolve.numerics.pivoting import NONE

LABELS = 62
"""The most actions and replies together, since a label is one integer."""

CUT = 1e-15
"""The tolerance in floats. It is far below a tie, so that a doubtful cut loses no equilibrium."""

_POINTS = 2**17  # the most that are ever made
_WORK = 2 * 10**9  # comparisons of labels in one cut, which take a second or two
_RAY = 0  # this point is the direction in which only the value grows


class Side(NamedTuple):
    """One player's vertices in a game of two."""

    actions: Ints
    points: NDArray[Any]
    kept: Ints
    """Which points are the vertices: none, if there are too many to find soon."""
    low: Any
    scale: Any
    """The last number of a point, times `scale`, plus `low`, is what the other player earns."""


class _Polyhedron(NamedTuple):
    points: NDArray[Any]
    labels: Ints
    kept: Ints
    """The points that no cut has removed."""
    inside: Ints
    outside: Ints


@helper
def side_of(
    theirs: NDArray[Any], own: Ints, step: int, others: Ints, other_step: int, tolerance: float
) -> Side:
    """The vertices on the actions `own`, against `others` who earn `theirs` by cell.

    Steps are between cells.
    """
    actions, replies = len(own), len(others)
    low, high = extent(theirs)
    payoffs = np.empty((actions, replies), theirs.dtype)
    for i, action in enumerate(own):
        for j, other in enumerate(others):
            above = theirs[action * step + other * other_step] - low
            payoffs[i, j] = above / (high - low) if above else above
    room = min(_POINTS, 1 << (actions + replies))
    points = np.empty((room, actions + replies + 1), payoffs.dtype)
    lists = np.empty(4 * room, np.int64)
    count = _enumerate(payoffs, tolerance, points, lists)
    return Side(own, points, lists[1 : max(1, count)], low, high - low)


@inlined
def _enumerate(payoffs: NDArray[Any], tolerance: float, points: NDArray[Any], lists: Ints) -> int:
    """Leave the ray and the vertices at the front of `lists`, and count them."""
    actions, replies = payoffs.shape
    rows = window(lists, 0, (4, len(points)))
    kept, labels, inside, outside = rows[0], rows[1], rows[2], rows[3]
    shape = _Polyhedron(window(points, 0, points.shape), labels, kept, inside, outside)
    _start(payoffs, shape.points, kept, labels)
    made = count = actions + 1
    for facet in range(actions + 1, actions + replies):
        first_new, made = made, _add_crossings(shape, count, made, actions, facet, tolerance)
        if made == NONE:
            return 0
        for point in range(first_new, made):
            kept[count] = point
            count += 1
        count = _keep_inside(shape.points, kept[:count], labels, facet, tolerance)
    return count


@inlined
def _add_crossings(
    shape: _Polyhedron, count: int, made: int, actions: int, facet: int, tolerance: float
) -> int:
    """Make a point on each edge that crosses the facet. Say how many there now are, or NONE."""
    points, labels, kept, inside, outside = shape
    insiders = outsiders = 0
    for point in kept[:count]:
        inside[insiders] = outside[outsiders] = point
        insiders += int(points[point, facet] > tolerance)
        outsiders += int(points[point, facet] < -tolerance)
    work = insiders * outsiders
    for far in outside[:outsiders]:
        label = labels[far]
        is_simple = _size(label) == actions  # then all its labels but one make an edge
        for near in inside[:insiders]:
            shared = label & labels[near]
            if _size(shared) < actions - 1:
                continue
            work += 0 if is_simple else count
            if work > _WORK or made == len(points):
                return NONE
            if is_simple or _is_edge(shared, kept[:count], labels):
                _cross(points, near, far, facet, made)
                labels[made] = shared
                made += 1
    return made


@inlined
def _start(payoffs: NDArray[Any], points: NDArray[Any], kept: Ints, labels: Ints) -> None:
    """With only the first reply, there is the ray and a vertex for each action."""
    actions, replies = payoffs.shape
    for point in range(actions + 1):
        for action in range(actions):
            points[point, action] = int(point == action + 1)
        value = 1 if point == _RAY else payoffs[point - 1, 0]
        for reply in range(replies):
            earned = 0 if point == _RAY else payoffs[point - 1, reply]
            points[point, actions + reply] = value - earned
        points[point, actions + replies] = value
        nonzero = actions if point == _RAY else point - 1
        kept[point], labels[point] = point, (2 << actions) - 1 - (1 << nonzero)


@inlined
def _size(label: int) -> int:
    bits = 0
    while label:
        label &= label - 1
        bits += 1
    return bits


@inlined
def _is_edge(shared: int, kept: Ints, labels: Ints) -> bool:
    """Whether the face with these labels has only two ends."""
    ends = 0
    for point in kept:
        ends += int(labels[point] & shared == shared)
    return ends == 2


@inlined
def _cross(points: NDArray[Any], near: int, far: int, facet: int, new: int) -> None:
    """Write the point at which the edge from `near` to `far` meets the facet."""
    of_near, of_far = -points[far, facet], points[near, facet]
    total = of_far if near == _RAY else of_near + of_far
    of_near, of_far = of_near / total, of_far / total
    for index in range(points.shape[1]):
        points[new, index] = of_near * points[near, index] + of_far * points[far, index]


@inlined
def _keep_inside(
    points: NDArray[Any], kept: Ints, labels: Ints, facet: int, tolerance: float
) -> int:
    """Drop the points beyond the facet, label those on it, and say how many are left."""
    count = 0
    for point in kept:
        labels[point] |= int(points[point, facet] <= tolerance) << facet
        kept[count] = point
        count += int(points[point, facet] >= -tolerance)
    return count
