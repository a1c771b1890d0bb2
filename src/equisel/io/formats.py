"""Which reader a data file goes to, and the line that says how it was read."""

import logging
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_label, plural
from equisel.games.families.roads import RoadGame
from equisel.games.game import Game
from equisel.games.matches import Matches
from equisel.io import packed
from equisel.io.disk import naming, read_text
from equisel.io.graphs.edges import Subject
from equisel.io.graphs.libraries import read_graph_file, read_matrix_market, read_sparse
from equisel.io.in_memory import read_frame, read_numeric
from equisel.io.limits import check_nodes
from equisel.io.nfg import read_nfg
from equisel.io.reading import GRAPH_KINDS, LOG, Reading
from equisel.io.saved.documents import read_saved
from equisel.io.tables.edge_lists import read_edge_list
from equisel.io.tables.edge_text import as_columns, read_declared
from equisel.io.tables.finding import read_table
from equisel.io.tables.readers import read_subject
from equisel.markov.given_graphs import Edges
from equisel.markov.markov_chain import MarkovChain
from equisel.result import Result

_EDGE_SUFFIXES = (".edges", ".edgelist", ".el")
_GRAPH_FORMATS = {
    ".graphml": "GraphML",
    ".xml": "GraphML",
    ".gml": "GML",
    ".net": "Pajek",
    ".paj": "Pajek",
}
_UNREAD = {
    **dict.fromkeys((".xls", ".ods"), "this kind of workbook is not read; save it as .xlsx"),
    **dict.fromkeys((".gexf", ".adjlist"), "this format of graph is not read; save it as GraphML"),
    **dict.fromkeys((".bz2", ".xz", ".zip", ".tar", ".gz"), "only one layer of gzip is unpacked"),
    **dict.fromkeys((".mat", ".pkl", ".pickle"), "this format is not read; save it as .npy or CSV"),
}


class Contents(NamedTuple):
    subject: Subject | Result
    title: str = ""


def read_file(path: Path, reading: Reading) -> Contents:
    reading = replace(reading, notes=[], losses=[])
    is_packed = path.suffix.lower() == ".gz"
    with naming(path), packed.unzipped(path) if is_packed else nullcontext(path) as plain:
        contents = _read(plain, reading)
    report(format_label(path), contents.subject, reading)
    return contents


def report(source: str, subject: Subject | Result, reading: Reading) -> None:
    parts = [f"Read {source} as {_describe(subject)}", *reading.notes, *reading.losses]
    LOG.log(logging.WARNING if reading.losses else logging.INFO, "%s.", "; ".join(parts))


def _read(path: Path, reading: Reading) -> Contents:
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise InputError(_UNREAD[suffix])
    if suffix == ".tntp":
        from equisel.io.tntp import read_tntp

        reading.check_kind(())
        game = read_tntp(path, reading)
        return Contents(game, game.title)
    if reading.tolls or reading.trips:
        raise InputError("only a road network (.tntp) has the settings tolls and trips")
    if suffix == ".parquet":
        return Contents(read_frame(packed.read_parquet(path), reading))
    if suffix in (".npy", ".npz"):
        array = packed.read_array(path, reading.array)
        if isinstance(array, np.ndarray):
            return Contents(read_numeric(array, reading))
        check_nodes(max(array.shape), array.nnz)
        return Contents(read_sparse(array, reading))
    if suffix == ".xlsx":
        table = read_table(packed.read_sheet(path, reading.sheet), reading, ",")
        return Contents(read_subject(table), table.title)
    return _read_text(read_text(path), suffix, reading)


def _read_text(text: str, suffix: str, reading: Reading) -> Contents:
    opening = text[:1000].lstrip()
    if suffix == ".nfg" or opening.startswith(("NFG ", "EFG ")):
        reading.check_kind(())
        game = read_nfg(text)
        return Contents(game, game.title)
    if suffix == ".json":
        reading.check_kind(())
        return Contents(read_saved(text))
    if suffix in _GRAPH_FORMATS:
        return Contents(read_graph_file(text, _GRAPH_FORMATS[suffix], reading))
    if suffix == ".mtx" or opening.startswith("%%MatrixMarket"):
        return Contents(read_matrix_market(text, reading))
    if (declared := read_declared(text, suffix, reading)) is not None:
        return Contents(declared)
    if suffix in _EDGE_SUFFIXES or reading.kind in GRAPH_KINDS:
        reading.check_kind(GRAPH_KINDS)
        text, reading = as_columns(text, reading)
    table = read_table(text, reading)
    subject = read_edge_list(table) if suffix in _EDGE_SUFFIXES else read_subject(table)
    return Contents(subject, table.title)


def _describe(subject: Subject | Result) -> str:
    if isinstance(subject, Result):
        return "a saved result"
    if isinstance(subject, RoadGame):
        drivers = plural(subject.states.players, "driver")
        return f"{plural(len(subject.resources), 'road')}, with {drivers}"
    if isinstance(subject, Game):
        actions = " by ".join(map(str, subject.shape))
        return f"a game of {plural(len(subject.shape), 'player')}, with {actions} actions"
    if isinstance(subject, Matches):
        agents = {agent for pool in subject.agents for agent in pool}
        return f"{plural(len(subject), 'match', 'matches')} of {plural(len(agents), 'agent')}"
    if isinstance(subject, Edges):
        noun = "edge" if subject.values is None else "weighted edge"
        nodes = plural(len(subject.nodes), "node")
        return f"a network of {nodes} and {plural(len(subject.sources), noun)}"
    numbers = "costs"
    if isinstance(subject, MarkovChain):
        numbers = "transition probabilities" if subject.rate is None else "rates"
    return f"{numbers} among {plural(subject.states.size, 'state')}"
