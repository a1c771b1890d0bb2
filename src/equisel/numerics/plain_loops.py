"""Compiling for loops of a few rounds: over a player's actions, or its neighbours.

LLVM would unroll and vectorise each, at every depth of inlining. Left plain, they compile in half
the time, and run faster too, since setting up a vector loop takes longer than they do.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import lower_builtin, register_jitable, type_callable

from equisel.numerics.jit import kernel
from equisel.numerics.record import Record

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Library(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.add("optsize")
        super().add_ir_module(module)


class _Compiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def plain_kernel(function: _Function) -> _Function:
    """As `lean_kernel`, with plain loops."""
    return kernel(function, _nrt=False, pipeline_class=_Compiler)


def plain_inlined(function: _Function) -> _Function:
    """As `inlined`. Its loops are plain in a `plain_kernel`, and as usual in any other."""
    options = {"forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return register_jitable(pipeline_class=_Compiler, **options)(function)


def rarely(condition: Any) -> bool:
    """The condition, with a hint that what it guards should not get the registers."""
    return condition


@type_callable(rarely)
def _type_rarely(context: Any) -> Any:
    return lambda condition: types.boolean


@lower_builtin(rarely, types.boolean)
def _lower_rarely(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bit = ir.IntType(1)
    expect = builder.module.declare_intrinsic(
        "llvm.expect", [bit], ir.FunctionType(bit, [bit, bit])
    )
    return builder.call(expect, [arguments[0], bit(0)])


class PlainRecord(Record):
    """A record whose methods are `plain_inlined`."""

    _inlined = staticmethod(plain_inlined)
