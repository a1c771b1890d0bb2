"""Figures of a comparison: one line for each rule."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from equisel.errors import InputError
from equisel.estimate import Estimate
from equisel.formatting import format_log, format_number
from equisel.numerics.arrays import Floats
from equisel.plot.canvas import (
    FAINT,
    GUIDE,
    Canvas,
    drawing,
    line_styles,
    plain,
    round_ticks,
    steps_axis,
)
from equisel.studies.comparing import curves
from equisel.studies.comparing.curves import Curve
from equisel.studies.comparing.outcome import MOST_LISTED, Outcome
from equisel.studies.comparing.result import Comparison
from equisel.studies.side_by_side import side_by_side
from equisel.studies.yardstick import Yardstick

_T = TypeVar("_T")
_DECADES = 6


@drawing(Comparison, "welfare")
def welfare(comparison: Comparison, canvas: Canvas) -> None:
    axes = canvas.axes(title="Welfare over time", ylabel="welfare")
    drawn = []
    for (curve, spread), style in _each(comparison, curves.welfare_over_time):
        band = np.clip([curve.values - spread, curve.values + spread], *comparison.yardstick.bounds)
        axes.fill_between(curve.times, *band, color=style["color"], alpha=0.13, lw=0)
        drawn.append(_line(axes, curve, style))
    axes.axhline(comparison.best_welfare, label=comparison.yardstick.name, **GUIDE)
    round_ticks(axes.yaxis)
    average = "means" if comparison.listed else "medians"
    note = f"Lines are {average}, and pale bands one standard deviation."
    _finish(canvas, axes, drawn, note)


@drawing(Comparison, "gap")
def gap(comparison: Comparison, canvas: Canvas) -> None:
    """The shortfall from the best, on a scale that shows the last per cent too."""
    best = comparison.yardstick
    axes = canvas.axes(height=4.4, title=f"The gap to {best.name}", ylabel="welfare still to gain")
    drawn = []
    for (curve, _), style in _each(comparison, curves.welfare_over_time):
        ends = [None if end is None else _gaps(best, end) for end in (curve.high, curve.low)]
        drawn.append(_line(axes, Curve(curve.times, _gaps(best, curve.values), *ends), style))
    marked = _mark_alternatives(axes, comparison)
    _gap_axis(axes, np.concatenate([marked, *(curve.values for curve in drawn)]))
    note = f"Lines are {'means' if comparison.listed else 'medians'}"
    has_temperature = any(outcome.rule.has_temperature for outcome in comparison.outcomes)
    note += (
        f" at temperature {format_number(comparison.T)}" * has_temperature + "; lower is better."
    )
    note += " Marks show the end of play at other noise." * bool(marked)
    _finish(canvas, axes, drawn, note)
    axes.set_xmargin(0.03 * bool(marked))


def _gaps(best: Yardstick, welfares: Floats) -> Floats:
    return np.array([best.shortfall(Estimate(welfare)).value for welfare in welfares])


def _mark_alternatives(axes: Axes, comparison: Comparison) -> list[float]:
    """The gap at the horizon under each rule's best constant temperature, and under cooling."""
    gaps: list[float] = []
    for cools, marker, label in ((False, "s", "best temperature"), (True, "*", "best cooling")):
        look: Any = {"marker": marker, "ms": 11 if cools else 6, "ls": ""}
        before = len(gaps)
        for outcome, style in _styled(comparison):
            for other in outcome.alternatives:
                if other.cools == cools and other.median_welfare and comparison.horizon:
                    gaps.append(comparison.yardstick.shortfall(other.median_welfare).value)
                    axes.plot(comparison.horizon, gaps[-1], color=style["color"], **look)
        if len(gaps) > before:
            axes.plot([], [], color=FAINT, label=label, **look)
    return gaps


def _gap_axis(axes: Axes, gaps: Floats) -> None:
    """Logarithmic down to the least gap that is drawn, and from there straight to 0."""
    positive = gaps[gaps > 0]
    if not len(positive) or gaps.min() > positive.max() / 10 or gaps.min() < 0:
        axes.set_ylim(min(gaps.min(), 0), 1.1 * positive.max() if len(positive) else 1)
        round_ticks(axes.yaxis)
        return
    highest = math.floor(math.log10(1.5 * positive.max()))
    lowest = max(math.floor(math.log10(positive.min())), highest - _DECADES)
    axes.set_yscale("symlog", linthresh=10.0**lowest, linscale=0.5)
    ticks = [0, *(10.0**power for power in range(lowest, highest + 1))]
    axes.set_yticks(ticks, [format_number(tick) for tick in ticks])
    bottom = gaps.min() / 2 if gaps.min() >= 10.0**lowest else -0.1 * 10.0**lowest
    axes.set_ylim(bottom, 1.5 * positive.max())
    axes.grid(axis="y", color="#eeeeee")


@drawing(Comparison, "time-to-nash")
def time_to_nash(comparison: Comparison, canvas: Canvas) -> None:
    _require_equilibria(comparison)
    axes = canvas.axes(title="Time to a Nash equilibrium", ylabel="chance of having reached one")
    drawn = [_line(axes, *line) for line in _each(comparison, curves.arrival_at_nash)]
    axes.set_ylim(-0.02, 1.02)
    _finish(canvas, axes, drawn, "")


