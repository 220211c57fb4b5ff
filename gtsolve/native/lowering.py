"""Teaches numba about structs and the primitives, through its low-level extension API."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, errors, event, types
from numba.core.compiler import Compiler
from numba.core.imputils import lower_cast, lower_getattr_generic, lower_setattr_generic
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_builtin, models, register_model, type_callable, unbox
from numba.np.arrayobj import populate_array

from gtsolve.native.functions import is_first_party
from gtsolve.native.index_lowering import Pipeline
from gtsolve.native.primitives import call_c, call_kernel, call_python, prefetch, window
from gtsolve.native.structs import Field, Layout

_WORD = ir.IntType(64)


def jit(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """A dispatcher that compiles `f(0)` and `f(n)` once, where numba's own would do so twice.

    Unless it is inlined, one compilation also serves all specialisations of its callers' structs.
    """
    inlined = options["forceinline"]
    dispatcher = numba.njit(**options, pipeline_class=Pipeline if inlined else Compiler)(function)
    template = dispatcher.get_call_template

    def general(kind: Any) -> Any:
        is_struct = isinstance(kind, StructType) and not inlined
        return StructType(kind.layout.general()) if is_struct else types.unliteral(kind)

    dispatcher.get_call_template = lambda given, keywords: template(
        tuple(map(general, given)), keywords
    )
    return dispatcher


def address(dispatcher: Any, examples: Sequence[object]) -> int:
    """Where the code for such arguments starts. It returns nothing, as `call_kernel` assumes."""
    arguments = tuple(numba.typeof(example) for example in examples)
    if arguments not in dispatcher.overloads:
        dispatcher.compile(types.none(*arguments))
    result = dispatcher.overloads[arguments]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


class _Announcer(event.Listener):
    """Explains the pause, once, when a function of ours is not in the cache."""

    announced = False

    def on_start(self, started: Any) -> None:
        if is_first_party(started.data["dispatcher"]) and not self.announced:
            self.announced = True
            logging.getLogger("gtsolve").warning(
                "Compiling for this machine, which happens once for each solver and is then cached."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


class StructType(types.Type):
    """A pointer to the words of a `Struct`."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.fields = layout, dict(layout.fields)
        digest = hashlib.sha256(repr(layout).encode()).hexdigest()[:12]
        super().__init__(f"{layout.name}_{digest}")

    def is_writable(self, name: str) -> bool:
        return self.layout.writable is None or name in self.layout.writable

    def type_of(self, name: str) -> Any:
        kind = _type_of(self.fields[name])
        is_array = isinstance(kind, types.Array)
        return kind.copy(readonly=not self.is_writable(name)) if is_array else kind

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == StructType(self.layout.general()) else None


register_model(StructType)(models.OpaqueModel)
lower_cast(StructType, StructType)(lambda context, builder, special, general, pointer: pointer)


def _type_of(field: Field) -> Any:
    if field.kind == "array":
        return types.Array(numba.from_dtype(np.dtype(field.element)), field.ndim, "C")
    if field.kind == "list":
        return types.Array(StructType(field.element), 1, "C")
    if field.kind == "struct":
        return StructType(field.element)
    numbers = {"int": types.int64, "float": types.float64, "bool": types.boolean}
    return numbers.get(field.kind, types.voidptr)


@infer_getattr
class _StructAttributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.type_of(name) if name in struct.fields else None


@unbox(StructType)
def _unbox(struct: StructType, instance: Any, c: Any) -> Any:
    number = c.pyapi.object_getattr_string(instance, "address")
    pointer = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return NativeValue(pointer)


def _slot(builder: Any, pointer: Any, offset: int, content: Any) -> Any:
    words = builder.bitcast(pointer, _WORD.as_pointer())
    return builder.bitcast(builder.gep(words, [_WORD(offset)]), content.as_pointer())


