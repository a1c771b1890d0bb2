"""What a matrix stands for: a game, a chain, a network or win rates."""

from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.families.table import common_payoff, normal_form, symmetric
from equisel.io.graphs.edges import NO_MOVE
from equisel.io.tables.bimatrix import is_bimatrix, read_bimatrix
from equisel.io.tables.matrix import BLANKS, NEARLY_ONE, Matrix, find_matrix, is_numbering
from equisel.io.tables.table import Table
from equisel.io.tables.win_rates import GAPS, read_with_gaps
from equisel.io.text.labels import read_labels

_RECTANGULAR = ("common-payoff", "zero-sum")
_CORNERS = {"from to": "transitions", "probability": "transitions", "cost": "costs"}


def read_matrix(table: Table, kind: str | None, hint: str | None) -> Any:
    """`hint` is the kind to take where the numbers alone leave it open."""
    matrix = find_matrix(table, kind in _RECTANGULAR).without_totals()
    corner = table.names[0] if matrix.rows[0] and matrix.columns[0] else ""
    kind = kind or _CORNERS.get(corner.removesuffix("s"))
    if corner == "to from" and kind != "network":
        raise InputError(
            f"{table.place(0)}: the corner says to/from, and moves are read from a row to a "
            "column; transpose the matrix if need be, and write from/to"
        )
    if kind == "bimatrix" or (kind is None and is_bimatrix(matrix)):
        return read_bimatrix(matrix)
    if kind is None and not table.reading.labels:
        _refuse_numbered_rows(matrix)
    actions = [matrix.row_labels, matrix.column_labels]
    if kind == "common-payoff":
        return common_payoff(matrix.numbers(), actions)
    if kind == "zero-sum":
        payoffs = matrix.numbers()
        return normal_form(np.stack([payoffs, -payoffs]), actions)
    matrix = matrix.square()
    if kind == "costs":
        return matrix.entries({*BLANKS, *NO_MOVE}, exact=True).build(kind)
    if kind in ("transitions", "network"):
        return matrix.entries({*BLANKS, "0"}, exact=False).without_zeros().build(kind)
    if kind in (None, "win-rates") and not GAPS.isdisjoint(matrix.cells.flat):
        return read_with_gaps(matrix, kind or hint)
    payoffs = matrix.numbers()
    if kind is None and hint is None:
        _refuse_other_readings(payoffs.astype(np.float64), matrix.rows[0] and not matrix.columns[0])
    return symmetric(payoffs, matrix.row_labels)


def _refuse_numbered_rows(matrix: Matrix) -> None:
    """Under a header, a first column that counts 1, 2, 3 may be labels. 0, 1 is too common."""
    if matrix.row_labels or not matrix.column_labels:
        return
    side = read_labels(matrix.table.cells[matrix.rows, 0])
    if len(side) == len(matrix.columns) > 2 and is_numbering(side):
        raise InputError(
            f"{matrix.table.place(0)}: the first column counts from {side[0]} to {side[-1]}, so it "
            "could hold payoffs or labels; set labels=top for payoffs, or labels=both with "
            "kind=common-payoff or kind=zero-sum"
        )


def _refuse_other_readings(values: Any, headed: bool) -> None:
    if len(values) == 4 and len(np.unique(values[:, :2], axis=0)) == 4:
        first, second = (set(column.tolist()) for column in values.T[:2])
        if len(first) == len(second) == 2 and (first == second or headed):
            raise InputError(
                "the first two columns list the profiles of a 2 by 2 game, so this may be that "
                "game or a 4 by 4 matrix; set kind=profiles or kind=symmetric"
            )
    for axis, lines in ((1, "rows"), (0, "columns")):
        if values.min() >= 0 and np.abs(values.sum(axis=axis) - 1).max() <= NEARLY_ONE:
            raise InputError(
                f"the {lines} sum to 1, so this may be a transition matrix or a game; "
                "set kind=transitions or kind=symmetric"
            )
