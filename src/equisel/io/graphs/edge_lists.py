"""Tables with one row for each edge."""

import re
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.io.graphs.edges import MEANINGS, NO_MOVE, Edges, are_moves, suited
from equisel.io.tables.table import Table
from equisel.io.text.labels import number_labels
from equisel.io.text.numbers import is_number
from equisel.numerics.arrays import Longs

_ENDS = (
    ("from", "to"),
    ("source", "target"),
    ("source", "destination"),
    ("origin", "destination"),
    ("src", "dst"),
    ("start", "end"),
    ("node 1", "node 2"),
    ("node a", "node b"),
    ("from state", "to state"),
    ("from node", "to node"),
    ("from node id", "to node id"),
    ("state", "next state"),
    ("u", "v"),
    ("i", "j"),
)
_ROW_NUMBERS = ("", "id", "index", "unnamed 0", "key")


def is_edge_list(table: Table, kind: str | None) -> bool:
    """Whether the header says so, or a graph is wanted and this is too narrow to be its matrix."""
    (height, width), cells = table.cells.shape, table.cells
    is_headed = _end_columns(table) is not None
    if is_headed or kind is None or width > 3:
        return is_headed
    if (
        (height, width) == (4, 3)
        and cells[0].tolist() == ["0", "1", "2"]
        and _never_stays(cells[1:])
    ):
        raise InputError(
            f"{table.place(0)} could be an edge, or could number the columns of a matrix; "
            "begin edges with the header from,to, and for a matrix set labels=top"
        )
    body = cells[int(height > width) :, int(height < width) :]
    labels = cells[0] if height > width else cells[:, 0] if height < width else ()
    if len(body) != body.shape[1] or len(body) == 1 or any(map(is_number, labels)):
        return True
    if kind == "network":
        return not (set(body.diagonal()) <= {"", "0", "0.0"} and (body == body.T).all())
    if not all(is_number(cell) or cell in ("", "-", "∞") for cell in body.flat):
        return True
    bare = (height, width) == (3, 3) and all(map(str.isdecimal, cells[:, :2].flat))
    if kind == "costs" and bare and not _never_stays(cells):
        raise InputError(
            "this could be three edges or a 3 by 3 matrix; begin edges with the header "
            "from,to,cost, and give a matrix zeros on its diagonal"
        )
    return False


def _never_stays(cells: Any) -> bool:
    """Whether the diagonal is that of a matrix of costs or of links."""
    return set(cells.diagonal()) <= {"", "-", "0", "0.0", *NO_MOVE}


def _end_columns(table: Table) -> list[int] | None:
    """The columns of the sources and the targets, where the header names them."""
    names = table.names
    return next(([*map(names.index, ends)] for ends in _ENDS if set(ends) <= set(names)), None)


def read_edge_list(table: Table, kind: str | None) -> Any:
    names, ends = list(map(_meaning_in, table.names)), _end_columns(table)
    if (
        ends is None
        and len(names) > 2
        and not table.cells[0, 0]
        and all(map(is_number, table.cells[1:2, 0]))
    ):
        # pandas and R number the rows, under an empty corner.
        ends = [1, 2]
    top, (height, width) = int(ends is not None or _has_header(table)), table.cells.shape
    if ends is None and width not in (2, 3):
        raise InputError(
            f"{table.place(0)}: an edge is two names and perhaps a number, not {width:,} cells; "
            "with other columns, name these from and to in a header"
        )
    if top == height:
        raise InputError("the file has a header and no edges")
    ends, rows = ends or [0, 1], np.arange(top, height)
    texts = table.labels(rows[:, None], ends)
    if top and table.cells[0, ends[0]] in texts:
        again = np.flatnonzero((table.cells[1:] == table.cells[0]).all(axis=1))
        if len(again):
            raise InputError(f"{table.place(again[0] + 1)} repeats the header")
    nodes, indices = number_labels(texts)
    table.refuse_misspelling(nodes, indices, lambda end: table.place(rows[end // 2]))
    sources, targets = indices.reshape(-1, 2).T
    if not top:
        _refuse_count_line(table, indices[2:])
    column = _value_column(table, ends, names if top else [], kind)
    values, tolerance = None, 0.0
    if column is not None:
        kind = kind or (MEANINGS.get(names[column]) if top else None)
        if kind == "costs":
            moves = are_moves(table.cells[top:, column])
            rows, sources, targets = rows[moves], sources[moves], targets[moves]
        if top and kind in ("costs", "transitions") and "type" in names:
            # Gephi says of each edge whether it goes both ways.
            types = table.select(rows, names.index("type"))[0]
            both = np.array([text.lower() == "undirected" for text in types], np.bool_)
            rows = np.r_[rows, rows[both]]
            sources, targets = np.r_[sources, targets[both]], np.r_[targets, sources[both]]
        values = table.numbers(*table.select(rows, column), exact=kind != "transitions")
    if top and "tie tolerance" in names:
        tolerances = table.numbers(*table.select(rows, names.index("tie tolerance")), exact=False)
        tolerance = float(tolerances.max(initial=0))
    edges = Edges(nodes, sources, targets, values, lambda edge: table.place(rows[edge]), tolerance)
    return edges.build(kind)


def _refuse_count_line(table: Table, later_ends: Longs) -> None:
    """Many files begin with their numbers of nodes and edges, which look just like an edge."""
    first, edges = table.cells[0].tolist(), len(table.cells) - 1
    if edges < 2 or not all(cell.isdecimal() and len(cell) < 19 for cell in first):
        return
    *sizes, count = map(int, first)
    nodes = np.count_nonzero(np.bincount(later_ends))
    if (count == edges and min(sizes) >= nodes) or (sizes == [edges] and count == nodes):
        raise InputError(
            f"{table.place(0)} could be an edge, or the numbers of nodes and edges; delete it "
            "if it counts them, and else begin the file with a header such as from,to"
        )


def _meaning_in(name: str) -> str:
    """A column's name without its unit or the like: "cost (kT)" is a cost."""
    found = re.fullmatch(r"(?:transition |edge )?(cost|probability)(?: \w+){0,3}", name)
    return found[1] if found else name


def _value_column(table: Table, ends: list[int], names: list[str], kind: str | None) -> int | None:
    others = [column for column in range(table.cells.shape[1]) if column not in ends]
    if not names:
        return others[0] if others else None
    wanted = suited([names[column] for column in others], kind)
    named = [column for column in others if names[column] in wanted]
    numeric = [
        column
        for column in others
        if names[column] not in _ROW_NUMBERS and is_number(table.cells[1, column])
    ]
    candidates = named or numeric
    if len(candidates) > 1:
        first, second = table.cells[0, candidates[:2]]
        raise InputError(
            f"{table.place(0)}: either {first!r:.40} or {second!r:.40} could be an edge's number; "
            "name just one column cost, probability or weight"
        )
    return candidates[0] if candidates else None


def _has_header(table: Table) -> bool:
    """Whether a first row with unknown names is a header all the same."""
    first, rest = table.cells[0].tolist(), table.cells[1:, :2]
    if len(first) > 2:
        # Words all down the third column are no sign of a header.
        worded = [not is_number(x) and x not in ("", *NO_MOVE) for x in table.cells[:2, 2]]
        return worded[0] and not any(worded[1:])
    if not rest.size or any(map(is_number, first)) or any((rest == x).any() for x in first):
        return False
    if all(map(is_number, rest[0])):
        return True
    raise InputError(
        f"{table.place(0)} could be a header or an edge, since its names appear nowhere else; "
        "begin the file with the header from,to"
    )
