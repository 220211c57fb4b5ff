"""In a large game a step mostly waits for memory, so all that it needs is asked for at once.

That happens as soon as the next state is known, while the last step is still being learned from.
"""

from typing import Any

from numpy.typing import NDArray

from gtsolve.learning.world import World
from gtsolve.native import inlined, prefetch
from gtsolve.solving.rows import Rows

_LINE, _MOST_LINES = 64, 4  # bytes in a line of the processor's cache, and lines for one array


@inlined
def send_for_state(world: World, state: int) -> None:
    first, players = world.first_outcome[state], len(world.played)
    _send_for(world.next_state, first, world.first_outcome[state + 1] - first)
    prefetch(world.cell_start, state)
    prefetch(world.actions, state * players)


@inlined
def send_for_row(rows: Rows, row: int) -> None:
    size, payees = rows.strategies[row].size, rows.values.shape[1]
    _send_for(rows.strategies, row * size, size)
    prefetch(rows.pure, row * rows.pure.shape[1])
    prefetch(rows.counts, row)
    prefetch(rows.rate_factors, row)
    first, cells = rows.cell_start[row], rows.cell_start[row + 1] - rows.cell_start[row]
    _send_for(rows.visits, first, cells)
    _send_for(rows.payoffs, first * payees, cells * payees)


@inlined
def _send_for(array: NDArray[Any], first: int, count: int) -> None:
    in_line = _LINE // array.itemsize
    for line in range(_MOST_LINES):
        prefetch(array, first + min(line * in_line, count - 1))
