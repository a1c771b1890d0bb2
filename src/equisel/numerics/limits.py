"""Checks on sizes and settings, made before anything is allocated."""

import math
from numbers import Real
from typing import Any

from equisel.errors import InputError, TooLargeError
from equisel.numerics.spelling import spell_count

MOST_STATES = 2**26
_ALWAYS_FREE = 2**26


def require_memory(size: float, job: str, instead: str) -> None:
    """Refuse a job that needs `size` bytes, unless they are free."""
    if size <= _ALWAYS_FREE:
        return
    import psutil

    free = psutil.virtual_memory().available
    if size > 0.9 * free:
        raise TooLargeError(
            f"{job} needs about {spell_count(-int(-size // 10**9))} GB, "
            f"and {free / 1e9:.1f} GB are free; {instead}"
        )


def require_states(count: int, job: str, instead: str = "use simulate instead") -> None:
    if count > MOST_STATES:
        raise TooLargeError(
            f"{job} would list {spell_count(count)} states, "
            f"and the limit is {spell_count(MOST_STATES)}; {instead}"
        )


def whole_number(value: Any, name: str, least: int = 0) -> int:
    """`value` as an int. 1e6 counts as whole."""
    whole = isinstance(value, Real) and abs(value) != math.inf and value == value // 1
    if not whole or isinstance(value, bool) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def temperature_of(T: Any = None, eps: Any = None) -> float:
    """The temperature given as `T`, or as ``eps = exp(-1/T)``."""
    if (T is None) == (eps is None):
        raise InputError("give the noise as one of T (a temperature) and eps = exp(-1/T)")
    if eps is not None:
        if not (isinstance(eps, Real) and 0 <= float(eps) <= 1):
            raise InputError(f"eps must be a number from 0 to 1, not {eps!r}")
        return 0.0 if eps == 0 else math.inf if eps == 1 else -1 / math.log(eps)
    if not (isinstance(T, Real) and float(T) >= 0):
        raise InputError(f"the temperature must be a number that is zero or more, not {T!r}")
    return float(T)
