"""Confidence intervals of a mean over runs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError

_RESAMPLES, _BLOCK = 2000, 100


class Band(NamedTuple):
    mean: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def band(samples: NDArray[np.float64], confidence: float) -> Band:
    """For each column of `samples[run, column]`, the mean and its bootstrap interval.

    The percentiles are widened by Student's t, since plain ones are too narrow for a few runs.
    The resamples are always the same, so equal results get equal intervals.
    """
    from scipy.special import ndtr, stdtrit

    if not (isinstance(confidence, float) and 0 < confidence < 1):
        raise InputError(f"confidence must lie between 0 and 1, not {confidence!r}.")
    runs, unknown = len(samples), np.full(samples.shape[1], np.nan)
    if runs < 2:
        return Band(samples[0] if runs else unknown, unknown, unknown)
    tail = ndtr(np.sqrt(runs / (runs - 1)) * stdtrit(runs - 1, (1 - confidence) / 2))
    rng, even = np.random.default_rng(0), np.full(runs, 1 / runs)
    with np.errstate(invalid="ignore"):  # an infinite measurement leaves the interval undefined
        blocks = (rng.multinomial(runs, even, _BLOCK) for _ in range(_RESAMPLES // _BLOCK))
        means = np.concatenate([counts @ samples / runs for counts in blocks])
        low, high = np.quantile(means, [tail, 1 - tail], axis=0)
        return Band(samples.mean(axis=0), low, high)
