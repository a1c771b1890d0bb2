"""Figures of alpha-rank: the scores of agents, and how they move with alpha."""

import math
from typing import Any

import numpy as np

from equisel.formatting import format_label, format_number
from equisel.plot.canvas import COLOURS, FAINT, INK, Canvas, drawing, label_rows, line_styles, plain
from equisel.studies.ranking.alpharank import Ranking
from equisel.studies.ranking.over_alpha import Rankings

_SEATS = 4
_BARS = 12
_FAINT_LINES = 30


@drawing(Ranking, "scores")
def scores(ranking: Ranking, canvas: Canvas, most: int = _BARS) -> None:
    """A bar for each of the first `most` agents of a seat, with its interval if it has one."""
    seats = (ranking.seats or (None,))[:_SEATS]
    tables = [ranking.of_seat(seat)[:most] for seat in seats]
    heights = [len(table) + 0.4 for table in tables]
    height = 1.2 + 0.27 * sum(heights) + 0.3 * len(ranking.seats[:_SEATS])
    panels = canvas.panels(len(seats), 4.8, height, sharex=True, height_ratios=heights)
    for axes, seat, table in zip(panels, seats, tables, strict=True):
        places = range(len(table))
        axes.barh(places, [row.score for row in table], 0.7, color=COLOURS[5])
        if ranking.bootstrap:
            ends = [row.score_low for row in table], [row.score_high for row in table]
            axes.hlines(places, *np.array(ends), color=INK, linewidth=1.2)
        label_rows(axes, [f"{_name(row.agent)}  #{row.rank}" for row in table])
        axes.set(xlim=(0, 1), title="" if seat is None else _name(seat))
        axes.tick_params(axis="y", length=0)
        figures = axes.secondary_yaxis("right")
        figures.set_yticks(places, [f"{row.score:.3f}" for row in table])
        figures.tick_params(length=0)
        figures.spines["right"].set_visible(False)
    panels[-1].set_xlabel("long-run share of time")
    where = f"at α = {format_number(ranking.alpha)}" if ranking.alpha < math.inf else "in the limit"
    canvas.heading(f"Alpha-rank {where}")
    note = _left_out(ranking, sum(map(len, tables)))
    if ranking.bootstrap:
        note += f" Lines are {100 * ranking.bootstrap.confidence:.4g}% bootstrap intervals."
    canvas.note(note)


@drawing(Rankings, "scores")
def scores_by_alpha(rankings: Rankings, canvas: Canvas) -> None:
    """Scores against alpha. The agents that score most at any alpha are named."""
    last = rankings[-1]
    alphas = np.array(rankings.alphas)
    seats = (last.seats or (None,))[:_SEATS]
    shown = 0
    panels = canvas.panels(len(seats), 6.0, 1.2 + 2.1 * len(seats), sharex=True)
    places, inner = _mark_alphas(panels[-1], alphas)
    for axes, seat in zip(panels, seats, strict=True):
        tables = [ranking.scores(seat) for ranking in rankings]
        curves = {agent: np.array([table[agent] for table in tables]) for agent in tables[-1]}
        highest = sorted(curves, key=lambda agent: -curves[agent].max())
        named = [agent for agent in curves if agent in highest[: len(COLOURS)]]
        for agent in highest[len(COLOURS) :][:_FAINT_LINES]:
            axes.plot(places[inner], curves[agent][inner], color=FAINT, linewidth=0.5)
        for number, (agent, line) in enumerate(zip(named, line_styles(), strict=False)):
            style = {"color": line["color"], "clip_on": False}
            line |= style | {"marker": "." * (len(alphas) < 8)}
            axes.plot(places[inner], curves[agent][inner], label=_name(agent), **line)
            # Smaller and smaller, so that agents who tie in the limit all stay in sight.
            axes.plot(
                places[~inner], curves[agent][~inner], "o", markersize=11 - 1.5 * number, **style
            )
        shown += len(named)
        axes.set(ylabel="share of time", ylim=(0, None), title="" if seat is None else _name(seat))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
    canvas.heading("Alpha-rank by intensity of selection")
    canvas.note(_left_out(last, shown))


def _mark_alphas(axes: Any, alphas: Any) -> tuple[Any, Any]:
    """A logarithmic axis, with 0 and the limit set apart at its ends. Returns where each alpha
    goes, and which are neither of those."""
    inner = (alphas > 0) & (alphas < math.inf)
    logs = np.log10(alphas[inner]) if inner.any() else np.zeros(1)
    low = math.floor(logs.min())
    high = math.ceil(logs.max())
    stride = 1 + (high - low) // 6
    high += (low - high) % stride
    ticks = {power: f"$10^{{{power}}}$" for power in range(low, high + 1, stride)}
    places = np.where(alphas == 0, low - stride, high + stride).astype(float)
    places[inner] = logs
    for place, alpha in zip(places[~inner], alphas[~inner], strict=True):
        ticks[place] = "limit" if alpha else "0"
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set_xlabel("α")
    return places, inner


def _name(label: Any) -> str:
    return plain(format_label(label), 22)


def _left_out(ranking: Ranking, shown: int) -> str:
    agents = len(ranking.standings)
    note = f"Population {ranking.population:,}, on {ranking.on}."
    note += f" Only {shown} of {agents:,} agents are named." * (shown < agents)
    seats = len(ranking.seats)
    return note + f" These are the first {_SEATS} of {seats} seats." * (seats > _SEATS)
