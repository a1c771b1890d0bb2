"""Paths on the simplex with and without foresight, and stability against gamma."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from equisel.errors import InputError
from equisel.foresight.analysis import Analysis
from equisel.foresight.inputs import checked_rate, foresighted, read_strategies
from equisel.foresight.populations import replicator
from equisel.foresight.reinforcement_field import mean_field
from equisel.foresight.rest import rest_point
from equisel.foresight.selection import Dominance
from equisel.foresight.stabilisation import Interior, spell_window
from equisel.foresight.trajectory import Trajectory, spell_foresight
from equisel.games.game import Game
from equisel.numerics.arrays import Floats
from equisel.numerics.spelling import plural, spell_label
from equisel.plot.canvas import COLOURS, FAINT, INK, add_note, drawing, new_figure, plain

_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, math.sqrt(3) / 2]])
_MOST_CURVES = 5
_MOST_PANELS = 4
_SAMPLES = 2001
_TRIALS = 12


@drawing(Trajectory, "simplex")
def path_on_simplex(path: Trajectory) -> Figure:
    figure = new_figure(4.4, 4.4)
    note = _draw_paths(figure.add_subplot(), [path], _usage([path]), [False])
    add_note(figure, note)
    return figure


@drawing(Trajectory, "time")
def path_in_time(path: Trajectory) -> Figure:
    shown = path.strategies[:_MOST_PANELS]
    figure = new_figure(5.6, 0.8 + 1.5 * len(shown))
    panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
    for player, (axes, shares) in enumerate(zip(panels, shown, strict=True)):
        for action in _most_used(shares.max(axis=0), _MOST_CURVES):
            axes.plot(path.times, shares[:, action], label=_label(path.game, player, action))
        axes.set(ylim=(-0.03, 1.03), ylabel=f"player {player}")
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    panels[0].set_title(_title(path))
    panels[-1].set_xlabel("time")
    if len(path.strategies) > _MOST_PANELS or max(path.game.shape) > _MOST_CURVES:
        add_note(figure, f"At most {_MOST_PANELS} players, and {_MOST_CURVES} actions of each.")
    return figure


@drawing(Analysis, "stability")
def both_stabilities(analysis: Analysis) -> Figure:
    """Beside thresholds, an interior equilibrium is drawn only if foresight can stabilise it."""
    selection, mixed = analysis.dominance, analysis.interior
    mixed = mixed if mixed and (mixed.limit_window or not selection) else None
    count = bool(selection) + bool(mixed)
    figure = new_figure(5.2, 3.6 * count)
    panels = figure.subplots(count, squeeze=False)[:, 0]
    if selection:
        _draw_thresholds(panels[0], selection)
    if mixed:
        _draw_window(panels[-1], mixed)
    return figure


@drawing(Dominance, "stability")
def thresholds(selection: Dominance) -> Figure:
    figure = new_figure()
    _draw_thresholds(figure.add_subplot(), selection)
    return figure


@drawing(Interior, "stability")
def stabilising_window(mixed: Interior) -> Figure:
    figure = new_figure()
    _draw_window(figure.add_subplot(), mixed)
    return figure


@drawing(Analysis, "paths")
def paths_side_by_side(
    analysis: Analysis, foresight: Any = None, starts: Any = None, time: float | None = None
) -> Figure:
    """The replicator where foresight can stabilise it, and else reinforcement.

    By default, the foresight and the starts are chosen so as to show the difference.
    """
    selection, mixed = analysis.dominance, analysis.interior
    dominant, remark = [], ""
    if mixed and (mixed.window or not selection):
        bundles = _replicator_paths(mixed, foresight, starts, time)
    else:
        assert selection is not None
        bundles = _reinforcement_paths(selection, analysis.exploration, foresight, starts, time)
        dominant, window = selection.dominant, selection.window
        remark = " Blue ones stay by a foresight-dominant equilibrium." if dominant else ""
        if window and foresight is None and bundles[1][0].foresight.max() > window[1]:
            remark += "\nAt a lower γ play only circles the others, so this γ is past the window."
    figure, usage = new_figure(7.2, 4.3), _usage(bundles[0] + bundles[1])
    for axes, paths in zip(figure.subplots(1, 2), bundles, strict=True):
        strays = [bool(dominant) and not _stays_by(path, dominant) for path in paths]
        note = _draw_paths(axes, paths, usage, strays)
    add_note(figure, note + remark)
    return figure


def _stays_by(path: Trajectory, profiles: list[Any]) -> bool:
    """Whether one of the profiles keeps most of every propensity in the last third of the path."""
    likeliest = [int(shares.argmax()) for shares in path.final]
    late = path.times >= path.times[-1] * 2 / 3
    held = (part[late, k].min() > 0.5 for part, k in zip(path.strategies, likeliest, strict=True))
    return all(held) and path.game.states.decode([likeliest])[0] in profiles


def _replicator_paths(
    mixed: Interior, gamma: Any, starts: Any, time: float | None
) -> list[list[Trajectory]]:
    """Out from near the equilibrium with no foresight, and in from near the corners with it."""
    speed = float(np.abs(mixed.plain_eigenvalues).max())
    if gamma is None:
        low, high = mixed.window or (0, math.inf)
        gamma = math.sqrt(low * high) if high < math.inf else 1 / speed
        gamma = float(f"{gamma:.1g}") if high > 4 * low else gamma

    def towards(action: int, way: float) -> list[Floats]:
        return [(1 - way) * part + way * np.eye(len(part))[action] for part in mixed.strategies]

    near = [towards(0, 0.15)]
    far = [towards(action, 0.85) for action in range(min(3, mixed.game.shape[0]))]
    end = 30 / speed if time is None else time
    return [
        [
            replicator(mixed.game, start, end, each, mixed.rate, samples=_SAMPLES)
            for start in (spread if starts is None else starts)
        ]
        for each, spread in [(0, near), (gamma, far)]
    ]


def _reinforcement_paths(
    selection: Dominance, exploration: float, gamma: Any, starts: Any, time: float | None
) -> list[list[Trajectory]]:
    game, best = selection.game, selection.equilibria[0]
    chosen = foresighted(game, selection.players)
    # Propensities move at the pace of the payoffs, and their averages at a pace of 1.
    pace = min(game.payoffs(best.profile))
    end = max(60 / min(1, pace) / max(1, pace / 10), 15) if time is None else time

    samples = int(_SAMPLES * np.clip(pace / 25, 1, 10))

    def follow(start: Any, foresight: Any) -> Trajectory:
        foresight = foresight * chosen if np.ndim(foresight) == 0 else foresight
        return mean_field(game, start, end, foresight, exploration, samples=samples)

    rivals = selection.equilibria[len(selection.dominant) :][: bool(selection.dominant)]
    uniform = np.repeat(1 / np.array(game.shape), game.shape)
    probes = [0.9 * read_strategies(game, rival.profile) + 0.1 * uniform for rival in rivals]
    if gamma is None:
        low, high = selection.window or (0, best.threshold)
        gamma = (low + high) / 2 if high < math.inf else low + 1
        # Just past its threshold, play only circles the runner-up. Look for enough foresight to
        # drive it off, and not so much that it leaves the dominant equilibrium too.
        top = best.escape if best.escape < math.inf else 3 * gamma
        trials = [float(f"{each:.3g}") for each in np.linspace(gamma, top, _TRIALS)]
        selecting = []
        for trial in trials if probes else []:
            if _stays_by(follow(probes[0], trial), selection.dominant):
                selecting.append(trial)
            if selecting and (selecting[0] != trial or trial == trials[0]):
                break
        # The least that works can be slow, so the next is better if that works too.
        gamma = selecting[-1] if selecting else gamma
    if starts is None:
        starts = _spread_starts(game) + (probes if game.shape != (2, 2) else [])
    return [[follow(start, each) for start in starts] for each in (0, gamma)]


def _spread_starts(game: Game) -> list[Any]:
    if game.shape == (2, 2):
        grid = [(a, b) for a in (0.1, 0.35, 0.65, 0.9) for b in (0.15, 0.5, 0.85)]
        return [[np.array([share, 1 - share]) for share in pair] for pair in grid]
    generator = np.random.default_rng(0)
    count = 8 if game.states.size <= 1000 else 3
    return [[generator.dirichlet(np.ones(size)) for size in game.shape] for _ in range(count)]


def _usage(paths: Sequence[Trajectory]) -> Floats:
    """The greatest share that each of player 0's actions reaches."""
    if not paths:
        raise InputError("give at least one start")
    return np.max([path.strategies[0].max(axis=0) for path in paths], axis=0)