@drawing(Comparison, "first-equilibrium")
def first_equilibrium(comparison: Comparison, canvas: Canvas) -> None:
    _require_equilibria(comparison)
    if not any(x.first_welfare and not x.first_welfare.cut_off for x in comparison.outcomes):
        raise InputError("some runs reached no equilibrium, so the first one is not drawn")
    axes = canvas.axes(height=2.1 + 0.35 * len(comparison.outcomes))
    for row, (outcome, style) in enumerate(_styled(comparison)):
        if outcome.first_welfare is None or outcome.first_welfare.cut_off:
            continue
        chances: dict[float, float] = {}
        for first in outcome.first_equilibria:
            chances[first.welfare] = chances.get(first.welfare, 0) + first.probability.value
        areas = 500 * np.array(list(chances.values()))
        axes.scatter(list(chances), [row] * len(areas), areas, style["color"], alpha=0.3, lw=0)
        look: Any = {"fmt": "o", "capsize": 4, "color": style["color"], "label": style["label"]}
        axes.errorbar(outcome.first_welfare.value, row, xerr=outcome.first_welfare_spread, **look)
    axes.axvline(comparison.best_welfare, label=comparison.yardstick.name, **GUIDE)
    axes.set(title="Welfare of the first equilibrium", xlabel="welfare", yticks=[])
    axes.set_ylim(len(comparison.outcomes) - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    round_ticks(axes.xaxis)
    canvas.legend(axes)
    exact = all(x.first_welfare is None or x.first_welfare.exact for x in comparison.outcomes)
    pruned = any(len(x.first_equilibria) == MOST_LISTED for x in comparison.outcomes)
    canvas.note(
        "The mean and one standard deviation. A disc's area is the chance of its welfare"
        + (f", among the {MOST_LISTED:,} likeliest equilibria. " if pruned else ". ")
        + ("Exact." if exact else "Estimated by simulation."),
    )


@drawing(Comparison, "stays")
def stays(comparison: Comparison, canvas: Canvas) -> None:
    title = f"Length of a stay at {comparison.yardstick.name}"
    axes = canvas.axes(title=title, ylabel="chance of not having left", ylim=(-0.02, 1.02))
    drawn = [_line(axes, *line) for line in _each(comparison, curves.stay_at_optimum)]
    several = comparison.listed and comparison.yardstick.mask.sum() > 1
    note = "From the first of the optima; a move to another does not end the stay."
    _finish(canvas, axes, drawn, note if several else "")


@drawing(Comparison, "temperature")
def temperature(comparison: Comparison, canvas: Canvas) -> None:
    average = "mean" if comparison.listed else "median"
    title = f"{average.title()} time to {comparison.yardstick.name}"
    axes = canvas.axes(title=title, xlabel="1 / T", ylabel=f"{average} steps")
    seen: list[Estimate] = []
    for found, style in _each(comparison, curves.time_against_temperature):
        times = {T: time for T, time in found.items() if math.isfinite(time.log)}
        if times:
            _draw_times(axes, times, style)
        seen += times.values()
    if not seen:
        raise InputError("no rule has a finite time above zero to draw against temperature")
    round_ticks(axes.xaxis)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter(lambda power, _: format_log(power * math.log(10), 2))
    if 0 < comparison.T < math.inf:
        axes.axvline(1 / comparison.T, label=f"T = {format_number(comparison.T)}", **GUIDE)
    canvas.legend(axes)
    note = (
        "Exact. At low T the mean grows like exp(H/T), for the height H to be climbed on the way."
    )
    if not all(measure.exact for measure in seen):
        note = "Bars are 95% intervals from simulation. The time lies anywhere above a triangle."
    canvas.note(note)


def _draw_times(axes: Axes, times: dict[float, Estimate], style: dict[str, Any]) -> None:
    """The line joins only times that are bounded above. Others show where the runs ended."""
    colour = style["color"]
    line = []
    for T, time in times.items():
        power = time.log / math.log(10)
        is_open = not time.exact and time.high == math.inf
        line.append(math.nan if is_open else power)
        # The interval of a few runs may reach 0, which this axis does not.
        ends = np.log10(np.maximum(time.ends, 1))
        axes.plot(1 / T, ends[0] if is_open else power, "^" if is_open else "o", ms=5, color=colour)
        if not (time.exact or is_open):
            axes.vlines(1 / T, ends[0], ends[1], colour)
    axes.plot([1 / T for T in times], line, **style)


def _require_equilibria(comparison: Comparison) -> None:
    if not any(outcome.time_to_nash for outcome in comparison.outcomes):
        raise InputError("the game has no pure equilibrium, so there is no time to one to draw")


def _styled(comparison: Comparison) -> Iterator[tuple[Outcome, dict[str, Any]]]:
    for outcome, style in zip(comparison.outcomes, line_styles(), strict=False):
        yield outcome, style | {"label": plain(outcome.rule.name)}


def _each(
    comparison: Comparison, find: Callable[[Comparison, Outcome], _T]
) -> Iterator[tuple[_T, dict[str, Any]]]:
    """What `find` gives for each rule, with the rule's style."""
    chains = (outcome.chain for outcome in comparison.outcomes)
    found = side_by_side(partial(find, comparison), comparison.outcomes, chains, "Solving")
    return zip(found, (style for _, style in _styled(comparison)), strict=True)


def _line(axes: Axes, curve: Curve, style: dict[str, Any]) -> Curve:
    axes.plot(curve.times, curve.values, **style)
    if curve.low is not None and curve.high is not None:
        axes.fill_between(curve.times, curve.low, curve.high, color=style["color"], alpha=0.3, lw=0)
    return curve


def _finish(canvas: Canvas, axes: Axes, drawn: list[Curve], note: str) -> None:
    steps_axis(axes)
    canvas.legend(axes)
    exact = all(curve.low is None for curve in drawn)
    basis = "Exact." if exact else "Shaded lines are 95% intervals from simulation."
    canvas.note(f"{note} {basis}")
