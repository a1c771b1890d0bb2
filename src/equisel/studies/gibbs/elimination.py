"""The Gibbs law by variable elimination, where the graph of a game's local terms is narrow.

Summing out a variable leaves its law given the neighbours that remain, and a new term on those.
Going back through the variables then gives exact samples, and the joint law of each with its
neighbours. On the path x - y - z: summing out x leaves P(x | y), then y leaves P(y | z), and z
leaves P(z). So P(y, z) = P(y | z) P(z), and P(x, y) = P(x | y) P(y).
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from equisel.estimate import Estimate
from equisel.games.game import Game
from equisel.games.structure import Options, Structure
from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.optimisation.box import confine
from equisel.optimisation.buckets import Buckets, Plan, Scope, Table, plan
from equisel.optimisation.factors import Factors
from equisel.simulation.intervals import mean_of
from equisel.studies.gibbs.listing import log_arrangements, log_weights
from equisel.studies.gibbs.result import Gibbs
from equisel.studies.yardstick import welfare_ticks

_VARIABLE_SECONDS, _TERM_SECONDS, _ENTRY_SECONDS = 4e-4, 6e-5, 2e-7
_MOST_ENTRIES = 2**27
_WELFARE_SAMPLES = 2000


def by_elimination(game: Game, T: float, seconds: float, seed: int) -> Gibbs | None:
    """None if the game declares no structure, or it is too wide for the budget."""
    structure = game.structure("potential")
    if structure is None or structure.is_well_mixed:
        return None
    factors = Factors(*confine(structure, None))
    judged = _welfare_factors(game, structure)
    seconds -= _VARIABLE_SECONDS * len(factors.kinds) + _TERM_SECONDS * factors.terms
    if seconds <= 0 or factors.spreads is None:
        return None
    sizes = list(map(len, factors.spreads))
    scopes = [*factors.scopes(), *(judged.scopes() if judged else ())]
    planned = plan(sizes, scopes, min(seconds / _ENTRY_SECONDS, _MOST_ENTRIES))
    if planned is None:
        return None

    potential = list(factors.tables())
    players = structure.options.sizes[factors.kinds, np.newaxis]
    ways = list(map(log_arrangements, factors.spreads, players))
    top, log, laws = _sum_out(game, T, planned, potential, ways, None)
    welfare = list(judged.tables()) if judged else []
    terms = Buckets(planned, potential), Buckets(planned, welfare)
    means = []
    counts = factors.box.low.astype(np.float64)
    for scope, joint in _joint_laws(laws):
        means.append([(joint * term.total(scope)).sum() for term in terms])
        law = _marginal(joint, scope, scope[:1])
        counts[factors.open_options[scope[0]]] += law @ factors.spreads[scope[0]]
    mean_ticks, mean_worth = map(math.fsum, np.reshape(means, (-1, 2)).T)
    sampler = partial(_draw, factors, laws)
    mean_welfare: float | Estimate
    if judged is None:
        ticks = welfare_ticks(game, sampler(_WELFARE_SAMPLES, np.random.default_rng(seed)))
        mean_welfare = mean_of(game.welfare_scale.value(ticks), game.welfare_range())
        at_optimum = None
    else:
        mean_welfare = game.welfare_scale.value(_constant(judged, welfare) + mean_worth)
        best_top, best_log, _ = _sum_out(game, T, planned, potential, ways, welfare)
        loss = log_weights(best_top - top, game.scale, T)
        at_optimum = Estimate.from_log(min(float(loss + best_log - log), 0.0))
    constant = _constant(factors, potential)
    options = structure.options
    return Gibbs(
        game,
        T,
        method="variable elimination",
        log_partition=game.scale.value(constant + float(top)) / T + float(log),
        mean_potential=game.scale.value(constant + mean_ticks),
        mean_welfare=mean_welfare,
        _at_optimum=at_optimum,
        _options=options,
        _shares=np.array([counts / options.sizes[options.kind]]),
        _sampler=sampler,
    )


def _sum_out(
    game: Game,
    T: float,
    planned: Plan,
    potential: list[Table],
    ways: list[Floats],
    welfare: list[Table] | None,
) -> tuple[Floats, Floats, list[Table]]:
    """The weight of all states or, with `welfare`, of those that have most of it.

    A weight is exp(ticks / T + log), and is returned as those two: apart, the ticks stay exact.
    For all states there follows the law of each scope's first variable, given the others. `ways`
    is by variable: the log of the number of profiles that each value stands for.
    """
    ticks = Buckets(planned, potential)
    logs = Buckets(planned, (((variable,), log) for variable, log in enumerate(ways)))
    welfares = Buckets(planned, welfare or ())
    laws = []
    for scope in planned.scopes:
        gains = ticks.total(scope)
        is_kept: Bools | bool = True
        if welfare is not None:
            worth = welfares.total(scope)
            best = worth.max(axis=0)
            welfares.add(scope[1:], best)
            is_kept = worth >= best - game.welfare_scale.tolerance
        top = gains.max(axis=0, where=is_kept, initial=-math.inf)
        log = logs.total(scope) + log_weights(gains - top, game.scale, T)
        log = np.where(is_kept, log, -math.inf)
        largest = log.max(axis=0)
        weights = np.exp(log - largest)
        total = weights.sum(axis=0)
        ticks.add(scope[1:], top)
        logs.add(scope[1:], largest + np.log(total))
        if welfare is None:
            laws.append((scope, weights / total))
    return ticks.total(()), logs.total(()), laws


def _joint_laws(laws: list[Table]) -> Iterator[Table]:
    """The law of each whole scope, the last first."""
    below: dict[Scope, list[Scope]] = defaultdict(list)
    for scope, _ in laws:
        below[scope[1:2]].append(scope)
    given: dict[Scope, Floats] = {}
    for scope, law in reversed(laws):
        joint = law * given.pop(scope, 1.0)
        for child in below[scope[:1]]:
            given[child] = _marginal(joint, scope, child[1:])
        yield scope, joint


def _marginal(joint: Floats, scope: Scope, kept: Scope) -> Floats:
    others = tuple(axis for axis, variable in enumerate(scope) if variable not in kept)
    return joint.sum(axis=others)


def _welfare_factors(game: Game, potential: Structure) -> Factors | None:
    """The welfare's terms, if they are on the same variables as the potential's."""
    welfare = game.structure("welfare")
    if welfare is None or welfare.is_well_mixed:
        return None
    if not np.array_equal(np.asarray(welfare.options.kinds), np.asarray(potential.options.kinds)):
        return None
    return Factors(*confine(welfare, None))


def _constant(factors: Factors, tables: list[Table]) -> float:
    """What the tables leave out of the objective."""
    (counts,) = factors.counts(np.zeros((1, len(factors.kinds)), dtype=np.int64))
    return factors.structure.value(counts) - math.fsum(x.flat[0] for _, x in tables)


def _draw(factors: Factors, laws: list[Table], count: int, generator: np.random.Generator) -> Ints:
    values = np.zeros((count, len(laws)), dtype=np.int64)
    for scope, law in reversed(laws):
        draws = generator.random(count)
        if scope[1:]:
            below = law[:-1, *values[:, scope[1:]].T].cumsum(axis=0)
            values[:, scope[0]] = (below <= draws).sum(axis=0)
        else:
            values[:, scope[0]] = law[:-1].cumsum().searchsorted(draws, side="right")
    options = factors.structure.options
    return np.array([_arranged(options, counts, generator) for counts in factors.counts(values)])


def _arranged(options: Options, counts: Longs, generator: np.random.Generator) -> Ints:
    """A uniformly drawn state with these counts."""
    vector = options.vector(counts)
    if options.kinds is not None and options.sizes.max() > 1:
        shuffled = np.lexsort((generator.random(len(vector)), options.kinds))
        vector[shuffled] = vector[np.argsort(options.kinds, kind="stable")]
    return vector
