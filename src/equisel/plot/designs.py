"""The figure of a comparison of designs: how far each ends from the optimum."""

import numpy as np

from equisel.formatting import plural
from equisel.plot.canvas import Canvas, drawing, line_styles, plain, round_ticks
from equisel.studies.designs.result import DesignComparison


@drawing(DesignComparison, "shortfall")
def shortfalls(comparison: DesignComparison, canvas: Canvas) -> None:
    designs = comparison.designs
    rules = [outcome.rule for outcome in designs[0].outcomes]
    axes = canvas.axes(height=1.4 + 0.2 * len(designs) * (len(rules) + 1))
    for number, (rule, style) in enumerate(zip(rules, line_styles(), strict=False)):
        offset = (number - (len(rules) - 1) / 2) / (len(rules) + 1)
        found = [comparison.shortfall(comparison.welfare_of(x[number])) for x in designs]
        points = [(row + offset, x.value, *x.ends) for row, x in enumerate(found) if x]
        rows, values, lows, highs = np.reshape(points, (-1, 4)).T
        axes.hlines(rows, lows, highs, color=style["color"])
        axes.plot(values, rows, "o", color=style["color"], label=plain(rule.name), clip_on=False)
    axes.set_yticks(range(len(designs)), [plain(design.name) for design in designs])
    axes.set(ylim=(len(designs) - 0.5, -0.5), xlim=(0, None))
    axes.set_xlabel(f"welfare short of {comparison.yardstick.name}")
    axes.set_title(f"After {plural(comparison.horizon, 'step')}")
    round_ticks(axes.xaxis)
    canvas.legend(axes)
    kind = "Medians" if comparison.by_median else "Means"
    canvas.note(f"{kind}, exact." if comparison.exact else f"{kind}, with 95% intervals.")
