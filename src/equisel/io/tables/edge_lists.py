"""Tables with one row for each edge."""

import re
from dataclasses import replace

import numpy as np

from equisel.errors import InputError
from equisel.io.graphs.edges import MEANINGS, Subject, build, choose_number
from equisel.io.reading import CHAIN_KINDS
from equisel.io.tables.matrix import BLANKS, INFINITIES, is_entry
from equisel.io.tables.table import Table, plain_name
from equisel.io.text.numbers import is_number
from equisel.markov.given_graphs import Edges

_SOURCE = r"(from|source|origin|src|start)( state| node)?( id)?|node [1a]|state|u|i"
_TARGET = r"(to|target|destination|dst|end)( state| node)?( id)?|node [2b]|next state|v|j"
_WAYS = {"Directed", "Undirected", "directed", "undirected", "DIRECTED", "UNDIRECTED"}
_MOST_GAPS = 2


def named_ends(names: list[str]) -> list[int]:
    ends = [[name for name in names if re.fullmatch(end, name)] for end in (_SOURCE, _TARGET)]
    return [names.index(own[0]) for own in ends] if list(map(len, ends)) == [1, 1] else []


def is_edge_list(table: Table) -> bool:
    """Whether the header says so, or a graph is wanted and this is too narrow to be its matrix."""
    cells = table.cells
    kind = table.reading.kind
    height, width = cells.shape
    if named_ends(table.names) or kind is None or width > 3:
        return bool(named_ends(table.names))
    body = cells[int(height > width) :, int(height < width) :]
    labels = cells[0] if height > width else cells[:, 0] if height < width else ()
    words = sum(not (is_entry(cell) or cell in BLANKS) for cell in body.flat)
    # Among so many numbers, a word is as likely a gap, such as NA, as it is the name of a node.
    if cells.shape == (3, 3) and 0 < words <= _MOST_GAPS and all(map(is_entry, cells[:, 2])):
        raise InputError("this could be 3 edges or a 3 by 3 matrix; set ends=1+2 or labels=none")
    if words or not len(body) == body.shape[1] > 1:
        return True
    never_stays = set(map(str.lower, body.diagonal())) <= {"0", "0.0", *BLANKS, *INFINITIES}
    is_numbered = list(labels) == ["0", "1", "2"] and never_stays
    if not is_numbered and (any(map(is_number, labels)) or kind == "network"):
        return any(map(is_number, labels)) or not (never_stays and (body == body.T).all())
    is_bare = cells.shape == (3, 3) and all(map(str.isdecimal, cells[:, :2].ravel()))
    is_open = is_bare and (table.reading.rows or (kind != "transitions" and not never_stays))
    if is_numbered or is_open:
        choice = f"set ends=1+2 or labels={'top' if is_numbered else 'none'}"
        raise InputError(f"this could be {height} edges or a 3 by 3 matrix; {choice}")
    return False


