"""Phrases that the explanations of the zero-noise limit share."""

import numpy as np

from equisel.numerics.spelling import spell_number, spell_ticks
from equisel.numerics.ticks import Scale


def spell_time(ticks: float, scale: Scale) -> str:
    """The order of a time whose exponent is given, to follow "the time is"."""
    if ticks == np.inf:
        return "infinite"
    if ticks == 0:
        return "bounded as the noise vanishes"
    height = spell_ticks(ticks, scale)
    return f"of order exp({f'({height})' if '/' in height else height}/T) steps"


def spell_ties(scale: Scale) -> str:
    if scale.exact:
        return "Ties are exact."
    return f"Heights within {spell_number(scale.value(scale.tolerance), 2)} count as tied."
