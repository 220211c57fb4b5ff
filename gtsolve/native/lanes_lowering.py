"""Teaches numba the operations of `lanes`, as LLVM vector instructions for any processor."""

import inspect
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

from gtsolve.native import lanes
from gtsolve.native.lanes import LANES

_WORD, _INDEX = ir.IntType(64), ir.IntType(32)
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_POSITIONS = ir.Constant(ir.VectorType(_WORD, LANES), list(range(LANES)))
_ALIGNMENT = 8  # bytes: that of one float, so lanes may start anywhere

_ARRAY = types.Array(types.float64, 1, "C")


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def type_of(function: Callable[..., Any]) -> Any:
    """numba's type for an operation. It may be compiling already, so it must look again."""
    cpu_target.target_context.refresh()
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(function)


def _lowers(operation: Any, result: Any, *parameters: Any) -> Callable[[Any], None]:
    """Register `emit(builder, *arguments)` as the code of an operation with these types."""
    function = getattr(operation, "function", operation)

    def fits(given: Any, wanted: Any) -> bool:
        if wanted == _ARRAY:
            return isinstance(given, types.Array) and given.copy(readonly=False) == _ARRAY
        return given == wanted or isinstance(given, types.Number)

    def typer(*given: Any) -> Any:
        ours = function is not operation or given[0] == _LANES
        return result if ours and all(map(fits, given, parameters)) else None

    typer.pysig = inspect.signature(function)  # type: ignore[attr-defined]

    def register(emit: Any) -> None:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = map(partial(_convert, context, builder), values, signature.args, parameters)
            return emit(builder, *arguments)

        type_callable(function)(lambda context: typer)
        first = _LanesType if parameters[0] == _LANES else types.Any
        lower_builtin(function, first, *[types.Any] * (len(parameters) - 1))(lower)

    return register


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if wanted == _ARRAY:
        return _Array(context, builder, value)
    if wanted == _LANES and given != _LANES:
        return _broadcast(builder, context.cast(builder, value, given, types.float64))
    return context.cast(builder, value, given, wanted)


class _Array:
    def __init__(self, context: Any, builder: Any, value: Any) -> None:
        self.context, self.builder = context, builder
        self.fields = context.make_array(_ARRAY)(context, builder, value)

    def at(self, start: Any, reach: int) -> Any:
        """A pointer to the lanes from `start`, of which `reach` must lie within the array."""
        if self.context.enable_boundscheck:
            for index in start, self.builder.add(start, _WORD(reach - 1)):
                cgutils.do_boundscheck(self.context, self.builder, index, self.fields.nitems)
        pointer = self.builder.gep(self.fields.data, [start])
        return self.builder.bitcast(pointer, _VECTOR.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _broadcast(builder: Any, number: Any) -> Any:
    empty = ir.Constant(ir.VectorType(number.type, LANES), None)
    return _shuffle(builder, builder.insert_element(empty, number, _INDEX(0)), [0] * LANES)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _arithmetic(instruction: str, *flags: str) -> Any:
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=flags)


def _choice(comparison: str) -> Any:
    return lambda builder, left, right: builder.select(
        builder.fcmp_ordered(comparison, left, right), left, right
    )


# A product may fuse with a subtraction. A sum may not, which keeps a running total's chain short.
for _operation, _emit in {
    operator.add: _arithmetic("fadd"),
    operator.sub: _arithmetic("fsub", "contract"),
    operator.mul: _arithmetic("fmul", "contract"),
    operator.truediv: _arithmetic("fdiv"),
    lanes.lesser: _choice("<"),
    lanes.greater: _choice(">"),
}.items():
    _lowers(_operation, _LANES, _LANES, _LANES)(_emit)


@_lowers(lanes.full, _LANES, types.float64)
def _full(builder: Any, number: Any) -> Any:
    return _broadcast(builder, number)


@_lowers(lanes.load, _LANES, _ARRAY, types.int64)
def _load(builder: Any, array: _Array, start: Any) -> Any:
    return builder.load(array.at(start, LANES), align=_ALIGNMENT)


@_lowers(lanes.load_or, _LANES, _ARRAY, types.int64, _LANES)
def _load_or(builder: Any, array: _Array, start: Any, filler: Any) -> Any:
    left = _broadcast(builder, builder.sub(array.fields.nitems, start))
    arguments = array.at(start, 1), _INDEX(_ALIGNMENT), builder.icmp_signed("<", _POSITIONS, left)
    return _call(builder, f"llvm.masked.load.v{LANES}f64.p0", _VECTOR, *arguments, filler)


@_lowers(lanes.store, types.none, _ARRAY, types.int64, _LANES)
def _store(builder: Any, array: _Array, start: Any, vector: Any) -> Any:
    builder.store(vector, array.at(start, LANES), align=_ALIGNMENT)
    return array.context.get_dummy_value()


@_lowers(lanes.replaced, _LANES, _LANES, types.int64, _LANES)
def _replaced(builder: Any, vector: Any, lane: Any, number: Any) -> Any:
    chosen = builder.icmp_signed("==", _POSITIONS, _broadcast(builder, lane))
    return builder.select(chosen, number, vector)


@_lowers(lanes.least, types.float64, _LANES)
def _least(builder: Any, vector: Any) -> Any:
    for bit in reversed(range(LANES.bit_length() - 1)):
        partners = _shuffle(builder, vector, [lane ^ (1 << bit) for lane in range(LANES)])
        vector = _choice("<")(builder, vector, partners)
    return builder.extract_element(vector, _INDEX(0))


@_lowers(lanes.find, types.int64, _LANES, _LANES)
def _find(builder: Any, vector: Any, number: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("==", vector, number), ir.IntType(LANES))
    first = builder.cttz(builder.zext(bits, _WORD), cgutils.false_bit)
    return builder.and_(first, _WORD(LANES - 1))
