"""The states that have given counts: like players can swap their actions."""

import math
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from equisel.games.structure import Options
from equisel.numerics.arrays import Ints, Longs


def arrangements(options: Options, counts: Longs, most: int) -> Ints:
    """Up to `most` vectors. The first ones are one for each row of `counts`."""
    firsts = [options.vector(row) for row in counts[:most]]
    others = chain.from_iterable(_others(options, first) for first in firsts)
    return np.array(list(islice(chain(firsts, others), most)))


def count_arrangements(options: Options, counts: Longs) -> int:
    """The number of states that have these counts."""
    crowds = [] if options.kinds is None else np.flatnonzero(options.sizes > 1).tolist()
    starts = options.starts
    return math.prod(multinomial(counts[starts[k] : starts[k + 1]].tolist()) for k in crowds)


def multinomial(counts: list[int]) -> int:
    """The number of ways to put that many distinct players on each action."""
    ways = 1
    placed = 0
    for count in filter(None, counts):
        placed += count
        ways *= math.comb(placed, count)
    return ways


def _others(options: Options, first: Ints) -> Iterator[Ints]:
    if options.kinds is None:
        return
    by_kind = np.argsort(options.kinds, kind="stable")
    ends = options.sizes.cumsum()
    crowds = [by_kind[ends[k] - options.sizes[k] : ends[k]] for k in np.where(options.sizes > 1)[0]]
    vector = first.copy()
    while any(_advance(vector, players) for players in crowds):
        yield vector.copy()


def _advance(vector: Ints, players: Longs) -> bool:
    """To the next permutation of these players' actions; or back to the first, with False."""
    actions = vector[players]
    rises = np.flatnonzero(actions[:-1] < actions[1:])
    pivot = rises[-1] if len(rises) else -1
    if len(rises):
        larger = np.flatnonzero(actions > actions[pivot])[-1]
        actions[[pivot, larger]] = actions[[larger, pivot]]
    actions[pivot + 1 :] = actions[pivot + 1 :][::-1]
    vector[players] = actions
    return len(rises) > 0
