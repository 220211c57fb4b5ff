"""The outcomes of a stochastic game's cells, in compressed sparse rows."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gtsolve.errors import InputError
from gtsolve.games import inputs
from gtsolve.native import Floats, Int32s, Ints, Matrix, compiled

END = -1
"""The next state of an outcome that ends the game."""


class Dynamics(NamedTuple):
    """Cell `c` has the outcomes from `outcome_start[c]` up to `outcome_start[c + 1]`."""

    outcome_start: Ints
    next_state: Int32s
    probability: Floats
    rewards: Matrix
    """By outcome and player."""


def offsets(sizes: Any) -> Ints:
    """Where each of consecutive blocks starts, and last where they end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def checked(
    given: Dynamics, states: int, cells: int, players: int, describe: Callable[[int], str]
) -> Dynamics:
    """`given` as read-only arrays that compiled code can trust. `describe` names a cell."""
    try:
        starts, after, chances, rewards = map(np.asarray, given)
        chances, rewards = (np.ascontiguousarray(each, np.float64) for each in (chances, rewards))
    except (TypeError, ValueError) as error:
        raise InputError(f"dynamics needs the four arrays of a Dynamics: {error}.") from None
    for name, indices in ("outcome_start", starts), ("next_state", after):
        if indices.dtype.kind not in "iu":
            raise InputError(f"{name} must hold integers, not {indices.dtype}.")
    starts = inputs.private(starts, np.int64)
    if starts.shape != (cells + 1,) or starts[0] != 0:
        raise InputError(f"outcome_start must begin with 0 and have {cells + 1:,} entries.")
    if not (
        after.shape == chances.shape == (starts[-1],) and rewards.shape == (*after.shape, players)
    ):
        raise InputError(
            f"Each of the {starts[-1]:,} outcomes needs a next state, a probability "
            f"and {players} rewards."
        )

    def refuse(faulty: Any, fault: str) -> None:
        if faulty.any():
            cell = int(np.searchsorted(starts, faulty.argmax(), side="right")) - 1
            raise InputError(f"An outcome of {describe(cell)} has {fault}.")

    if (empty := starts[1:] <= starts[:-1]).any():
        raise InputError(f"There is no outcome for {describe(int(empty.argmax()))}.")
    refuse((after < END) | (after >= states), "a next state that does not exist")
    refuse(~(chances >= 0), "a probability that is negative or not a number")
    if not -inputs.LARGEST <= rewards.min() <= rewards.max() <= inputs.LARGEST:
        wild = ~(np.abs(rewards) <= inputs.LARGEST).all(axis=1)
        refuse(wild, f"a reward that is not finite or is beyond ±{inputs.LARGEST:g}")
    chances = _normalised(chances, starts, describe)
    after = inputs.private(after, np.int32)
    return Dynamics(starts, after, inputs.frozen(chances), inputs.frozen(rewards))


def _normalised(chances: Floats, starts: Ints, describe: Callable[[int], str]) -> Floats:
    totals = np.add.reduceat(chances, starts[:-1])
    worst = max(int(totals.argmin()), int(totals.argmax()), key=lambda cell: abs(totals[cell] - 1))
    error = abs(totals[worst] - 1)
    if error > inputs.SLACK:
        raise InputError(
            f"The probabilities of {describe(worst)} sum to {totals[worst]:.9g}, not 1."
        )
    # Leaving rounding errors alone keeps a game that is stored and read again the same to the bit.
    return chances if error < 1e-13 else chances / np.repeat(totals, np.diff(starts))


def endless_state(dynamics: Dynamics, cell_start: Ints) -> int | None:
    """A state from which the players can keep the game going for ever, if there is one."""
    cells = np.diff(cell_start)
    state_of_cell = np.repeat(np.arange(len(cells)), cells)
    cell_of_outcome = np.repeat(np.arange(cell_start[-1]), np.diff(dynamics.outcome_start))
    possible = dynamics.probability > 0
    # The end counts as one more state, numbered last.
    targets = dynamics.next_state[possible] % (len(cells) + 1)
    sources = cell_of_outcome[possible][np.argsort(targets, kind="stable")]
    source_start = offsets(np.bincount(targets, minlength=len(cells) + 1))
    _discard_cells_that_may_end(cells, state_of_cell, sources, source_start)
    return int(cells.argmax()) if cells.any() else None


@compiled
def _discard_cells_that_may_end(
    cells_left: Ints, state_of_cell: Ints, sources: Ints, source_start: Ints
) -> None:
    """Work back from the end: a state whose every cell may lead there is as good as the end."""
    discarded = np.zeros(len(state_of_cell), np.bool_)
    ending = [len(cells_left)]
    while ending:
        target = ending.pop()
        for cell in sources[source_start[target] : source_start[target + 1]]:
            if not discarded[cell]:
                discarded[cell] = True
                state = state_of_cell[cell]
                cells_left[state] -= 1
                if cells_left[state] == 0:
                    ending.append(state)
