"""Turning what users pass into checked arrays and labels."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtsolve.errors import InputError
from gtsolve.limits import require_memory

LARGEST = 1e150
"""The largest magnitude of a payoff. Sums, differences and products of two then stay finite."""

SLACK = 1e-6
"""How far probabilities may sum from 1 and still be rescaled; single precision needs this much."""

Labels = tuple[Hashable, ...]

_REAL = (Real, Decimal, np.bool_)
_LISTS = (tuple, list, np.ndarray)
_LABEL_BYTES = 120


class Sealed:
    """A game that stays as it was when it was checked, since compiled code trusts its arrays."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "title" and (name in vars(self) or hasattr(type(self), name)):
            raise AttributeError(
                f"A game's {name} cannot be changed. Build another, as replace or with_payoffs do."
            )
        self.__dict__[name] = value

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling and copying forget that arrays are read-only."""
        vars(self).update(state)
        for value in state.values():
            for part in value if isinstance(value, tuple) else [value]:
                if isinstance(part, np.ndarray):
                    frozen(part)


def numbers(values: Any, name: str) -> NDArray[np.float64]:
    """`values` as a new, rectangular array of finite floats."""
    try:
        given = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} is ragged: {_ragged_place(values, name)}.") from None
    if given.size == 0:
        raise InputError(f"{name} is empty.")
    require_memory(8 * given.size, name)
    if given.dtype.kind in "biuf":
        floats = given.astype(np.float64, order="C")
    else:
        floats = _from_objects(np.asarray(values, dtype=object), name)
    if hasattr(type(values), "filled"):  # a masked array, whose hidden entries are no numbers
        floats[values.mask] = np.nan
    require_finite(floats, name)
    return floats


def _from_objects(objects: NDArray[np.object_], name: str) -> NDArray[np.float64]:
    if all(issubclass(kind, _REAL) for kind in set(map(type, objects.flat))):
        with suppress(OverflowError, ValueError):
            return objects.astype(np.float64, order="C")
    for index, value in np.ndenumerate(objects):
        if not isinstance(value, _REAL) or (isinstance(value, Decimal) and value.is_nan()):
            raise InputError(f"{_place(name, index)} is {value!r}, not a real number.")
        if abs(value) > LARGEST:  # type: ignore[operator]
            break
    raise InputError(f"{_place(name, index)} is beyond ±{LARGEST:g}.")


def require_finite(floats: NDArray[np.float64], name: str) -> None:
    """The sum of the squares settles it in one pass, unless some are huge."""
    if not (np.vdot(floats, floats) < LARGEST**2 or np.abs(floats).max() <= LARGEST):
        index = tuple(np.argwhere(~(np.abs(floats) <= LARGEST))[0])
        raise InputError(
            f"{_place(name, index)} is {floats[index]}; it must be finite and within ±{LARGEST:g}."
        )


def distributions(values: Any, name: str) -> NDArray[np.float64]:
    """`values` as probabilities that sum to 1 along the last axis."""
    chances = np.atleast_1d(numbers(values, name))
    if chances.min() < 0:
        index = tuple(np.argwhere(chances < 0)[0])
        raise InputError(f"{_place(name, index)} is {chances[index]:g}, a negative probability.")
    totals = chances.sum(axis=-1)
    if np.abs(totals - 1).max() > SLACK:
        index = np.unravel_index(np.abs(totals - 1).argmax(), totals.shape)
        raise InputError(f"{_place(name, index)} sums to {totals[index]:.9g}, not 1.")
    # Leaving rounding errors alone keeps what is stored and read again the same to the bit.
    return chances / np.where(np.abs(totals - 1) < 1e-13, 1, totals)[..., None]


def rewards(given: Any, players: int) -> tuple[float, ...]:
    """One step's rewards, from a list, or from a number if there is one player.

    The ValueError that it raises names no place, which the caller adds.
    """
    paid = given
    if not isinstance(given, _LISTS):
        is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping | Set)
        paid = tuple(given) if is_list else () if isinstance(given, Iterable) else (given,)
    if len(paid) == players:
        for each in paid:
            if not abs(each) <= LARGEST:
                break
        else:
            return tuple(map(float, paid))
    raise ValueError(f"it needs a list of {players} finite rewards, not {given!r}")


def whole_number(value: Any, name: str, least: int = 1) -> int:
    """`value` as an int of at least `least`. A float such as 1e6 will do."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or isinstance(value, bool) or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    if value >= 2**63:
        raise InputError(f"{name} is too large: it must be below 2**63, about 9.2e18.")
    return int(value)


def discounts(discount: Any, players: int) -> NDArray[np.float64]:
    """A discount for each player, from one for all or one each."""
    given = numbers(discount, "discount")
    if given.shape not in ((), (players,)):
        raise InputError(f"Give one discount, or one for each of {players} players: {discount!r}.")
    if given.min() < 0 or given.max() > 1:
        raise InputError(f"A discount must lie between 0 and 1, not {discount!r}.")
    return np.broadcast_to(given, players).copy()


def labels(given: Any, size: int | None, name: str) -> Labels:
    """Distinct labels, `size` of them if that is known. A number n stands for 0 to n - 1."""
    if given is None or isinstance(given, Integral):
        given = range(whole_number(size if given is None else given, f"The number of {name}"))
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"Give the {name} as a list of labels, not {given!r}.")
    if isinstance(given, range):  # which may be of any length at no cost
        require_memory(_LABEL_BYTES * len(given), f"A list of the {name}")
    found = tuple(given.tolist() if isinstance(given, np.ndarray) else given)
    if not found or size not in (None, len(found)):
        raise InputError(f"There are {len(found)} labels for {size or 'the'} {name}.")
    try:
        distinct = set(found)
    except TypeError as error:
        raise InputError(f"The labels of the {name} must be hashable ({error}).") from None
    if len(distinct) < len(found):
        repeated = next(label for label, times in Counter(found).items() if times > 1)
        raise InputError(f"Two of the {name} are both called {repeated!r}.")
    return found


def player_names(given: Any, players: int) -> tuple[str, ...]:
    if given is None:
        return tuple(f"Player {number + 1}" for number in range(players))
    names = labels([str(name) for name in labels(given, players, "players")], players, "players")
    return tuple(map(str, names))


def action_labels(
    given: Any, players: Sequence[str], shape: Sequence[int | None]
) -> tuple[Labels, ...]:
    if given is None:
        return tuple(tuple(range(size or 0)) for size in shape)
    if not isinstance(given, Sequence | np.ndarray) or len(given) != len(players):
        raise InputError(f"Give one list of actions for each of the {len(players)} players.")
    return tuple(
        labels(each, size, f"actions of {player}")
        for each, size, player in zip(given, shape, players)
    )


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def private(values: Any, dtype: Any) -> NDArray[Any]:
    """A read-only array that no other array can change. Such an array is not copied again."""
    array = np.ascontiguousarray(values, dtype)
    is_shared = not array.flags.owndata or (array is values and array.flags.writeable)
    return frozen(array.copy() if is_shared else array)


def _place(name: str, index: Iterable[Any]) -> str:
    return name + "".join(f"[{each}]" for each in index)


def _ragged_place(values: Any, name: str) -> str:
    """Name the first two entries of nested lists whose shapes differ."""
    shapes = []
    for index, entry in enumerate(values):
        try:
            shapes.append(np.shape(entry))
        except ValueError:
            return _ragged_place(entry, f"{name}[{index}]")
        if shapes[-1] != shapes[0]:
            return f"{name}[{index}] has shape {shapes[-1]} but {name}[0] has shape {shapes[0]}"
    return "its entries differ in shape"