def _draw_paths(axes: Axes, paths: Sequence[Trajectory], usage: Floats, strays: list[bool]) -> str:
    """Player 0's triangle or, with two actions, a square with player 1. Returns a note."""
    game, note = paths[0].game, "Each path runs from a ring to a dot."
    if len(usage) < 3:
        if len(game.shape) == 1:
            raise InputError("one player with two actions has no plane; plot its path in 'time'")
        points = [np.column_stack([part[:, 0] for part in path.strategies[:2]]) for path in paths]
        across, up = (f"player {each}'s share of {_label(game, each, 0)}" for each in (0, 1))
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=across, ylabel=up)
    else:
        named = _most_used(usage, 3 if len(usage) == 3 else 2)
        labels = [_label(game, 0, action) for action in named] + ["the others"]
        pairs = [path.strategies[0][:, named[:2]] for path in paths]
        points = [np.column_stack([pair, 1 - pair.sum(axis=1)]) @ _CORNERS for pair in pairs]
        axes.fill(*_CORNERS.T, fill=False, edgecolor=FAINT, linewidth=0.8)
        for corner, label, rise in zip(_CORNERS, labels, (-13, -13, 7), strict=False):
            axes.annotate(label, corner, (0, rise), textcoords="offset points", ha="center")
        axes.set(xlim=(-0.08, 1.08), ylim=(-0.08, 0.95))
        axes.set_axis_off()
        note = f"Player 0's shares. {note}"
    for line, stray in zip(points, strays, strict=True):
        axes.plot(*line.T, color=COLOURS[stray], linewidth=1)
        axes.plot(*line[0], "o", color=COLOURS[stray], markerfacecolor="white", markersize=4.5)
        axes.plot(*line[-1], "o", color=INK, markersize=5, zorder=3)
    axes.set(aspect="equal", title=_title(paths[0]))
    return note


