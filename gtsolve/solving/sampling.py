"""Drawing from a distribution."""

from gtsolve.native import Floats, inlined


@inlined
def sample(chances: Floats, draw: float) -> int:
    """The index that a uniform `draw` in [0, 1) selects. One of probability 0 never is."""
    chosen, below = 0, 0.0
    for index in range(len(chances)):
        # No early exit: a branch on a random number costs more than the rest of a short row.
        chosen = index if (chances[index] > 0) & (below <= draw) else chosen
        below += chances[index]
    return chosen
