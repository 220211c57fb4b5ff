"""A numba pipeline in which only a constant index can count from an array's end.

numba lets any signed index do so, which takes a third of the instructions of a learning step.
"""

from typing import Any

from numba.core import ir, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import get_definition, guard
from numba.core.typed_passes import NopythonRewrites


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):
    _name = "gtsolve_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, _, *value = signature.args
                del state.calltypes[node]
                index = _unsigned(state, node.index)
                state.calltypes[node] = signature.replace(args=(array, index, *value))
        return True


def _unsigned(state: Any, index: ir.Var) -> Any:
    kind, source = state.typemap[index.name], guard(get_definition, state.func_ir, index)
    if getattr(source, "op", None) == "build_tuple":
        return types.Tuple([_unsigned(state, item) for item in source.items])
    is_computed = isinstance(kind, types.Integer) and not isinstance(kind, types.Literal)
    return types.uintp if is_computed else types.unliteral(kind)


class Pipeline(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
        passes.finalize()
        return [passes]
