"""A matrix in a table: which cells are its entries, and which its labels."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.io.graphs.edges import Edges
from equisel.io.tables.table import Table
from equisel.io.text.labels import (
    distinct_labels,
    read_labels,
)
from equisel.io.text.numbers import is_number

BLANKS = {"", "-", "–", "—"}
_DIGITS = r"[-+−–]?[\d.,/]+(?:e[-+]?\d+)?"
PAIR = re.compile(rf"[(\[]? *{_DIGITS} *[,;| ] *{_DIGITS} *[)\]]?", re.IGNORECASE)
_TOTAL = re.compile(r"((grand|row|column) )?(totals?|sum)", re.IGNORECASE)
_CORNER_WORD = re.compile(r"payoffs?|utility|strateg(y|ies)|costs?|probability|from to|to from")
SAMPLE = 10_000
_SAMPLE_ROWS = 20
_SIDES = {"top": (True, False), "side": (False, True), "both": (True, True), "none": (False, False)}
NEARLY_ONE = 0.02


@dataclass(frozen=True)
class Matrix:
    table: Table
    rows: Any
    columns: Any
    """The table's rows and columns that hold the entries."""
    row_labels: list[Any] | None
    column_labels: list[Any] | None

    @property
    def cells(self) -> Any:
        return self.table.cells[np.ix_(self.rows, self.columns)]

    def numbers(self, exact: bool = True) -> Any:
        values = self.table.numbers(*self.table.select(self.rows[:, None], self.columns), exact)
        return values.reshape(len(self.rows), -1)

    def square(self) -> "Matrix":
        """The matrix with one list of labels, and its columns in the order of its rows."""
        rows, columns = self.row_labels, self.column_labels
        if len(self.rows) != len(self.columns):
            raise InputError(
                f"the matrix on lines {self.table.lines[0]} to {self.table.lines[-1]} is "
                f"{len(self.rows):,} by {len(self.columns):,}, not square. Is it cut short? If it "
                "is a game of that shape, set kind=common-payoff or kind=zero-sum; if it lists "
                "profiles or edges, set kind=profiles, kind=network or kind=costs; if numbers "
                "label it, set labels=top, labels=side or labels=both"
            )
        # pandas and R save named columns with the rows merely numbered, from 0 and from 1.
        numbered = is_numbering(rows or []) and set(rows or ()).isdisjoint(columns or ())
        if rows is None or columns is None or numbered:
            return Matrix(self.table, self.rows, self.columns, columns or rows, columns or rows)
        place = dict(zip(columns, self.columns, strict=True))
        folded = {str(label).casefold(): column for label, column in place.items()}
        if len(folded) == len(place) and folded.keys() == {str(x).casefold() for x in rows}:
            place = {label: folded[str(label).casefold()] for label in rows}
        for row, label in zip(self.rows, rows, strict=True):
            if label not in place:
                raise InputError(
                    f"{self.table.place(row)}: no column has this row's label, {label!r:.40}. "
                    "If the players' actions differ, set kind=common-payoff or kind=zero-sum"
                )
        return Matrix(self.table, self.rows, np.array([place[x] for x in rows]), rows, rows)

    def without_totals(self) -> "Matrix":
        """A last row or column named Total is no action or state, if it does hold the sums."""
        matrix = self
        if self.column_labels and self._holds_totals(self.column_labels[-1], 1):
            matrix = replace(
                matrix, columns=self.columns[:-1], column_labels=self.column_labels[:-1]
            )
        if self.row_labels and self._holds_totals(self.row_labels[-1], 0):
            matrix = replace(matrix, rows=self.rows[:-1], row_labels=self.row_labels[:-1])
        return matrix

    def _holds_totals(self, label: Any, axis: int) -> bool:
        if not _TOTAL.fullmatch(str(label)) or self.cells.shape[axis] < 3:
            return False
        texts, locate = self.table.select(self.rows[:, None], self.columns)
        if not all(is_number(text) or not text for text in texts):
            return False
        values = self.table.numbers([text or "0" for text in texts], locate, exact=False)
        lines = np.moveaxis(values.reshape(self.cells.shape), axis, 0)
        blur = NEARLY_ONE * np.abs(lines).max(axis=0)
        given = np.take(self.cells, -1, axis) != ""
        return bool(
            given.any() and (np.abs(lines[:-1].sum(axis=0) - lines[-1]) <= blur)[given].all()
        )

    def entries(self, absent: set[str], exact: bool) -> Edges:
        """The entries of a square matrix, without those spelled as one of `absent`."""
        texts = self.cells.ravel().tolist()
        given = np.flatnonzero([text not in absent for text in texts])
        sources, targets = np.divmod(given, len(self.rows))
        texts, locate = self.table.select(self.rows[sources], self.columns[targets])
        values = self.table.numbers(texts, locate, exact)
        return Edges(self.row_labels or range(len(self.rows)), sources, targets, values, locate)


