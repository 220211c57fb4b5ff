"""Structs: named numbers and arrays that Python and compiled code both see.

Compiled code gets a struct as one pointer and reads its arrays without reference counting, which
in a loop of a few dozen nanoseconds is most of the cost of numba's own tuples and classes.
"""

import ctypes
from collections.abc import Callable, Mapping
from functools import cache
from itertools import chain
from typing import (
    Annotated,
    Any,
    ClassVar,
    NamedTuple,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
from numpy.typing import NDArray

Floats = Annotated[NDArray[np.float64], "float64", 1]
Matrix = Annotated[NDArray[np.float64], "float64", 2]
Cube = Annotated[NDArray[np.float64], "float64", 3]
Ints = Annotated[NDArray[np.int64], "int64", 1]
IntMatrix = Annotated[NDArray[np.int64], "int64", 2]
Int32s = Annotated[NDArray[np.int32], "int32", 1]
Bools = Annotated[NDArray[np.bool_], "bool", 1]
Callback = Callable[[Any], object]

_Type = TypeVar("_Type")
Fixed = Annotated[_Type, "fixed"]
"""Marks a number, or the last length of an array or a list, that `Specialised` may compile in."""


class Field(NamedTuple):
    """Where a field lies, in 8-byte words. An array is its address, then its shape."""

    offset: int
    kind: str  # "int", "float", "bool", "callback", "array", "struct" or "list"
    element: Any = None  # an array's dtype, or the Layout of a struct or of a list's items
    ndim: int = 0
    fixed: bool = False
    known: int | None = None  # what is fixed, once it is specialised


class Layout(NamedTuple):
    name: str
    fields: tuple[tuple[str, Field], ...]
    writable: tuple[str, ...] | None

    def general(self) -> "Layout":
        """Without the constants of a specialisation."""
        fields = dict(self.fields)
        for name, field in fields.items():
            part = field.element.general() if field.kind in ("struct", "list") else field.element
            fields[name] = field._replace(element=part, known=None)
        return self._replace(fields=tuple(fields.items()))


def _field(annotation: Any, offset: int) -> Field:
    if get_origin(annotation) is Annotated:
        base, *marks = get_args(annotation)
        fixed = "fixed" in marks
        field = Field(offset, "array", *marks[:2]) if len(marks) > fixed else _field(base, offset)
        return field._replace(fixed=fixed)
    if annotation in (int, float, bool):
        return Field(offset, annotation.__name__)
    if annotation == Callback:
        return Field(offset, "callback")
    if get_origin(annotation) is list:
        return Field(offset, "list", get_args(annotation)[0]._layout, 1)
    return Field(offset, "struct", annotation._layout)


class _Number:
    """A field that lives in the struct's memory, so that either side can change it."""

    def __init__(self, field: Field) -> None:
        self.offset = field.offset
        self.memory = "_floats" if field.kind == "float" else "_words"
        self.convert = {"int": int, "float": float, "bool": bool}[field.kind]

    def __get__(self, struct: "Struct", owner: type) -> Any:
        return self.convert(getattr(struct, self.memory)[self.offset])

    def __set__(self, struct: "Struct", value: Any) -> None:
        getattr(struct, self.memory)[self.offset] = self.convert(value)


class _Reference:
    """A field that points to a Python object, which the struct keeps alive."""

    def __init__(self, name: str, field: Field) -> None:
        self.name, self.field = name, field

    def __set__(self, struct: "Struct", value: Any) -> None:
        offset, kind, element, ndim, *_ = self.field
        if kind == "array":
            value = np.ascontiguousarray(value, element)
            words = [value.ctypes.data, *value.shape]
        elif kind == "list":
            items = (ctypes.c_int64 * len(value))(*(item.address for item in value))
            vars(struct)[f"_{self.name}_addresses"] = items
            words = [ctypes.addressof(items), len(items)]
        else:
            words = [value.address if kind == "struct" else id(value)]
        struct._words[offset : offset + 1 + ndim] = words
        vars(struct)[self.name] = value


class Struct:
    """Subclass it and annotate the fields.

    A field is an `int`, `float`, `bool`, `Callback`, one of the array types above, a struct or a
    list of structs. One that is not given starts as zero or empty. Compiled code may set numbers,
    and may point an array field at a `window`; Python does not see the latter. A subclass that
    is declared with `writable=(names)` is for code that is not trusted with the memory's layout:
    it can change those fields alone, and assigning to an array copies into it.
    """

    _layout: ClassVar[Layout]
    _size: ClassVar[int]
    _type: ClassVar[Any]

    def __init_subclass__(cls, writable: tuple[str, ...] | None = None) -> None:
        fields, offset = {}, 0
        for name, annotation in get_type_hints(cls, include_extras=True).items():
            if get_origin(annotation) is not ClassVar:
                field = fields[name] = _field(annotation, offset)
                is_number = field.kind in ("int", "float", "bool")
                setattr(cls, name, _Number(field) if is_number else _Reference(name, field))
                offset += 1 + field.ndim
        cls._layout, cls._size = Layout(cls.__name__, tuple(fields.items()), writable), offset

    def __init__(self, **fields: Any) -> None:
        self._words = (ctypes.c_int64 * self._size)()
        self._floats = (ctypes.c_double * self._size).from_buffer(self._words)
        self.address = ctypes.addressof(self._words)
        for name, value in fields.items():
            setattr(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"A {type(self).__name__} holds addresses, so it cannot be copied.")

    @property
    def _numba_type_(self) -> Any:
        if "_type" not in vars(type(self)):
            from gtsolve.native import lowering

            type(self)._type = lowering.StructType(self._layout)
        return self._type


class Specialised:
    """Stands in for a struct, with its `Fixed` values and those of its parts as constants.

    A function compiles anew for each set of values, and loses the loops and branches over them.
    The constants reach its inlined steps only, which keeps that compilation short.
    """

    def __init__(self, struct: Struct) -> None:
        from gtsolve.native import lowering

        self.struct, self.address = struct, struct.address
        self._numba_type_ = lowering.StructType(_common_layout([struct]))


def _common_layout(structs: list[Struct]) -> Layout:
    """The layout of `structs`, with the fixed values that they all agree on."""
    fields = dict(structs[0]._layout.fields)
    for name, field in fields.items():
        if field.kind in ("struct", "list"):
            parts = [getattr(struct, name) for struct in structs]
            parts = list(chain.from_iterable(parts)) if field.kind == "list" else parts
            field = field._replace(element=_common_layout(parts))
        values = {struct._words[field.offset + field.ndim] for struct in structs}
        known = values.pop() if field.fixed and len(values) == 1 else None
        fields[name] = field._replace(known=known)
    return structs[0]._layout._replace(fields=tuple(fields.items()))


def mirror(name: str, values: Mapping[str, object]) -> Struct:
    """A struct of those `values` that compiled code can hold: numbers, arrays and structs."""
    annotations = {key: kind for key, value in values.items() if (kind := _annotation(value))}
    struct = _struct_class(name, tuple(annotations.items()))
    return struct(**{key: values[key] for key in annotations})


def _annotation(value: object) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim:
        return Annotated[np.ndarray, value.dtype.name, value.ndim]
    if isinstance(value, Struct):
        return type(value)
    kinds = {bool: bool | np.bool_, int: int | np.integer, float: float | np.floating}
    return next((kind for kind, accepted in kinds.items() if isinstance(value, accepted)), None)


@cache
def _struct_class(name: str, annotations: tuple[tuple[str, Any], ...]) -> Any:
    return type(name, (Struct,), {"__annotations__": dict(annotations)})
