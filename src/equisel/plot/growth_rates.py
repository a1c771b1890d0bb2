"""Figures of stability against foresight: where each rest point's growth rate is below 0."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from equisel.foresight.analysis import Analysis
from equisel.foresight.inputs import checked_rate, foresighted
from equisel.foresight.rest import rest_point
from equisel.foresight.selection import Dominance
from equisel.foresight.stabilisation import Interior, format_window
from equisel.formatting import plural
from equisel.numerics.arrays import Floats
from equisel.plot.canvas import COLOURS, INK, Canvas, drawing, plain

_MOST_CURVES = 5
_POINTS = 201


@drawing(Analysis, "stability")
def both_stabilities(analysis: Analysis, canvas: Canvas) -> None:
    """Beside thresholds, an interior equilibrium is drawn only if foresight can stabilise it."""
    selection = analysis.dominance
    mixed = analysis.interior
    mixed = mixed if mixed and (mixed.limit_window or not selection) else None
    count = bool(selection) + bool(mixed)
    panels = canvas.panels(count, 5.2, 3.6 * count)
    if selection:
        _draw_thresholds(panels[0], selection)
    if mixed:
        _draw_window(panels[-1], mixed)


@drawing(Dominance, "stability")
def thresholds(selection: Dominance, canvas: Canvas) -> None:
    _draw_thresholds(canvas.axes(), selection)


@drawing(Interior, "stability")
def stabilising_window(mixed: Interior, canvas: Canvas) -> None:
    _draw_window(canvas.axes(), mixed)


def _draw_thresholds(axes: Axes, selection: Dominance) -> None:
    """One curve for each of the greatest thresholds."""
    game = selection.game
    groups = dict[float, list[Any]]()
    for each in selection.equilibria:
        groups.setdefault(each.threshold, []).append(each.profile)
    gammas = np.linspace(0, 1.4 * max(filter(math.isfinite, groups), default=1.0), _POINTS)
    chosen = foresighted(game, selection.players)
    for first, *others in list(groups.values())[:_MOST_CURVES]:
        point = rest_point(game, first, 0)
        label = plain(game.states.format(first), 28)
        label += f" and {len(others)} more" if others else ""
        axes.plot(gammas, [point.growth(gamma * chosen) for gamma in gammas], label=label)
    hidden = len(groups) - _MOST_CURVES
    axes.legend(title=f"{plural(hidden, 'lower threshold')} left out" if hidden > 0 else None)
    _frame(axes, gammas, selection.window, "Reinforcement: selection")


def _draw_window(axes: Axes, mixed: Interior) -> None:
    rate = checked_rate(mixed.rate)
    speed = float(np.abs(mixed.plain_eigenvalues).max())
    high = (mixed.window or mixed.limit_window or (0, math.inf))[1]
    gammas = np.linspace(0, 1.2 * high if high < math.inf else 5 / speed, _POINTS)
    axes.plot(gammas, [mixed.growth(gamma) for gamma in gammas])
    _frame(axes, gammas, mixed.window, f"Replicator at rate {rate:g}: stable")


def _frame(axes: Axes, gammas: Floats, window: tuple[float, float] | None, title: str) -> None:
    axes.axhline(0, color=INK, linewidth=0.7)
    if window:
        axes.axvspan(window[0], min(window[1], gammas[-1]), color=COLOURS[2], alpha=0.13, lw=0)
    axes.set(xlim=(0, gammas[-1]), xlabel="foresight γ", ylabel="growth rate (stable below 0)")
    axes.set_title(f"{title} for {format_window(window, 4).replace('gamma', 'γ')}")
