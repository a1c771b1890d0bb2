"""The three ways to compile a function.

Import what compiled code calls as ``from equisel.<its own module> import name``, at the top of the
file: that is how the kernel cache finds the sources that a kernel depends on.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

from equisel.numerics.kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function, **options: Any) -> _Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = KernelCache(function)
    return dispatcher


def lean_kernel(function: _Function) -> _Function:
    """A kernel that allocates nothing, and so counts no references: for the hottest loops."""
    return kernel(function, _nrt=False)


def inlined(function: _Function) -> _Function:
    """A helper that is inlined into kernels, and stays an ordinary function in Python."""
    return register_jitable(forceinline=True, error_model="numpy", no_cfunc_wrapper=True)(function)
