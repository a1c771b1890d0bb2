"""The paper's Section IV and Fig. 1: fifteen sensors."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

import equisel as es
from equisel.games.families.sensor_coverage import CoverageGame
from equisel.games.game import Game
from equisel.reproduce.claims import Claim, Exhibit, Topic, shown, tentative
from equisel.reproduce.figures import compared, sample_runs
from equisel.reproduce.probes import BOTH, LOGIT, METROPOLIS

_POINTS = 21**2
_RUNS = 20
_CUT = 100
_LONG = 10**6
_COLD, _WARM, _HOT = (T * _POINTS for T in (0.001, 0.004, 0.0096))
_LAYOUT = "The paper's sensors stood elsewhere, at positions that it does not give."


def topic() -> Topic:
    game = es.example("sensor-coverage")
    assert isinstance(game, CoverageGame)
    setting = (
        "The paper gives no positions, so this is another random layout, and only its orders of "
        "magnitude can be expected to match. Unless a line says otherwise, it has radius 5 and "
        "cost 17. Welfare counts grid points. The paper's temperatures fit payoffs that are shares "
        f"of all {_POINTS}, so they are multiplied by that. Where the paper averages runs, the "
        "values here are solved for."
    )
    exhibits = (
        Exhibit("The layout, at its optimum.", partial(game.plot, state=game.optima()[0])),
        Exhibit("Fig. 1(a), as exact laws.", partial(compared, game, _COLD, "time-to-nash")),
        Exhibit("Fig. 1(b), as exact laws.", partial(compared, game, _COLD, "first-equilibrium")),
        Exhibit("Fig. 1(c), the paper's T = 0.001.", partial(sample_runs, game, _COLD, _LONG)),
        Exhibit("Fig. 1(d), the paper's T = 0.004.", partial(sample_runs, game, _WARM, 20_000)),
        Exhibit("Fig. 1(e), the paper's T = 0.0096.", partial(sample_runs, game, _HOT, 5_000)),
    )
    chains = {rule: es.chain(game, rule) for rule in BOTH}
    claims = (*_layout(game), *_short_run(game, chains), *_long_run(game, chains))
    return Topic("Fifteen sensors", setting, claims, exhibits)


def _layout(game: CoverageGame) -> Iterator[Claim]:
    best = game.welfare(game.optima()[0])
    detail = f"The game has {len(game.nash())} Nash equilibria."
    yield tentative("optimum", "Section IV", "The greatest welfare", 247, best, detail, _LAYOUT)
    narrow, wide = (_with_squared_radius(game, square) for square in (15, 15**2))
    (mean, margin), (slower, _), (hasty, _) = (
        _cut_mean(one, es.chain(one, rule))
        for one, rule in ((narrow, LOGIT), (narrow, METROPOLIS), (wide, LOGIT))
    )
    yield tentative(
        "radius",
        "Section IV",
        "Mean steps to Nash for log-linear, with the paper's r = 15",
        43.15,
        mean,
        "Its formula for a footprint bounds the squared distance by r, so the disc has radius "
        f"3.87. The margin for {_RUNS} runs is {margin:.1f}. Metropolis takes {shown(slower)}, "
        "which fits less well than radius 5 does below. The text calls r the radius, but such a "
        f"disc covers most of the field, and the mean is then {shown(hasty)}.",
        _LAYOUT,
        tolerance=margin,
    )


def _with_squared_radius(game: CoverageGame, square: int) -> Game:
    disc = sum(x * x + y * y <= square for x in range(-15, 16) for y in range(-15, 16))
    return es.games.sensor_coverage(game.map.positions, square**0.5, math.ceil(disc / 5), range(21))


def _cut_mean(game: Game, chain: es.Chain) -> tuple[float, float]:
    """The mean time to Nash of a run that is cut off, and the 95% margin of the paper's mean."""
    steps = np.arange(_CUT)
    start = (0,) * len(game.shape)
    going = 1 - es.hitting_curve(chain.at(_COLD), game.nash_mask(), start, steps)
    mean = float(going.sum())
    square = float(going @ (2 * steps + 1))
    return mean, 1.96 * math.sqrt((square - mean**2) / _RUNS)


