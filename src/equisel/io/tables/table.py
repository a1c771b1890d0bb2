"""Delimited text, as people and spreadsheets write it, cut into a rectangle of cells."""

import csv
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.io.reading import Reading
from equisel.io.tables import layout
from equisel.io.text.numbers import Locate, is_number, plainly_spelled, read_floats, read_numbers
from equisel.numerics.arrays import Longs
from equisel.numerics.spelling import plural

_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 40
_COMMENT = re.compile(r"^[ \t]*[#%](?![^\s#%]).*", re.MULTILINE)
_MARKDOWN_RULE = re.compile(r"^[ |:]*+---[-: ]*+\|[-:| ]*+$", re.MULTILINE)
_BARE_PAIR = re.compile(r"(^|[, ])(\([-+\d./e ]+,[-+\d./e ]+\))(?=[, ]|$)", re.MULTILINE)
_SPACED_PAIRS = re.compile(r" *+([^\s,]++ ++)?([-+\d./]++,[-+\d./]++( ++|$)){2,}")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


@dataclass(frozen=True)
class Table:
    cells: Any
    """Stripped text, without titles, blank rows and blank columns."""
    lines: Longs
    columns: Longs
    """The line of each row and the position of each column in the file, from 1."""
    title: str
    delimiter: str
    reading: Reading

    @property
    def names(self) -> list[str]:
        """The first row as column names: lower case, with words apart."""
        spaced = (re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name) for name in self.cells[0])
        return [re.sub(r"[\W_]+", " ", name.lower()).strip() for name in spaced]

    def place(self, row: int, column: int | None = None) -> str:
        column_part = "" if column is None else f", column {self.columns[column]}"
        return f"line {self.lines[row]}{column_part}"

    def select(self, rows: Any, columns: Any) -> tuple[list[str], Locate]:
        """The cells at two index arrays that broadcast, in a flat list, and their places."""
        rows, columns = np.broadcast_arrays(rows, columns)
        texts = self.cells[rows, columns].ravel().tolist()
        return texts, lambda cell: self.place(rows.flat[cell], columns.flat[cell])

    def labels(self, rows: Any, columns: Any) -> list[str]:
        texts, locate = self.select(rows, columns)
        if "" in texts:
            raise InputError(f"{locate(texts.index(''))}: a name is missing")
        return texts

    def refuse_misspelling(self, labels: list[Any], uses: Longs, locate: Locate) -> None:
        """A name used once that is another but for case or a full stop would split it in two."""
        if self.reading.names == "exact" or not isinstance(labels[0], str):
            return
        counts = np.bincount(uses)
        if counts.min() > 1:
            return
        folded = [unicodedata.normalize("NFKC", label).casefold().rstrip(".") for label in labels]
        spellings = Counter(folded)
        for rare in np.flatnonzero(counts == 1).tolist():
            if spellings[folded[rare]] > 1 and len(folded[rare]) > 1:
                other = next(x for x, key in enumerate(folded) if key == folded[rare] and x != rare)
                raise InputError(
                    f"{locate(int(np.argmax(uses == rare)))}: {labels[rare]!r:.40} is nearly "
                    f"{labels[other]!r:.40}; spell them alike or, if they differ, set names=exact"
                )

    def numbers(self, texts: list[str], locate: Locate, exact: bool = True) -> Any:
        """`exact` numbers are for payoffs and costs, whose ties count; the others are floats."""
        joined = given = "\0".join(texts)
        joined = plainly_spelled(joined)
        if "%" in joined:
            joined = re.sub(r"(?<=\d)\s?%(?=\0|$)", "e-2", joined)
        if self._decimal_mark(texts, given, locate) == ",":
            joined = _ungrouped(joined, ".", texts, locate).replace(",", ".")
        else:
            joined = _ungrouped(joined, ",", texts, locate)
        read = read_numbers if exact else read_floats
        return read(texts if joined == given else joined.split("\0"), locate)

    def _decimal_mark(self, texts: list[str], joined: str, locate: Locate) -> str:
        if self.reading.decimal:
            return "," if self.reading.decimal == "comma" else "."
        mark = "," if "," in joined else "."
        mixed, usual = mark == "," and "." in joined, "," if self.delimiter == ";" else "."
        if mark in joined and (mixed or mark != usual):
            marked = [text for text in texts if mark in text]
            # A number with both marks, such as 1.200,50, shows which is which.
            both = next((text for text in marked if mixed and "." in text), None)
            if both is not None:
                return max(".,", key=both.rfind)
            if mixed or all(map(_GROUPED[mark].fullmatch, marked)):
                raise InputError(
                    f"{locate(texts.index(marked[0]))}: in {marked[0]!r:.40}, the {mark!r} may "
                    "mark decimals or thousands; set decimal=comma or decimal=point"
                )
        return mark


def _ungrouped(joined: str, mark: str, texts: list[str], locate: Locate) -> str:
    if mark not in joined:
        return joined
    for cell, text in enumerate(texts):
        if mark in text and not re.fullmatch(_GROUPED[mark].pattern + rf"([^{mark}]\d+)?", text):
            raise InputError(f"{locate(cell)}: {text!r:.40} is not a number")
    return joined.replace(mark, "")


