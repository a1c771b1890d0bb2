"""A hint to start loading memory that a kernel is about to read."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

_WORD = ir.IntType(32)
_FOR_READING, _KEEP_NEAR, _DATA = _WORD(0), _WORD(3), _WORD(1)


def prefetch(array: Any, index: int) -> None:
    """Fetch `array[index]`, of a flat contiguous array, into the cache. Any index is safe."""


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hint = ir.FunctionType(ir.VoidType(), [address.type, _WORD, _WORD, _WORD])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], hint)
        builder.call(function, [address, _FOR_READING, _KEEP_NEAR, _DATA])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@overload(prefetch, inline="always")
def _compiled_prefetch(array, index):  # type: ignore[no-untyped-def]
    return lambda array, index: _prefetch(array, index)