def _short_run(game: Game, chains: dict[str, es.Chain]) -> Iterator[Claim]:
    nash = game.nash()
    times = {}
    means = []
    spreads = []
    welfare = np.array([game.welfare(state) for state in nash])
    for rule, published in zip(BOTH, (43.15, 63.75), strict=True):
        cold = chains[rule].at(_COLD)
        (mean, margin) = _cut_mean(game, chains[rule])
        times[rule] = es.hitting_time(cold, nash)[game.start]
        yield tentative(
            f"steps to Nash, {rule}",
            "Fig. 1(a)",
            f"Mean steps to Nash for {rule}, with runs cut at {_CUT}",
            published,
            mean,
            f"A mean of {_RUNS} runs is within {margin:.1f} of this 95% of the time. Uncut, the "
            f"mean is {shown(times[rule])}.",
            _LAYOUT,
            tolerance=margin,
        )
        first = es.first_hit(cold, nash, game.start)
        law = np.array([first[state] for state in nash])
        means.append(float(law @ welfare))
        spreads.append(math.sqrt(law @ (welfare - means[-1]) ** 2))
    yield tentative(
        "first to Nash", "Fig. 1(a)", "The rule that settles sooner", LOGIT, _least(times)
    )
    yield tentative(
        "first welfare",
        "Fig. 1(b)",
        "Mean welfare of the first equilibrium, for log-linear and Metropolis",
        [229.6, 230.1],
        means,
        why=_LAYOUT,
        tolerance=1.96 * max(spreads) / math.sqrt(_RUNS),
    )
    yield tentative(
        "first spread",
        "Fig. 1(b)",
        "Its standard deviation, from which the paper infers that Metropolis explores more",
        [8.39, 12.49],
        spreads,
        why="With two actions and little noise, Metropolis makes the moves of log-linear at half "
        f"the pace, ties apart. So the gap may be the luck of {_RUNS} runs, or come of cutting "
        f"them at {_CUT} steps.",
        tolerance=1.96 * max(spreads) / math.sqrt(2 * (_RUNS - 1)),
    )


def _long_run(game: Game, chains: dict[str, es.Chain]) -> Iterator[Claim]:
    best = game.optima()
    cold, warm, hot = (
        {rule: es.hitting_time(chains[rule].at(T), best)[game.start] for rule in BOTH}
        for T in (_COLD, _WARM, _HOT)
    )
    fastest = min(warm.values())
    for key, panel, statement, times, low, high in (
        ("cold", "c", "0.001, the optimum takes over a million steps", cold, _LONG, math.inf),
        ("warm", "d", "0.004, the optimum takes under a million steps", warm, 0, _LONG),
        ("hot", "e", "0.0096, the optimum comes sooner still", hot, 0, fastest),
    ):
        yield tentative(
            key,
            f"Fig. 1({panel})",
            f"At T = {statement}, under both rules",
            True,
            all(low < time < high for time in times.values()),
            f"Mean steps: {_by_rule(times)}.",
            _LAYOUT,
        )
    yield tentative(
        "first to the optimum",
        "Fig. 1(d)",
        "The rule that reaches the optimum sooner at T = 0.004",
        METROPOLIS,
        _least(warm),
        why="The paper shows one run of each, and such times vary as much as their mean.",
    )
    stays = {rule: es.exit_time(chains[rule].at(_HOT), best)[best[0]] for rule in BOTH}
    shares = {rule: es.stationary(chains[rule].at(_HOT))[best[0]] for rule in BOTH}
    yield tentative(
        "stays",
        "Fig. 1(e)",
        "The rule that leaves the optimum sooner at T = 0.0096",
        METROPOLIS,
        _least(stays),
        f"Mean stay: {_by_rule(stays)}. Long-run share of the steps: {_by_rule(shares)}.",
        "The paper shows one run of each. By its own Eq. 6 the rules spend the same share of "
        "their time at the optimum, and Metropolis wastes half of its proposals.",
    )


def _least(values: dict[str, float]) -> str:
    return min(values, key=values.__getitem__)


def _by_rule(values: dict[str, float]) -> str:
    return " and ".join(f"{shown(value)} for {rule}" for rule, value in values.items())
