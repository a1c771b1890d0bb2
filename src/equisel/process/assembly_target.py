"""The tree that self-assembly builds, and the states made of its parts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from equisel.errors import InputError
from equisel.games.arguments import is_list
from equisel.markov.states import State
from equisel.numerics.settings import whole_number
from equisel.numerics.spelling import plural, spell_count, spell_label, spell_some

SINGLE = 1
_FORMS = (
    "a NetworkX tree, a list of (parent, child) edges, {parent: [children]}, {child: parent} "
    "or a list of each node's parent"
)
_SHAPES_SPELLED, _NODES_SPELLED = 6, 8

Census = Mapping[int, int]
"""The number of components of each shape."""


class Target:
    """Nodes are numbered from the root down. A shape is an int with a bit for each of its nodes."""

    def __init__(self, tree: Any, root: Hashable | None) -> None:
        nodes, edges, root = _read_tree(tree, root)
        neighbours = defaultdict(list)
        for one, other in edges:
            neighbours[one].append(other)
            neighbours[other].append(one)
        self.nodes, self.parents, self.numbers = [root], [-1], {root: 0}
        self.children: list[list[int]] = []
        for number, node in enumerate(self.nodes):
            self.children.append([])
            for child in neighbours[node]:
                if self.numbers.setdefault(child, len(self.nodes)) == len(self.nodes):
                    self.children[number].append(len(self.nodes))
                    self.nodes.append(child)
                    self.parents.append(number)
        if len(self.nodes) < len(nodes):
            stray = next(node for node in nodes if node not in self.numbers)
            raise InputError(f"the target is no tree: {stray!r:.40} is not joined to the root")
        if len(edges) >= len(nodes):
            raise InputError("the target is no tree: it has a cycle, or an edge twice")
        self.complete = 2 ** len(nodes) - 1

    def members(self, shape: int) -> list[int]:
        return [node for node, bit in enumerate(reversed(f"{shape:b}")) if bit == "1"]

    def vacancies(self, shape: int) -> list[list[int]]:
        """The vacant slots of each node that has some."""
        slots = (self.children[node] for node in self.members(shape))
        vacant = ([child for child in own if not shape >> child & 1] for own in slots)
        return list(filter(None, vacant))

    def leaves(self, shape: int) -> list[int]:
        """The nodes that can break off."""
        members = self.members(shape)[1:]
        holding = {self.parents[node] for node in members}
        return [node for node in members if node not in holding]

    def shapes(self) -> Iterator[int]:
        """All of them, by size."""
        found, seen = [SINGLE], {SINGLE}
        for shape in found:
            yield shape
            grown = [shape | 1 << child for slots in self.vacancies(shape) for child in slots]
            found.extend(new for new in grown if new not in seen)
            seen.update(grown)

    def count_shapes(self) -> int:
        counts = [1] * len(self.nodes)
        for node in range(len(counts) - 1, 0, -1):
            counts[self.parents[node]] *= 1 + counts[node]
        return counts[0]

    def state(self, census: Census) -> State:
        """Pairs (nodes, count), the largest shape first."""
        shapes = sorted(census, key=lambda shape: (-shape.bit_count(), self.members(shape)))
        return tuple(
            (tuple(self.nodes[node] for node in self.members(shape)), census[shape])
            for shape in shapes
            if census[shape]
        )

    def census(self, state: State, atoms: int) -> Census:
        """The reverse of `state`, or an InputError that says why it is none."""
        census: Counter[int] = Counter()
        try:
            for nodes, count in state.items() if isinstance(state, Mapping) else state:
                numbers = {self.numbers[node] for node in nodes}
                if 0 not in numbers or any(self.parents[k] not in numbers for k in numbers - {0}):
                    raise KeyError
                census[sum(1 << k for k in numbers)] += whole_number(count, "a count")
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{state!r:.80} is not a state: a state lists (nodes, count) pairs, where the "
                f"nodes are a subtree with the root, as in {self.state({SINGLE: atoms})!r:.80}"
            ) from None
        used = sum(shape.bit_count() * count for shape, count in census.items())
        if used != atoms:
            raise InputError(f"{state!r:.80} has {plural(used, 'atom')}, and there are {atoms:,}")
        return +census

    def spell(self, state: State) -> str:
        """Such as ``2 {a b c} + {a}``."""
        parts = (
            f"{spell_count(count)} " * (count > 1)
            + f"{{{spell_some(map(spell_label, nodes[:_NODES_SPELLED]), len(nodes), ' ')}}}"
            for nodes, count in state[:_SHAPES_SPELLED]
        )
        return spell_some(parts, len(state), " + ")


def _read_tree(tree: Any, root: Any) -> tuple[list[Any], list[Any], Any]:
    """The nodes, the edges and the root."""
    nodes, directed = [], True
    if hasattr(tree, "is_directed"):
        nodes, pairs, directed = list(tree), list(tree.edges()), tree.is_directed()
        root = tree.graph.get("root") if root is None else root
    elif isinstance(tree, Mapping):
        nodes, pairs = list(tree), _mapped_edges(tree)
    elif is_list(tree):
        pairs = tree.tolist() if hasattr(tree, "tolist") else list(tree)
        if all(entry is None or isinstance(entry, int) for entry in pairs):
            nodes, pairs = list(range(len(pairs))), _listed_parents(pairs)
    else:
        raise InputError(f"the target must be {_FORMS}, not {tree!r:.60}")
    try:
        edges = [(parent, child) for parent, child in pairs]
        nodes = list(dict.fromkeys([*nodes, *(node for edge in edges for node in edge)]))
    except (TypeError, ValueError):
        raise InputError(f"the target must be {_FORMS}, not {tree!r:.60}") from None
    if not nodes:
        raise InputError("the target has no nodes")
    if root is not None:
        if root not in nodes:
            raise InputError(f"the root {root!r:.40} is not a node of the target")
        return nodes, edges, root
    children = {child for _, child in edges} if directed else set(nodes[1:])
    tops = [node for node in nodes if node not in children]
    if len(tops) > 1 and len(edges) == len(nodes) - 1:
        raise InputError(
            f"both {tops[0]!r:.40} and {tops[1]!r:.40} have no parent: write each edge from "
            "parent to child, or name the root with root=..."
        )
    return nodes, edges, (tops or nodes)[0]


def _mapped_edges(tree: Mapping[Any, Any]) -> list[Any]:
    # A tuple is a node where nodes are tuples, and else a list of children.
    named_by_tuples = any(isinstance(node, tuple) for node in tree)
    lists = (list, set, range) if named_by_tuples else (list, set, range, tuple)
    if not any(isinstance(value, lists) for value in tree.values()):
        return [(parent, child) for child, parent in tree.items() if parent not in (None, child)]
    if not all(isinstance(value, lists) for value in tree.values()):
        raise InputError(f"the target must be {_FORMS}, not {tree!r:.60}")
    edges: dict[frozenset[Any], Any] = {}
    for parent, children in tree.items():
        for child in children:
            if not isinstance(child, Hashable):
                raise InputError(f"the target must be {_FORMS}, not {tree!r:.60}")
            # A mapping of neighbours has each edge both ways.
            edges.setdefault(frozenset((parent, child)), (parent, child))
    return list(edges.values())


def _listed_parents(parents: list[int | None]) -> list[Any]:
    """The root's parent is None, -1 or itself."""
    if not {*parents} <= {None, -1, *range(len(parents))}:
        raise InputError(f"in a list of parents the nodes are 0 to {len(parents) - 1}")
    return [(above, node) for node, above in enumerate(parents) if above not in (None, -1, node)]
