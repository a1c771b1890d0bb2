"""The figure of `tune`: how each rule does at each temperature."""

import math

import numpy as np

from equisel.formatting import plural
from equisel.plot.canvas import Canvas, drawing, line_styles, plain, plain_log_ticks, round_ticks
from equisel.studies.tuning.result import Tuning


@drawing(Tuning, "temperatures")
def tuning_curves(tuning: Tuning, canvas: Canvas) -> None:
    aim = "mean welfare" if tuning.objective == "welfare" else "chance of the best welfare"
    axes = canvas.axes(title=f"After {plural(tuning.horizon, 'step')}", ylabel=aim)
    finite = [x.T for tuned in tuning.rules for x in tuned.tried if x.T and math.inf > x.T]
    low = min(finite, default=0.1)
    high = max(finite, default=10)
    for tuned, style in zip(tuning.rules, line_styles(), strict=False):
        colour = style["color"]
        name = plain(tuned.best.rule.name)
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
    round_ticks(axes.yaxis)
    plain_log_ticks(axes.xaxis)
    canvas.legend(axes)
    note = "A disc is the best constant temperature, and a square the long-run choice; "
    note += "0 and infinity are at the ends."
    note += " A thin line is the best schedule." * any(tuned.best.cools for tuned in tuning.rules)
    canvas.note(note + (" Exact." if tuning.exact else " Estimated by simulation."))
