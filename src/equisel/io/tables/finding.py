"""The table among the rows of a file: below its titles, above its notes, inside its margins."""

import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from equisel.errors import InputError
from equisel.formatting import plural
from equisel.io.reading import GRAPH_KINDS, Reading
from equisel.io.tables.cells import SAMPLE_LINES, Cells, read_cells
from equisel.io.tables.edge_lists import named_ends
from equisel.io.tables.table import Table, Texts
from equisel.io.text.numbers import is_number
from equisel.numerics.arrays import Longs, rows_of

_LONG_TEXT = 10**6
_HEAD = 20_000
_EDGE_HEADERS = (["from", "to"], ["source", "target"])
_LETTER = re.compile(r"[^\W\d]")
_NOTE = re.compile(r"[^\W\d]+: +\w")
_R_ROWS = re.compile(r'.*+\n"1"')


def read_table(text: str, reading: Reading, delimiter: str | None = None) -> Table:
    is_long = len(text) > _LONG_TEXT and reading.kind not in GRAPH_KINDS
    if is_long and (table := _read_long(text, reading, delimiter)):
        return table
    cells = read_cells(text, delimiter)
    widths = np.diff(cells.starts)
    filled = np.flatnonzero(cells.texts)
    row_of = rows_of(cells.starts)[filled]
    rows = np.flatnonzero(np.bincount(row_of))
    if not len(rows):
        raise InputError("the file holds no table")
    usual = Counter(widths[rows[::-1][:SAMPLE_LINES]].tolist()).most_common(1)[0][0]
    title, rows = _without_notes(cells, rows, usual)
    header = _whole_header(cells, rows, usual, is_from_r=bool(_R_ROWS.match(text)))
    widths[rows[0]] = len(header)
    body = slice(*np.searchsorted(row_of, [rows[0], rows[-1]], side="right"))
    used = np.r_[np.flatnonzero(header), filled[body] - cells.starts[row_of[body]]]
    columns = np.flatnonzero(np.bincount(used))
    _refuse_ragged(widths[rows], int(columns[-1]) + 1, cells.lines[rows])
    grid = cells.texts.take(cells.starts[rows, None] + columns, mode="clip")
    grid[0] = header[columns]
    grid, columns = _without_players(grid, columns)
    return Table(grid, cells.lines[rows], columns + 1, title, cells.delimiter, reading)


def _read_long(text: str, reading: Reading, delimiter: str | None) -> Table | None:
    """The same table, many times faster, if it is a plain header and rows of repeating cells."""
    head = text[: text.rfind("\n", 0, _HEAD) + 1]
    if head.count("\n") < 2 * SAMPLE_LINES or any(mark in text for mark in '"#%(`'):
        return None
    table = read_table(head, reading, delimiter)
    width = table.cells.shape[1]
    is_plain = table.lines[0] == 1 and table.columns[-1] == width > 1 and table.delimiter != " "
    # The nodes of a long edge list recur only in its neighbouring rows.
    if not is_plain or named_ends(table.names) or len(set(table.cells.flat)) > table.cells.size / 2:
        return None
    import pandas as pd

    # With the header among its cells, pandas leaves a column as text.
    options = {"header": None, "skip_blank_lines": False, "na_filter": False, "low_memory": False}
    source = io.BytesIO(text.encode())
    try:
        frame = pd.read_csv(source, sep=table.delimiter, dtype="category", **options)
    except (ValueError, TypeError):
        return None
    texts = [np.array([*map(str.strip, frame[x].cat.categories)], object) for x in frame]
    # A blank row, a short one or a note leaves the last cell empty.
    if len(texts) != width or "" in texts[-1] or "---" in "".join(texts[-1]):
        return None
    codes = [frame[x].array.codes for x in frame]
    cells = np.array([own[places] for own, places in zip(texts, codes, strict=True)]).T
    return replace(table, cells=cells, lines=np.arange(len(cells)) + 1, codes=codes)


def _without_notes(cells: Cells, rows: Longs, usual: int) -> tuple[str, Longs]:
    """The title, and the rows of the table itself, most of which have `usual` cells."""

    def row(number: int) -> list[str]:
        return cells.row(rows[number])

    top = 0
    spaced = cells.delimiter == " "
    while top + 1 < len(rows) and _is_title(
        row(top), row(top + 1), row(min(top + 2, len(rows) - 1)), usual, spaced
    ):
        top += 1
    while top + 2 < len(rows) and _is_footnote(row(-1), rows[-1] > rows[-2] + 1):
        rows = rows[:-1]
    gap = " " if spaced or row(0)[0].endswith(":") else ", "
    title = gap.join(filter(None, row(0))) if top and row(0)[0] != "sep=" else ""
    return title, rows[top:]


