"""What a matrix stands for: a game, a chain, a network or win rates."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from equisel.errors import InputError
from equisel.games.families.table import common_payoff, normal_form, symmetric
from equisel.games.matches import Matches
from equisel.io.graphs.edges import MEANINGS, Subject, build
from equisel.io.reading import GRAPH_KINDS, Reading
from equisel.io.tables.bimatrix import is_bimatrix, read_bimatrix
from equisel.io.tables.matrix import BLANKS, INFINITIES, NEARLY_ONE, Labels, find_matrix
from equisel.io.tables.table import Table
from equisel.markov.given_graphs import Edges
from equisel.numerics.arrays import Floats
from equisel.numerics.frames import match_sides

_RECTANGULAR = ("common-payoff", "zero-sum")
_CORNERS = MEANINGS | {"from to": "transitions", "rates": "rates", "p": None}
_UNKNOWN = dict.fromkeys(["nan", "na", "n/a"], np.nan)


class Grid(NamedTuple):
    values: NDArray[Any]
    """NaN where a cell is empty."""
    rows: Labels
    columns: Labels
    place: Callable[[int, int], str]


def read_matrix(table: Table) -> Subject:
    kind = table.reading.kind
    entries, rows, columns = find_matrix(table, kind in _RECTANGULAR)
    corner = table.names[0] if rows and columns else ""
    kind = kind or _CORNERS.get(corner)
    if corner == "to from" and kind != "network":
        raise InputError("the corner says to/from; transpose the matrix, and write from/to")
    if kind == "bimatrix" or (kind is None and is_bimatrix(entries)):
        table.reading.notes.append("each cell holds the row's payoff, then the column's")
        return read_bimatrix(entries, [rows, columns])
    words = BLANKS | INFINITIES | ({} if kind in GRAPH_KINDS else _UNKNOWN)
    values = entries.numbers(words, exact=kind not in ("transitions", "rates"))
    grid = Grid(values, rows, columns, entries.place)
    return read_grid(grid, replace(table.reading, kind=kind))


def read_grid(grid: Grid, reading: Reading) -> Subject:
    kind = reading.kind
    if kind not in _RECTANGULAR:
        grid = _square(grid)
    values = grid.values
    floats = values.astype(np.float64)
    if kind in GRAPH_KINDS:
        sources, targets = (~np.isnan(floats) & ((floats != 0) | (kind == "costs"))).nonzero()
        nodes = grid.rows or range(len(values))
        edges = Edges(nodes, sources, targets, values[sources, targets], "directed")
        return build(edges, lambda edge: grid.place(sources[edge], targets[edge]), reading)
    if not np.isfinite(floats).all():
        return _read_win_rates(grid, floats, reading)
    if kind == "common-payoff":
        return common_payoff(values, [grid.rows, grid.columns])
    reading.notes.append("each cell holds the row's payoff against the column")
    if kind == "zero-sum":
        return normal_form(np.stack([values, -values]), [grid.rows, grid.columns])
    if kind is None and reading.hint is None:
        _refuse_other_readings(floats, is_headed=bool(grid.rows))
        if not floats.diagonal().any() and floats.min() >= 0:
            reading.notes.append("if they are the costs of moves, set kind=costs")
    return symmetric(values, grid.rows)


def _square(grid: Grid) -> Grid:
    """With one list of labels, and the columns in the order of the rows."""
    height, width = grid.values.shape
    if height != width:
        raise InputError(
            f"the matrix is {height:,} by {width:,}, not square. Is it cut short? For a game of "
            "that shape, set kind=common-payoff or kind=zero-sum; for a list, set kind=profiles, "
            "kind=matches, kind=network or kind=costs; if numbers label it, set labels=both"
        )
    if not grid.rows or not grid.columns:
        return grid._replace(rows=grid.columns or grid.rows)
    labels, order = match_sides(grid.rows, grid.columns)
    return Grid(grid.values[:, order], labels, labels, lambda x, y: grid.place(x, order[y]))


def _read_win_rates(grid: Grid, rates: Floats, reading: Reading) -> Matches:
    """One match for each pair of agents. Where only one's rate is given, the other has the rest."""
    given = np.isfinite(rates)
    both = np.triu(given & given.T, 1) if reading.kind is None else np.zeros_like(given)
    are_rates = both.any() and np.abs(rates[both] + rates.T[both] - 1).max() <= NEARLY_ONE
    if np.isinf(rates).any() or not (are_rates or (reading.kind or reading.hint) == "win-rates"):
        fault = f"{grid.place(*np.argwhere(~given)[0])}: a payoff must be finite, and not blank"
        raise InputError(f"{fault}. Or set kind=costs, kind=transitions or kind=win-rates")
    # A triangle with no labels loses its empty first column and last row, as margins.
    diagonal = set(rates.diagonal()[given.diagonal()])
    if not grid.rows and (given != given.T).any() and (len(diagonal) > 1 or diagonal - {0, 0.5, 1}):
        raise InputError("one triangle of win rates needs the agents' names along both sides")
    for row, column in np.argwhere(given & ~given.T & ((rates < 0) | (rates > 1)))[:1]:
        raise InputError(f"{grid.place(column, row)}: this is blank, and its mirror is no win rate")
    for row in np.flatnonzero(~(given | given.T).any(axis=1))[:1]:
        raise InputError(f"{grid.place(row, row)}: this agent has no result")
    pairs = np.argwhere(np.triu(given | given.T))
    payoffs = np.where(given, rates, 1 - rates.T)[pairs, pairs[:, ::-1]]
    reading.notes.append("each cell holds the row's win rate against the column")
    agents = np.fromiter(grid.rows or range(len(rates)), object)[pairs]
    return Matches(agents, payoffs, symmetric=True, missing=reading.missing)


def _refuse_other_readings(values: Floats, is_headed: bool) -> None:
    first, second = (set(values[:, column % len(values)]) for column in (0, 1))
    is_listing = len(values) == len(np.unique(values[:4, :2], axis=0)) == 4
    if is_listing and len(first) == len(second) == 2 and (first == second or is_headed):
        fault = "this may list the profiles of a 2 by 2 game, or be a 4 by 4 matrix"
        raise InputError(f"{fault}; set seats=1+2,result=3+4 or kind=symmetric")
    moves = values[~np.eye(len(values), dtype=np.bool_)]
    chains = {1: "transitions", 100: "transitions,rows=rescale", 0: "rates"}
    for (axis, lines), total in product([(1, "rows"), (0, "columns")], chains):
        slack = NEARLY_ONE * (total or np.abs(values.diagonal()))
        is_signed = values.min() >= 0 if total else moves.any() and moves.min() >= 0
        if is_signed and (np.abs(values.sum(axis=axis) - total) <= slack).all():
            fault = f"this may be a {'transition' if total else 'rate'} matrix or a game"
            choice = f"set kind={chains[total]} or kind=symmetric"
            choice += "" if axis else ", and for a chain transpose it first"
            raise InputError(f"the {lines} sum to {total}, so {fault}; {choice}")
