"""The figures of imitation: who invades whom, and the long-run law with selection's gradient."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.patches import Circle, FancyArrowPatch

from equisel.errors import InputError
from equisel.formatting import format_label, format_log, format_number
from equisel.markov.finite_noise.stationary import stationary
from equisel.numerics.arrays import Floats, Ints
from equisel.plot.canvas import (
    COLOURS,
    FAINT,
    INK,
    Canvas,
    drawing,
    plain,
    plain_log_ticks,
    round_ticks,
    write,
)
from equisel.process.imitation_chain import ImitationChain
from equisel.process.selection.chain import RareMutations, SelectionChain
from equisel.studies.fixation import Fixations

_NODES = 8
_LABELLED_ARROWS = 12
_NEUTRAL = 1e-9
_CORNERS = np.array([[0, 0], [1, 0], [0.5, math.sqrt(3) / 2]])
_ARROWS_A_SIDE = 15
_DECADES = 6
_SHADES = LinearSegmentedColormap.from_list("mass", ["#f7f7f7", COLOURS[5], COLOURS[0]])


def _labels(chain: ImitationChain, most: int) -> list[str]:
    return [plain(format_label(label), most) for label in chain.game.actions[0]]


@drawing(Fixations, "invasion")
@drawing(RareMutations, "invasion")
def invasion(thing: Fixations | RareMutations, canvas: Canvas) -> None:
    """An arrow from each resident to each mutant that does better than a neutral one."""
    found = thing if isinstance(thing, Fixations) else Fixations(thing.chain)
    chain = found.chain
    labels = _labels(chain, 12)
    shown = np.arange(len(labels))
    note = "Solid arrows lead to mutants that take over more often than a neutral one"
    ending = "."
    if isinstance(chain, SelectionChain):
        logs = np.asarray(RareMutations(chain).masses.log)
        shares = (format_log(log + math.log(100), 3) for log in logs.tolist())
        labels = [f"{label}\n{share}%" for label, share in zip(labels, shares, strict=True)]
        shown = np.argsort(-logs, kind="stable")
        ending = ". Percentages are shares of time, with rare mutations."
    if len(shown) > _NODES:
        which = "most played" if isinstance(chain, SelectionChain) else "first"
        ending += f" Shown: the {_NODES} {which} of {len(shown):,} actions."
    shown = np.sort(shown[:_NODES])
    leads = np.asarray(found.log)[np.ix_(shown, shown)] - math.log(found.neutral)
    turns = (np.arange(len(shown)) - (len(shown) % 2 == 0) / 2) / len(shown)
    angles = np.pi / 2 - 2 * np.pi * turns
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    axes = canvas.axes(4.8, 2.6 if len(shown) <= 2 else 4.8)
    radius = 0.33 if len(shown) <= 6 else 0.26
    nodes = [Circle(place, radius, fc="#e3f0f8", ec=COLOURS[0], lw=1.5) for place in places]
    for node, action in zip(nodes, shown, strict=True):
        axes.add_patch(node)
        write(axes, node.center, labels[action], fontsize=8.5)
    drawn = leads >= -_NEUTRAL
    # With so few arrows there is room for the rest, and a coordination game would have none.
    if len(shown) <= 3 or not drawn.any():
        drawn |= ~drawn.T & (leads > -math.inf)
    is_labelled = bool(np.count_nonzero(drawn) <= _LABELLED_ARROWS)
    for invader, resident in np.argwhere(drawn).tolist():
        lead = leads[invader, resident]
        is_mutual = drawn[resident, invader]
        _arrow(axes, nodes[resident], nodes[invader], lead, is_mutual, is_labelled)
    low, high = places.min(axis=0) - 0.4, places.max(axis=0) + 0.4
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    axes.set_axis_off()
    canvas.heading("Who invades whom")
    note += "; dashed ones, less often" * bool((leads[drawn] < -_NEUTRAL).any())
    note += "; dotted ones, as often" * bool((abs(leads) <= _NEUTRAL).any())
    canvas.note(note + ". Numbers are the ratio" * is_labelled + ending)


def _arrow(
    axes: Axes, tail: Circle, head: Circle, lead: float, is_mutual: bool, is_labelled: bool
) -> None:
    start = np.array(tail.center)
    way = np.array(head.center) - start
    along = way / np.hypot(*way)
    aside = 0.09 * is_mutual * np.array([along[1], -along[0]])
    first = start + aside + along * tail.radius
    last = start + aside + way - along * head.radius
    is_neutral = abs(lead) <= _NEUTRAL
    dashes = ":" if is_neutral else "--"
    look = {"color": INK} if lead > _NEUTRAL else {"color": FAINT, "ls": dashes}
    axes.add_patch(FancyArrowPatch(first, last, arrowstyle="-|>", mutation_scale=13, **look))  # type: ignore[arg-type]
    if is_labelled and not is_neutral:
        # Off the middle, where diagonals cross. A slight lead gets the digits that show it.
        digits = max(3, 1 - math.floor(math.log10(abs(lead))))
        box = {"fc": "white", "ec": "none", "pad": 1}
        write(axes, first + 0.33 * (last - first), format_log(lead, digits), size=8.5, bbox=box)


def _has_simplex(thing: ImitationChain | Fixations | RareMutations) -> bool:
    states = (thing if isinstance(thing, ImitationChain) else thing.chain).game.states
    return states.is_lumped and len(states.sizes) == 1 and len(states.shape) in (2, 3)


@drawing(Fixations, "gradient", _has_simplex)
@drawing(RareMutations, "gradient", _has_simplex)
@drawing(ImitationChain, "gradient", _has_simplex)
def law_and_gradient(
    thing: ImitationChain | Fixations | RareMutations,
    canvas: Canvas,
    T: float | None = None,
    eps: float | None = None,
) -> None:
    """The stationary law, by default with a mutation once a round, and the mean step with none."""
    if not _has_simplex(thing):
        raise InputError("this figure needs one population, on two actions or three")
    chain = thing if isinstance(thing, ImitationChain) else thing.chain
    states = chain.game.states
    if T is None and eps is None:
        eps = 1 / states.players
    law = np.asarray(stationary(chain.at(T, eps=eps)))
    counts = states.vectors(np.arange(states.size))
    P = chain.at(0)
    sources = P.sources()
    steps = (counts[P.targets] - counts[sources]).T * np.exp(P.log_moves)
    gradient: Floats = np.column_stack([np.bincount(sources, step, states.size) for step in steps])
    draw = _on_a_line if len(states.shape) == 2 else _on_a_simplex
    noise = f"T = {format_number(T)}" if T is not None else f"eps = {format_number(eps or 0, 3)}"
    draw(canvas, counts, law, gradient, _labels(chain, 20))
    canvas.heading(f"The long run at {noise}, and the gradient of selection")


def _on_a_line(
    canvas: Canvas, counts: Ints, law: Floats, gradient: Floats, labels: list[str]
) -> None:
    above, below = canvas.panels(2, 5.2, 4.4, sharex=True)
    size = len(law) - 1
    above.stairs(law, np.arange(size + 2) - 0.5, fill=True, color=COLOURS[0], ec=COLOURS[0], lw=1)
    above.set_ylabel("share of time")
    below.axhline(0, color=FAINT, linewidth=0.8)
    below.plot(counts[:, 0], gradient[:, 0], color=INK)
    below.set(xlabel=f"players on {labels[0]}", ylabel="mean gain in a step")
    below.locator_params(axis="x", integer=True)
    round_ticks(above.yaxis, below.yaxis)
    canvas.note("The gradient is the mean change of the count in a step with no mutation.")


def _on_a_simplex(
    canvas: Canvas, counts: Ints, law: Floats, gradient: Floats, labels: list[str]
) -> None:
    axes = canvas.axes(5.6, 4.6)
    size = int(counts[0].sum())
    points = counts @ _CORNERS / size
    is_steep = law.min() < law.max() / 100
    least = max(law.min(), law.max() / 10**_DECADES) if is_steep else 0
    norm = (LogNorm if is_steep else Normalize)(least, law.max())
    # Each state is a hexagon, and these tile the triangle.
    turns = np.pi / 6 + np.arange(6) * np.pi / 3
    hexagon = np.column_stack([np.cos(turns), np.sin(turns)]) / (math.sqrt(3) * size)
    cells = PolyCollection(points[:, np.newaxis] + hexagon, cmap=_SHADES, norm=norm)
    cells.set(array=law.clip(least), edgecolor="face", linewidth=0.3, rasterized=True)
    axes.add_collection(cells)
    axes.fill(*_CORNERS.T, fill=False, color=FAINT, linewidth=0.8)
    stride = math.ceil(size / _ARROWS_A_SIDE)
    kept = (counts[:, :2] % stride == 0).all(axis=1)
    flow = gradient[kept] @ _CORNERS
    if longest := np.hypot(*flow.T).max():
        flow *= 0.9 * stride / size / longest
        in_data: Any = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "mid"}
        axes.quiver(*points[kept].T, *flow.T, color=INK, width=0.004, **in_data)
    margin = 0.6 / size + 0.02
    for (x, y), label in zip(_CORNERS, labels, strict=True):
        axes.text(
            x, y + (margin if y else -margin), label, ha="center", va="bottom" if y else "top"
        )
    room = margin + 0.07
    axes.set(xlim=(-room, 1 + room), ylim=(-room, _CORNERS[2, 1] + room), aspect="equal")
    axes.set_axis_off()
    is_cut = law.min() < law.max() / 10**_DECADES
    bar = canvas.figure.colorbar(cells, ax=axes, shrink=0.7, extend="min" if is_cut else "neither")
    bar.set_label("share of time")
    (plain_log_ticks if is_steep else round_ticks)(bar.ax.yaxis)
    canvas.note(
        "At a corner all play alike. Arrows are in proportion to the mean step with no mutation."
    )