def _is_title(
    row: list[str], following: list[str], third: list[str], usual: int, spaced: bool
) -> bool:
    """Judged by the next two rows, and by the `usual` number of cells in a row."""
    words = list(filter(None, row))
    below = list(filter(None, following))
    # A sentence that was cut at its spaces, above rows of plain numbers.
    is_long = spaced and len(row) > usual and not any(map(is_number, row[:2]))
    if is_long and all(map(is_number, following)):
        return True
    if row[0] and _is_header(following, third):
        # The first edge may lead from a state named "from" to one named "to".
        return not (_is_header(row, following) and any(map(is_number, following[2:])))
    if is_number(words[0]):
        return False
    worded = not any(map(_has_number, below))
    if len(words) == 1:
        return usual > 1 and bool(row[0] or len(below) > 2 or (worded and len(below) == 2))
    if len(words) == 2 and words[0].endswith(":") and _extent(row) < usual - 1:
        return True
    return worded and _extent(row) < _extent(following)


def _is_header(row: list[str], following: list[str]) -> bool:
    """Whether this is surely a header: that of an edge list, or words beside an empty corner."""
    if [cell.lower() for cell in row[:2]] in _EDGE_HEADERS:
        return True
    labels = row[1 : _extent(row) + 1]
    worded = all(_LETTER.match(cell) and not is_number(cell) for cell in labels)
    return not row[0] and len(labels) > 1 and worded and any(map(_has_number, following[1:3]))


def _has_number(cell: str) -> bool:
    return any(map(is_number, cell.strip("()").split(",")))


def _extent(row: list[str]) -> int:
    return max(column for column, cell in enumerate(row) if cell)


def _is_footnote(row: list[str], apart: bool) -> bool:
    """A lone phrase that is `apart` from the table, or begins as in "Source: ...". A lone word
    could be a row cut short."""
    first, *others = filter(None, row)
    return not others and (bool(_NOTE.match(first)) or (apart and len(first.split()) > 2))


def _whole_header(cells: Cells, rows: Longs, usual: int, is_from_r: bool) -> Texts:
    """The first row, with the empty cells that its writer left out."""
    header = cells.row(rows[0])
    if len(header) + 1 == usual and all(header):
        # R, and people who align columns with spaces, leave out the corner above the row labels.
        side = cells.texts[cells.starts[rows[1:]]].tolist()
        labelled = side == header or not any(map(is_number, header + side))
        numbered = is_from_r and side == list(map(str, range(1, len(rows))))
        if numbered or (labelled and len(rows) == usual):
            header = ["", *header]
    elif usual == 2 * len(header) - 1 > 3 and not header[0] and all(header[1:]):
        # Pairs such as 3,3 were typed without quotation marks, so each label heads two cells.
        header = ["", *(cell for label in header[1:] for cell in (label, ""))]
    return np.array(header, dtype=object)


def _without_players(grid: Texts, columns: Longs) -> tuple[Texts, Longs]:
    """A bimatrix may name its row player in the margin, and give each player's payoff a column."""
    if min(grid.shape) > 2 and not any(grid[0, :2]) and all(grid[0, 2:]) and all(grid[1:, 1]):
        names = list(filter(None, grid[1:, 0]))
        if len(names) == 1 and not is_number(names[0]):
            grid = grid[:, 1:]
            columns = columns[1:]
    is_split = (
        len(columns) >= 5 and len(columns) % 2 and all(grid[0, 1::2]) and not any(grid[0, ::2])
    )
    if is_split and len(grid) > 1 and all(map(is_number, grid[1, 1:])):
        grid[1:, 1::2] = "(" + grid[1:, 1::2] + "; " + grid[1:, 2::2] + ")"
        kept = [0, *range(1, len(columns), 2)]
        return grid[:, kept], columns[kept]
    return grid, columns


def _refuse_ragged(widths: Longs, needed: int, lines: Longs) -> None:
    short = widths < needed
    if short.any():
        # Blame the rarer kind of row, and of two kinds equally common, the later.
        blame_short = 2 * short.sum() < len(short) + (not short[0])
        odd, usual = (int(np.argmax(short == kind)) for kind in (blame_short, not blame_short))
        fault = f"line {lines[odd]} has {plural(int(widths[odd]), 'cell')}"
        raise InputError(f"{fault}, but line {lines[usual]} has {widths[usual]:,}")
