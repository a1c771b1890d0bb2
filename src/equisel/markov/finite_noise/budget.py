"""How long a job may take before it is refused.

Times are estimated from counts of operations on a typical core, never from the clock, so the same
job gets the same answer on every run and machine.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real

from equisel.errors import InputError, TooLargeError
from equisel.numerics.spelling import spell_number

# Seconds for one multiplication and addition.
BLAS_TERM = 4e-11
WIDE_TERM = 2.5e-10
SPARSE_TERM = 1e-9
WIDE_SPARSE_TERM = 2.5e-9
SIMULATE = "estimate it with simulate instead"

_allowed: ContextVar[float] = ContextVar("allowed", default=120.0)


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """Inside the block, refuse only the finite-noise jobs estimated to take over `seconds`."""
    if not (isinstance(seconds, Real) and seconds > 0):
        raise InputError(f"patience must be a positive number of seconds, not {seconds!r}")
    token = _allowed.set(float(seconds))
    try:
        yield
    finally:
        _allowed.reset(token)


def allowed_seconds() -> float:
    return _allowed.get()


def require_time(seconds: float, job: str, instead: str = SIMULATE) -> None:
    if seconds > allowed_seconds():
        raise TooLargeError(
            f"{job} would take about {spell_number(seconds, 3)} s, and the limit is "
            f"{allowed_seconds():g} s; {instead}, or allow longer with es.patience(seconds)"
        )
