"""Teaches numba the arithmetic of wide numbers, which are a high and a low float."""

import operator
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

Pair = tuple[Any, Any]
_NARROW = (types.Float, types.Integer)


class WideType(types.Type):
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, _NARROW) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, _NARROW) else None


_WIDE = WideType("wide")
DTYPE = types.DType(_WIDE)


@register_model(WideType)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: WideType) -> None:
        super().__init__(manager, kind, [("high", types.float64), ("low", types.float64)])


def _exact_sum(code: Any, a: Any, b: Any) -> Pair:
    """The rounded sum of two floats, and its error."""
    total = code.fadd(a, b)
    from_b = code.fsub(total, a)
    return total, code.fadd(code.fsub(a, code.fsub(total, from_b)), code.fsub(b, from_b))


def _add(code: Any, a: Pair, b: Pair) -> Pair:
    high, low = _exact_sum(code, a[0], b[0])
    return _exact_sum(code, high, code.fadd(low, code.fadd(a[1], b[1])))


def _negate(code: Any, a: Pair) -> Pair:
    return code.fneg(a[0]), code.fneg(a[1])


def _subtract(code: Any, a: Pair, b: Pair) -> Pair:
    return _add(code, a, _negate(code, b))


def _multiply(code: Any, a: Pair, b: Pair) -> Pair:
    high = code.fmul(a[0], b[0])
    low = code.fma(a[0], b[0], code.fneg(high))
    return _exact_sum(code, high, code.fma(a[0], b[1], code.fma(a[1], b[0], low)))


def _divide(code: Any, a: Pair, b: Pair) -> Pair:
    guess = code.fdiv(a[0], b[0])
    left, _ = _subtract(code, a, _multiply(code, b, (guess, guess.type(0))))
    return _exact_sum(code, guess, code.fdiv(left, b[0]))


def _comparison(sign: str) -> Callable[..., Any]:
    def compare(code: Any, a: Pair, b: Pair) -> Any:
        difference = code.fadd(code.fsub(a[0], b[0]), code.fsub(a[1], b[1]))
        return code.fcmp_ordered(sign, difference, difference.type(0))

    return compare


def _choice(sign: str) -> Callable[..., Pair]:
    def choose(code: Any, a: Pair, b: Pair) -> Pair:
        takes_b = _comparison(sign)(code, b, a)
        return code.select(takes_b, b[0], a[0]), code.select(takes_b, b[1], a[1])

    return choose


def _define(functions: list[Any], operands: int, result: Any, emit: Callable[..., Any]) -> None:
    """Let `functions` take wide operands, and floats or integers beside them."""
    signature = result(*[_WIDE] * operands)

    def binary(a: Any, b: Any) -> Any:
        return signature if _WIDE in (a, b) else None

    def unary(a: Any) -> Any:
        return signature if a == _WIDE else None

    def lower(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
        value = emit(code, *(cgutils.unpack_tuple(code, each, 2) for each in arguments))
        return cgutils.pack_struct(code, value) if result == _WIDE else value

    for function in functions:
        type_callable(function)(lambda context: binary if operands == 2 else unary)
        lower_builtin(function, *[WideType] * operands)(lower)


@lower_cast(types.Number, WideType)
def _widen(context: Any, code: Any, narrow: Any, wide: WideType, value: Any) -> Any:
    high = context.cast(code, value, narrow, types.float64)
    return cgutils.pack_struct(code, (high, high.type(0)))


_define([operator.add, operator.iadd], 2, _WIDE, _add)
_define([operator.sub, operator.isub], 2, _WIDE, _subtract)
_define([operator.mul, operator.imul], 2, _WIDE, _multiply)
_define([operator.truediv, operator.itruediv], 2, _WIDE, _divide)
_define([operator.neg], 1, _WIDE, _negate)
_define([float], 1, types.float64, lambda code, a: a[0])
_define([min], 2, _WIDE, _choice("<"))
_define([max], 2, _WIDE, _choice(">"))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define([getattr(operator, _name)], 2, types.boolean, _comparison(_sign))

# This module is imported in the middle of a compilation, which has already read numba's registries.
cpu_target.typing_context.refresh()
cpu_target.target_context.refresh()
