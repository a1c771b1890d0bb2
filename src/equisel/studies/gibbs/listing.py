"""The Gibbs law from every state's potential."""

import math
from functools import partial

import numpy as np

from equisel.estimate import Estimate
from equisel.games.game import Game
from equisel.games.space import GameSpace
from equisel.games.structure import Options
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.ticks import Scale
from equisel.studies.gibbs.result import Gibbs

_BATCH = 2**16


def by_listing(game: Game, T: float) -> Gibbs:
    from scipy.special import logsumexp

    states = game.states
    options = Options.of(states)
    ticks, scale = game.objective_ticks("potential")
    top = float(ticks.max())
    batches = np.split(np.arange(states.size), range(_BATCH, states.size, _BATCH))
    logs = log_weights(ticks - top, scale, T)
    if options.kinds is None:
        counts = (states.vectors(batch) for batch in batches)
        logs += np.concatenate([log_arrangements(rows, options.sizes) for rows in counts])
    total = float(logsumexp(logs))
    masses = np.exp(logs - total)
    shares = sum(on_options(options, states.vectors(batch), masses[batch]) for batch in batches)
    return Gibbs(
        game,
        T,
        method="listing",
        log_partition=scale.value(top) / T + total,
        mean_potential=scale.value(float(masses @ ticks)),
        mean_welfare=float(masses @ game.welfares()),
        _at_optimum=Estimate.from_log(float(logsumexp(logs[game.optimum_mask()])) - total),
        _options=options,
        _shares=np.array([shares]),
        _sampler=partial(_draw, states, masses),
    )


def log_weights(below_top: Floats, scale: Scale, T: float) -> Floats:
    """For potentials in ticks, less the greatest. A tie weighs 1 however low the temperature."""
    return np.where(below_top < -scale.tolerance, below_top, 0.0) * scale.beta(T)


def log_arrangements(counts: Ints | Longs, sizes: Longs) -> Floats:
    """By row of counts: the log of the number of profiles that have them."""
    from scipy.special import gammaln

    return sum(math.lgamma(size + 1) for size in sizes) - gammaln(counts + 1.0).sum(axis=1)


def on_options(options: Options, vectors: Ints, weights: Floats) -> Floats:
    """By option: the share of its kind's players on it, summed over the weighted states."""
    if options.kinds is None:
        return weights @ vectors / options.sizes[options.kind]
    played = options.starts[options.kinds] + vectors
    players = np.bincount(played.ravel(), np.repeat(weights, played.shape[1]), len(options))
    return players / options.sizes[options.kind]


def _draw(states: GameSpace, masses: Floats, count: int, generator: np.random.Generator) -> Ints:
    return states.vectors(generator.choice(len(masses), count, p=masses / masses.sum()))
