"""The figure of simulated runs."""

import numpy as np
from matplotlib.axes import Axes

from equisel.errors import InputError
from equisel.formatting import plural
from equisel.plot.canvas import COLOURS, Canvas, drawing, line_styles, round_ticks
from equisel.simulation.runs import Runs


@drawing(Runs, "runs")
def runs(result: Runs, canvas: Canvas) -> None:
    """The first number that was recorded; or else the runs' stopping times, or final welfare."""
    axes = canvas.axes()
    count = plural(len(result.steps), "run")
    paths = [name for name, path in result.recorded.items() if path.dtype.kind == "f"]
    if paths:
        canvas.note(f"Over {count}{_draw_path(canvas, axes, result, paths[0])}")
    elif result.stopped.any():
        times = np.sort(result.steps[result.stopped])
        axes.step([0, *times], np.arange(len(times) + 1) / len(result.steps), where="post")
        axes.set(title="Share of runs that have stopped", xlabel="steps (revision opportunities)")
        axes.set_ylim(-0.02, 1.02)
        canvas.note(f"Cut off: {len(result.steps) - len(times):,} of {count}.")
    elif np.isfinite(result.welfare).any():
        axes.hist(result.welfare[np.isfinite(result.welfare)], bins=20)
        axes.set(title="Welfare at the end", xlabel="welfare", ylabel="runs")
    else:
        raise InputError(
            "these runs have no welfare, and none has stopped, so there is nothing to draw; "
            "pass record='occupancy', and draw their occupancy"
        )
    round_ticks(axes.xaxis)


def _draw_path(canvas: Canvas, axes: Axes, result: Runs, name: str) -> str:
    """A line for each entry of a recorded value. Returns the rest of the note."""
    mean = result.recorded[name].mean(axis=0)
    low, high = np.quantile(result.recorded[name], [0.05, 0.95], axis=0)
    entries = list(np.ndindex(mean.shape[1:]))
    for entry, style in zip(entries[: len(COLOURS)], line_styles(), strict=False):
        label = f"{name}[{', '.join(map(str, entry))}]"
        at = (slice(None), *entry)
        axes.plot(result.times, mean[at], label=label, **style)
        axes.fill_between(result.times, low[at], high[at], color=style["color"], alpha=0.25, lw=0)
    axes.set(title=f"Mean {name}", xlabel="steps (revision opportunities)")
    round_ticks(axes.yaxis)
    if len(entries) > 1:
        canvas.legend(axes)
    note = ", with a band around the middle 90% of them." if len(result.steps) > 1 else "."
    return note + f" Shown: {len(COLOURS)} of {len(entries):,}." * (len(entries) > len(COLOURS))
