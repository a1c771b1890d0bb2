"""GraphML, streamed through Expat. The attributes of edges and nodes say what a file is.

NetworkX's reader builds the whole document and then a graph, and cannot name a fault's line.
"""

from collections import defaultdict
from itertools import repeat
from typing import Any
from xml.parsers import expat

import numpy as np

from equisel.errors import InputError
from equisel.io.graphs.edges import MEANINGS, Edges, are_moves, suited
from equisel.io.text.labels import number_labels
from equisel.io.text.numbers import read_numbers
from equisel.markov.chain import Chain
from equisel.numerics.arrays import Longs

_WANTED = {*MEANINGS, "energy"}


class _Document:
    def __init__(self, text: str) -> None:
        self.nodes: list[str] = []
        self.ends: list[str] = []
        self.directed: list[bool] = []
        self.lines: dict[str, list[int]] = {"node": [], "edge": []}
        self.data: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
        """By element and attribute, the text for each node or edge. The default is under -1."""
        self._keys: dict[str, tuple[str, str]] = {}
        self._key, self._element, self._graphs = ("", ""), "graph", [False]
        self._text: list[str] = []
        self._seen_graph = False
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.EntityDeclHandler = lambda *_: self._refuse("entities are not read")
        try:
            self._parser.Parse(text, True)
        except expat.ExpatError as error:
            raise InputError(f"this is not well-formed XML: {error}") from None
        except KeyError as error:
            self._refuse(f"{error!s:.40} is missing or undeclared")
        if not self.nodes:
            raise InputError("this is not valid GraphML: it has no nodes")

    def texts(self, element: str, name: str, default: str = "") -> Any:
        """An attribute of each node, or of each edge."""
        given, count = self.data[element, name], len(self.lines[element])
        return np.fromiter(map(given.get, range(count), repeat(given.get(-1, default))), object)

    def numbers(self, element: str, name: str, chosen: Longs, default: str = "") -> Any:
        texts, lines = self.texts(element, name, default)[chosen].tolist(), self.lines[element]
        return read_numbers(texts, lambda x: f"line {lines[chosen[x]]}, the {element}'s {name}")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "data" or tag == "default":
            if tag == "data":
                self._key = self._keys[attributes["key"]]
            if self._key[1] in _WANTED:
                self._parser.CharacterDataHandler = self._text.append
        elif tag in self.lines:
            self._element = tag
            self.lines[tag].append(self._parser.CurrentLineNumber)
            if tag == "node":
                self.nodes.append(attributes["id"])
            else:
                self.ends += attributes["source"], attributes["target"]
                stated = attributes.get("directed")
                self.directed.append(stated in ("true", "1") if stated else self._graphs[-1])
        elif tag == "key":
            name = attributes.get("attr.name", attributes["id"]).lower()
            self._key = self._keys[attributes["id"]] = attributes.get("for", "all"), name
        elif tag == "graph":
            if self._seen_graph and len(self._graphs) == 1:
                self._refuse("a second graph begins; keep one in each file")
            self._seen_graph = True
            self._graphs.append(attributes.get("edgedefault") == "directed")
        elif tag == "hyperedge":
            self._refuse("hyperedges are not read")

    def _end(self, tag: str) -> None:
        if self._text:
            (owner, name), text = self._key, "".join(self._text).strip()
            self._text.clear()
            if tag == "default":
                for element in self.lines if owner == "all" else [owner]:
                    self.data[element, name][-1] = text
            elif self._element in self.lines:
                self.data[self._element, name][len(self.lines[self._element]) - 1] = text
        self._parser.CharacterDataHandler = None
        if tag in self.lines:
            self._element = "graph"
        elif tag == "graph":
            self._graphs.pop()

    def _refuse(self, fault: str) -> None:
        raise InputError(f"line {self._parser.CurrentLineNumber}: {fault}") from None


def read_graphml(text: str, kind: str | None) -> Any:
    document = _Document(text)
    count, lines = len(document.nodes), document.lines["edge"]
    nodes, indices = number_labels(document.nodes + document.ends)
    declared, firsts = np.unique(indices[:count], return_index=True)
    if len(declared) < count:
        again = np.setdiff1d(np.arange(count), firsts)[0]
        raise InputError(f"line {document.lines['node'][again]}: this node is declared twice")
    if len(declared) < len(nodes):
        end = int(np.argmin(np.isin(indices[count:], declared)))
        raise InputError(f"line {lines[end // 2]}: there is no node {document.ends[end]!r:.40}")
    sources, targets = indices[count:].reshape(-1, 2).T
    known = suited([name for name in MEANINGS if ("edge", name) in document.data], kind)
    name = known[0] if known else ""
    kind = (
        kind or MEANINGS.get(name) or ("landscape" if ("node", "energy") in document.data else None)
    )
    both_ways = ~np.array(document.directed, dtype=np.bool_)
    edge = np.r_[np.arange(len(lines)), np.flatnonzero(both_ways)]
    sources, targets = np.r_[sources, targets[both_ways]], np.r_[targets, sources[both_ways]]
    if kind == "landscape":
        from scipy.sparse import csr_array

        energies = document.numbers("node", "energy", firsts).tolist()
        links = csr_array((np.ones(len(edge)), (sources, targets)), shape=(count, count))
        return Chain.from_landscape(dict(zip(nodes, energies, strict=True)), links)
    if kind == "costs" and name:
        moves = are_moves(document.texts("edge", name))[edge]
        edge, sources, targets = edge[moves], sources[moves], targets[moves]
    values = document.numbers("edge", name, edge, "1" if name == "weight" else "") if name else None
    edges = Edges(nodes, sources, targets, values, lambda number: f"line {lines[edge[number]]}")
    one_way: Any = (
        []
        if kind or name
        else np.flatnonzero(~np.isin(targets * count + sources, sources * count + targets))
    )
    if len(one_way):
        raise edges.error(
            one_way[0],
            "goes one way, and neighbours play each other; set kind=network to ignore directions",
        )
    return edges.build(kind)
