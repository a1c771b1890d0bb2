"""The figure of `phases`: which states are stable where, and by how much."""

import numpy as np

from equisel.plot.canvas import COLOURS, FAINT, INK, Canvas, drawing, label_rows, plain
from equisel.studies.phases.phases import Phases

_ROWS = 14
_SPELLED = 8


@drawing(Phases, "phases")
def phase_diagram(phases: Phases, canvas: Canvas, parameter: str = "parameter") -> None:
    """A row for each set of stable states, above the margin by which it leads."""
    widest = sorted(phases, key=lambda phase: phase.low - phase.high)
    kept = list(dict.fromkeys(frozenset(phase.stable) for phase in widest))
    labels = {frozenset(x.stable): x.label for x in phases if frozenset(x.stable) in kept[:_ROWS]}
    height = 0.3 * len(labels) + 0.2
    bands, below = canvas.panels(2, 5.6, height + 2.7, sharex=True, height_ratios=[height, 1.3])
    for row, key in enumerate(labels):
        spans = [(x.low, x.high - x.low) for x in phases if frozenset(x.stable) == key]
        colour = COLOURS[row % len(COLOURS)]
        # The outline keeps a phase in sight however narrow it is.
        bands.broken_barh(spans, (row - 0.32, 0.64), color=colour, linewidth=2.5)
    label_rows(bands, [plain(label, 26) for label in labels.values()])
    bands.set_title("Stable states")
    bands.tick_params(length=0)
    bands.spines[:].set_visible(False)

    points = [point.value for point in phases.breakpoints]
    values, margins = np.array(phases.margins).T
    for phase in phases:
        inside = (values > phase.low) & (values < phase.high) & np.isfinite(margins)
        inside |= np.isin(values, [phase.low, phase.high]) & ~np.isin(values, points)
        below.plot(values[inside], margins[inside], color=INK, linewidth=1.2)
    highest = margins[np.isfinite(margins)].max(initial=0) or 1
    below.set(xlabel=plain(parameter), ylabel="margin", ylim=(0, 1.15 * highest))
    below.set_xlim(phases[0].low, phases[-1].high)
    for axes in (bands, below):
        for value in points:
            axes.axvline(value, color=FAINT, linewidth=0.6, linestyle=":", zorder=0)

    spelled = ", ".join(map(phases.format_value, points[:_SPELLED]))
    note = f"Breakpoints: {spelled}{', ...' * (len(phases.breakpoints) > _SPELLED)}. "
    note = (note if spelled else "") + f"Searched in steps of at most {phases.resolution:.3g}."
    if len(kept) > _ROWS:
        note += f" Only the {_ROWS} widest of {len(kept)} sets are shown."
    canvas.note(note)
