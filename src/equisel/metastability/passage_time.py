"""Mean passage times far beyond the reach of plain runs."""

import math
import sys
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from equisel.errors import TooLargeError
from equisel.estimate import Estimate
from equisel.markov.chain import Chain, require_chain
from equisel.markov.finite_noise.passage import hitting_time
from equisel.markov.moves import Key, Moves
from equisel.markov.states import State, States
from equisel.markov.zero_noise.stability import stability
from equisel.metastability import reading
from equisel.metastability.sampling import SLOWER_AT_MOST, least_chance, sampled_time
from equisel.metastability.truncation import Truncated, Truncation
from equisel.numerics.arrays import Bools
from equisel.numerics.budget import allowed_seconds, patience
from equisel.numerics.logs import exp_or_inf
from equisel.validation import Seed, seed_of, temperature_of

_SECONDS = 10.0
_MOST_LISTED_BYTES = 2**31


@dataclass(frozen=True, repr=False)
class PassageTime(Estimate):
    """What `passage_time` returns: an `Estimate` whose `low` and `high` are always numbers.

    Attributes
    ----------
    method : {"exact", "splitting", "truncation"}

    Examples
    --------
    >>> time = es.passage_time(es.example("nine-states"), "d", None, T=0.1)
    >>> time.method, time.low == time.high
    ('exact', True)
    """

    method: str = "exact"

    @property
    def exact(self) -> bool:
        return self.method == "exact"

    @classmethod
    def from_log(cls, log: float) -> "PassageTime":
        value = exp_or_inf(log)
        return cls(value, value, value, exact_log=log)


def passage_time(
    chain: Chain, start: State, targets: States | None, T: float, seed: Seed = None
) -> PassageTime:
    """The mean steps from a state to any of the targets, however many those are.

    It is exact where the chain can be solved. Otherwise a rule without memory and with one reviser
    lists nothing, and the result is an estimate with a 95% interval. Its upper end is infinite
    where a deep trap that was never seen could hold most of the mean. `patience` sets the work,
    which is about 10 s at most by default.

    Parameters
    ----------
    chain : Chain
    start : state
    targets : state, collection of states, mask or None
        None stands for all better states, as in `escape`, and gives how long a trap holds.
    T : float
        The temperature.
    seed : int or numpy.random.Generator, optional

    Returns
    -------
    PassageTime
        An `Estimate`, with `value`, `log`, `low` and `high`.

    Examples
    --------
    >>> es.passage_time(es.example("nine-states"), "d", None, T=0.1)
    2.07402e22
    """
    require_chain(chain, "passage_time")
    temperature = temperature_of(T, None)
    generator = np.random.default_rng(seed_of(seed))
    wanted = reading.read_targets(chain, targets)
    moves = chain.moves()
    origin = moves.key(start)
    keys = set(map(moves.key, wanted or ()))
    if origin in keys:
        return PassageTime.from_log(-math.inf)
    seconds = allowed_seconds(_SECONDS)
    if chain.states.size * max(moves.row_bytes, 60) <= _MOST_LISTED_BYTES:
        with patience(seconds), suppress(TooLargeError):
            return _solved(chain, start, wanted, temperature)

    slowest = _slowest(chain, moves, start, wanted)
    truncation = _truncation(chain, moves, start, keys, temperature)
    if chain.states.size < seconds / (2e-4 + 8 * moves.row_seconds):
        return _of_truncation(truncation.solve(seconds), slowest)
    sampled = sampled_time(chain, start, wanted, temperature, slowest, generator, 0.8 * seconds)
    if sampled is not None and sampled.ends[1] < math.inf and sampled.ends[0] > 0:
        return PassageTime(sampled.value, *sampled.ends, sampled.samples, method="splitting")
    solved = _of_truncation(truncation.solve(seconds * (0.2 if sampled else 0.5)), slowest)
    if sampled is None or solved.ends[1] < math.inf or solved.exact:
        return solved
    low = max(sampled.ends[0], solved.ends[0])
    return PassageTime(max(sampled.value, low), low, math.inf, sampled.samples, method="splitting")


def _solved(chain: Chain, start: State, wanted: list[State] | None, T: float) -> PassageTime:
    mask = _better_states(chain, start) if wanted is None else chain.states.mask(wanted)
    if not mask.any():
        return PassageTime.from_log(math.inf)
    logs = np.asarray(hitting_time(chain.at(T), mask).full.log)
    return PassageTime.from_log(float(logs[chain.states.index(start)]))


def _better_states(chain: Chain, start: State) -> Bools:
    scale = chain.graph.scale
    slack = reading.SUMMED_ROUNDINGS * scale.tolerance
    place = chain.states.index(start)
    if reading.gibbs_game(chain, start) and (potential := chain.potential()) is not None:
        return potential > potential[place] + slack
    heights = np.asarray(stability(chain).height.full)
    return heights < heights[place] - scale.value(slack)


def _slowest(chain: Chain, moves: Moves, start: State, wanted: list[State] | None) -> float:
    """How many times longer than from the start the passage may take from a state not followed."""
    if wanted is None:
        # Exact payoffs often tie. A tied state that play seldom enters is as seldom left, so it
        # adds to the mean at any temperature, however high the barrier between.
        return math.inf if moves.scale.exact else SLOWER_AT_MOST
    return 1.0 if reading.is_slowest_start(chain, start, wanted) else math.inf


def _truncation(chain: Chain, moves: Moves, start: State, keys: set[Key], T: float) -> Truncation:
    if keys:
        return Truncation(moves, moves.key(start), keys.__contains__, T, 0.0)
    game = reading.gibbs_game(chain, start)
    if game is None:
        raise TooLargeError(
            "the chain is too large to solve, and only under a Gibbs rule are the better states "
            "known without that; give targets, such as the end of the path from escape"
        )
    is_better = reading.beats(game, start)
    seconds = 1e-4 + 3e-6 * len(game.shape)
    return Truncation(moves, moves.key(start), lambda key: is_better(moves.state(key)), T, seconds)


def _of_truncation(found: Truncated, slowest: float) -> PassageTime:
    if found.left == -math.inf:
        return PassageTime.from_log(found.steps)
    low = min(exp_or_inf(found.steps) * (1 - 1e-9), sys.float_info.max)
    is_cut_short = found.arrived < found.left
    log = found.steps if is_cut_short else found.steps - found.arrived
    share = least_chance(math.exp(found.arrived), math.exp(found.left), slowest)
    high = exp_or_inf(found.steps - math.log(share) + 1e-9) if share > 0 else math.inf
    value = exp_or_inf(log)
    beyond = log if value == math.inf else None
    return PassageTime(value, low, high, 0, 0, is_cut_short, beyond, "truncation")
