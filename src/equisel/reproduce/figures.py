"""The sources' figures that no result draws by itself. A page gives them its style."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import equisel as es
from equisel.games.game import Game
from equisel.reproduce.probes import BOTH

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def landscape(phi: Mapping[str, float]) -> "Figure":
    from equisel.plot.canvas import Canvas, round_ticks, write

    canvas = Canvas()
    axes = canvas.axes(title="Nine states on a path", xlabel="state", ylabel="potential")
    axes.plot(list(phi), list(phi.values()), "o-")
    heights = list(phi.values())
    for k, height in enumerate(heights):
        is_peak = height == max(heights[max(k - 1, 0) : k + 2])
        write(axes, (k, height + (0.8 if is_peak else -0.9)), str(height))
    axes.set_ymargin(0.12)
    round_ticks(axes.yaxis)
    return canvas.figure


def sample_runs(game: Game, T: float, steps: int) -> "Figure":
    """One run of each rule, below the optimum's welfare."""
    from equisel.plot.canvas import FAINT, Canvas, round_ticks

    best = game.welfare(game.optima()[0])
    canvas = Canvas()
    axes = canvas.axes(height=3, title=f"One run of each rule at T = {T:g}", xmargin=0)
    for seed, rule in enumerate(BOTH):
        run = es.simulate(game, rule, T, steps, seed=seed, record="welfare", times=501)
        axes.plot(run.times / 1000, run.recorded["welfare"][0], lw=1, label=rule)
    axes.axhline(best, color=FAINT, ls=":", label="optimum")
    axes.set(xlabel="thousands of steps", ylabel="welfare", ylim=(0.85 * best, 1.01 * best))
    round_ticks(axes.xaxis, axes.yaxis)
    canvas.legend(axes)
    return canvas.figure


def compared(game: Game, T: float, kind: str) -> "Figure":
    return es.compare(game, BOTH, T=T).plot(kind)
