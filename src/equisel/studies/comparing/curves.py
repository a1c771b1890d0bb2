"""A comparison over time and over temperature: solved for where that is quick, else simulated."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from equisel.errors import TooLargeError
from equisel.estimate import Estimate
from equisel.markov.finite_noise.evolution import expectations, hitting_curve
from equisel.markov.finite_noise.powers import squaring_seconds
from equisel.markov.finite_noise.stepping import TRIAL_SECONDS, step_seconds
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import LabelledStates
from equisel.numerics.arithmetic import PLAIN
from equisel.numerics.arrays import Bools, Floats
from equisel.numerics.budget import patience, require_time
from equisel.simulation import intervals
from equisel.simulation.plan import MOST_STEPS
from equisel.simulation.runs import Runs
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.result import Comparison
from equisel.studies.comparing.solved import mean_time
from equisel.studies.defaults import choose_temperature
from equisel.studies.setting import starting_at
from equisel.studies.trials import Trials, Until, round_steps

_T = TypeVar("_T")
_PATIENCE_SECONDS = 4.0
_POINTS = 60
_SMALL_CHAIN = 600
_LONGEST_STAY = 4000
_STAYS = 100
# A line needs fewer runs than a printed figure, and a point on a logarithmic axis fewer still.
_LINE_RUNS = 200
_POINT_RUNS = 12
# The share of the comparison's patience that one simulated line may take.
_LINE_SHARE = 1 / 60
# Runs that go on to the optimum get the work of this many lines each, and most need far less.
_LATE_LINES = 8
# With more, the runs seldom meet the same traps, and cost several times what is counted.
_FEW_EQUILIBRIA = 64
_LONGEST_TIME = 1e60
# A line goes on to this many times a mean time.
_PAST = 5
_INVERSE_TEMPERATURES = (0.2, 0.4, 0.7, 1, 1.5, 2)
# Seconds for each move to build a chain at a new temperature, and to find a method for it.
_SETUP_TERM = 3e-7
# A law is flat to twelve digits only once all but exp(-25) of the players have revised.
_SETTLING_ROUNDS = 25


class Curve(NamedTuple):
    """Values at numbers of steps. An estimate has the ends of its 95% interval."""

    times: Floats
    values: Floats
    low: Floats | None = None
    high: Floats | None = None


def welfare_over_time(comparison: Comparison, outcome: Outcome) -> tuple[Curve, Floats]:
    """The mean welfare or, in a game too large to list, the median; and its standard deviation."""
    game = comparison.game
    times = _times(_span(comparison))

    def solve(P: MarkovChain) -> tuple[Curve, Floats]:
        _require_hope(P, times[-1], _SETTLING_ROUNDS * round_steps(game, outcome.rule))
        shortfall = comparison.best_welfare - game.welfares()
        mean, square = expectations(P, game.start, times, [shortfall, shortfall**2]).T
        spread = np.sqrt(np.maximum(square - mean**2, 0))
        return Curve(times, comparison.best_welfare - mean), spread

    def estimate() -> tuple[Curve, Floats]:
        runs = _line_runs(comparison, outcome, times, None)
        welfare = runs.recorded["welfare"]
        bounds = comparison.yardstick.bounds
        if comparison.listed:
            return Curve(runs.times, *intervals.mean_interval(welfare, bounds)), welfare.std(axis=0)
        medians = [intervals.quantile_of(column, 0.5, bounds) for column in welfare.T]
        return _curve(runs.times, medians), welfare.std(axis=0)

    early = _either(outcome, solve, estimate)
    is_known = all(x.time_to_optimum and x.time_to_optimum.exact for x in comparison.outcomes)
    last = _past(comparison, "time_to_optimum") if is_known and not comparison.horizon else 0
    if last > _PAST * times[-1] and np.count_nonzero(game.nash_mask()) <= _FEW_EQUILIBRIA:
        return _carried_on(comparison, outcome, *early, last)
    return early


def _carried_on(
    comparison: Comparison, outcome: Outcome, curve: Curve, spread: Floats, last: float
) -> tuple[Curve, Floats]:
    """The mean welfare from there towards `last`, by runs that skip their waits in traps."""
    trials = _trials(comparison)
    times = _times(last)
    each = _LATE_LINES * trials.seconds / _LINE_RUNS
    seed = trials.new_seed()
    runs = trials.run(outcome.rule, comparison.T, times[-1], _LINE_RUNS, seed, None, each, times)
    is_late = (runs.times > curve.times[-1]) & (runs.times <= runs.steps.min())
    if not is_late.any():
        return curve, spread
    welfare = runs.recorded["welfare"][:, is_late]
    late = runs.times[is_late], *intervals.mean_interval(welfare, comparison.yardstick.bounds)
    early = (curve.values if part is None else part for part in curve)
    return Curve(*map(np.append, early, late)), np.append(spread, welfare.std(axis=0))


def arrival_at_nash(comparison: Comparison, outcome: Outcome) -> Curve:
    """The chance of having reached an equilibrium."""
    game = comparison.game
    times = _times(_nash_span(comparison))

    def solve(P: MarkovChain) -> Curve:
        mean = outcome.time_to_nash.value if outcome.time_to_nash else math.inf
        _require_hope(P, times[-1], mean if mean < math.inf else 0)
        return Curve(times, hitting_curve(P, game.nash_mask(), game.start, times))

    def estimate() -> Curve:
        runs = _line_runs(comparison, outcome, times, "nash")
        early = times[times <= runs.steps[~runs.stopped].min(initial=math.inf)]
        return _shares(early, runs.stopped[:, None] & (runs.steps[:, None] <= early))

    return _either(outcome, solve, estimate)


def stay_at_optimum(comparison: Comparison, outcome: Outcome) -> Curve:
    """The chance that play which starts at the best state has not yet left the best welfare."""
    best = comparison.yardstick

    def solve(played: MarkovChain) -> Curve:
        inside = played.states.mask(best.mask)
        P = _until_leaving(played, inside)
        start = int(inside[: played.states.index(best.state)].sum())
        outside = np.arange(P.size) == P.size - 1
        mean = mean_time(P, outside, start).value
        times = _times(min(10 * mean, _LONGEST_TIME) if mean < math.inf else 1000)
        return Curve(times, 1 - hitting_curve(P, outside, start, times))

    def estimate() -> Curve:
        game = starting_at(best.game, best.state)
        trials = Trials(replace(best, game=game), 0.0, comparison.seed)
        # Welfare is recorded at every step, and a step of a large game takes time to score.
        steps = int(np.clip(2 * 10**7 / (_STAYS * game.states.players), 10, _LONGEST_STAY))
        every_step = np.arange(steps + 1.0)
        runs = trials.run(outcome.rule, comparison.T, steps, _STAYS, 0, times=every_step)
        stayed = np.minimum.accumulate(best.has_come(runs.recorded["welfare"], 1.0), axis=1)
        times = _times(steps)
        return _shares(times, stayed[:, times.astype(int)])

    return _either(outcome, solve, estimate)


def time_against_temperature(comparison: Comparison, outcome: Outcome) -> dict[float, Estimate]:
    """The steps to the optimum, at temperatures around the comparison's.

    They are means or, in a game too large to list, medians.
    """
    if not outcome.rule.has_temperature:
        return {}
    game = comparison.game
    centre = comparison.T
    if not 0 < centre < math.inf:
        outcomes = comparison.outcomes
        centre = choose_temperature(game, [x.rule for x in outcomes], [x.chain for x in outcomes])
    known = outcome.time_to_optimum if comparison.listed else outcome.median_time_to_optimum
    # Finding out that a solve is too long takes seconds, and the comparison has found out.
    solvable = known is None or known.exact
    times = {}
    for temperature in (centre / share for share in _INVERSE_TEMPERATURES):
        if temperature == comparison.T and known is not None:
            times[temperature] = known
            continue

        def solve(_: MarkovChain, T: float = temperature) -> Estimate:
            assert outcome.chain is not None
            require_time(len(outcome.chain.graph.targets) * _SETUP_TERM, "setting up this solve")
            return mean_time(outcome.chain.at(T), comparison.yardstick.mask, game.start)

        def estimate(T: float = temperature) -> Estimate:
            trials = _trials(comparison)
            goal = {"welfare": comparison.best_welfare}
            each = 2 * trials.seconds / (_POINT_RUNS * len(_INVERSE_TEMPERATURES))
            seed = trials.new_seed()
            runs = trials.run(outcome.rule, T, MOST_STEPS, _POINT_RUNS, seed, goal, each)
            return runs.mean_steps if comparison.listed else runs.median_steps

        times[temperature] = _either(outcome, solve, estimate) if solvable else estimate()
    return times


def _either(outcome: Outcome, solve: Callable[[MarkovChain], _T], estimate: Callable[[], _T]) -> _T:
    if outcome.played is not None:
        with patience(_PATIENCE_SECONDS), suppress(TooLargeError):
            return solve(outcome.played)
    return estimate()


def _require_hope(P: MarkovChain, last: float, settling: float) -> None:
    """Refuse at once a line that is too long to follow, and takes `settling` steps to go flat."""
    each = step_seconds(len(P.targets) + P.size, PLAIN)
    if settling * each > TRIAL_SECONDS:
        require_time(min(last * each, squaring_seconds(P.size, PLAIN)), "following this line")


def _trials(comparison: Comparison) -> Trials:
    return Trials(comparison.yardstick, _LINE_SHARE * comparison.patience, comparison.seed)


def _line_runs(comparison: Comparison, outcome: Outcome, times: Floats, until: Until) -> Runs:
    """Runs through as many of the times as one line may cost. With no `until`, they record."""
    trials = _trials(comparison)
    rule = outcome.rule
    early = times[times <= trials.affordable_steps(rule, trials.seconds / _POINT_RUNS)]
    affordable = trials.seconds / trials.run_seconds(rule, early[-1])
    count = int(np.clip(affordable, _POINT_RUNS, _LINE_RUNS))
    seed = trials.new_seed()
    return trials.run(
        rule, comparison.T, early[-1], count, seed, until, times=None if until else early
    )


def _span(comparison: Comparison) -> float:
    """The horizon; or past the optimum where that is cheap, and else well past the equilibrium."""
    if comparison.horizon:
        return comparison.horizon
    if all(x.chain and x.chain.states.size <= _SMALL_CHAIN for x in comparison.outcomes):
        return max(_nash_span(comparison), _past(comparison, "time_to_optimum"))
    return 2 * _nash_span(comparison)


def _nash_span(comparison: Comparison) -> float:
    return max(_past(comparison, "time_to_nash"), 10 * comparison.game.states.players)


def _past(comparison: Comparison, figure: str) -> float:
    measures = (outcome.measures()[figure] for outcome in comparison.outcomes)
    means = [measure.value for measure in measures if measure and measure.log < math.inf]
    return min(_PAST * max(means, default=0), _LONGEST_TIME)


def _times(last: float) -> Floats:
    return np.unique(np.rint(np.geomspace(1, float(max(last, 2)), _POINTS)))


def _shares(times: Floats, happened: Bools) -> Curve:
    """`happened` is by run and time."""
    counts = happened.sum(axis=0).tolist()
    return _curve(times, [intervals.proportion_of(count, len(happened)) for count in counts])


def _curve(times: Floats, estimates: list[Estimate]) -> Curve:
    return Curve(times, *np.array([(x.value, *x.ends) for x in estimates]).T)


def _until_leaving(P: MarkovChain, inside: Bools) -> MarkovChain:
    """The chain on the states inside, and one last state that stands for all the others."""
    count = int(inside.sum())
    moves = np.repeat(inside, P.graph.degrees)
    node = np.where(inside, np.cumsum(inside) - 1, count)
    pairs = np.repeat(node[inside], P.graph.degrees[inside]) * (count + 1) + node[P.targets[moves]]
    pairs, merged = np.unique(pairs, return_inverse=True)
    log_moves = np.full(len(pairs), -np.inf)
    np.logaddexp.at(log_moves, merged, P.log_moves[moves])
    starts = np.searchsorted(pairs, np.arange(count + 2) * (count + 1))
    targets = (pairs % (count + 1)).astype(np.int32)
    states = LabelledStates(range(count + 1))
    log_stay = np.append(P.log_stay[inside], 0.0)
    return MarkovChain.from_logs(states, starts, targets, log_moves, log_stay)