def read_edge_list(table: Table) -> Subject:
    reading = table.reading
    # pandas and R number the rows, under an empty corner.
    first = int(table.cells.shape[1] > 2 and not table.cells[0, 0])
    known = table.given.get("ends") or named_ends(table.names)
    ends = known or [first, first + 1]
    is_headed = bool(first or named_ends(table.names)) or _has_header(table)
    if len(ends) != 2 or table.cells.shape[1] < 2 or len(table.cells) == is_headed:
        raise InputError(f"{table.place(0)}: expected edges, each with two ends")
    if is_headed and reading.kind in CHAIN_KINDS and not known:
        raise InputError(f"if edges lead from left to right, set ends={table.as_setting(ends)}")
    table = table if is_headed else table.with_header()
    rows = np.arange(1, len(table.cells))
    alike = rows[table.cells[1:, 0] == table.cells[0, 0]]
    for again in alike[(table.cells[alike] == table.cells[0]).all(axis=1)][:1]:
        raise InputError(f"{table.place(again)} repeats the header")
    nodes, indices = table.part(rows, ends).labels()
    table.refuse_misspelling(nodes, indices, rows, np.ones_like(rows))
    if not (is_headed or known):
        _refuse_count_line(table, int(np.count_nonzero(np.bincount(indices[1:].ravel()))))
    # A unit, as in "cost (kT)", is no part of a name.
    names = [plain_name(re.sub(r"\(.*\)", "", heading)) for heading in table.cells[0]]
    # Gephi says of each edge whether it goes both ways, and `save` within what costs tie.
    types = [
        x for x, name in enumerate(names) if name == "type" and set(table.cells[1:, x]) <= _WAYS
    ]
    ties = [column for column, name in enumerate(names) if name == "tie tolerance"]
    number = _number_column(table, names, ends + types + ties, is_headed)
    table.note({"edges": ends + number + types + ties})
    edges = Edges(nodes, indices[:, 0], indices[:, 1])
    if number:
        reading = replace(reading, kind=reading.kind or MEANINGS.get(names[number[0]]))
        words = INFINITIES if reading.kind == "costs" else {}
        is_exact = reading.kind not in ("transitions", "rates")
        edges = replace(edges, values=table.part(rows, number).numbers(words, is_exact)[:, 0])
    if types and reading.kind in CHAIN_KINDS:
        both = np.array([x.lower() == "undirected" for x in table.cells[1:, types[0]]])
        rows = np.r_[rows, rows[both & (edges.sources != edges.targets)]]
        edges = edges.both_ways(both)
    tolerance = table.part(rows, ties[:1]).numbers(exact=False).max() if ties else 0
    return build(edges, lambda edge: table.place(rows[edge]), reading, float(tolerance))


def _number_column(table: Table, names: list[str], used: list[int], is_headed: bool) -> list[int]:
    """That of the edges' numbers, if any. No other that might matter is left out unasked."""
    others = [x for x in range(len(names)) if x not in used + table.given.get("ignore", [])]
    others = [x for x in others if names[x] == "time" or not table.is_aside(x)]
    number = table.given.get("weight") or ([] if is_headed else others[:1])
    if is_headed and not number:
        numeric = [x for x in others if is_number(table.cells[1, x]) and not table.ignores_rest]
        choices = [names[x] for x in others if x in numeric or names[x] in MEANINGS]
        number = [names.index(name)] if (name := choose_number(choices, table.reading)) else []
    unknown = [x for x in others if x not in number and names[x] not in MEANINGS]
    if unknown and not (table.ignores_rest or table.reading.weights):
        advice = f"if not, set ignore={table.as_setting(unknown)}"
        raise InputError(f"{table.headings(unknown)} could change the answer; {advice}")
    return number


def _refuse_count_line(table: Table, nodes: int) -> None:
    """Many files begin with their numbers of nodes and edges, which look just like an edge."""
    edges = len(table.cells) - 2
    if edges > 1 and all(cell.isdecimal() and len(cell) < 19 for cell in table.cells[1]):
        *sizes, count = map(int, table.cells[1])
        if (count == edges and min(sizes) >= nodes) or (sizes == [edges] and count == nodes):
            fault = "could be an edge, or the numbers of nodes and edges"
            raise InputError(f"{table.place(1)} {fault}; delete it, or set ends=1+2")


def _has_header(table: Table) -> bool:
    """Whether a first row with unknown names is a header all the same."""
    first = table.cells[0].tolist()
    rest = table.cells[1:, :2]
    if "ends" in table.reading.columns and len(first) == 2:
        return not re.fullmatch(r"[\d+]+", str(table.reading.columns["ends"]))
    if len(first) > 2:
        # Words all down the last column are no sign of a header.
        is_told = bool(table.reading.columns)
        return not any(map(is_entry, first)) and (
            is_told or all(map(is_entry, table.cells[1:2, 2]))
        )
    if (
        min(table.cells.shape) < 2
        or any(map(is_number, first))
        or any((rest == x).any() for x in first)
    ):
        return False
    if not all(map(is_number, rest[0])):
        choice = f"set ends={table.as_setting([0, 1])} or ends=1+2"
        raise InputError(f"{table.place(0)} could be a header or an edge; {choice}")
    return True
