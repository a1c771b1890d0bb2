"""Which reader a data file goes to. Each is imported only for a file that needs it."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from equisel.errors import InputError
from equisel.io.disk import naming, read_text
from equisel.io.reading import GAME_KINDS, GRAPH_KINDS, Reading

_EDGE_SUFFIXES = (".edges", ".edgelist", ".el")
_UNREAD = {
    **dict.fromkeys(
        (".xlsx", ".xls", ".ods"), 'a workbook cannot be read; save its sheet as "CSV UTF-8"'
    ),
    **dict.fromkeys(
        (".gml", ".gexf", ".adjlist"), "this format of graph is not read; save it as GraphML"
    ),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zip"), "a compressed file cannot be read; unpack it"),
    **dict.fromkeys((".npy", ".npz", ".mat", ".parquet"), "only text is read; save this as CSV"),
}


class Contents(NamedTuple):
    subject: Any
    """A Game, a Chain, a MarkovChain, Matches, a saved result, or the Edges of a network."""
    title: str = ""
    description: str = ""


def read_file(path: Path, reading: Reading) -> Contents:
    with naming(path):
        if path.suffix.lower() in _UNREAD:
            raise InputError(_UNREAD[path.suffix.lower()])
        contents = _read(read_text(path), path.suffix.lower(), reading)
    if reading.weights and hasattr(contents.subject, "to_adjacency"):
        return contents._replace(subject=replace(contents.subject, values=None))
    return contents


def _read(text: str, suffix: str, reading: Reading) -> Contents:
    kind, opening = reading.kind, text[:1000].lstrip()
    if suffix == ".nfg" or opening.startswith(("NFG ", "EFG ")):
        from equisel.io.nfg import read_nfg

        _check_kind(kind, ())
        game, comment = read_nfg(text)
        return Contents(game, game.title, comment)
    if suffix == ".json":
        from equisel.io.saved.documents import read_saved

        _check_kind(kind, ())
        return Contents(read_saved(text))
    if suffix in (".graphml", ".xml"):
        from equisel.io.graphs.graphml import read_graphml

        _check_kind(kind, (*GRAPH_KINDS, "landscape"))
        return Contents(read_graphml(text, kind))
    if suffix == ".mtx" or opening.startswith("%%MatrixMarket"):
        from equisel.io.graphs.matrix_market import read_matrix_market

        _check_kind(kind, GRAPH_KINDS)
        return Contents(read_matrix_market(text, reading))
    from equisel.io.tables.readers import read_delimited

    lists_edges = suffix in _EDGE_SUFFIXES
    _check_kind(kind, GRAPH_KINDS if lists_edges else (*GAME_KINDS, *GRAPH_KINDS))
    return Contents(*read_delimited(text, lists_edges, reading))


def _check_kind(kind: str | None, kinds: tuple[str, ...]) -> None:
    if kind is not None and kind not in kinds:
        choice = f"its kinds are {', '.join(kinds)}" if kinds else "it says itself what it holds"
        raise InputError(f"such a file cannot be read as {kind!r:.40}; {choice}")
