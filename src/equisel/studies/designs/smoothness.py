"""A proved floor under the welfare of every pure equilibrium, in a game of any size.

In an equilibrium nobody gains by switching to its action in a given state, or to a random one. So
the sum G of those gains is at most 0, and the welfare W is at least W + m G for any multiplier m of
0 or more. Where welfare and potential are sums of the same local terms, so is W + m G, and each
term has a least value. This is the smoothness argument, made for one game and not for a class.
"""

import math
from typing import NamedTuple

import numpy as np

from equisel.games.game import Game
from equisel.games.structure import Structure, Tabulated
from equisel.numerics.arrays import Floats, Ints, Longs, rows_of

_MOST_ENTRIES = 5 * 10**6
_ROUNDING = 1e-12
_PRECISION = {"xatol": 1e-7}


class _Terms(NamedTuple):
    """Some terms of W + m G. Each has the cases from its place in `firsts` to the next."""

    worth: Floats
    gains: Floats
    firsts: Longs


def equilibrium_floor(game: Game, vector: Ints) -> float:
    """The better the state `vector`, the higher the floor tends to be. -inf where there is none."""
    welfare = game.structure("welfare")
    potential = game.structure("potential")
    if welfare is None or potential is None or not _are_aligned(welfare, potential):
        return -math.inf
    options = welfare.options
    uniform = (options.sizes / np.diff(options.starts))[options.kind]
    switches = options.counts(vector).astype(np.float64), uniform
    return max(_floor(game, welfare, potential, counts) for counts in switches)


def _floor(game: Game, welfare: Structure, potential: Structure, counts: Floats) -> float:
    """`counts` is by option: how many players switch to it, on average."""
    from scipy.optimize import minimize_scalar

    options = welfare.options
    players = options.sizes[options.kind]
    terms = [_Terms(players * welfare.own, -players * potential.own, options.starts[:-1])]
    for bound, part in ((_loads, welfare.loads), (_pairs, welfare.pairs)):
        if part is not None:
            if (more := bound(welfare, potential, counts)) is None:
                return -math.inf
            terms.append(more)
    sizes = [max(map(abs, structure.extremes())) for structure in (welfare, potential)]
    # Gains within the tolerance are ties, and leave a state an equilibrium.
    slack = game.states.players * (game.scale.tolerance + _ROUNDING * sizes[1])
    there = float(potential.own @ counts)

    def floor(multiplier: float) -> float:
        least = (np.minimum.reduceat(x.worth + multiplier * x.gains, x.firsts) for x in terms)
        return float(sum(map(np.sum, least))) + multiplier * (there - slack)

    # The floor is concave in the multiplier, and any multiplier gives a true one.
    even = float(game.scale.unit / game.welfare_scale.unit)
    peak = minimize_scalar(lambda x: -floor(even * x / (1 - x)), bounds=(0, 1), options=_PRECISION)
    best = max(-peak.fun, floor(even))
    ticks = welfare.constant + best - _ROUNDING * sizes[0]
    return float(game.welfare_scale.value(np.ceil(ticks) if game.welfare_scale.exact else ticks))


def _are_aligned(one: Structure, other: Structure) -> bool:
    """Whether the two have terms in the same places, of the kinds that are bounded here."""
    places: list[list[object]] = []
    for structure in (one, other):
        loads = structure.loads
        pairs = structure.pairs
        places.append([structure.options.starts, structure.options.kinds])
        if structure.is_well_mixed:
            return False
        if loads is not None:
            if not isinstance(loads.worth, Tabulated) or (loads.each != 1).any():
                return False
            places[-1] += [loads.option, loads.resource, loads.resources]
        if pairs is not None:
            places[-1] += [pairs.one, pairs.other, structure.rows, pairs.table.shape]
    return len(places[0]) == len(places[1]) and all(map(np.array_equal, *places))


def _loads(welfare: Structure, potential: Structure, counts: Floats) -> _Terms | None:
    """A resource has `load` users, and `wanted` would switch to it, of whom `both` use it now."""
    loads = welfare.loads
    assert loads is not None
    assert potential.loads is not None
    options = welfare.options
    usable = np.unique(np.column_stack([loads.resource, options.kind[loads.option]]), axis=0)
    most = np.bincount(usable[:, 0], options.sizes[usable[:, 1]], loads.resources).astype(np.int64)
    if most.sum() > _MOST_ENTRIES:
        return None
    starts = np.cumsum([0, *(most + 1)])
    resource = rows_of(starts).astype(np.int64)
    load = (np.arange(starts[-1]) - starts[resource]).astype(np.float64)
    wanted = loads.on(counts)[resource]
    paid = potential.loads.worth
    staying = paid.at(load, resource) - paid.at(np.maximum(load - 1, 0), resource)
    joining = paid.at(load + 1, resource) - paid.at(load, resource)
    # The gains are linear in `both`, so are least at one of its ends.
    ends = np.maximum(load + wanted - most[resource], 0), np.minimum(load, wanted)
    gains = np.minimum(*((wanted - both) * joining - (load - both) * staying for both in ends))
    return _Terms(loads.worth.at(load, resource), gains, starts[:-1])


def _pairs(welfare: Structure, potential: Structure, counts: Floats) -> _Terms | None:
    """By edge, and then by the actions of its two ends."""
    pairs = welfare.pairs
    assert pairs is not None
    assert potential.pairs is not None
    if len(pairs.one) * pairs.table.size > _MOST_ENTRIES:
        return None
    table = potential.pairs.table
    wanted = np.zeros((len(welfare.options.sizes), len(table)))
    wanted[welfare.options.kind, welfare.rows] = counts
    switched = (wanted @ table)[pairs.one, np.newaxis]
    switched = switched + (wanted @ table.T)[pairs.other, :, np.newaxis]
    gains: Floats = potential.weights[:, np.newaxis, np.newaxis] * (switched - 2 * table)
    worth = welfare.weights[:, np.newaxis, np.newaxis] * pairs.table
    return _Terms(worth.ravel(), gains.ravel(), np.arange(0, worth.size, table.size))
