"""Results and cost chains as JSON, and back. Opening one builds plain data and runs nothing."""

import json
import math
from collections.abc import Iterator
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError
from equisel.io.csv_out import with_index
from equisel.io.saved.chain import chain_fields, read_chain, read_states
from equisel.io.versions import check_version
from equisel.markov.chain import Chain
from equisel.markov.values import StateValues
from equisel.result import FORMAT_VERSION, Result, strict

if TYPE_CHECKING:
    import pandas as pd

_OWN = ("format_version", "kind", "saved")


class SavedResult(Result):
    """A result as it was saved. It prints as it did, and its fields are attributes and keys."""

    def __init__(self, kind: str, fields: dict[str, Any], text: str, table: Any) -> None:
        self.kind = kind
        self._fields = fields
        self._text = text
        self._table = table

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_fields", {})
        if name not in fields:
            raise AttributeError(f"the saved result has no {name}, only {', '.join(fields)}")
        return deepcopy(fields[name])

    def __getitem__(self, name: str) -> Any:
        return deepcopy(self._fields[name])

    def __str__(self) -> str:
        return self._text

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self._fields)

    def to_json(self) -> str:
        return json.dumps(json.loads(super().to_json()) | {"kind": self.kind})

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        if self._table is None:
            raise InputError("this result was saved without a table")
        names, columns, levels = (self._table[key] for key in ("names", "columns", "index"))
        frame = pd.DataFrame(dict(enumerate(columns.values())))
        frame = frame.set_index(list(range(len(levels)))).rename_axis(levels) if levels else frame
        return frame.set_axis(pd.Index(names[len(levels) :], tupleize_cols=False), axis=1)


class SavedValues(SavedResult, StateValues):
    """A saved result that is also a number for each state, as the original was."""

    __getitem__ = StateValues.__getitem__

    def to_pandas(self) -> "pd.DataFrame":
        return super().to_pandas() if self._table else StateValues.to_pandas(self)


def saved_text(thing: Result | Chain) -> str:
    """The document that ``--json`` prints, and under "saved" what else it takes to reopen it."""
    saved: dict[str, Any] = {}
    if isinstance(thing, Chain):
        kind = "Chain"
        fields = chain_fields(thing)
    else:
        kind = thing.kind if isinstance(thing, SavedResult) else type(thing).__name__
        fields = thing.to_dict()
        saved["text"] = str(thing)
        saved["table"] = _table_fields(thing)
    if isinstance(thing, StateValues):
        values = StateValues.to_dict(thing)
        saved["values"] = {key: value for key, value in values.items() if fields.get(key) != value}
        if thing.full is not thing:
            saved["full"] = thing.full.to_dict()
    types: dict[Any, None] = {}
    head = {"format_version": FORMAT_VERSION, "kind": kind}
    document = strict(head | fields | {"saved": saved}, (), types)
    document["saved"]["types"] = list(types)
    return json.dumps(document, allow_nan=False) + "\n"


def read_saved(text: str) -> Any:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    if not isinstance(document, dict) or "format_version" not in document:
        raise InputError("this is not a saved result or chain: it has no format_version")
    check_version(document["format_version"], "saved result")
    try:
        return _rebuild(document)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"this saved file is damaged ({type(error).__name__}: {error})") from None


def _rebuild(document: dict[str, Any]) -> Any:
    # The deepest first, so that a tuple is made only once its entries are final.
    for name, *path in sorted(document.get("saved", {}).get("types", []), key=len, reverse=True):
        for holder, key in _places(document, path):
            holder[key] = _restored(name, holder[key])
    kind = str(document["kind"])
    saved = document.get("saved", {})
    fields = {key: value for key, value in document.items() if key not in _OWN}
    if kind == "Chain":
        return read_chain(**fields)
    # What a command prints has no "saved" part, and a file that has one has the text.
    text = saved["text"] if saved else f"{kind}: {', '.join(fields)}"
    printable = "".join(char if char.isprintable() or char == "\n" else "?" for char in text)
    if "values" not in saved and kind != "StateValues":
        return SavedResult(kind, fields, printable, saved.get("table"))
    result = SavedValues(kind, fields, printable, saved.get("table"))
    StateValues.__init__(result, **_values_arguments(fields | saved.get("values", {})))
    if "full" in saved:
        result._full = StateValues(**_values_arguments(saved["full"]))
    return result


def _places(holder: Any, path: list[Any]) -> Iterator[tuple[Any, Any]]:
    if path[0] is None:
        keys: Any = range(len(holder)) if isinstance(holder, list) else ()
    else:
        keys = [path[0]] if isinstance(holder, dict) and path[0] in holder else ()
    for key in keys:
        yield from _places(holder[key], path[1:]) if path[1:] else [(holder, key)]


def _restored(name: str, value: Any) -> Any:
    if name == "tuple":
        return tuple(value) if isinstance(value, list) else value
    if name == "nan":
        return math.nan if value is None else value
    if name != "inf":
        raise ValueError(f"there is no type {name!r:.40}")
    return float(value) if value in ("inf", "-inf") else value


def _table_fields(result: Any) -> dict[str, Any] | None:
    if isinstance(result, SavedResult):
        return result._table
    if getattr(type(result), "to_pandas", None) in (None, StateValues.to_pandas):
        return None
    frame = result.to_pandas()
    flat = with_index(frame)
    columns = [
        column.astype(object).where(column.notna(), math.nan).tolist() for _, column in flat.items()
    ]
    levels = [] if flat is frame else list(frame.index.names)
    return {"names": list(flat.columns), "index": levels, "columns": dict(enumerate(columns))}


def _values_arguments(fields: dict[str, Any]) -> dict[str, Any]:
    arrays = {key: np.array(fields[key], float) for key in ("values", "logs") if key in fields}
    if {array.shape for array in arrays.values()} != {(len(fields["states"]),)}:
        raise ValueError("states and values differ in number")
    about = {key: fields[key] for key in ("name", "unit", "method")}
    return about | arrays | {"states": read_states(fields["states"])}
