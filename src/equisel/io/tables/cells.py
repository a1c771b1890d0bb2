"""Delimited text, cut into rows of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

import numpy as np

from equisel.errors import InputError
from equisel.io.tables.table import Texts
from equisel.io.text.labels import COMMENT
from equisel.io.text.numbers import is_number
from equisel.numerics.arrays import Longs

_DELIMITERS = "\t;|,"
SAMPLE_LINES = 40
_MARKDOWN_RULE = re.compile(r"^([ |:]*+---[-: ]*+\|[-:| ]*+|```\w*+)$", re.MULTILINE)
_END = r"(?:from|to|source|target)(?:_?node)?(?:_?id)?"
_COMMENTED_HEADER = re.compile(
    rf"\A((?:[#%].*\n)*?)[#%] +({_END}([,;\t ]){_END}\b.*)(?=\n(\d.*))", re.IGNORECASE
)
_TWO_ROWS = re.compile(r"(\s*+.++){2}\s*+")
_BARE_PAIR = re.compile(r"(^|[, ])(\([-+\d./e ]+,[-+\d./e ]+\))(?=[, ]|$)", re.MULTILINE)
_TUPLE = re.compile(r"^\('([^'\"\n]*)', '([^'\"\n]*)', ([^()\n]+)\)$", re.MULTILINE)
_SPACED_PAIRS = re.compile(r" *+([^\s,]++ ++)?([-+\d./]++,[-+\d./]++( ++|$)){2,}")


class Cells(NamedTuple):
    """Rows of any lengths, in one array: row x is `texts[starts[x]:starts[x + 1]]`."""

    texts: Texts
    starts: Longs
    lines: Longs
    """The first line of each row, from 1."""
    delimiter: str

    def row(self, number: int) -> list[str]:
        return self.texts[self.starts[number] : self.starts[number + 1]].tolist()


def read_cells(text: str, delimiter: str | None) -> Cells:
    """Each cell is stripped. Comments and Markdown's rules become blank rows."""
    if "#" in text or "%" in text:
        text = COMMENT.sub("", _COMMENTED_HEADER.sub(_uncommented, text, count=1))
    if "---" in text or "```" in text:
        text = _MARKDOWN_RULE.sub("", text)
    if "('" in text:
        text = _TUPLE.sub(r'"\1","\2",\3', text)
    if "(" in text and '"' not in text and not any(mark in text for mark in _DELIMITERS[:-1]):
        text = _BARE_PAIR.sub(r'\1"\2"', text)
    delimiter = delimiter or _delimiter(text)
    if delimiter == " ":
        text = text.replace("\t", " ").rstrip()
        if " \n" in text or not text.isascii():
            text = "\n".join(map(str.strip, text.split("\n")))
    elif '"' in text:
        # Spaces after a closing quotation mark are harmless, and anything else there is a fault.
        text = re.sub(rf'"[ \xa0]+(?=\{delimiter}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    cells: list[str] = []
    starts = [0]
    lines = [1]
    try:
        for row in reader:
            cells += row
            starts.append(len(cells))
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        fault = "a cell is too long, or a quotation mark is out of place or never closed"
        raise InputError(f"line {lines[-1]}: {fault} ({error})") from None
    texts = np.fromiter(map(str.strip, cells), object, len(cells))
    return Cells(texts, np.array(starts), np.array(lines), delimiter)


def _uncommented(found: re.Match[str]) -> str:
    """NumPy and SNAP write the header of an edge list as the last comment above its numbers."""
    above, header, delimiter, first_row = found.groups()
    cells = [cell.strip() for cell in first_row.split(delimiter)]
    fits = header.count(delimiter) == len(cells) - 1 and all(map(is_number, cells[:2]))
    # Above two rows of two numbers, "from to" may as well say how a matrix is read.
    is_square = len(cells) == 2 and _TWO_ROWS.fullmatch(found.string, found.end())
    return above + header if fits and not is_square else found[0]


def _delimiter(text: str) -> str:
    """The one that cuts most lines into the same number of cells, or else spaces."""
    sample = islice(re.finditer(r"^.*\S.*", text, re.MULTILINE), SAMPLE_LINES)
    lines = [re.sub(r'"[^"]*("|$)', "x", line[0]) for line in sample]

    if 2 * sum(bool(_SPACED_PAIRS.fullmatch(line)) for line in lines) >= len(lines):
        return " "

    def agreeing(delimiter: str) -> tuple[bool, int]:
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        return 2 * counts.total() >= len(lines), max(counts.values(), default=0)

    best = max(_DELIMITERS, key=agreeing)
    spaced = sum(len(line.split()) > 1 for line in lines)
    return best if agreeing(best)[0] or spaced <= agreeing(best)[1] else " "
