"""Estimates from independent runs, with 95% confidence intervals."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.numerics.arrays import Floats
from equisel.numerics.spelling import spell_number

_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    samples: int
    lower_bound: bool = False
    """Some runs were cut off, so the true mean may be any amount above `value`."""

    def __float__(self) -> float:
        return self.value

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        value, low, high = (spell_number(number, 4) for number in (self.value, self.low, self.high))
        if self.lower_bound:
            return f"at least {value} (runs were cut off)"
        if self.samples == 1 and self.high == math.inf:
            return f"{value} (one run, so no interval)"
        return f"{value} (95%: {low} to {high})"

    __repr__ = __str__


def mean_interval(values: Any) -> tuple[Floats, Floats, Floats]:
    """The mean along the first axis, and the ends of Student's interval."""
    from scipy.special import stdtrit

    values = np.asarray(values, dtype=np.float64)
    if not len(values):
        raise InputError("a mean needs at least one run")
    if len(values) == 1:
        return values[0], values[0] - math.inf, values[0] + math.inf
    # A power of two scales exactly, and keeps the squares of 1e200 steps finite.
    unit = np.ldexp(1.0, np.frexp(np.abs(values).max(axis=0))[1] - 1)
    mean, spread = (values / unit).mean(axis=0) * unit, (values / unit).std(axis=0, ddof=1) * unit
    half = stdtrit(len(values) - 1, 1 - _TAIL) * spread / math.sqrt(len(values))
    return mean, mean - half, mean + half


def mean_of(values: Any, cut_off: bool = False, least: float = -math.inf) -> Estimate:
    """The mean of values that are never below `least`. `cut_off` says some would have grown."""
    mean, low, high = map(float, mean_interval(values))
    return Estimate(mean, max(low, least), math.inf if cut_off else high, len(values), cut_off)


def proportion_of(successes: int, trials: int) -> Estimate:
    """With the exact (Clopper-Pearson) interval, which holds for no successes and for all."""
    from scipy.special import betaincinv

    if not 0 <= successes <= trials or trials < 1:
        raise InputError(f"{successes} successes in {trials} trials make no proportion")
    failures = trials - successes
    low = betaincinv(successes, failures + 1, _TAIL) if successes else 0.0
    high = betaincinv(successes + 1, failures, 1 - _TAIL) if failures else 1.0
    return Estimate(float(successes / trials), float(low), float(high), int(trials))