def read_table(text: str, reading: Reading, delimiter: str | None = None) -> Table:
    if "#" in text or "%" in text:
        text = _COMMENT.sub("", text)
    if "---" in text:
        text = _MARKDOWN_RULE.sub("", text)
    if "(" in text and '"' not in text and not any(mark in text for mark in _DELIMITERS[:-1]):
        text = _BARE_PAIR.sub(r'\1"\2"', text)
    delimiter = delimiter or _delimiter(text)
    cells, widths, lines = _split(text, delimiter)
    starts = widths.cumsum() - widths
    filled = cells != ""
    row_of = np.repeat(np.arange(len(widths)), widths)
    column_of = np.arange(len(cells)) - starts[row_of]
    rows = np.flatnonzero(np.bincount(row_of[filled], minlength=len(widths)))
    if not len(rows):
        raise InputError("the file holds no table")

    def row(number: int) -> list[str]:
        return cells[starts[rows[number]] :][: widths[rows[number]]].tolist()

    usual = Counter(widths[rows[::-1][:_SAMPLE_LINES]].tolist()).most_common(1)[0][0]
    top = 0
    while top + 1 < len(rows) and (
        layout.is_title(row(top), row(top + 1), row(min(top + 2, len(rows) - 1)), usual)
        or (delimiter == " " and layout.is_sentence(row(top), row(top + 1), usual))
    ):
        top += 1
    while top + 2 < len(rows) and layout.is_footnote(row(-1), rows[-1] > rows[-2] + 1):
        rows = rows[:-1]
    gap = " " if delimiter == " " or row(0)[0].endswith(":") else ", "
    title = gap.join(filter(None, row(0))) if top and row(0)[0] != "sep=" else ""
    header, rows = row(top), rows[top:]
    filled &= (row_of >= rows[0]) & (row_of <= rows[-1])
    # R, and people who align columns with spaces, leave out the corner above the row labels.
    if len(rows) == len(header) + 1 == usual and all(header):
        first_column = cells[starts[rows[1:]]].tolist()
        if first_column == header or not any(map(is_number, header + first_column)):
            column_of[row_of == rows[0]] += 1
            widths[rows[0]] += 1
    elif usual == 2 * len(header) - 1 > 3 and not header[0] and all(header[1:]):
        # Pairs such as 3,3 were typed without quotation marks, so each label heads two cells.
        column_of[row_of == rows[0]] = np.r_[0, 1:usual:2]
        widths[rows[0]] = usual
    columns = np.flatnonzero(np.bincount(column_of[filled]))
    _refuse_ragged(widths[rows], int(columns[-1]) + 1, lines[rows])
    grid = np.full((len(rows), len(columns)), "", dtype=object)
    kept = np.searchsorted(rows, row_of[filled]), np.searchsorted(columns, column_of[filled])
    grid[kept] = cells[filled]
    if layout.has_player_margin(grid):
        grid, columns = grid[:, 1:], columns[1:]
    if layout.has_split_pairs(grid):
        grid, columns = layout.joined_pairs(grid), np.r_[columns[0], columns[1::2]]
    return Table(grid, lines[rows], columns + 1, title, delimiter, reading)


def _delimiter(text: str) -> str:
    """The one that cuts most lines into the same number of cells, or else spaces."""
    sample = islice(re.finditer(r"^.*\S.*", text, re.MULTILINE), _SAMPLE_LINES)
    lines = [re.sub(r'"[^"]*("|$)', "x", line[0]) for line in sample]

    if 2 * sum(bool(_SPACED_PAIRS.fullmatch(line)) for line in lines) >= len(lines):
        return " "

    def agreeing(delimiter: str) -> tuple[bool, int]:
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        return 2 * counts.total() >= len(lines), max(counts.values(), default=0)

    best = max(_DELIMITERS, key=agreeing)
    spaced = sum(len(line.split()) > 1 for line in lines)
    return best if agreeing(best)[0] or spaced <= agreeing(best)[1] else " "


def _split(text: str, delimiter: str) -> tuple[Any, Longs, Longs]:
    """All cells in one array, and each row's number of cells and first line."""
    source = text.split("\n")
    if delimiter == " ":
        source = [line.strip().replace("\t", " ") for line in source]
    if '"' in text:
        # Spaces after a closing quotation mark are harmless, and anything else there is a fault.
        padding = re.compile(rf'"[ \xa0]+(?=\{delimiter}|$)')
        source = [(padding.sub('"', line) if delimiter != " " else line) + "\n" for line in source]
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    cells, widths, ends = [], [], [0]
    try:
        for row in reader:
            cells += row
            widths.append(len(row))
            ends.append(reader.line_num)
    except csv.Error as error:
        raise InputError(
            f"line {ends[-1] + 1}: a cell is too long, or a quotation mark is out of place "
            f"or never closed ({error})"
        ) from None
    stripped = np.fromiter(map(str.strip, cells), object, len(cells))
    return stripped, np.array(widths), np.array(ends[:-1]) + 1


def _refuse_ragged(widths: Longs, needed: int, lines: Longs) -> None:
    short = widths < needed
    if short.any():
        # Blame the rarer kind of row, and of two kinds equally common, the later.
        blame_short = 2 * short.sum() < len(short) + (not short[0])
        odd, usual = (int(np.argmax(short == kind)) for kind in (blame_short, not blame_short))
        raise InputError(
            f"line {lines[odd]} has {plural(int(widths[odd]), 'cell')}, "
            f"but line {lines[usual]} has {widths[usual]:,}"
        )
