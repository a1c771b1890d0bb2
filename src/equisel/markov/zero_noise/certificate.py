"""A proof of which states are stable, for a short script to check.

A tree into r bounds r's potential from above. For the bound from below, give sets of states values
of at least 0, so that no move costs less than the values of the sets that it leaves. A tree into r
leaves each set without r, so it costs at least their values. A cycle's exit height less its mixing
height is such a value, and makes the two bounds meet at every r (Edmonds, 1967).
"""

from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_count, paragraph, plural
from equisel.markov.chain import Chain
from equisel.markov.contraction.arborescence import least_cost_tree
from equisel.markov.contraction.nesting import Nesting
from equisel.result import Result

_MOST_ENTRIES = 2**22


class Certificate(Result):
    """The moves of a chain, with trees and dual values that prove which states are stable.

    Write it with `es.save` or `to_json`. The manual's page on conventions has its fields, and a
    script that checks it without equisel.

    References
    ----------
    Edmonds (1967), "Optimum branchings", Journal of Research of the National Bureau of Standards
    71B, 233-240.

    Examples
    --------
    >>> proof = es.stability(es.example("nine-states")).certificate().to_dict()
    >>> [proof["states"][k] for k in proof["stable"]]
    ['i']
    """

    def __init__(self, chain: Chain, nesting: Nesting) -> None:
        graph = chain.graph
        if not nesting.scale.exact:
            raise InputError(
                "a certificate needs exact costs, and these are rounded; give the payoffs or costs "
                "as integers, short decimals or fractions"
            )
        values = _dual_values(nesting)
        sizes = (nesting.end - nesting.first)[list(values)]
        entries = len(graph.targets) + int(sizes.sum())
        roots = nesting.earliest[nesting.classes]
        roots = roots[nesting.height[roots] < np.inf]
        if entries + len(roots) * nesting.size > _MOST_ENTRIES:
            roots = roots[nesting.height[roots] == 0]
        entries += len(roots) * nesting.size
        if entries > _MOST_ENTRIES:
            raise TooLargeError(
                f"this certificate would have {format_count(entries)} entries in its moves, sets "
                f"and trees, and the limit is {format_count(_MOST_ENTRIES)}"
            )
        self._chain = chain
        self._nesting = nesting
        self._roots = roots
        self._values = values

    def to_dict(self) -> dict[str, Any]:
        chain = self._chain
        graph = chain.graph
        nesting = self._nesting
        values = self._values
        unit = nesting.scale.unit
        costs = {ticks: str(int(ticks) * unit) for ticks in np.unique(graph.costs).tolist()}
        moves = graph.sources().tolist(), graph.targets.tolist(), graph.costs.tolist()
        # A sum of floats could pass 2**53, and lose its last digits.
        least = sum(values.values()) - sum(
            values.get(cycle, 0) for cycle in nesting.around(nesting.stable[0]).tolist()
        )
        return {
            "states": list(map(chain.states.format, chain.states)),
            "moves": [[x, y, costs[ticks]] for x, y, ticks in zip(*moves, strict=True)],
            "stable": nesting.stable.tolist(),
            "trees": [
                {
                    "root": root,
                    "potential": str((least + int(nesting.height[root])) * unit),
                    "successors": least_cost_tree(nesting, root).tolist(),
                }
                for root in self._roots.tolist()
            ],
            "duals": [
                {"states": np.sort(nesting.inside(cycle)).tolist(), "value": str(value * unit)}
                for cycle, value in values.items()
            ],
        }

    def __str__(self) -> str:
        sizes = self._nesting.size, len(self._chain.graph.targets), len(self._roots)
        counts = map(plural, (*sizes, len(self._values)), ("state", "move", "tree", "dual value"))
        return paragraph("A certificate for {} and {}, with {} and {}.".format(*counts))


def _dual_values(nesting: Nesting) -> dict[int, int]:
    """In ticks, by cycle, where they are not 0."""
    cycles = np.flatnonzero((nesting.exit > nesting.mixing) & (nesting.exit < np.inf))
    excess = nesting.exit[cycles] - nesting.mixing[cycles]
    values = dict(zip(cycles.tolist(), map(int, excess.tolist()), strict=True))
    if nesting.closed != nesting.root:
        # No move leaves the closed class, so any value will do. This rules out the states outside.
        values[nesting.closed] = sum(values.values()) + 1
    return values
