"""One step of `search`, compiled in floats or uncompiled in integers.

A job is a basis of `P` and a basis of that face. Floats work each from the payoffs afresh, so
errors do not build up. A job that they leave in doubt is done again in integers.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from gtsolve.analysis import simplex
from gtsolve.analysis.simplex import NONE
from gtsolve.analysis.tableau import BOUNDS, COSTS, Tableau, aim_at_slacks, aim_here, read_point
from gtsolve.native import Bools, IntMatrix, Struct, compiled, helper

OWN, PARTNER = 0, 1
NOTHING, FOUND, IN_DOUBT = range(3)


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
    barred: Bools
    """The replies that its partners may not use."""
    job: IntMatrix
    played: Bools
    inferior: Bools
    """At the vertex of `P` in hand: the actions that it uses, and the replies that are not best."""


@compiled
def visit_many(search: Search, own: Tableau, partner: Tableau, most: int) -> int:
    """Work until there is something for Python to do."""
    room = len(search.jobs) - len(search.played) - len(search.inferior)
    for _ in range(most):
        outcome = visit(search, own, partner)
        if outcome != NOTHING or not 0 < search.pending <= room:
            return outcome
    return NOTHING


@helper
def visit(search: Search, own: Tableau, partner: Tableau) -> int:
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
        return IN_DOUBT
    search.visited += 1
    return FOUND if found else NOTHING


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
    if not simplex.move_to(own, search.job[OWN]):
        return False
    if not search.job[PARTNER].any():
        _push_children(search, own, OWN)

    played, inferior, tied = search.played, search.inferior, False
    played.fill(False)
    for reply, is_barred in enumerate(search.barred):
        inferior[reply] = is_barred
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
        _minimise_slack(search, partner)
        if partner.in_doubt or partner.entries[COSTS][BOUNDS] < 0:
            return False
        simplex.root_on_optimal_face(partner)
        partner.is_reusable = not partner.rounded
    if not simplex.move_to(partner, search.job[PARTNER]):
        return False
    _push_children(search, partner, PARTNER)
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
    width = fill(own, search.usable, True)
    for column in range(1, width):
        own.entries[COSTS][column] = -1
    simplex.start_at_origin(own, width)


@helper
def _minimise_slack(search: Search, partner: Tableau) -> None:
    """Go to a vertex of `Q` that uses best replies and leaves the played actions least slack."""
    simplex.start_at_origin(partner, fill(partner, search.inferior, False))
    aim_at_slacks(partner, search.played)
    while simplex.improve(partner):
        if partner.rounded:  # a pivot leaves a cost of 0 in doubt, but an empty sum does not
            aim_at_slacks(partner, search.played)


@helper
def fill(tableau: Tableau, marks: Bools, wanted: bool) -> int:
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
