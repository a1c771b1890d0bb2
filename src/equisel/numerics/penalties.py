"""Numbers that dwarf the rest, as those do that forbid an action.

Floats tie within the rounding of the largest. That must not be a penalty's rounding, so the
*ordinary* numbers below it are read by themselves, and say how much rounding they can bear.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.numerics.arrays import Floats
from equisel.numerics.short_numbers import short_number

SHRINK = "Shrink the penalty: it need only exceed what the rest can add up to"
_DWARFING = 1e6
# Penalties may come in tiers, such as 1e5, 1e10 and 1e15, none of which dwarfs the next.
_TIER = 100
# Numbers below the first leave noise below the second.
_HUGE = 1e4
_FAINT = 1e-11
NOISE = 1e-3
"""Nothing larger is taken for what rounding left of a zero."""


def ordinary_size(values: Floats, largest: float) -> float:
    """The size of the largest number that penalties dwarf, or 0 where there are no penalties."""
    if largest < _HUGE and values.max() * _DWARFING > largest:
        return 0.0
    sizes = np.abs(values)
    if sizes.min(where=sizes > 0, initial=largest) * _DWARFING > largest:
        return 0.0
    sizes = np.unique(sizes[sizes > 0])
    leaps = np.flatnonzero(sizes[:-1] * _DWARFING <= sizes[1:])
    tiers = np.flatnonzero((sizes[:-1] * _TIER <= sizes[1:]) & (sizes[:-1] * _DWARFING <= largest))
    for last in [*leaps.tolist(), *tiers[::-1].tolist()]:
        is_lone = last == len(sizes) - 2 and values.max() < largest
        is_huge = sizes[last + 1] >= _HUGE and sizes[last] > _FAINT
        if (is_lone or is_huge) and not is_residue(sizes[: last + 1], largest):
            return float(sizes[last])
    return 0.0


def is_residue(sizes: Floats, largest: float) -> bool:
    """Whether these are what is left where numbers near `largest` cancel: a few last bits."""
    last_bit = math.ulp(largest)
    if sizes.max(initial=0) > min(NOISE, 8 * last_bit):
        return False
    return not np.fmod(sizes, last_bit / 1024).any()


def refuse_dwarfed(ascending: Floats, tolerance: float, rounding: float, name: str) -> None:
    # A short decimal that is right to its own last digit was meant, however small it is.
    close = np.flatnonzero(np.diff(ascending) <= tolerance)
    crowded = {*ascending[close].tolist(), *ascending[close + 1].tolist()}
    meant = {short_number(value, 2 * rounding * abs(value), rounding) for value in crowded} - {None}
    refuse_lost_gaps(meant, tolerance, name)
    # Rounding noise is tiny, so a number of ordinary size is lost only beside a huge penalty.
    sizes = np.abs(ascending)
    refuse_lost_gaps([0.0, *ascending[(sizes > NOISE) & (sizes <= tolerance)]], tolerance, name)


def refuse_lost_gaps(numbers: Iterable[Any], tolerance: float, name: str) -> None:
    ascending = sorted(numbers)
    for low, high in pairwise(ascending):
        if high - low <= tolerance:
            raise InputError(
                f"{name} span too many digits: beside the largest, {float(low):.17g} and "
                f"{float(high):.17g} cannot be told apart. Shrink the largest (a penalty need "
                "only exceed the rest), or subtract what they have in common"
            )
