"""A rectangle of cells, from which names and numbers are read with their places in the file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from equisel.errors import InputError
from equisel.formatting import format_label, format_some
from equisel.io.reading import Reading
from equisel.io.text.labels import number_labels, number_texts
from equisel.io.text.numbers import Locate, plainly_spelled, read_floats, read_numbers
from equisel.numerics.arrays import Longs

Texts = NDArray[Any]
Words = Mapping[str, Any]
"""What may stand for a number, as a blank does for NaN, in lower case."""
_ASIDE = re.compile(
    r"((match|game|episode|interaction|run|row) )?(id|index|(?<= )number)|date|time(stamp)?"
    r"|season|seed|round|match|game|episode|run|trial|replicate|repetition|iteration"
    r"|notes?|comments?|remarks?"
)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_NAMED = 6
_SAMPLE = 1000
_NO_WORDS: Words = {}


def plain_name(heading: str) -> str:
    """Lower case, with words apart: "HomeTeam" and "home_team" are both "home team"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", heading)
    return re.sub(r"[\W_]+", " ", spaced.lower()).strip()


@dataclass(frozen=True)
class Table:
    cells: Texts
    """Stripped text, without titles, blank rows and blank columns."""
    lines: Longs
    columns: Longs
    """The line of each row and the position of each column in the file, from 1."""
    title: str
    delimiter: str
    reading: Reading
    codes: Sequence[NDArray[Any]] = ()
    """In a long table, for each column, a number for each cell: the same if the cell is."""

    @cached_property
    def names(self) -> list[str]:
        return list(map(plain_name, self.cells[0]))

    def is_aside(self, column: int) -> bool:
        """Whether it says when or where and not what happened, numbers the rows, or is empty."""
        heading = self.cells[0, column]
        cells = self.cells[1:, column]
        if heading in ("", "Unnamed: 0") and column == 0:
            return "".join(cells).isdecimal() and len(set(cells)) == len(cells)
        return bool(_ASIDE.fullmatch(plain_name(heading))) or not any(cells)

    @property
    def ignores_rest(self) -> bool:
        return self.reading.columns.get("ignore") == "rest" and "rest" not in self.names

    def with_header(self) -> "Table":
        """For a table that has none: "#1", "#2" and so on."""
        cells = np.vstack([np.array([f"#{x}" for x in self.columns], object), self.cells])
        return replace(self, cells=cells, lines=np.r_[self.lines[0], self.lines], codes=())

    @cached_property
    def given(self) -> dict[str, list[int]]:
        """The columns that each setting names."""
        given = {}
        for setting, value in self.reading.columns.items():
            if not isinstance(value, list | tuple):
                value = [str(value)] if value in list(self.cells[0]) else str(value).split("+")
            if not (setting == "ignore" and self.ignores_rest):
                given[setting] = [self._find(str(name).strip()) for name in value]
        named = [column for columns in given.values() for column in columns]
        single = [given.get(setting, [0]) for setting in ("count", "weight", "draw")]
        if len(set(named)) < len(named) or any(len(columns) != 1 for columns in single):
            raise InputError("a column has one role, and count, weight and draw one column")
        return given

    @cached_property
    def free(self) -> list[int]:
        """The columns that no setting names."""
        return [x for x in range(len(self.names)) if not any(x in y for y in self.given.values())]

    def _find(self, name: str) -> int:
        for keys in (list(map(str, self.columns)), self.cells[0].tolist(), self.names):
            for key in (name, plain_name(name)):
                if keys.count(key) == 1:
                    return keys.index(key)
        raise InputError(f"no one column is {name!r:.40}, of {self.headings(range(len(keys)))}")

    def as_setting(self, columns: Iterable[int]) -> str:
        """The columns as a setting names them, with nothing that a shell would change."""
        names = self.names
        plain = {x for x in names if names.count(x) == 1 and x[:1].isalpha()}
        words = (names[x] if names[x] in plain else str(self.columns[x]) for x in columns)
        return "+".join(words).replace(" ", "_")

    def headings(self, columns: Sequence[int]) -> str:
        named = [format_label(self.cells[0, x] or f"#{self.columns[x]}") for x in columns[:_NAMED]]
        return format_some(named, len(columns))

    def note(self, roles: dict[str, list[int]]) -> None:
        """Record the columns of each role, and those that are left out."""
        used = {column for columns in roles.values() for column in columns}
        roles["left out"] = [column for column in range(len(self.columns)) if column not in used]
        self.reading.notes.extend(f"{x}: {self.headings(own)}" for x, own in roles.items() if own)

    def distinct_rows(self, columns: Sequence[int]) -> tuple[Longs, Longs]:
        """Rows, and how many each stands for: in a long table, all that agree in these columns."""
        rows = np.arange(1, len(self.cells))
        sizes = [int(self.codes[column].max()) + 1 for column in columns] if self.codes else []
        if not sizes or np.prod(sizes, dtype=float) > 16 * len(rows):
            return rows, np.ones(len(rows), np.int64)
        keys = np.ravel_multi_index([self.codes[column][1:] for column in columns], sizes)
        counts = np.bincount(keys)
        firsts = np.full(len(counts), len(self.cells))
        np.minimum.at(firsts, keys, rows)
        firsts = np.sort(firsts[counts > 0])
        return firsts, counts[keys[firsts - 1]]

    def place(self, row: int, column: int | None = None) -> str:
        column_part = "" if column is None else f", column {self.columns[column]}"
        return f"line {self.lines[row]}{column_part}"

    def locate(self, cell: int) -> str:
        return self.place(*divmod(cell, len(self.columns)))

    def part(self, rows: Longs, columns: Longs | list[int]) -> "Table":
        """These cells, each of which keeps its place in the file."""
        cells = self.cells[rows[:, None], columns]
        return replace(self, cells=cells, lines=self.lines[rows], columns=self.columns[columns])

    def halved(self, halves: Iterable[str]) -> "Table":
        """With two cells in the place of each, as for the two numbers of 2-1."""
        cells = np.fromiter(map(str.strip, halves), object).reshape(len(self.cells), -1)
        return replace(self, cells=cells, columns=self.columns.repeat(2))

    def labels(self) -> tuple[list[Any], Longs]:
        """The distinct names, and the index of each cell's."""
        texts = self.cells.ravel().tolist()
        labels, indices = number_labels(texts)
        if "" in labels:
            raise InputError(f"{self.locate(texts.index(''))}: a name is missing")
        return labels, indices.reshape(self.cells.shape)

    def refuse_misspelling(self, labels: list[Any], uses: Longs, rows: Longs, times: Longs) -> None:
        """A name used once that is another but for case or a full stop would split it in two."""
        if self.reading.names == "exact" or not isinstance(labels[0], str):
            return
        counts = np.bincount(uses.ravel(), np.repeat(times, uses.shape[1]))
        folded = [unicodedata.normalize("NFKC", label).casefold().rstrip(".") for label in labels]
        spellings = Counter(folded)
        for rare in np.flatnonzero(counts == 1).tolist():
            if spellings[folded[rare]] > 1 and len(folded[rare]) > 1:
                other = next(x for x, key in enumerate(folded) if key == folded[rare] and x != rare)
                place = self.place(rows[(uses == rare).any(axis=1)][0])
                fault = f"{labels[rare]!r:.40} is nearly {labels[other]!r:.40}"
                raise InputError(f"{place}: {fault}; spell them alike, or set names=exact")

    def numbers(self, words: Words = _NO_WORDS, exact: bool = True) -> NDArray[Any]:
        """`exact` numbers are for payoffs and costs, whose ties count; the others are floats."""
        cells = self.cells.ravel().tolist()
        # Each text is read once, unless so few repeat that finding them would take longer.
        if len(set(cells[:_SAMPLE])) > _SAMPLE / 2:
            with suppress(InputError):
                return self._parse(cells, self.locate, exact).reshape(self.cells.shape)
        texts, indices = number_texts(cells)
        said = {x: words[text] for x, text in enumerate(map(str.lower, texts)) if text in words}
        plain = ["0" if x in said else text for x, text in enumerate(texts)]
        values = self._parse(plain, lambda x: self.locate(cells.index(texts[x])), exact)
        values[list(said)] = list(said.values())
        return values[indices].reshape(self.cells.shape)

    def _parse(self, texts: list[str], locate: Locate, exact: bool) -> NDArray[Any]:
        given = "\0".join(texts)
        joined = plainly_spelled(given)
        if "%" in joined:
            joined = re.sub(r"(?<=\d)\s?%(?=\0|$)", "e-2", joined)
        grouping = "." if self._decimal_mark(texts, given, locate) == "," else ","
        grouped = _GROUPED[grouping].pattern + rf"([^{grouping}]\d+)?"
        for cell, text in enumerate(texts if grouping in given else ()):
            if grouping in text and not re.fullmatch(grouped, text):
                raise InputError(f"{locate(cell)}: {text!r:.40} is not a number")
        joined = joined.replace(grouping, "").replace(",", ".")
        read = read_numbers if exact else read_floats
        return read(texts if joined == given else joined.split("\0"), locate)

    def _decimal_mark(self, texts: list[str], joined: str, locate: Locate) -> str:
        if self.reading.decimal:
            return "," if self.reading.decimal == "comma" else "."
        mark = "," if "," in joined else "."
        mixed = mark == "," and "." in joined
        usual = "," if self.delimiter == ";" else "."
        if mark in joined and (mixed or mark != usual):
            marked = [text for text in texts if mark in text]
            # A number with both marks, such as 1.200,50, shows which is which.
            both = next((text for text in marked if mixed and "." in text), None)
            if both is not None:
                return max(".,", key=both.rfind)
            if mixed or all(map(_GROUPED[mark].fullmatch, marked)):
                place = locate(texts.index(marked[0]))
                fault = f"in {marked[0]!r:.40}, the {mark!r} may mark decimals or thousands"
                raise InputError(f"{place}: {fault}; set decimal=comma or decimal=point")
        return mark
