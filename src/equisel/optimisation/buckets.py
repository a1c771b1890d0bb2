"""What maximising and summing by variable elimination share: an order, and buckets of tables."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from equisel.numerics.arrays import Floats

Scope = tuple[int, ...]
Table = tuple[Scope, NDArray[Any]]
"""Some variables, and an array with an axis for each."""
_LARGEST_TABLE = 2**23


class Plan(NamedTuple):
    sizes: list[int]
    rank: dict[int, int]
    """By variable: its place in the order."""
    scopes: list[Scope]
    """For each variable in turn: itself, and then those that it shares a table with, in order."""
    entries: float
    """In all those tables."""


class Buckets:
    """Each table lies in the bucket of the first of its variables to be eliminated."""

    def __init__(self, planned: Plan, tables: Iterable[Table]) -> None:
        self._plan = planned
        self._held: dict[Scope, list[Table]] = defaultdict(list)
        for scope, table in tables:
            self.add(scope, table)

    def add(self, scope: Scope, table: NDArray[Any]) -> None:
        ranked = tuple(sorted(scope, key=self._plan.rank.__getitem__))
        self._held[ranked[:1]].append((ranked, table.transpose(list(map(scope.index, ranked)))))

    def take(self, scope: Scope) -> list[NDArray[Any]]:
        """Empty the bucket of the scope's first variable, into arrays that broadcast over it."""
        sizes = self._plan.sizes
        held = sorted(self._held.pop(scope[:1], ()), key=lambda entry: entry[1].size)
        return [table.reshape([sizes[v] if v in own else 1 for v in scope]) for own, table in held]

    def total(self, scope: Scope) -> Floats:
        """The sum of what `take` gives, with an entry for all values of the scope."""
        return np.broadcast_to(sum(self.take(scope), 0.0), [self._plan.sizes[v] for v in scope])


def plan(sizes: list[int], scopes: Iterable[Scope], most_entries: float) -> Plan | None:
    """Always the variable whose table is smallest. None as soon as the tables grow too large."""
    linked = [{variable} for variable in range(len(sizes))]
    for scope in set(scopes):
        if math.prod(sizes[variable] for variable in scope[:32]) > _LARGEST_TABLE:
            return None
        for variable in scope:
            linked[variable].update(scope)

    def table_size(variable: int) -> float:
        if len(linked[variable]) > 64:
            return math.inf
        return math.prod(sizes[other] for other in linked[variable])

    current = list(map(table_size, range(len(sizes))))
    waiting = [(size, variable) for variable, size in enumerate(current)]
    heapq.heapify(waiting)
    rank: dict[int, int] = {}
    entries = 0.0
    while waiting:
        size, variable = heapq.heappop(waiting)
        if size != current[variable]:
            continue
        entries += size
        if size > _LARGEST_TABLE or entries > most_entries:
            return None
        rank[variable] = len(rank)
        current[variable] = -1
        others = linked[variable] - {variable}
        for other in others:
            linked[other] |= others
            linked[other].remove(variable)
            current[other] = table_size(other)
            heapq.heappush(waiting, (current[other], other))
    joined = [tuple(sorted(linked[variable], key=rank.__getitem__)) for variable in rank]
    return Plan(sizes, rank, joined, entries)
