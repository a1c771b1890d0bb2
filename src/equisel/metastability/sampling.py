"""A mean passage time and its interval, from trials of splitting."""

import math
from typing import TypeVar

import numpy as np

from equisel.estimate import Estimate
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.metastability import reading
from equisel.metastability.channels import WHOLE_GAME, find_channels
from equisel.metastability.interactions import interactions
from equisel.metastability.landscape import Landscape
from equisel.metastability.memory import Memory
from equisel.metastability.position import digests_of, new_position
from equisel.metastability.rates import BANDS, new_rates
from equisel.metastability.splitting import Splitting
from equisel.metastability.trail import new_trail
from equisel.metastability.walker import Walker
from equisel.numerics.arrays import Floats
from equisel.numerics.random import stream

SLOWER_AT_MOST = 10.0
"""An allowance: so many times the mean, for the time to a better state from one not followed."""
_MOST_BYTES = 2**31
_MOST_NODES = 2**24
# Student's interval is taken at 98%, to allow for skew.
_TAIL = 0.01
_FEWEST_TRIALS = 5
_WIDEST_ERROR = 0.4

Chance = TypeVar("Chance", float, Floats)


def sampled_time(
    chain: Chain,
    start: State,
    targets: list[State] | None,
    temperature: float,
    slowest: float,
    generator: np.random.Generator,
    seconds: float,
) -> Estimate | None:
    """None where the method does not apply, or nothing arrived. Erratic trials give no ends."""
    moves = chain.moves()
    table = reading.table_by_player(chain, moves)
    game = reading.game_of_players(chain)
    if table is None or game is None or 4 * BANDS * len(table.costs) > _MOST_BYTES:
        return None
    origin = game.states.encode(start)
    beta = moves.scale.beta(temperature)
    graph = interactions(game) if reading.reads_own_gains(chain) else None
    channels = WHOLE_GAME
    if targets is None and graph is not None:
        land = Landscape(game, origin, seconds / 3)
        channels = find_channels(land, graph, beta, reading.clock_spread(chain))
        seconds -= seconds / 3 - max(land.seconds, 0)
        # The search for channels has looked for ties, and they carry their own allowances.
        slowest = slowest if channels is WHOLE_GAME else SLOWER_AT_MOST
    better = -reading.tolerance_at(game, start) if targets is None else -math.inf
    goals = np.sort(digests_of(origin, [game.states.encode(goal) for goal in targets or ()]))
    room = int(min(2**18 + 1e6 * seconds, _MOST_NODES))
    samples = []
    rate = 0.0
    for number, free in enumerate(channels.players):
        # The lowest channels matter most.
        share = seconds / np.sum((number + 1) / np.arange(number + 1, len(channels.players) + 1))
        seconds -= share
        rates = new_rates(new_position(table.play, origin), table, beta, graph, free)
        draws = stream(int(generator.integers(2**62)))
        walker = Walker(rates, new_trail(len(origin), room), Memory(), draws, goals, float(better))
        trials = np.array(Splitting(walker, generator, share, game.payoff_seconds(), rate).trials())
        samples.append(trials.T)
        rate += float(trials[:, 1].sum() / trials[:, 0].sum()) if trials[:, 0].any() else 0.0

    count = samples[0].shape[1]
    if rate == 0:
        return None
    if count < _FEWEST_TRIALS:
        return Estimate(1 / rate, 0.0, math.inf, count)
    most = _rate_interval([(arrived + left, steps) for steps, arrived, left in samples])[1]
    chances = [(least_chance(arrived, left, slowest), steps) for steps, arrived, left in samples]
    least = _rate_interval(chances)[0]
    high = channels.slower / least if least > 0 else math.inf
    return Estimate(1 / rate, 1 / most / channels.faster, high, count)


def least_chance(arrived: Chance, left: Chance, slowest: float) -> Chance:
    """What an excursion's steps are divided by, for the most that the mean time m can be.

    It solves ``m * (arrived + left) = steps + left * (the mean from what was left)``, and that
    last mean is at most `slowest` times m.
    """
    return arrived - left * (slowest - 1) if slowest < math.inf else 0.0 * arrived


def _rate_interval(samples: list[tuple[Floats, Floats]]) -> tuple[float, float]:
    """For a sum of ratios of mean chances to mean steps, on the scale of logarithms."""
    from scipy.special import stdtrit

    rates = [float(chances.sum() / steps.sum()) for chances, steps in samples]
    if (rate := sum(rates)) <= 0:
        return 0.0, math.inf
    variance = 0.0
    for own, (chances, steps) in zip(rates, samples, strict=True):
        misses = (chances - steps * own) / steps.mean() / rate
        variance += np.var(misses, ddof=1) / len(steps) if len(steps) > 1 else (own / rate) ** 2
    error = math.sqrt(variance)
    # Where a few trials carry the sums, their spread tells nothing.
    if error > _WIDEST_ERROR:
        return 0.0, math.inf
    factor = math.exp(error * stdtrit(len(samples[0][0]) - 1, 1 - _TAIL) + 1e-9)
    return rate / factor, rate * factor