def _borrowed(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    """An array on memory that something else owns."""
    array = context.make_array(kind)(context, builder)
    itemsize = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [itemsize]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    populate_array(array, data, shape, strides, itemsize, meminfo=None)
    return array._getvalue()


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    field, kind = struct.fields[name], struct.type_of(name)
    if not field.ndim:
        if field.known is not None:
            return context.get_constant(kind, field.known)
        slot = _slot(builder, pointer, field.offset, context.get_data_type(kind))
        return context.unpack_value(builder, kind, slot)
    contents = [context.get_data_type(kind.dtype).as_pointer()] + [_WORD] * field.ndim
    data, *shape = (
        builder.load(_slot(builder, pointer, field.offset + index, content))
        for index, content in enumerate(contents)
    )
    if field.known is not None:
        shape[-1] = _WORD(field.known)
    return _borrowed(context, builder, kind, data, shape)


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (struct, given), (pointer, value) = signature.args, arguments
    if not struct.is_writable(name):
        raise errors.TypingError(f"The field {name} can only be read.")
    field, kind = struct.fields[name], struct.type_of(name)
    value = context.cast(builder, value, given, kind)
    if field.ndim and struct.layout.writable:
        target = _get(context, builder, struct, pointer, name)
        context.compile_internal(builder, _copy_into, types.none(kind, kind), [target, value])
        return
    if field.ndim:
        array = context.make_array(kind)(context, builder, value)
        words = [array.data, *cgutils.unpack_tuple(builder, array.shape)]
    else:
        words = [context.get_value_as_data(builder, kind, value)]
    for index, word in enumerate(words):
        builder.store(word, _slot(builder, pointer, field.offset + index, word.type))


def _copy_into(target: Any, source: Any) -> None:
    if target.shape != source.shape:
        raise ValueError("An array of another shape was assigned to a field.")
    for index, value in enumerate(source.flat):
        target.flat[index] = value


@type_callable(window)
def _type_window(context: Any) -> Any:
    def typer(array: Any, start: Any, shape: Any) -> Any:
        return array.copy(ndim=len(shape), readonly=False) if array.layout == "C" else None

    return typer


@lower_builtin(window, types.Array, types.Integer, types.BaseTuple)
def _window(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start, *shape = (
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(
            [arguments[1], *cgutils.unpack_tuple(builder, arguments[2])],
            [signature.args[1], *signature.args[2]],
        )
    )
    data = builder.gep(array.data, [start])
    view = _borrowed(context, builder, signature.return_type, data, shape)
    if context.enable_boundscheck:
        end = builder.add(start, builder.extract_value(view, 2))
        cgutils.do_boundscheck(context, builder, end, builder.add(array.nitems, _WORD(1)))
    return view


@type_callable(prefetch)
def _type_prefetch(context: Any) -> Any:
    return lambda array, position: types.none


@lower_builtin(prefetch, types.Array, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    place = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
    to_read, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    intrinsic = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(intrinsic, [place, to_read, keep_close, is_data])
    return context.get_dummy_value()


@type_callable(call_python)
def _type_call_python(context: Any) -> Any:
    return lambda callback, argument: types.none


@lower_builtin(call_python, types.voidptr, types.int64)
def _call_python(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    _call_and_release(context, builder, arguments[0], python.long_from_longlong(arguments[1]), gil)
    return context.get_dummy_value()


def _call_and_release(context: Any, builder: Any, callback: Any, argument: Any, gil: Any) -> None:
    python = context.get_python_api(builder)
    result = python.call_function_objargs(callback, [argument])
    python.decref(argument)
    python.decref(result)
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)


@type_callable(call_c)
def _type_call_c(context: Any) -> Any:
    return lambda address, pointer: types.float64


@lower_builtin(call_c, types.int64, types.int64)
def _call_c(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(ir.DoubleType(), [cgutils.voidptr_t])
    function = builder.inttoptr(arguments[0], kind.as_pointer())
    return builder.call(function, [builder.inttoptr(arguments[1], cgutils.voidptr_t)])


@type_callable(call_kernel)
def _type_call_kernel(context: Any) -> Any:
    return lambda address, options, stage, on_error: types.boolean


@lower_builtin(call_kernel, types.int64, types.int64, StructType, types.voidptr)
def _call_kernel(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointers = (types.voidptr, types.voidptr)
    kind = context.call_conv.get_function_type(types.none, pointers)
    kernel = builder.inttoptr(arguments[0], kind.as_pointer())
    options = builder.inttoptr(arguments[1], cgutils.voidptr_t)
    status, _ = context.call_conv.call_function(
        builder, kernel, types.none, pointers, (options, arguments[2])
    )
    with cgutils.if_unlikely(builder, status.is_python_exc):  # from a callback, such as Ctrl-C
        context.call_conv.return_exc(builder)
    with cgutils.if_unlikely(builder, status.is_error):
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        context.call_conv.raise_error(builder, python, status)
        _call_and_release(context, builder, arguments[3], _caught(python, builder), gil)
    return status.is_ok


def _caught(python: Any, builder: Any) -> Any:
    """The exception that has been raised, which then no longer is."""
    slots = [cgutils.alloca_once(builder, python.pyobj) for _ in range(3)]
    python.err_fetch(*slots)
    kind = ir.FunctionType(ir.VoidType(), [slot.type for slot in slots])
    normalise = cgutils.get_or_insert_function(builder.module, kind, "PyErr_NormalizeException")
    builder.call(normalise, slots)
    error_type, error, traceback = map(builder.load, slots)
    python.decref(error_type)
    python.decref(traceback)
    return error
