"""The table that a sweep fills."""

from typing import Any

from equisel.formatting import (
    cut_short,
    format_label,
    format_log,
    format_number,
    format_table,
    plural,
)
from equisel.studies.results import Tabular

_ROWS_SHOWN = 40
_LONGEST = 28
_HEADINGS = {
    "time_to_nash": "to Nash",
    "time_to_optimum": "to optimum",
    "long_run_at_optimum": "long run",
    "optimum_at_horizon": "at horizon",
}


class Sweep(Tabular):
    """One row for each cell: its parameters, and then the columns that `compare` gives.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> table = es.sweep(hunt, "log-linear", T=[0.5, 1])
    >>> [row["temperature"] for row in table.rows()]
    [0.5, 1.0]
    """

    def __init__(
        self, rows: list[dict[str, Any]], parameters: tuple[str, ...], seed: int, resumed: int
    ) -> None:
        columns = {name: None for row in rows for name in row if name != "error"}
        self.refused = sum("error" in row for row in rows)
        """How many cells hold an `error` in place of their figures."""
        columns |= {"error": None} if self.refused else {}
        self._rows = tuple(columns | row for row in rows)
        self.parameters = parameters
        self.seed = seed
        self.resumed = resumed
        """How many cells came from the checkpoint."""

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self._rows]

    def to_dict(self) -> dict[str, Any]:
        counts = {"resumed": self.resumed, "refused": self.refused}
        return {"parameters": self.parameters, "seed": self.seed, **counts, "rows": self.rows()}

    def __str__(self) -> str:
        words = {name: format_label(name) for name in self.parameters}
        words |= {"rule": "rule", "temperature": "T", "stable": "stable"}
        words = self._filled(words)
        figures = self._filled(_HEADINGS)
        table = [[*words.values(), *figures.values()]]
        for row in self._rows[:_ROWS_SHOWN]:
            table.append([_format_word(row[name]) for name in words])
            table[-1] += [_format_figure(row, name) for name in figures]
        lines = [f"Sweep of {plural(len(self), 'cell')}"]
        lines[0] += f", {self.resumed:,} of them from the checkpoint" if self.resumed else ""
        lines.append(format_table(table, left=len(words)))
        if len(self) > _ROWS_SHOWN:
            lines.append(f"  and {plural(len(self) - _ROWS_SHOWN, 'more row')}")
        if figures:
            lines.append("Times are mean steps; any other figure is the chance of an optimum.")
        if any(cell.startswith(("~", ">")) for row in table for cell in row[len(words) :]):
            lines.append(
                f"~ is an estimate and > a lower bound (seed {self.seed}); "
                "the full table has their intervals."
            )
        if self.refused:
            first = next(row["error"] for row in self._rows if row["error"])
            lines.append(f"Refused {plural(self.refused, 'cell')}, the first because {first}")
        return "\n".join(lines)

    def _filled(self, headings: dict[str, str]) -> dict[str, str]:
        return {
            name: heading
            for name, heading in headings.items()
            if any(row.get(name) is not None for row in self._rows)
        }


def _format_word(value: Any) -> str:
    text = format_number(value) if isinstance(value, float) else format_label(value)
    return "-" if value is None else cut_short(text, _LONGEST)


def _format_figure(row: dict[str, Any], name: str) -> str:
    if row[name] is None:
        return "-"
    high = row.get(f"{name}_high")
    if high == float("inf"):
        return ">" + format_number(row[f"{name}_low"], 4)
    log = row.get(f"log_{name}")
    mark = "" if high is None else "~"
    return mark + (format_number(row[name], 4) if log is None else format_log(log, 4))
