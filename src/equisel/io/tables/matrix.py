"""A matrix in a table: which cells are its entries, and which its labels."""

import re
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.io.tables.table import Table
from equisel.io.text.labels import distinct_labels, read_labels
from equisel.io.text.numbers import is_number
from equisel.numerics.frames import is_numbering

BLANKS = dict.fromkeys(["", "-", "–", "—"], np.nan)
INFINITIES = dict.fromkeys(["inf", "+inf", "infinity", "∞"], np.inf)
_DIGITS = r"[-+−–]?[\d.,/]+(?:e[-+]?\d+)?"
PAIR = re.compile(rf"[(\[]? *{_DIGITS} *[,;| ] *{_DIGITS} *[)\]]?", re.IGNORECASE)
_TOTAL = re.compile(r"((grand|row|column) )?(totals?|sum)", re.IGNORECASE)
SAMPLE = 10_000
_SAMPLE_ROWS = 20
_SIDES = {"top": (True, False), "side": (False, True), "both": (True, True), "none": (False, False)}
NEARLY_ONE = 0.02
Labels = list[Any] | None


def has_matching_sides(table: Table) -> bool:
    """Whether the same two or more labels run along the top and down the side."""
    top = table.cells[0, 1:].tolist()
    alike = len(top) == len(table.cells) - 1 > 1 and sorted(top) == sorted(table.cells[1:, 0])
    return alike and not is_entry(table.cells[0, 0]) and "" not in top


def has_labelled_pairs(table: Table) -> bool:
    """Whether words run down the side, under an empty corner, and the rest are pairs of payoffs."""
    cells = table.cells[:_SAMPLE_ROWS]
    if cells[0, 0] or min(cells.shape) < 3 or any(map(is_entry, cells[1:, 0])):
        return False
    return all(map(PAIR.fullmatch, cells[1:, 1:].flat[:SAMPLE]))


def find_matrix(table: Table, any_shape: bool = False) -> tuple[Table, Labels, Labels]:
    """The entries, and the labels of rows and columns. With `any_shape`, those two may differ."""
    cells = table.cells
    labels = table.reading.labels
    has_top, has_side = _SIDES[labels] if labels else _labelled_sides(table, any_shape)
    rows = np.arange(has_top, len(cells))
    columns = np.arange(has_side, cells.shape[1])
    if not len(rows) or not len(columns):
        raise InputError("the file has labels and no numbers")
    side = distinct_labels(read_labels(cells[rows, 0])) if has_side else None
    top = distinct_labels(read_labels(cells[0, columns])) if has_top else None
    if top and _ends_in_total(top, table.part(rows, columns), axis=1):
        top.pop()
        columns = columns[:-1]
    if side and _ends_in_total(side, table.part(rows, columns), axis=0):
        side.pop()
        rows = rows[:-1]
    return table.part(rows, columns), side, top


def _ends_in_total(labels: list[Any], entries: Table, axis: int) -> bool:
    """A last row or column named Total is no action or state, if it does hold the sums."""
    is_named = len(labels) > 2 and _TOTAL.fullmatch(str(labels[-1]))
    if not is_named or not all(is_number(text) or not text for text in entries.cells.flat):
        return False
    lines = np.moveaxis(entries.numbers({"": 0}, exact=False), axis, 0)
    fits = np.abs(lines[:-1].sum(axis=0) - lines[-1]) <= NEARLY_ONE * np.abs(lines).max(axis=0)
    given = np.take(entries.cells, -1, axis) != ""
    if is_total := bool(given.any() and fits[given].all()):
        entries.reading.notes.append(f"left out: the {('row', 'column')[axis]} of totals")
    return is_total


def _labelled_sides(table: Table, any_shape: bool) -> tuple[bool, bool]:
    """Whether the first row holds labels, and whether the first column does."""
    cells = table.cells
    corner = cells[0, 0]
    top = cells[0, 1:].tolist()
    named_top, named_side = (len(x) > 0 and not any(map(is_entry, x)) for x in (top, cells[1:, 0]))
    if is_entry(corner):
        return False, False
    is_hollow = not (named_top or named_side) and set(cells.diagonal()) <= BLANKS.keys()
    if is_hollow and not (has_matching_sides(table) and len(set(top)) == len(top)):
        return False, False
    has_sides = any_shape or any(map(PAIR.fullmatch, cells[1:, 1:].flat[:SAMPLE]))
    is_framed = has_sides and not (named_top or named_side) if corner else has_sides or named_top
    if not is_hollow and (has_matching_sides(table) or is_framed):
        return True, True
    # After a word, rising numbers may be labels or entries. In a square, only 1, 2, 3 may.
    line = read_labels(cells[1:, 0] if named_top else top)
    is_rising = len(line) > 1 and isinstance(line[0], int) and line == sorted(set(line))
    is_square = len(cells) + named_side == cells.shape[1] + named_top and not any_shape
    is_counted = named_top and not table.reading.kind and len(line) > 2 and is_numbering(line)
    could_label = is_counted if is_square else is_rising or "/" in corner
    if is_hollow or (corner and could_label and named_top != named_side):
        side = "top" if named_top else "side" if named_side else "none"
        fault = "the first row and column could hold labels or entries"
        raise InputError(f"{table.place(0)}: {fault}; set labels=both or labels={side}")
    is_numbered = corner == "" and len(top) > 1 and top == list(map(str, range(len(top))))
    return named_top or is_numbered or (named_side and corner == ""), named_side or is_numbered


def is_entry(text: str) -> bool:
    return is_number(text) or text == "∞" or PAIR.fullmatch(text) is not None
