"""Moving payoffs into [0, 1], which changes no best reply and lets tolerances be absolute."""

import numpy as np

from gtsolve.native import Matrix


def unit_range(payoffs: Matrix) -> Matrix:
    """A copy of one player's payoffs that runs from 0 to 1, or is all 0 if they are constant."""
    return (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)
