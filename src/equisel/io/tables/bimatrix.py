"""Matrices with both players' payoffs in each cell."""

import re

import numpy as np

from equisel.errors import InputError
from equisel.games.families.table import normal_form
from equisel.games.game import Game
from equisel.io.tables.matrix import PAIR, SAMPLE, Labels
from equisel.io.tables.table import Table
from equisel.io.text.numbers import is_number

_COMMA_NUMBER = re.compile(
    r"[-+−–]?(\d+,\d+(e[-+]?\d+)? ?%?|\d{1,3}((,\d{3})+\.|(\.\d{3})+,)\d+)", re.IGNORECASE
)
_SPACED_NUMBER = re.compile(r"-?(\d{1,3} \d{3}|\d+ \d+/\d+)")
_MOST_TYPED = 100
"""A matrix of more cells comes from a program, whose slashes mean fractions."""


def is_bimatrix(entries: Table) -> bool:
    """A cell such as 3,3 is two payoffs, or else one with a decimal comma."""
    sample = entries.cells.flat[:SAMPLE].tolist()
    pairs = list(filter(PAIR.fullmatch, sample))
    commas = entries.delimiter == ","
    shares = all(text.startswith("0,") for text in pairs)
    grouped = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) for text in pairs)
    if len(sample) <= _MOST_TYPED and _may_be_slashed_pairs(sample):
        advice = "set kind=bimatrix or kind=symmetric"
    elif not pairs or entries.reading.decimal:
        return any(not is_number(text) and not re.fullmatch(r"[-\d.,]+", text) for text in pairs)
    elif all(map(_SPACED_NUMBER.fullmatch, pairs)):
        advice = "set kind=bimatrix, or write it without a space"
    elif not all(map(_COMMA_NUMBER.fullmatch, pairs)):
        return True
    elif re.search(r",0\d", " ".join(pairs)) or (not commas and (pairs != sample or shares)):
        return False  # No second payoff is written 05, and no row player gets 0 whatever happens.
    elif pairs == sample and not (shares or grouped) and (commas or np.ptp(entries.cells.shape)):
        return True
    else:
        advice = "set kind=bimatrix, decimal=comma or decimal=point"
    text = (pairs or sample)[0]
    place = entries.locate(sample.index(text))
    raise InputError(f"{place}: {text!r:.40} may be two payoffs or one number; {advice}")


def _may_be_slashed_pairs(sample: list[str]) -> bool:
    """Cells such as 3/3 and 0/5, unless all could be shares, or parts of one denominator."""
    if not all(re.fullmatch(r"-?\d{1,9}/-?\d{1,9}", text) for text in sample):
        return False
    above, below = np.array([text.split("/") for text in sample], dtype=np.int64).T
    is_odd = ((above == below) | (above == 0)) & (below != 1)
    return bool(is_odd.any() and np.ptp(below) and (above > below).any())


def read_bimatrix(entries: Table, actions: list[Labels]) -> Game:
    texts = [cell.strip("()[] ") for cell in entries.cells.flat]
    marks = [mark for mark in (";", "|", ",", ", ", " ", "/") if texts[0].count(mark) == 1]
    mark = next((x for x in marks if all(text.count(x) == 1 for text in texts)), None)
    if mark is None:
        odd = [text.count(marks[0]) == 1 for text in texts].index(False) if marks else 0
        fault = f"expected two payoffs, as in 3,3, not {entries.cells.flat[odd]!r:.40}"
        raise InputError(f"{entries.locate(odd)}: {fault}")
    payoffs = entries.halved(mark.join(texts).split(mark)).numbers()
    return normal_form([payoffs[:, ::2], payoffs[:, 1::2]], actions)
