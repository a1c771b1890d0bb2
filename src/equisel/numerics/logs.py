"""Logarithms of numbers that may be outside the range of floats."""

import math
from decimal import Decimal
from numbers import Rational
from typing import Any

import numpy as np

from equisel.numerics.arrays import Floats


def exact_log(number: Any) -> float:
    """Right even for a fraction or a Decimal that is outside the range of floats."""
    if isinstance(number, Decimal):
        return float(number.ln())
    if isinstance(number, Rational):
        return math.log(number.numerator) - math.log(number.denominator)
    return math.log(number)


def exp_or_inf(log: float) -> float:
    try:
        return math.exp(log)
    except OverflowError:
        return math.inf


def log_sum(logs: Floats) -> Any:
    """The logarithm of the sum along the last axis."""
    highest = np.nan_to_num(logs.max(axis=-1), posinf=0, neginf=0)
    with np.errstate(divide="ignore", over="ignore"):
        return highest + np.log(np.exp(logs - highest[..., np.newaxis]).sum(axis=-1))