def _draw_thresholds(axes: Axes, selection: Dominance) -> None:
    """One curve for each of the greatest thresholds."""
    game, groups = selection.game, dict[float, list[Any]]()
    for each in selection.equilibria:
        groups.setdefault(each.threshold, []).append(each.profile)
    gammas = _gammas(max((value for value in groups if value < math.inf), default=1.0) * 1.4)
    chosen = foresighted(game, selection.players)
    for first, *others in list(groups.values())[:_MOST_CURVES]:
        point, label = rest_point(game, first, 0), plain(game.states.spell(first), 28)
        label += f" and {len(others)} more" if others else ""
        axes.plot(gammas, [point.growth(gamma * chosen) for gamma in gammas], label=label)
    hidden = len(groups) - _MOST_CURVES
    axes.legend(title=f"{plural(hidden, 'lower threshold')} left out" if hidden > 0 else None)
    _frame(axes, gammas, selection.window, "Reinforcement: selection")


def _draw_window(axes: Axes, mixed: Interior) -> None:
    rate, speed = checked_rate(mixed.rate), float(np.abs(mixed.plain_eigenvalues).max())
    high = (mixed.window or mixed.limit_window or (0, math.inf))[1]
    gammas = _gammas(1.2 * high if high < math.inf else 5 / speed)
    axes.plot(gammas, [mixed.growth(gamma) for gamma in gammas])
    _frame(axes, gammas, mixed.window, f"Replicator at rate {rate:g}: stable")


def _frame(axes: Axes, gammas: Floats, window: tuple[float, float] | None, title: str) -> None:
    axes.axhline(0, color=INK, linewidth=0.7)
    if window:
        axes.axvspan(window[0], min(window[1], gammas[-1]), color=COLOURS[2], alpha=0.13, lw=0)
    axes.set(xlim=(0, gammas[-1]), xlabel="foresight γ", ylabel="growth rate (stable below 0)")
    axes.set_title(f"{title} for {spell_window(window, 4).replace('gamma', 'γ')}")


def _gammas(highest: float) -> Floats:
    return np.linspace(0, highest, 201)


def _most_used(usage: Floats, count: int) -> list[int]:
    return sorted(np.argsort(-usage, kind="stable")[:count].tolist())


def _label(game: Game, player: int, action: int) -> str:
    return plain(spell_label(game.states.labels[player][action]), 16)


def _title(path: Trajectory) -> str:
    setting = f"γ = {spell_foresight(path.foresight)}" if path.foresight.any() else "no foresight"
    return f"{path.dynamics.capitalize()}, {setting}"
