"""Two actions and pairs that gain from agreeing: the maximisers are the minimum cuts of a graph."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from equisel.games.structure import Options, Pairs, Structure
from equisel.numerics.arrays import Bools, Floats, Longs
from equisel.numerics.ticks import EXACT_LIMIT
from equisel.optimisation.attempt import Attempt
from equisel.optimisation.box import Box
from equisel.optimisation.elimination import eliminate
from equisel.optimisation.factors import Factors

_ARC_SECONDS = 1.5e-6
# SciPy's flows are 32-bit integers, and an arc's room is its own plus what flows back.
_CAPACITY_BITS = 29
_MOST_PHASES = 40


def by_minimum_cut(attempt: Attempt, structure: Structure, box: Box) -> None:
    """Agreement may be read either way at each player, so a balanced signed graph will do."""
    options, pairs = structure.options, structure.pairs
    if pairs is None or structure.loads is not None or options.sizes.max() > 1:
        return
    factors = Factors(structure, box)
    players = len(factors.kinds)
    cost = _ARC_SECONDS * (len(factors.edges) + players)
    if box.is_open.sum() != 2 * players or cost > attempt.seconds:
        return
    sides = np.flatnonzero(box.is_open).reshape(-1, 2)
    one, other = factors.ends[:, factors.edges]

    def term(a: int, b: int) -> Floats:
        rows = structure.rows[sides[one, a]], structure.rows[sides[other, b]]
        return structure.weights[factors.edges] * pairs.table[rows]

    swapped = _balance(players, one, other, term(0, 0) - term(0, 1) + term(1, 1) - term(1, 0))
    if swapped is None:
        return
    attempt.affords(cost)
    sides[swapped] = sides[swapped, ::-1]
    # Doubled, so that the halves are whole. A pair that disagrees loses `bond`.
    bond = term(0, 0) - term(0, 1) + term(1, 1) - term(1, 0)
    shared = term(1, 1) - term(0, 0)
    skew = term(1, 0) - term(0, 1)
    pull = 2 * np.diff(factors.own[sides]).ravel()
    pull += np.bincount(one, shared + skew, players) + np.bincount(other, shared - skew, players)
    largest = max(np.abs(pull).max(initial=0), bond.max(initial=0))
    if attempt.scale.exact and 2 * largest > EXACT_LIMIT:
        return
    room = _residual(_network(one, other, bond, pull), attempt.tie_at(largest))
    if room is not None:
        _read_cuts(attempt, structure, box, sides, room)


def _balance(players: int, one: Longs, other: Longs, bond: Floats) -> Bools | None:
    """Whose two actions to swap, so that no bond is negative; None if the graph is frustrated."""
    if (bond >= 0).all():
        return np.zeros(players, dtype=np.bool_)
    near = one[bond != 0]
    far = (other + players * (bond < 0))[bond != 0]
    ends = np.append(near, near + players), np.append(far, (far + players) % (2 * players))
    cover = sparse.coo_array((np.ones(len(ends[0])), ends), shape=(2 * players, 2 * players))
    plain, mirrored = csgraph.connected_components(cover, directed=False)[1].reshape(2, -1)
    return None if (plain == mirrored).any() else plain > mirrored


def _network(one: Longs, other: Longs, bond: Floats, pull: Floats) -> sparse.csr_array:
    """The source and the sink come last. The source's side plays the second action."""
    players = np.arange(len(pull))
    is_drawn = pull > 0
    tails = np.concatenate([one, other, np.where(is_drawn, len(pull), players)])
    heads = np.concatenate([other, one, np.where(is_drawn, players, len(pull) + 1)])
    capacities = np.concatenate([bond, bond, np.abs(pull)])
    ends = tails.astype(np.int32), heads.astype(np.int32)
    return sparse.csr_array((capacities, ends), shape=(len(pull) + 2, len(pull) + 2))


def _residual(room: sparse.csr_array, tie: float) -> sparse.csr_array | None:
    """The arcs with room left by a maximum flow, which is sent in ever finer whole units."""
    source, sink = room.shape[0] - 2, room.shape[0] - 1
    unsent = float(room.data.max(initial=0))
    for _ in range(_MOST_PHASES):
        unit = 2.0 ** (math.frexp(unsent)[1] - _CAPACITY_BITS)
        whole = room.copy()
        whole.data = np.minimum(room.data // unit, 2**_CAPACITY_BITS).astype(np.int32)
        room = room - unit * csgraph.maximum_flow(whole, source, sink).flow
        arcs = room > tie
        if not _reached(arcs, source)[sink]:
            return arcs
        # What can still be sent must cross the cut that this flow filled.
        side = _reached(room >= unit, source)
        if not side[sink]:
            unsent = float(side @ room @ ~side)
    return None


def _reached(arcs: sparse.csr_array, first: int) -> Bools:
    reached = np.zeros(arcs.shape[0], dtype=np.bool_)
    reached[csgraph.breadth_first_order(arcs, first, return_predecessors=False)] = True
    return reached


def _read_cuts(
    attempt: Attempt, structure: Structure, box: Box, sides: Longs, arcs: sparse.csr_array
) -> None:
    """A minimum cut is a set with the source and not the sink, which no arc with room leaves."""
    players = len(sides)
    least = _reached(arcs, players)[:players]
    most = ~_reached(arcs.T.tocsr(), players + 1)[:players]
    cuts = [least, most]
    number = None
    if attempt.counting:
        loose = np.flatnonzero(most & ~least)
        number, chosen = _closed_sets(attempt, arcs[loose][:, loose])
        for members in chosen:
            cuts.append(least.copy())
            cuts[-1][loose] = members
    played = (np.bincount(np.choose(cut, sides.T), minlength=len(box.low)) for cut in cuts)
    vectors = [structure.options.vector(box.low + counts) for counts in played]
    attempt.settle(np.array(vectors), number, "a minimum cut")


def _closed_sets(attempt: Attempt, arcs: sparse.csr_array) -> tuple[int | None, list[Bools]]:
    """How many sets no arc leaves, and some of them. Each strong component is in or out whole."""
    if not arcs.shape[0]:
        return 1, []
    parts, part_of = csgraph.connected_components(arcs, connection="strong")
    ends = part_of.astype(np.int64)[np.array(arcs.nonzero())]
    tails, heads = np.unique(ends[:, ends[0] != ends[1]], axis=1)
    options = Options(2 * np.arange(parts + 1), np.ones(parts, np.int64), np.arange(parts))
    leaving = -8 * max(attempt.tie, 1) * np.array([[0.0, 0.0], [1.0, 0.0]])
    structure = Structure(options, pairs=Pairs(tails, heads, leaving))
    maxima = eliminate(attempt, structure, Box.whole(options), 1.0)
    if maxima is None:
        return None, []
    return maxima.number, list(maxima.counts[:, 1::2][:, part_of] > 0)
