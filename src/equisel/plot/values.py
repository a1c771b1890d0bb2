"""Figures of values by state, of simulated runs and of a tuning."""

import math

import numpy as np
from matplotlib.figure import Figure

from equisel.markov.values import StateValues
from equisel.numerics.spelling import plural, spell_count
from equisel.plot.canvas import (
    COLOURS,
    add_legend,
    add_note,
    drawing,
    new_figure,
    plain,
    plain_log_ticks,
    round_ticks,
)
from equisel.simulation.runs import Runs
from equisel.studies.tuning import Tuning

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
        add_note(
            figure, f"Shown: the {len(shown)} largest finite values of {spell_count(len(values))}."
        )
    return figure


@drawing(Runs, "runs")
def runs(result: Runs) -> Figure:
    """The first number that was recorded; or else the runs' stopping times, or final welfare."""
    figure = new_figure()
    axes, count = figure.subplots(), plural(len(result.steps), "run")
    paths = [name for name, path in result.recorded.items() if path.dtype.kind == "f"]
    if paths:
        mean, low, high = (x.reshape(len(x), -1).T[:7] for x in result.mean_path(paths[0]))
        for line in zip(mean, low, high, strict=True):
            axes.plot(result.times, line[0])
            axes.fill_between(result.times, line[1], line[2], alpha=0.25, lw=0)
        axes.set(title=f"Mean {paths[0]}", xlabel="steps (revision opportunities)")
        add_note(figure, f"Over {count}, with a 95% interval.")
    elif result.stopped.any():
        times = np.sort(result.steps[result.stopped])
        axes.step([0, *times], np.arange(len(times) + 1) / len(result.steps), where="post")
        axes.set(title="Share of runs that have stopped", xlabel="steps (revision opportunities)")
        add_note(figure, f"Of {count}, {len(result.steps) - len(times):,} were cut off.")
    else:
        axes.hist(result.welfare[np.isfinite(result.welfare)], bins=20)
        axes.set(title="Welfare at the end", xlabel="welfare", ylabel="runs")
    round_ticks(axes.xaxis)
    return figure


@drawing(Tuning, "temperatures")
def tuning_curves(tuning: Tuning) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    for number, tuned in enumerate(tuning.rules):
        colour, name = COLOURS[number % len(COLOURS)], plain(tuned.best.rule.name)
        tried = [x for x in tuned.tried if x.T is not None and 0 < x.T < math.inf]
        axes.plot([x.T for x in tried], [x.value for x in tried], color=colour, label=name)
        for candidate, marker in ((tuned.constant, "o"), (tuned.long_run, "s")):
            if candidate in tried or (candidate and candidate.T and math.inf > candidate.T):
                axes.plot(candidate.T, candidate.value, marker, color=colour)
        if tuned.best.cools or tuned.best.T is None:
            axes.axhline(tuned.best.value, color=colour, ls="--", lw=1)
    axes.set(xscale="log", xlabel="temperature", title=f"After {tuning.horizon:,.15g} steps")
    axes.set_ylabel(
        "mean welfare" if tuning.objective == "welfare" else "chance of the best welfare"
    )
    plain_log_ticks(axes.xaxis)
    add_legend(figure, axes)
    note = "A disc is the best constant temperature, and a square the long-run choice."
    note += " Dashes show the best schedule." * any(tuned.best.cools for tuned in tuning.rules)
    add_note(figure, note + (" Exact." if tuning.exact else " Estimated by simulation."))
    return figure
