"""Which reader a data file goes to. Each is imported only for a file that needs it."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from equisel.errors import InputError
from equisel.io.disk import naming, read_text
from equisel.io.reading import Reading

_GAMES = ("symmetric", "common-payoff", "zero-sum", "bimatrix", "profiles", "matches", "win-rates")
_GRAPHS = ("transitions", "costs", "network")
_EDGE_SUFFIXES = (".edges", ".edgelist", ".el")


class Contents(NamedTuple):
    subject: Any
    """A Game, a Chain, a MarkovChain, Matches, a saved result, or the Edges of a network."""
    title: str = ""
    description: str = ""


def read_file(path: Path, reading: Reading) -> Contents:
    with naming(path):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise InputError('a workbook cannot be read; save its sheet as "CSV UTF-8"')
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

        _check_kind(kind, (*_GRAPHS, "landscape"))
        return Contents(read_graphml(text, kind))
    if suffix == ".mtx" or opening.startswith("%%MatrixMarket"):
        from equisel.io.graphs.matrix_market import read_matrix_market

        _check_kind(kind, _GRAPHS)
        return Contents(read_matrix_market(text, reading))
    return _read_table(text, suffix in _EDGE_SUFFIXES, reading)


def _read_table(text: str, lists_edges: bool, reading: Reading) -> Contents:
    from equisel.games.game import Game
    from equisel.io.graphs.edge_lists import is_edge_list, read_edge_list, without_attributes
    from equisel.io.tables.finding import read_table
    from equisel.io.tables.matrix import has_matching_sides
    from equisel.io.tables.matrix_kinds import read_matrix
    from equisel.io.tables.rows import looks_like_rows, read_rows

    kind = reading.kind
    _check_kind(kind, _GRAPHS if lists_edges else (*_GAMES, *_GRAPHS))
    text = without_attributes(text, kind) if lists_edges or kind in _GRAPHS else text
    table = read_table(text, reading)
    is_matrix = has_matching_sides(table)
    if lists_edges or (not is_matrix and kind not in _GAMES and is_edge_list(table, kind)):
        subject = read_edge_list(table, kind)
    elif kind in ("profiles", "matches") or (not (kind or is_matrix) and looks_like_rows(table)):
        subject = read_rows(table, kind)
    else:
        subject = read_matrix(table, kind, reading.hint)
    return Contents(
        subject.named(table.title) if isinstance(subject, Game) else subject, table.title
    )


def _check_kind(kind: str | None, kinds: tuple[str, ...]) -> None:
    if kind is not None and kind not in kinds:
        choice = f"its kinds are {', '.join(kinds)}" if kinds else "it says itself what it holds"
        raise InputError(f"such a file cannot be read as {kind!r:.40}; {choice}")
