"""GraphML, through NetworkX. The attributes of its edges and nodes say what a file is."""

import warnings
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np

from equisel.errors import InputError
from equisel.io.edges import MEANINGS, Edges
from equisel.io.labels import number_labels
from equisel.io.numbers import read_numbers
from equisel.markov.chain import Chain


def read_graphml(text: str, kind: str | None) -> Any:
    graph = _parse(text)
    nodes, indices = number_labels(list(graph))
    if len(nodes) < max(len(graph), 1):
        raise InputError("the graph has no nodes, or two with the same name")
    index = dict(zip(graph, indices.tolist(), strict=True))
    links = list(graph.edges(data=True))
    present = {*graph.graph["edge_default"], *(name for *_, data in links for name in data)}
    named = {name.lower(): name for name in present}
    known = [name for name in MEANINGS if name in named]
    name = next((name for name in known if MEANINGS[name] == kind), known[0] if known else "")
    kind = kind or MEANINGS.get(name)
    has_energy = any("energy" in data for _, data in graph.nodes(data=True))
    if kind == "landscape" or (kind is None and has_energy):
        return _landscape(nx.relabel_nodes(graph, {x: nodes[index[x]] for x in graph}), nodes)
    if kind in ("costs", "transitions") and not graph.is_directed():
        links += [(y, x, data) for x, y, data in links]
    elif kind is None and not name and graph.is_directed():
        _refuse_one_way(graph)

    def locate(edge: int) -> str:
        return f"edge {links[edge][0]!r:.40} to {links[edge][1]!r:.40}"

    values = None
    if name:
        default = graph.graph["edge_default"].get(named[name], 1 if name == "weight" else "")
        values = read_numbers([str(data.get(named[name], default)) for *_, data in links], locate)
    sources, targets = (np.array([index[link[end]] for link in links], np.int64) for end in (0, 1))
    return Edges(nodes, sources, targets, values, locate).build(kind)


def _parse(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return nx.parse_graphml(text.lstrip())
    except ParseError as error:
        raise InputError(f"this is not well-formed XML: {error}") from None
    except (nx.NetworkXError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"this is not valid GraphML: {error!s:.200}") from None


def _landscape(graph: Any, nodes: list[Any]) -> Chain:
    default = graph.graph["node_default"].get("energy", "")
    texts = [str(graph.nodes[node].get("energy", default)) for node in nodes]
    energies = read_numbers(texts, lambda node: f"the energy of node {nodes[node]!r:.40}")
    return Chain.from_landscape(dict(zip(nodes, energies.tolist(), strict=True)), graph)


def _refuse_one_way(graph: Any) -> None:
    for x, y in graph.edges():
        if not graph.has_edge(y, x):
            raise InputError(
                f"the edge from {x!r:.40} to {y!r:.40} goes one way, and neighbours in a network "
                "play each other; set kind=network to ignore directions"
            )
