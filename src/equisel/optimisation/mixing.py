"""A population in which all pairs meet: a quadratic in the counts, maximised by halving boxes."""

import numpy as np

from equisel.games.structure import Structure
from equisel.numerics.arrays import Floats, Longs
from equisel.optimisation.arrangements import arrangements, count_arrangements
from equisel.optimisation.attempt import Attempt, rounding_error
from equisel.optimisation.box import Box

_METHOD = "branch and bound"
_ROUND_SECONDS = 3e-4
_COUNT_SECONDS = 3e-7
_ENTRY_SECONDS = 1e-8
_MOST_ENTRIES = 2**24


def by_halving(attempt: Attempt, structure: Structure, share: float) -> None:
    assert structure.pairs is not None
    options = structure.options
    table = structure.weights[0] * structure.pairs.table
    linear = structure.own - table.diagonal() / 2
    players, actions = int(options.sizes[0]), len(table)
    centring = np.eye(actions) - 1 / actions
    curvature = max(float(np.linalg.eigvalsh(centring @ table @ centring)[-1]), 0.0)
    size = float(np.abs(table).max()) * players + float(np.abs(linear).max())
    error = rounding_error(size * players, actions**2)
    whole = Box.whole(options)
    low, high = whole.low[np.newaxis], whole.high[np.newaxis]
    reserve = (1 - share) * attempt.seconds
    while True:
        low, high = _tightened(low, high, players)
        is_possible = _may_rest(low, high, table, linear, attempt.tie + error / players)
        low, high = low[is_possible], high[is_possible]
        if not len(low):
            return
        centre = _centres(low, high, players)
        slopes = centre @ table + linear
        values = structure.constant + (centre * (slopes + linear)).sum(axis=1) / 2
        attempt.offer(options.vector(centre[values.argmax()]))
        bounds = values + _greatest_rise(low - centre, high - centre, slopes, curvature)
        attempt.limit(max(float(bounds.max()), attempt.value), _METHOD, error)
        is_kept = bounds + error >= attempt.value - attempt.tie
        low, high, values = low[is_kept], high[is_kept], values[is_kept]
        if (low == high).all():
            best = low[values >= values.max() - attempt.tie]
            number = sum(count_arrangements(options, counts) for counts in best)
            attempt.settle(arrangements(options, best, attempt.most_kept), number, _METHOD)
            return
        cost = _ROUND_SECONDS + 2 * low.size * (_COUNT_SECONDS + _ENTRY_SECONDS * actions)
        is_too_much = cost > attempt.seconds - reserve or low.size * actions > _MOST_ENTRIES
        if attempt.is_done or is_too_much:
            return
        attempt.affords(cost)
        low, high = _halved(low, high)


def _tightened(low: Longs, high: Longs, players: int) -> tuple[Longs, Longs]:
    """Each count is what the others leave."""
    spare = high.sum(axis=1, keepdims=True) - players
    loose = players - low.sum(axis=1, keepdims=True)
    return np.maximum(low, high - spare), np.minimum(high, low + loose)


def _may_rest(low: Longs, high: Longs, table: Floats, linear: Floats, tie: float) -> Longs:
    """The boxes in which no action that must be used is always worth leaving."""
    is_possible = np.ones(len(low), dtype=np.bool_)
    for action in range(len(table)):
        change = table - table[action]
        bend = (table.diagonal() + table[action, action]) / 2 - table[action]
        least = low @ np.maximum(change, 0).T + high @ np.minimum(change, 0).T
        gains = least + linear - linear[action] + bend
        is_possible &= (low[:, action] == 0) | (gains.max(axis=1) <= tie)
    return np.flatnonzero(is_possible)


def _centres(low: Longs, high: Longs, players: int) -> Longs:
    widths = (high - low).cumsum(axis=1)
    loose = players - low.sum(axis=1, keepdims=True)
    shares = (widths.astype(object) if players > 2**24 else widths) * loose
    placed = (shares // np.maximum(widths[:, -1:], 1)).astype(np.int64)
    return low + np.diff(placed, axis=1, prepend=0)


def _greatest_rise(down: Longs, up: Longs, slopes: Floats, curvature: float) -> Floats:
    """Over steps within these limits that sum to zero. A square lies below its chord."""
    rates = slopes + curvature / 2 * (down + up)
    order = np.argsort(-rates, axis=1)
    widths = np.take_along_axis(up - down, order, axis=1)
    filled = np.minimum(widths.cumsum(axis=1), -down.sum(axis=1, keepdims=True))
    steps = np.take_along_axis(down, order, axis=1) + np.diff(filled, axis=1, prepend=0)
    rise = (np.take_along_axis(rates, order, axis=1) * steps).sum(axis=1)
    return rise - curvature / 2 * (down * up.astype(np.float64)).sum(axis=1)


def _halved(low: Longs, high: Longs) -> tuple[Longs, Longs]:
    """Each box that is not a single state, across its widest side."""
    boxes = np.flatnonzero((low < high).any(axis=1))
    widest = (high - low)[boxes].argmax(axis=1)
    middle = (low + high)[boxes, widest] // 2
    upper_low, upper_high = low[boxes], high[boxes]
    upper_low[np.arange(len(boxes)), widest] = middle + 1
    high[boxes, widest] = middle
    return np.concatenate([low, upper_low]), np.concatenate([high, upper_high])
