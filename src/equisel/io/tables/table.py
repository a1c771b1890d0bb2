"""A rectangle of cells, from which names and numbers are read with their places in the file."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.io.reading import Reading
from equisel.io.text.numbers import Locate, plainly_spelled, read_floats, read_numbers
from equisel.numerics.arrays import Longs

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
