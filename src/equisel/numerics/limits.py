"""Checks on sizes and settings, made before anything is allocated."""

import math
from decimal import Decimal
from numbers import Rational, Real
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
        if not (_is_number(eps) and 0 <= eps <= 1):
            raise InputError(f"eps must be a number from 0 to 1, not {eps!r:.60}")
        if eps == 0:
            return 0.0
        log = math.log(eps) if float(eps) > 1e-300 else exact_log(eps)
        return -1 / log if log else math.inf
    if not (_is_number(T) and T >= 0):
        raise InputError(f"the temperature must be a number that is zero or more, not {T!r:.60}")
    return math.inf if isinstance(T, int) and T > 10**308 else float(T)


def exact_log(number: Any) -> float:
    """Right even for a fraction or a Decimal that is outside the range of floats."""
    if isinstance(number, Decimal):
        return float(number.ln())
    if isinstance(number, Rational):
        return math.log(number.numerator) - math.log(number.denominator)
    return math.log(number)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) or (isinstance(value, Decimal) and not value.is_nan())
