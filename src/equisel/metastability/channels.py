"""The places where a trap can be left, so that each can be timed with all else held still.

In a large game the excursions from a trap are mostly flickers far from any way out, and one that
lasts meets thousands of others. But what happens far from a way out hardly changes its rate. So the
local search is run on past the depth, to find every cluster that gets out at a comparable rate.
Those that touch form one *channel*, with their neighbours, and the channels' rates add up.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from equisel.metastability.barrier import Barrier
from equisel.metastability.interactions import connected_parts
from equisel.metastability.landscape import Landscape
from equisel.numerics.arrays import Longs
from equisel.numerics.logs import exp_or_inf

# In temperatures: a trap this deep is left at a steady rate, and a way this much higher is rare.
_LEAST_DEPTH = 5.0
_MARGIN = 6.0
_FEW_PLAYERS = 16
# Allowances, not bounds: for the ways just past the search, and for holding players still.
_WAYS_ABOVE = 20.0
_DOUBT = 1.2


class Channels(NamedTuple):
    players: list[Longs | None]
    """Of each, the lowest first. None is everyone."""
    faster: float = 1.0
    slower: float = 1.0
    """By these factors the true time may differ. Other clusters hide the gain, or block the way,
    only while they are there, which their Gibbs weights bound. Ways not found speed it up."""


WHOLE_GAME = Channels([None])


def find_channels(land: Landscape, graph: csr_array, beta: float, spread: float) -> Channels:
    """`spread` is the log of how much likelier one player is to revise than another."""
    if len(land.origin) <= _FEW_PLAYERS:
        return WHOLE_GAME
    depth = Barrier(land, needs_route=False).high
    if not _LEAST_DEPTH <= beta * depth < math.inf:
        return WHOLE_GAME
    clusters, ends, level = land.ways_out(graph, depth + (_MARGIN + spread) / beta)
    if level <= depth or not ends:
        return WHOLE_GAME
    involved = clusters.players_behind(ends)
    energies = clusters.energies[: clusters.count[0]]
    # Play spends as long in a tied cluster as at the origin, so one nearby is not held still.
    tied = clusters.players_behind(np.flatnonzero(np.abs(energies) <= land.tolerance).tolist())
    loose = np.concatenate([involved, tied, graph[tied].indices]).astype(np.int64)
    parts = connected_parts(graph, np.unique(loose))
    cores = [part for part in parts if np.isin(part, involved).any()]
    cores.sort(key=lambda core: np.isin(involved, core).argmax())
    players: list[Longs | None] = [np.union1d(core, graph[core].indices) for core in cores]
    if len(np.union1d(cores[0], graph[cores[0]].indices)) == len(land.origin):
        return WHOLE_GAME
    weight = float(np.exp(-beta * energies[energies > land.tolerance]).sum())
    missed = _WAYS_ABOVE * exp_or_inf(spread - beta * (level - depth))
    return Channels(players, _DOUBT + missed, _DOUBT * exp_or_inf(weight))
