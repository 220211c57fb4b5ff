"""The vertices of a best-reply polyhedron, in floats when compiled and in Fractions when not.

For `payoffs[action, reply]` in [0, 1], the polyhedron holds each strategy `x` with every value `v`
that is at least `x @ payoffs[:, reply]` for all replies. A point is stored as `x`, then each
reply's shortfall from `v`, then `v`. Its label has a bit for each of those numbers that is zero.

The double description method (Motzkin, Raiffa, Thompson and Thrall, 1953) cuts by one reply at a
time. Every new point is a weighted mean of two old ones, so no tie or near tie can amplify a
rounding error, as a small pivot would.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.native import Ints, helper, inlined

LABELS = 62
"""The most actions and replies together, since a label is one integer."""
POINTS = 2**17
"""The most points that are ever made, which bounds both memory and time."""

_RAY = 0  # this point is the direction in which only the value grows


@helper
def vertices(payoffs: NDArray[Any], tolerance: float) -> tuple[NDArray[Any], Ints]:
    """Points, and which of them are the vertices: none, if that would take more than POINTS."""
    actions, replies = payoffs.shape
    room = min(POINTS, 1 << (actions + replies))
    points = np.empty((room, actions + replies + 1), payoffs.dtype)
    lists = np.empty((4, room), np.int64)
    kept, labels, inside, outside = lists[0], lists[1], lists[2], lists[3]
    _start(payoffs, points, kept, labels)
    made = count = actions + 1
    for facet in range(actions + 1, actions + replies):
        insiders = outsiders = 0
        for index in range(count):
            inside[insiders] = outside[outsiders] = point = kept[index]
            insiders += int(points[point, facet] > tolerance)
            outsiders += int(points[point, facet] < -tolerance)
        first_new = made
        for far in outside[:outsiders]:
            is_simple = _size(labels[far]) == actions
            for near in inside[:insiders]:
                shared = labels[far] & labels[near]
                if _size(shared) >= actions - 1 and (
                    is_simple or _is_edge(shared, kept[:count], labels)
                ):
                    if made == room:
                        return points, kept[:0]
                    _cross(points, near, far, facet, made)
                    labels[made] = shared
                    made += 1
        for point in range(first_new, made):
            kept[count] = point
            count += 1
        count = _keep_inside(points, kept[:count], labels, facet, tolerance)
    return points, kept[1:count]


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
