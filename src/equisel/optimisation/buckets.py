"""An order in which to eliminate variables, so that the tables stay small."""

import heapq
import math
from collections.abc import Iterable
from typing import NamedTuple

_LARGEST_TABLE = 2**23


class Plan(NamedTuple):
    order: list[int]
    entries: int
    """In all the tables that it makes."""


def plan(sizes: list[int], scopes: Iterable[tuple[int, ...]], most_entries: float) -> Plan | None:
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
    order = []
    entries = 0.0
    while waiting:
        size, variable = heapq.heappop(waiting)
        if size != current[variable]:
            continue
        entries += size
        if size > _LARGEST_TABLE or entries > most_entries:
            return None
        order.append(variable)
        current[variable] = -1
        others = linked[variable] - {variable}
        for other in others:
            linked[other] |= others
            linked[other].remove(variable)
            current[other] = table_size(other)
            heapq.heappush(waiting, (current[other], other))
    return Plan(order, int(entries))