def is_numbering(labels: list[Any]) -> bool:
    """Whether these count up from 0 or from 1."""
    return labels in ([*range(len(labels))], [*range(1, len(labels) + 1)])


def has_matching_sides(table: Table) -> bool:
    """Whether the same two or more labels run along the top and down the side."""
    top, side = table.cells[0, 1:].tolist(), table.cells[1:, 0]
    alike = len(top) == len(side) > 1 and sorted(top) == sorted(side)
    return alike and not _is_entry(table.cells[0, 0]) and "" not in top


def has_labelled_pairs(table: Table) -> bool:
    """Whether words run down the side, under an empty corner, and the rest are pairs of payoffs."""
    cells = table.cells[:_SAMPLE_ROWS]
    if cells[0, 0] or min(cells.shape) < 3 or any(map(_is_entry, cells[1:, 0])):
        return False
    return all(map(PAIR.fullmatch, cells[1:, 1:].flat[:SAMPLE]))


def find_matrix(table: Table, any_shape: bool = False) -> Matrix:
    """`any_shape` is for a game in which the two players' actions may differ."""
    cells, labels = table.cells, table.reading.labels
    has_top, has_side = _SIDES[labels] if labels else _labelled_sides(table, any_shape)
    rows, columns = np.arange(has_top, len(cells)), np.arange(has_side, cells.shape[1])
    if not len(rows) or not len(columns):
        raise InputError("the file has labels and no numbers")
    row_labels = distinct_labels(read_labels(cells[rows, 0])) if has_side else None
    column_labels = distinct_labels(read_labels(cells[0, columns])) if has_top else None
    return Matrix(table, rows, columns, row_labels, column_labels)


def _labelled_sides(table: Table, any_shape: bool) -> tuple[bool, bool]:
    """Whether the first row holds labels, and whether the first column does."""
    cells = table.cells
    corner, top, side = cells[0, 0], cells[0, 1:].tolist(), cells[1:, 0].tolist()
    named_top, named_side = (bool(x) and not any(map(_is_entry, x)) for x in (top, side))
    if _is_entry(corner):
        return False, False
    if not (named_top or named_side) and set(cells.diagonal()) <= BLANKS:
        if corner == "" and has_matching_sides(table) and len(set(top)) == len(top):
            raise InputError(
                f"{table.place(0)} could hold labels or entries; put a word in the corner if "
                "they are labels, and else fill in the diagonal"
            )
        return False, False
    if (
        has_matching_sides(table)
        or (corner == "" and named_top)
        or _frames_pairs(cells)
        or (named_top and _has_numbered_rows(table, side, any_shape))
        or (any_shape and not (named_top and named_side) and _has_numbered_side(table, top, side))
    ):
        return True, True
    numbered = corner == "" and len(top) > 1 and top == list(map(str, range(len(top))))
    return named_top or numbered or (named_side and corner == ""), named_side or numbered


def _frames_pairs(cells: Any) -> bool:
    """Whether pairs fill all but the first row and column, whose numbers are then labels."""
    if cells[0, 0] == "":
        return _has_pairs(cells[1:, 1:])
    inner = cells[1:, 1:].flat[:SAMPLE].tolist()
    framed = not (_has_pairs(cells[0]) or _has_pairs(cells[:, 0]))
    return framed and len(inner) > 1 and all(map(PAIR.fullmatch, inner))


def _has_numbered_rows(table: Table, side: list[str], any_shape: bool) -> bool:
    """Whether the numbers under the first of several named columns are the rows' labels."""
    width = table.cells.shape[1] - 1
    if min(width, len(side)) < 2 or not all(map(is_number, side)):
        return False
    if _CORNER_WORD.fullmatch(table.names[0]):
        return True
    if not any_shape and len(side) == width and is_numbering(read_labels(side)):
        raise InputError(
            f"{table.place(0)}: the first column could hold labels, or entries of a matrix that "
            "is cut short; if they are labels, leave the corner empty"
        )
    return False


def _has_numbered_side(table: Table, top: list[str], side: list[str]) -> bool:
    """Whether numbers along the top or the side, such as quantities, are labels."""
    corner, numbered = table.cells[0, 0], [x for x in (top, side) if all(map(is_number, x))]
    if min(len(top), len(side)) < 2 or not numbered:
        return False
    if corner == "" or len(numbered) == 2 or re.search(r"[/\\]", corner):
        return True
    if all(text.isdecimal() and len(text) < 10 for text in numbered[0]):
        steps = np.diff(list(map(int, numbered[0])))
        if steps.min() == steps.max() > 0:
            raise InputError(
                f"{table.place(0)}: the first {'row' if numbered[0] is top else 'column'} could "
                "hold labels or payoffs; label both sides, and leave the corner empty"
            )
    return False


def _is_entry(text: str) -> bool:
    return is_number(text) or text == "∞" or PAIR.fullmatch(text) is not None


def _has_pairs(cells: Any) -> bool:
    return any(map(PAIR.fullmatch, cells.flat[:SAMPLE]))
