"""The maximisers inside a box, and their number, by eliminating one variable at a time."""

import math
from typing import NamedTuple

import numpy as np

from equisel.games.structure import Structure
from equisel.numerics.arrays import Bools, Longs
from equisel.numerics.ticks import EXACT_LIMIT, RELATIVE_TOLERANCE
from equisel.optimisation.arrangements import count_arrangements
from equisel.optimisation.attempt import Attempt
from equisel.optimisation.box import Box
from equisel.optimisation.buckets import Buckets, Scope, plan
from equisel.optimisation.factors import Factors

_PLANNING_SECONDS = 5e-6
_TERM_SECONDS = 2e-5
_VARIABLE_SECONDS = 1e-4
_ENTRY_SECONDS = 3e-8
_BIT_SECONDS = 5e-7
_MOST_ENTRIES = 2**29


class Maxima(NamedTuple):
    counts: Longs
    """Of some maximisers, one a row."""
    number: int
    """Of the states that are maximisers."""


def eliminate(attempt: Attempt, structure: Structure, box: Box, share: float) -> Maxima | None:
    """None if the graph of terms is too wide for that share of the budget."""
    factors = Factors(structure, box)
    fixed_cost = _VARIABLE_SECONDS * len(factors.kinds) + _TERM_SECONDS * factors.terms
    if fixed_cost > share * attempt.seconds or (spreads := factors.spreads) is None:
        return None
    sizes = list(map(len, spreads))
    players = structure.options.sizes[factors.kinds]
    fixed_cost += _BIT_SECONDS * float(np.dot(players, sizes))
    most_entries = min((share * attempt.seconds - fixed_cost) / _ENTRY_SECONDS, _MOST_ENTRIES)
    attempt.affords(_PLANNING_SECONDS * (factors.terms + len(sizes)))
    planned = plan(sizes, factors.scopes(), most_entries)
    if planned is None or not attempt.affords(fixed_cost + _ENTRY_SECONDS * planned.entries):
        return None

    values = Buckets(planned, factors.tables())
    ways = Buckets(planned, factors.ways())
    choices = [(scope, _maximise(values, ways, scope, attempt)) for scope in planned.scopes]
    fixed = box.low * (factors.variable < 0)[structure.options.kind]
    number = count_arrangements(structure.options, fixed) * math.prod(map(int, ways.take(())))
    return Maxima(factors.counts(_trace_back(choices, attempt.most_kept)), number)


def _maximise(values: Buckets, ways: Buckets, scope: Scope, attempt: Attempt) -> Bools:
    """Which values of the scope's first variable are best, given the others.

    The others get a table of that best, and one of the number of ways to have it.
    """
    total = values.total(scope)
    best = total.max(axis=0)
    values.add(scope[1:], best)
    exact_up_to = EXACT_LIMIT if attempt.scale.exact else 0
    rounded = RELATIVE_TOLERANCE * np.abs(best) * (np.abs(best) > exact_up_to)
    ties = total >= best - np.maximum(attempt.tie_at(0), rounded)
    counted = ways.take(scope)
    most = len(ties) * math.prod(int(part.max()) for part in counted)
    each = ties.astype(np.int64 if most < 2**63 else object)
    for part in counted:
        each *= part.astype(each.dtype)
    summed = np.asarray(each.sum(axis=0), dtype=each.dtype)
    if (summed != 1).any():
        ways.add(scope[1:], summed)
    return ties


def _trace_back(choices: list[tuple[Scope, Bools]], most: int) -> Longs:
    """The values of the variables in up to `most` maximisers."""
    values = np.zeros((1, len(choices)), dtype=np.int64)
    for (variable, *others), ties in reversed(choices):
        is_best = ties[:, *values[:, others].T].reshape(len(ties), -1)
        if len(values) < most and (is_best.sum(axis=0) > 1).any():
            row, value = np.nonzero(np.broadcast_to(is_best.T, (len(values), len(ties))))
            values = values[row[:most]]
            values[:, variable] = value[:most]
        else:
            values[:, variable] = is_best.argmax(axis=0)
    return values
