"""Figures of values by state, of simulated runs and of a tuning."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from equisel.errors import InputError
from equisel.markov.values import StateValues
from equisel.numerics.spelling import plural, spell_count
from equisel.plot.canvas import (
    COLOURS,
    add_legend,
    add_note,
    drawing,
    line_styles,
    new_figure,
    plain,
    plain_log_ticks,
    round_ticks,
)
from equisel.simulation.runs import Runs
from equisel.studies.tuning.result import Tuning

_BARS = 16


@drawing(StateValues, "bars")
def bars(values: StateValues) -> Figure:
    numbers, name = np.asarray(values), values.name + (f" ({values.unit})" if values.unit else "")
    logs = np.asarray(values.log)
    if (np.isinf(numbers) & np.isfinite(logs)).any():
        numbers, name = logs / math.log(10), f"log10 of the {name}"
    finite = np.flatnonzero(np.isfinite(numbers))
    shown = (
        finite
        if len(finite) <= _BARS
        else finite[np.argsort(-numbers[finite], kind="stable")[:_BARS]]
    )
    figure = new_figure(height=1.3 + 0.22 * len(shown))
    axes = figure.subplots()
    labels = [plain(values.states.spell(state), 24) for state in values.states.take(shown)]
    axes.barh(range(len(shown)), numbers[shown], tick_label=labels)
    axes.invert_yaxis()
    axes.set_xlabel(name)
    round_ticks(axes.xaxis)
    if len(shown) < len(values):
        note = f"Shown: the {len(shown)} largest of {spell_count(len(values))} values"
        unbounded = len(values) - len(finite)
        add_note(figure, note + f", apart from {unbounded:,} off the scale" * bool(unbounded) + ".")
    return figure


@drawing(Runs, "runs")
def runs(result: Runs) -> Figure:
    """The first number that was recorded; or else the runs' stopping times, or final welfare."""
    figure = new_figure()
    axes, count = figure.subplots(), plural(len(result.steps), "run")
    paths = [name for name, path in result.recorded.items() if path.dtype.kind == "f"]
    if paths:
        add_note(figure, f"Over {count}{_draw_path(figure, axes, result, paths[0])}")
    elif result.stopped.any():
        times = np.sort(result.steps[result.stopped])
        axes.step([0, *times], np.arange(len(times) + 1) / len(result.steps), where="post")
        axes.set(title="Share of runs that have stopped", xlabel="steps (revision opportunities)")
        axes.set_ylim(-0.02, 1.02)
        add_note(figure, f"Cut off: {len(result.steps) - len(times):,} of {count}.")
    elif np.isfinite(result.welfare).any():
        axes.hist(result.welfare[np.isfinite(result.welfare)], bins=20)
        axes.set(title="Welfare at the end", xlabel="welfare", ylabel="runs")
    else:
        raise InputError(
            "these runs have no welfare, and none has stopped, so there is nothing to draw; "
            "pass record='occupancy', and draw their occupancy"
        )
    round_ticks(axes.xaxis)
    return figure


def _draw_path(figure: Figure, axes: Axes, result: Runs, name: str) -> str:
    """A line for each entry of a recorded value. Returns the rest of the note."""
    mean, low, high = result.mean_path(name)
    entries = list(np.ndindex(mean.shape[1:]))
    for entry, style in zip(entries[: len(COLOURS)], line_styles(), strict=False):
        label, at = f"{name}[{', '.join(map(str, entry))}]", (slice(None), *entry)
        axes.plot(result.times, mean[at], label=label, **style)
        axes.fill_between(result.times, low[at], high[at], color=style["color"], alpha=0.25, lw=0)
    axes.set(title=f"Mean {name}", xlabel="steps (revision opportunities)")
    round_ticks(axes.yaxis)
    if len(entries) > 1:
        add_legend(figure, axes)
    note = ", with a 95% interval." if len(result.steps) > 1 else "."
    return note + f" Shown: {len(COLOURS)} of {len(entries):,}." * (len(entries) > len(COLOURS))


@drawing(Tuning, "temperatures")
def tuning_curves(tuning: Tuning) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    finite = [x.T for tuned in tuning.rules for x in tuned.tried if x.T and math.inf > x.T]
    low, high = min(finite, default=0.1), max(finite, default=10)
    for tuned, style in zip(tuning.rules, line_styles(), strict=False):
        colour, name = style["color"], plain(tuned.best.rule.name)
        if tuned.best.T is None:
            axes.axhline(tuned.best.value, label=name, **style)
            continue
        tried = [x for x in tuned.tried if 0 < x.T < math.inf]
        axes.plot([x.T for x in tried], [x.value for x in tried], label=name, **style)
        for candidate, marker in ((tuned.constant, "o"), (tuned.long_run, "s")):
            if candidate is not None:
                place = np.clip(candidate.T, low, high)
                axes.plot(place, candidate.value, marker, color=colour, clip_on=False)
        if tuned.best.cools:
            axes.axhline(tuned.best.value, color=colour, lw=0.6)
    axes.set(xscale="log", xlim=(low / 1.3, high * 1.3), xlabel="temperature")
    axes.set_title(f"After {plural(tuning.horizon, 'step')}")
    axes.set_ylabel(
        "mean welfare" if tuning.objective == "welfare" else "chance of the best welfare"
    )
    round_ticks(axes.yaxis)
    plain_log_ticks(axes.xaxis)
    add_legend(figure, axes)
    note = "A disc is the best constant temperature, and a square the long-run choice; "
    note += "0 and infinity are at the ends."
    note += " A thin line is the best schedule." * any(tuned.best.cools for tuned in tuning.rules)
    add_note(figure, note + (" Exact." if tuning.exact else " Estimated by simulation."))
    return figure
