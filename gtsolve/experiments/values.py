"""Python values as JSON, with their arrays set aside. Reading them runs no code that they name."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Mapping
from enum import Enum
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.limits import require_memory
from gtsolve.solving import Schedule

_BYTES_PER_LABEL = 100
SCHEDULES = {
    kind: getattr(Schedule, kind) for kind in ("constant", "decay", "exponential", "linear")
}


@dataclasses.dataclass(frozen=True)
class Custom:
    """A user's function or object. Only its name is stored, so once read it has no `value`."""

    name: str
    value: Any = None

    def __call__(self, *arguments: object) -> NoReturn:
        raise InputError(f"{self.name} is not stored with a run. Pass it to gtsolve.load.")


class Lookalike:
    """A stored enum member or dataclass instance. It equals the original without its class."""

    def __init__(self, kind: str, key: Hashable, text: str) -> None:
        self.kind, self.key, self.text = kind, key, text

    @classmethod
    def of(cls, label: Any) -> "Lookalike | None":
        if isinstance(label, Lookalike):
            return label
        if isinstance(label, Enum):
            key: Hashable = label.name
        elif dataclasses.is_dataclass(label) and isinstance(label, Hashable):
            fields = dataclasses.fields(label)
            key = tuple(getattr(label, field.name) for field in fields if field.compare)
        else:
            return None
        # A dict finds one by the other only if they hash alike, as they do unless overridden.
        return cls(type(label).__name__, key, str(label)) if hash(key) == hash(label) else None

    def __eq__(self, other: object) -> bool:
        alike = Lookalike.of(other)
        return alike is not None and (alike.kind, alike.key) == (self.kind, self.key)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.text


def name_of(value: Any) -> str:
    return getattr(value, "__name__", type(value).__name__)


def or_custom(value: Any) -> Any:
    """`value` if it would be read back as it is, and else a `Custom` that holds it."""
    return value if _is_plain(value) else Custom(name_of(value), value)


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray | np.number | np.bool_):
        return value.dtype.kind in "biuf"
    return value is None or type(value) in (bool, int, float, str, Fraction, Schedule, Custom)


def encode(value: Any, arrays: list[NDArray[Any]]) -> Any:
    """What JSON has no type for becomes `{"$tag": content}`. Arrays are appended to `arrays`."""

    def each(items: Any) -> list[Any]:
        return [encode(item, arrays) for item in items]

    match value:
        case None | bool() | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else {"$float": str(value)}
        case list():
            return each(value)
        case tuple():
            return {"$tuple": each(value)}
        case np.ndarray() if value.dtype.kind in "biuf":
            arrays.append(value)
            return {"$array": len(arrays) - 1}
        case np.generic() if value.dtype.kind in "biuf" and value.itemsize <= 8:
            return encode(value.item(), arrays)
        case Mapping() if all(type(key) is str and key[:1] != "$" for key in value):
            return dict(zip(value, each(value.values())))
        case Mapping():
            return {"$dict": [each(pair) for pair in value.items()]}
        case frozenset():
            return {"$set": sorted(each(value), key=str)}
        case range():
            return {"$range": [value.start, value.stop, value.step]}
        case bytes():
            return {"$bytes": value.hex()}
        case Fraction():
            return {"$fraction": [value.numerator, value.denominator]}
        case Schedule():
            return {"$schedule": each(value.recipe)}
        case Custom():
            return {"$custom": value.name}
    if alike := Lookalike.of(value):
        return {"$object": each((alike.kind, alike.key, alike.text))}
    raise InputError(
        f"{value!r} cannot be stored. Use numbers, text, bytes, enums, or tuples, frozensets "
        "and frozen dataclasses of those."
    )


def _range(parts: list[int]) -> range:
    """A few bytes can stand for any number of labels, which a game or a policy may then list."""
    numbers = range(*parts)
    require_memory(_BYTES_PER_LABEL * len(numbers), f"A list of {len(numbers):,} labels")
    return numbers


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "$float": float,
    "$tuple": tuple,
    "$dict": dict,
    "$set": frozenset,
    "$range": _range,
    "$bytes": bytes.fromhex,
    "$fraction": lambda parts: Fraction(*map(int, parts)),
    "$schedule": lambda parts: SCHEDULES[parts[0]](**parts[1]),
    "$custom": Custom,
    "$object": lambda parts: Lookalike(*parts),
}


def decoder(array: Callable[[int], NDArray[Any]]) -> Callable[[dict[str, Any]], Any]:
    """The `object_hook` that undoes `encode`. `array` gives an array by its number."""
    decoders = _DECODERS | {"$array": array}

    def decode(fields: dict[str, Any]) -> Any:
        tag = next(iter(fields), "")
        return decoders[tag](fields[tag]) if tag.startswith("$") else fields

    return decode
