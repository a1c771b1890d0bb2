"""Edges as graph programs print them: NetworkX, SNAP, KONECT, DIMACS, Gset, PRISM and Storm."""

import re
from dataclasses import replace

import numpy as np

from equisel.errors import InputError
from equisel.io.graphs.edges import MEANINGS, Subject, build, choose_number
from equisel.io.limits import check_nodes
from equisel.io.reading import GRAPH_KINDS, Reading
from equisel.io.tables.finding import read_table
from equisel.markov.given_graphs import Direction, Edges, read_edges

_ATTRIBUTES = re.compile(r"[ \t,]\{(?:'[^{}\n]*)?\}[ \t]*$", re.MULTILINE)
_NUMERIC_KEY = re.compile(r"[{ ]'(\w+)': (?!['\"]|True|False)")
_SIZES = r"(?P<nodes>\d{1,18})[ \t]+(?P<edges>\d{1,18})[ \t]*$"
_COMMENTS = r"\A(?:\s*+[#%].*+)*+\s*+"
_HEADERS = {
    "KONECT": r"\A\s*% (?P<type>sym|asym|bip) \w+.*",
    "DIMACS": r"\A(?:\s*+c\b.*+)*+\s*+p[ \t]+(?P<type>edges?|col|sp)[ \t]+" + _SIZES,
    "Gset": _COMMENTS + r"(?![012]\s)" + _SIZES + r"(?=\s*\d+[ \t]+\d+[ \t]+\S+[ \t]*$)",
    "PRISM": _COMMENTS + f"(?:(?P<type>[cd]tmc)|{_SIZES})",
}


def as_columns(text: str, reading: Reading) -> tuple[str, Reading]:
    """Plain columns, and the kind: as given, or else as the name of the edges' attribute says."""
    if "," not in text or text[:1] in "#%":
        # Graph programs need no space after the mark that begins a comment.
        text = re.sub(r"\n[#%]", "\n# ", "\n" + text)[1:].replace(" -> ", " ").replace(" → ", " ")
    if "{" not in text or not _ATTRIBUTES.search(text):
        return text, reading
    # NetworkX writes ``0 1 {}`` or ``0 1 {'weight': 3}``.
    key = choose_number(list(dict.fromkeys(_NUMERIC_KEY.findall(text))), reading)
    value = re.compile(rf"'{re.escape(key or '')}': (?:np\.\w+\()?([^,)}}]+)")
    kind = reading.kind or MEANINGS.get(key or "")

    def column(attributes: re.Match[str]) -> str:
        found = value.search(attributes[0])
        # An edge with no weight weighs 1, and that is no default for a cost.
        default = "1" if key and kind in (None, "network") else ""
        return attributes[0][0] + (found[1] if found else default)

    columns = {role: own for role, own in reading.columns.items() if role != "weight"}
    return _ATTRIBUTES.sub(column, text), replace(reading, kind=kind, columns=columns)


def read_declared(text: str, suffix: str, reading: Reading) -> Subject | None:
    """Edges between numbered nodes, under a header that names a format; None if there is none."""
    names = ["PRISM"] if suffix == ".tra" else ["KONECT", "DIMACS", "Gset"]
    headers = ((name, re.match(_HEADERS[name], text, re.MULTILINE)) for name in names)
    name, header = next((found for found in headers if found[1]), ("", None))
    if header is None:
        if suffix == ".tra":
            raise InputError("line 1: expected dtmc, ctmc, or the numbers of states and moves")
        return None
    reading.check_kind(GRAPH_KINDS)
    fields = header.groupdict()
    body = re.sub(r"^[ \t]*(?:[c#%].*|[ea](?=\s))", "", text[header.end() :], flags=re.MULTILINE)
    if name == "PRISM":
        # Only some moves have the name of an action after them.
        body = re.sub(r"(?<=[\d.])[ \t]+[A-Za-z_]\w*[ \t]*$", "", body, flags=re.MULTILINE)
    # The header's lines stay as blanks, so that a fault is named by its own line.
    table = read_table("\n" * header[0].count("\n") + body, reading, " ")
    rows = np.arange(len(table.cells))
    first = int(name != "PRISM")
    if table.cells.shape[1] < 3 - first or len(rows) != len(re.findall(r"\S.*", body)):
        raise InputError(f"in this {name} file, each line after the header must be an edge")
    if int(fields.get("edges") or len(rows)) != len(rows):
        raise InputError(f"the header declares {fields['edges']} edges, and there are {len(rows)}")
    ends = table.part(rows, [0, 1]).numbers(exact=False) - first
    size = int(fields.get("nodes") or ends.max() + 1)
    for cell in np.argwhere((ends < 0) | (ends >= size) | (ends % 1 != 0))[:1]:
        raise InputError(f"{table.place(*cell)}: nodes run from {first} to {size - 1 + first:,}")
    check_nodes(size, len(rows))
    sources, targets = ends.astype(np.int64).T
    reading.notes.append(f"in the {name} format")
    if (kind := fields.get("type")) == "bip":
        reading.notes.append(f"the second side's nodes follow the first's {sources.max() + 1:,}")
        targets = targets + sources.max() + 1
        size = int(targets.max()) + 1
    direction: Direction = "directed" if kind in ("asym", "sp") or not first else "undirected"
    edges = Edges(range(first, size + first), sources, targets, None, direction)
    if table.cells.shape[1] > 2:
        edges = replace(edges, values=table.part(rows, [2]).numbers(exact=bool(first))[:, 0])
    reading.notes.extend(["left out: what follows each edge's number"] * (table.cells.shape[1] > 3))
    if first:
        return build(edges, table.place, reading)
    # Model checkers list a move once for each action, and in continuous time a loop is nothing.
    from scipy.sparse import coo_array

    reading = replace(reading, kind=reading.kind or ("rates" if kind == "ctmc" else "transitions"))
    moves = edges.select((sources != targets) | (reading.kind != "rates"))
    matrix = coo_array((moves.values, (moves.sources, moves.targets)), (size, size))
    return build(read_edges(matrix, keep_zeros=True), lambda _: "among the moves", reading)
