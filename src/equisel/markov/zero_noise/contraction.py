"""One Edmonds contraction with no root: it holds every cycle and every least-cost tree.

Each set of states takes its cheapest exit, and a loop of chosen exits merges into a new set. The
sets are grown along one path, so each is a range of the order in which states were met, and needs
no union-find; and their heaps of exits lie one after another in a single array. Heights are 64-bit
integers, so that nothing is rounded however deep the sets nest.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from equisel.markov.chain import CostGraph
from equisel.markov.zero_noise.exit_heap import EXIT, pop, push
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import inlined, lean_kernel
from equisel.numerics.limits import require_memory
from equisel.numerics.prefetch import prefetch
from equisel.progress import task

NEVER = 2**63 - 1
"""The exit height of a set that cannot be left."""
_HIGHEST, _COST_BITS, _COARSER = 2**62, 58, 2.0**-4
_ROUNDS_PER_CALL = 2**18
_SWEEPS_PER_POP = 16
_LOOKAHEAD = 5
_BYTES_PER_STATE = 320
_DONE, _PAUSED, _FULL, _OVERFLOW = range(4)

# `rise` is how far the set's bottom lies above its parent's; its chosen exit is source -> target.
_SET = np.dtype(
    [(name, np.int64) for name in ("exit", "mixing", "rise")]
    + [(name, np.int32) for name in ("parent", "first", "end", "source", "target")],
    align=True,
)
# A set on the path. A key in its heap, less `origin`, is a height above the set's bottom.
_STEP = np.dtype(
    [(name, np.int64) for name in ("set", "heap", "base", "count", "origin", "popped")]
)
# `key` is the cheapest exit to this state in heap number `heap`, so dearer ones need not enter it.
_MARK = np.dtype([("key", np.int64), ("heap", np.int32), ("position", np.int32)], align=True)
_CURSOR = np.dtype([(name, np.int64) for name in ("top", "met", "sets", "unmet", "room")])


class Contraction(NamedTuple):
    """Set k is the single state `members[k]`, up to the number of states. Merged sets follow,
    each after its parts, and hold `members[first:end]`. Heights are whole numbers of `grain` ticks.
    """

    sets: Any
    members: Ints
    grain: float


def contract(graph: CostGraph, energy: Floats | None = None) -> Contraction:
    """`energy` is minus a potential that induces the costs. Heights are then measured against it,
    so that the rounding of the costs themselves does not add up along a path."""
    size = len(graph.starts) - 1
    require_memory(size * _BYTES_PER_STATE, "the cycle decomposition", "use simulate instead")
    energy = np.empty(0) if energy is None else energy - energy.min()
    largest = max(graph.costs.max(initial=0), energy.max(initial=0))
    grains = 2.0 ** (_COST_BITS - math.frexp(largest)[1])
    grains = min(grains, 1.0) if graph.scale.exact else grains
    while (contraction := _attempt(graph, energy, grains)) is None:
        grains *= _COARSER
    return contraction


def _attempt(graph: CostGraph, energy: Floats, grains: float) -> Contraction | None:
    size = len(graph.starts) - 1
    sets, path, marks = np.empty(2 * size, _SET), np.empty(size, _STEP), np.empty(size, _MARK)
    marks["heap"] = marks["position"] = -1
    members, heaps = np.empty(size, np.int32), np.empty(4 * size, EXIT)
    cursor = np.array([(-1, 0, size, 0, 0)], _CURSOR)
    status = _PAUSED
    with task("Finding the cycles", size) as advance:
        while status != _DONE:
            met = cursor["met"][0]
            status = _grow(*graph[:3], energy, grains, sets, members, marks, path, heaps, cursor)
            advance(int(cursor["met"][0] - met))
            if status == _OVERFLOW:
                return None
            if status == _FULL:
                heaps = _enlarged(heaps, 2 * int(cursor["room"][0]))
    return Contraction(sets[: cursor["sets"][0]], members, 1 / grains)


def _enlarged(heaps: Any, room: int) -> Any:
    require_memory(room * EXIT.itemsize, "the cycle decomposition", "use simulate instead")
    larger = np.empty(room, EXIT)
    larger.view(np.int64)[: 2 * len(heaps)] = heaps.view(np.int64)
    return larger


@lean_kernel
def _grow(
    starts: Longs,
    targets: Ints,
    costs: Floats,
    energy: Floats,
    grains: float,
    sets: Any,
    members: Ints,
    marks: Any,
    path: Any,
    heaps: Any,
    cursor: Any,
) -> int:
    """Follow the chosen exit of the set on top of the path, again and again."""
    at = cursor[0]
    for _ in range(_ROUNDS_PER_CALL):
        if at["top"] < 0:
            if at["met"] == len(members):
                return _DONE
            while marks[at["unmet"]]["position"] >= 0:
                at["unmet"] += 1
            state = at["unmet"]
        else:
            last = sets[path[at["top"]]["set"]]
            if _HIGHEST < last["exit"] < NEVER:
                return _OVERFLOW
            state = last["target"]
        position = marks[state]["position"]
        if position < 0:
            _meet(state, starts, targets, costs, energy, grains, sets, members, marks, path, at)
        elif (
            position < sets[path[0]["set"]]["first"]
            or sets[path[at["top"]]["set"]]["exit"] == NEVER
        ):
            # Only in a reducible chain: no move will ever lead back to this path.
            at["top"] = -1
        else:
            low, host = _survey(position, starts, sets, members, path, at)
            if at["room"] > len(heaps):
                return _FULL
            anchored = len(energy) > 0
            _merge(
                low,
                host,
                anchored,
                starts,
                targets,
                costs,
                grains,
                sets,
                members,
                marks,
                path,
                heaps,
                at,
            )
    return _PAUSED


@inlined
def _in_grains(ticks: float, grains: float) -> Any:
    return np.int64(np.rint(ticks * grains))


@inlined
def _end_of_heap(path: Any, step: int) -> int:
    return path[step]["base"] + path[step]["count"] if step >= 0 else 0


@inlined
def _prefetch_row(state: int, starts: Longs, targets: Ints, costs: Floats) -> None:
    for offset in (0, 8, 16, 24):
        prefetch(costs, starts[state] + offset)
    for offset in (0, 16):
        prefetch(targets, starts[state] + offset)


@inlined
def _meet(
    state: int,
    starts: Longs,
    targets: Ints,
    costs: Floats,
    energy: Floats,
    grains: float,
    sets: Any,
    members: Ints,
    marks: Any,
    path: Any,
    at: Any,
) -> None:
    """Put a new state on the path. Its moves enter no heap until it merges."""
    position, least, target = at["met"], math.inf, state
    for move in range(starts[state], starts[state + 1]):
        prefetch(marks, targets[move])
        target = targets[move] if costs[move] < least else target
        least = min(least, costs[move])
    single = sets[position]
    single["exit"] = NEVER if target == state else _in_grains(least, grains)
    single["mixing"], single["rise"], single["parent"] = 0, 0, -1
    single["first"], single["end"] = position, position + 1
    single["source"], single["target"] = state, target
    members[position], marks[state]["position"] = state, position

    step = path[at["top"] + 1]
    step["set"], step["heap"], step["popped"] = position, position, 0
    step["base"], step["count"] = _end_of_heap(path, at["top"]), 0
    step["origin"] = _in_grains(energy[state], grains) if len(energy) else 0
    at["top"] += 1
    at["met"] += 1


@inlined
def _survey(
    position: int, starts: Longs, sets: Any, members: Ints, path: Any, at: Any
) -> tuple[int, int]:
    """Where the loop that closes at `position` starts, and which of its sets has the largest heap.
    Notes how much room the merged heap may need."""
    low, host = at["top"] + 1, at["top"]
    at["room"] = _end_of_heap(path, host)
    while True:
        low -= 1
        part = path[low]["set"]
        if part < len(members):
            at["room"] += starts[members[part] + 1] - starts[members[part]]
        if path[low]["count"] >= path[host]["count"]:
            at["room"] += path[host]["count"] if host != low else 0
            host = low
        else:
            at["room"] += path[low]["count"]
        if sets[part]["first"] <= position:
            return low, host


@inlined
def _offer(
    heaps: Any, into: Any, marks: Any, first: int, key: int, source: int, target: int
) -> None:
    """Add a move to the heap of the set that starts at `first`, if it could be its best exit."""
    mark = marks[target]
    if (mark["position"] < first) & ((mark["heap"] != into["heap"]) | (key < mark["key"])):
        mark["heap"], mark["key"] = into["heap"], key
        push(heaps, into["base"], into["count"], key, source, target)
        into["count"] += 1


@inlined
def _merge(
    low: int,
    host: int,
    anchored: bool,
    starts: Longs,
    targets: Ints,
    costs: Floats,
    grains: float,
    sets: Any,
    members: Ints,
    marks: Any,
    path: Any,
    heaps: Any,
    at: Any,
) -> None:
    """Merge the path from `low` up into the heap of `host`, and choose the new set's exit."""
    top, into, merged = at["top"], path[host], sets[at["sets"]]
    first = sets[path[low]["set"]]["first"]
    level = into["origin"] + sets[into["set"]]["exit"]
    origin, mixing = into["origin"], 0
    # The heaps above the host's go first, since it grows over them.
    for turn in range(top - low + 1):
        step = path[host + turn if host + turn <= top else top - turn]
        height = sets[step["set"]]["exit"]
        shift = 0 if anchored else level - height - step["origin"]
        step["origin"] += shift
        origin, mixing = min(origin, step["origin"]), max(mixing, height)
        for slot in range(step["base"], step["base"] + (step["count"] if turn else 0)):
            move = heaps[slot]
            _offer(heaps, into, marks, first, move["key"] + shift, move["source"], move["target"])
    for index in range(low, top + 1):
        part, bottom = path[index]["set"], path[index]["origin"]
        sets[part]["parent"], sets[part]["rise"] = at["sets"], bottom - origin
        if part < len(members):
            state = members[part]
            for move in range(starts[state], starts[state + 1]):
                key = bottom + _in_grains(costs[move], grains)
                _offer(heaps, into, marks, first, key, state, targets[move])

    base, count, free = into["base"], into["count"], _end_of_heap(path, low - 1)
    into["popped"] = max(into["popped"] - 1, 0)
    while count and marks[heaps[base]["target"]]["position"] >= first:
        into["popped"] += 1
        if into["popped"] * _SWEEPS_PER_POP < count:
            pop(heaps, base, count)
            count -= 1
            continue
        # Exits that now lead inside are far cheaper to sweep out together than to pop.
        end, count, into["popped"] = base + count, 0, 0
        for slot in range(base, end):
            move = heaps[slot]
            mark = marks[move["target"]]
            beaten = (mark["heap"] == into["heap"]) & (mark["key"] < move["key"])
            if (mark["position"] < first) & ~beaten:
                push(heaps, base, count, move["key"], move["source"], move["target"])
                count += 1
    for slot in range(base, base + min(count, _LOOKAHEAD)):
        _prefetch_row(heaps[slot]["target"], starts, targets, costs)
    if base - free > count:
        for slot in range(count):
            heaps[free + slot] = heaps[base + slot]
        base = free

    merged["mixing"], merged["rise"], merged["parent"] = mixing, 0, -1
    merged["first"], merged["end"] = first, at["met"]
    merged["exit"], merged["source"], merged["target"] = NEVER, members[first], members[first]
    if count:
        merged["exit"] = heaps[base]["key"] - origin
        merged["source"], merged["target"] = heaps[base]["source"], heaps[base]["target"]
    step = path[low]
    step["set"], step["heap"], step["origin"] = at["sets"], into["heap"], origin
    step["base"], step["count"], step["popped"] = base, count, into["popped"]
    at["top"] = low
    at["sets"] += 1
