"""Young's least-cost tree on the recurrent classes."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from equisel.errors import TooLargeError
from equisel.formatting import format_count, format_table, paragraph
from equisel.markov.chain import Chain
from equisel.markov.contraction.arborescence import least_cost_tree
from equisel.markov.contraction.nesting import nest
from equisel.markov.graph import CostGraph
from equisel.markov.states import LabelledStates, State
from equisel.markov.zero_noise.paths import costs_from, costs_to
from equisel.markov.zero_noise.reading import format_states, read_states
from equisel.markov.zero_noise.tikz import tikz_tree
from equisel.numerics.arrays import Floats
from equisel.numerics.ticks import Scale
from equisel.progress import task
from equisel.result import Result

if TYPE_CHECKING:
    import pandas as pd

_MOST_CLASSES = 2**10
_MOST_MOVES_SEARCHED = 2**30
# A path's cost may round otherwise when it is summed from the other end.
_SLACK = 1e-9


class Edge(NamedTuple):
    """Between two classes, each given by its states."""

    source: list[State]
    target: list[State]
    resistance: Fraction | float


class ClassTree(Result):
    """A tree of least total resistance that leads every recurrent class into one of them.

    Amounts are Fractions where they are exact, and else floats.

    Attributes
    ----------
    root : list
        The states of that class.
    edges : list of Edge
        The `source`, `target` and `resistance` of the edge out of each other class.
    potential : Fraction or float
        Their total, which is the root's stochastic potential.

    References
    ----------
    Young (1993), "The evolution of conventions", Econometrica 61, 57-84.

    Examples
    --------
    >>> tree = es.stability(es.example("nine-states")).class_tree()
    >>> tree.root, tree.potential
    (['i'], Fraction(9, 1))
    """

    def __init__(
        self,
        classes: list[list[State]],
        labels: list[str],
        resistances: Floats,
        scale: Scale,
        root: int,
    ) -> None:
        successors = _successors(resistances, scale, root)
        self._root = root
        self._labels = labels
        self._children: dict[int, list[int]] = defaultdict(list)
        for place, successor in enumerate(successors):
            self._children[successor].append(place)
        self._ends = [(place, successors[place]) for place in self._below(root)]
        ticks = [float(resistances[ends]) for ends in self._ends]
        self._written = [scale.format(amount) for amount in ticks]
        self._total = scale.format(sum(ticks))
        self.root = classes[root]
        self.edges = [
            Edge(classes[source], classes[target], _amount(amount, scale))
            for (source, target), amount in zip(self._ends, ticks, strict=True)
        ]
        self.potential = _amount(sum(ticks), scale)

    def _below(self, root: int) -> Iterator[int]:
        """The other classes, each after the one that it leads to."""
        pending = self._children[root][::-1]
        while pending:
            place = pending.pop()
            yield place
            pending.extend(reversed(self._children[place]))

    def to_tikz(self) -> str:
        r"""A ``tikzpicture``, which needs only ``\usepackage{tikz}``. Labels stay plain text.

        Returns
        -------
        str

        Examples
        --------
        >>> print(es.stability(es.example("nine-states")).class_tree().to_tikz())
        \begin{tikzpicture}...
        """
        edges = [(*ends, text) for ends, text in zip(self._ends, self._written, strict=True)]
        return tikz_tree(self._labels, self._root, edges)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each edge."""
        import pandas as pd

        return pd.DataFrame(self.to_dict()["edges"], columns=[*Edge._fields, "fraction"])

    def to_dict(self) -> dict[str, Any]:
        edges = [edge._asdict() | _fields("resistance", edge.resistance) for edge in self.edges]
        return {"root": self.root, **_fields("potential", self.potential), "edges": edges}

    def __str__(self) -> str:
        root = self._labels[self._root]
        if not self.edges:
            return paragraph(f"There is one recurrent class, so the tree has no edge: {root}.")
        rows = [
            [self._labels[source], self._labels[target], text]
            for (source, target), text in zip(self._ends, self._written, strict=True)
        ]
        heading = f"A least-cost tree into {root}. Its resistances add up to {self._total}."
        return f"{paragraph(heading)}\n{format_table([['from', 'to', 'resistance'], *rows], 2)}"


def _successors(resistances: Floats, scale: Scale, root: int) -> list[int]:
    count = len(resistances)
    sources, targets = np.nonzero(np.isfinite(resistances) & ~np.eye(count, dtype=np.bool_))
    starts = sources.searchsorted(np.arange(count + 1))
    graph = CostGraph(starts, targets.astype(np.int32), resistances[sources, targets], scale)
    return least_cost_tree(nest(graph, LabelledStates(range(count)), lambda: None), root).tolist()


def _amount(ticks: float, scale: Scale) -> Fraction | float:
    exact = scale.fraction(ticks)
    return float(scale.value(ticks)) if exact is None else exact


def _fields(name: str, amount: Fraction | float) -> dict[str, Any]:
    return {name: float(amount), "fraction": str(amount) if isinstance(amount, Fraction) else None}


def class_tree(chain: Chain, root: int) -> ClassTree:
    """`root` is a place in ``chain.nesting.classes``."""
    nesting = chain.nesting
    count = len(nesting.classes)
    if count > _MOST_CLASSES or count * len(chain.graph.targets) > _MOST_MOVES_SEARCHED:
        raise TooLargeError(
            f"a tree on the classes takes at most {_MOST_CLASSES:,} of them, and "
            f"{format_count(_MOST_MOVES_SEARCHED)} classes times moves; there are "
            f"{format_count(count)}, and {format_count(len(chain.graph.targets))} moves. "
            "`tree` gives one on all the states"
        )
    delegates = nesting.earliest[nesting.classes]
    # No edge of the tree costs more than going straight to the root, so searches stop there.
    to_root = costs_to(chain.graph, np.arange(nesting.size) == delegates[root])
    limits = to_root[delegates] * (1 + _SLACK)
    resistances = np.empty((count, count))
    with task("Finding resistances", count) as advance:
        for place, delegate in enumerate(delegates):
            sources = np.arange(nesting.size) == delegate
            resistances[place] = costs_from(chain.graph, sources, limits[place])[delegates]
            advance(1)
    members = [nesting.inside(cycle) for cycle in nesting.classes]
    classes = [read_states(chain.states, inside) for inside in members]
    labels = [format_states(chain.states, inside, 4, 40) for inside in members]
    return ClassTree(classes, labels, resistances, nesting.scale, root)
