"""The figure of values by state."""

import math

import numpy as np

from equisel.formatting import format_count
from equisel.markov.values import StateValues
from equisel.plot.canvas import Canvas, drawing, plain, round_ticks

_BARS = 16


@drawing(StateValues, "bars")
def bars(values: StateValues, canvas: Canvas) -> None:
    numbers = np.asarray(values)
    name = values.name + (f" ({values.unit})" if values.unit else "")
    logs = np.asarray(values.log)
    if (np.isinf(numbers) & np.isfinite(logs)).any():
        numbers = logs / math.log(10)
        name = f"log10 of the {name}"
    finite = np.flatnonzero(np.isfinite(numbers))
    largest = finite[np.argsort(-numbers[finite], kind="stable")[:_BARS]]
    shown = finite if len(finite) <= _BARS else largest
    axes = canvas.axes(height=1.3 + 0.22 * len(shown), xlabel=name)
    labels = [plain(values.states.format(state), 24) for state in values.states.take(shown)]
    axes.barh(range(len(shown)), numbers[shown], tick_label=labels)
    axes.invert_yaxis()
    round_ticks(axes.xaxis)
    if len(shown) < len(values):
        note = f"Shown: the {len(shown)} largest of {format_count(len(values))} values"
        unbounded = len(values) - len(finite)
        canvas.note(note + f", apart from {unbounded:,} off the scale" * bool(unbounded) + ".")
