"""What a verb prints under `--json`."""

import json
from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np


def print_json(document: Mapping[str, Any]) -> None:
    """A line for each field. With `indent`, Python would encode large arrays many times slower."""
    fields = (json.dumps({name: _plain(value)})[1:-1] for name, value in document.items())
    print("{", ",\n".join(f"  {field}" for field in fields), "}", sep="\n")


def _plain(value: Any) -> Any:
    """NaN becomes null, and what JSON has no type for, such as a Fraction, its text."""
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    if isinstance(value, np.ndarray | np.generic):
        is_plain = value.dtype.kind in "biuf" and np.isfinite(value).all()
        return value.tolist() if is_plain else _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return str(value)
