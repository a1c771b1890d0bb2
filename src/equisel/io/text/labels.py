"""The names that files give to actions and states."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np

from equisel.io.text.numbers import NUMBER
from equisel.numerics.arrays import Longs

_WHOLE = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,17}),)*+")
_WHOLE_FLOAT = re.compile(r"-?((0|[1-9][0-9]{0,14})(\.0+)?|[0-9]\.[0-9]+e\+0[0-9])")
_FORMULA = re.compile(r"'*\s*[-=+@]")
COMMENT = re.compile(r"^[ \t]*[#%](?![^\s#%]).*", re.MULTILINE)
FEWER_ACTIONS = "fewer actions"
"""In the heading of the first player's column, this says that the table is whole."""


def guard(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    return "'" + text if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def read_labels(texts: Iterable[str]) -> list[Any]:
    """A table's labels: whole numbers where all are, and else text, with `guard` undone."""
    texts = list(texts)
    listed = ",".join([*texts, ""])
    if listed.count(",") == len(texts) and _WHOLE.fullmatch(listed):
        return list(map(int, texts))
    if all(map(_WHOLE_FLOAT.fullmatch, texts)) and all(float(text) % 1 == 0 for text in texts):
        return [int(float(text)) for text in texts]
    if listed.isascii() and "'" not in listed:
        return texts
    return [
        unicodedata.normalize("NFC", text[text[:1] == "'" and bool(_FORMULA.match(text)) :])
        for text in texts
    ]


def number_texts(texts: list[str]) -> tuple[list[str], Longs]:
    """The distinct texts in order of first appearance, and the index of each text."""
    # Each look-up in a large dictionary misses the cache, so each text is looked up only once.
    seen: dict[str, int] = {}
    firsts = np.fromiter(map(seen.setdefault, texts, count()), np.int64, len(texts))
    return list(seen), (np.cumsum(firsts == np.arange(len(texts))) - 1)[firsts]


def number_labels(texts: list[str]) -> tuple[list[Any], Longs]:
    """As `number_texts`, but for labels. Whole numbers ascend."""
    spellings, indices = number_texts(texts)
    labels = read_labels(spellings)
    if labels == spellings:
        return labels, indices
    # Two spellings, such as 1 and 1.0, may be one label.
    if isinstance(labels[0], int):
        numbers, places = np.unique(labels, return_inverse=True)
        return numbers.tolist(), places[indices]
    labels, places = number_texts(labels)
    return labels, places[indices]


def distinct_labels(labels: list[Any]) -> list[Any]:
    """Every action keeps a label: an empty or repeated one gains its position, as in `go#2`."""
    taken = set(labels)
    seen = {""}
    result = []
    for position, label in enumerate(labels, 1):
        if label in seen:
            while label in taken:
                label = f"{label}#{position}"
            taken.add(label)
        seen.add(label)
        result.append(label)
    return result


def looks_cut_short(first: list[Any], last: list[Any]) -> bool:
    """Whether the first player's actions are named, and are only the first few of the last's."""
    return isinstance(first[0], str) and len(first) < len(last) and first == last[: len(first)]


def as_state(value: Any) -> Any:
    """TOML and JSON have only lists, and a state is a tuple."""
    return tuple(map(as_state, value)) if isinstance(value, list) else value
