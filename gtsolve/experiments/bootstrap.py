"""Confidence intervals of a mean over runs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError

_RESAMPLES, _BLOCK = 2000, 100
_COLUMNS_AT_ONCE = 1000


class Band(NamedTuple):
    mean: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def band(samples: NDArray[np.float64], confidence: float) -> Band:
    """For each column of `samples[run, column]`, the mean and its bootstrap interval.

    Plain percentiles are far too narrow for a few runs, so their distances from the mean are
    stretched as Student's t stretches the normal ones.
    """
    from scipy.special import ndtri, stdtrit

    if not (isinstance(confidence, float) and 0 < confidence < 1):
        raise InputError(f"confidence must lie between 0 and 1, not {confidence!r}.")
    runs, unknown = len(samples), np.full(samples.shape[1], np.nan)
    if runs < 2:
        return Band(samples[0] if runs else unknown, unknown, unknown)
    tail = (1 - confidence) / 2
    stretch = np.sqrt(runs / (runs - 1)) * stdtrit(runs - 1, tail) / ndtri(tail)
    with np.errstate(invalid="ignore"):  # an infinite measurement leaves the interval undefined
        mean = samples.mean(axis=0)
        groups = np.array_split(samples - mean, len(mean) // _COLUMNS_AT_ONCE + 1, axis=1)
        low, high = mean + stretch * np.hstack([_percentiles(group, tail) for group in groups])
    return Band(mean, low, high)


def _percentiles(samples: NDArray[np.float64], tail: float) -> NDArray[np.float64]:
    """Of resampled means. The resamples are always the same, so equal results get equal ones."""
    rng, runs = np.random.default_rng(0), len(samples)
    even = np.full(runs, 1 / runs)
    blocks = (rng.multinomial(runs, even, _BLOCK) for _ in range(_RESAMPLES // _BLOCK))
    means = np.concatenate([counts @ samples / runs for counts in blocks])
    return np.quantile(means, [tail, 1 - tail], axis=0)
