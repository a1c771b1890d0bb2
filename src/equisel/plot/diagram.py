"""Small directed graphs, with labels that never cover one another."""

import itertools
import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text

from equisel.numerics.arrays import Floats
from equisel.plot.canvas import COLOURS, FAINT, INK, MARK, Canvas, literal, plain, shortened, write

_SHORT = 10
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_KEY_WIDTH = 54
_HANGING: Any = {"subsequent_indent": "\u00a0" * 4}
_LIKELY = {"color": INK, "lw": 1.3, "ls": "-"}
_UNLIKELY = {"color": FAINT, "lw": 0.9, "ls": ":"}
_BACKING = {"fc": "white", "ec": "none", "pad": 0.6}
_STOPS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78)


class Node(NamedTuple):
    label: str
    stable: bool
    holds: bool = True
    """Whether it holds play for long; if not, it has a broken outline."""
    marked: bool = False


class Arrow(NamedTuple):
    source: int
    target: int
    label: str
    likely: bool = True


def draw_diagram(
    canvas: Canvas,
    title: str,
    nodes: Sequence[Node],
    places: Floats,
    arrows: Sequence[Arrow],
    note: str,
    height: float = 3.4,
    bend: float = 0.0,
) -> None:
    """`places` are in the unit square. Long labels become letters, with a key underneath, and
    the label of an arrow that has no room for it goes there too."""
    labels = [node.label for node in nodes]
    letters = (letter for letter in _LETTERS if letter not in labels)
    names = [label if len(label) <= _SHORT else next(letters) for label in labels]
    key = [f"{name}: {label}" for name, label in zip(names, labels, strict=True) if name != label]
    nodes = [node._replace(label=name) for node, name in zip(nodes, names, strict=True)]
    axes = canvas.axes()
    while True:
        _write_key(canvas, axes, key, height)
        axes.set(title=title, xlim=(-0.16, 1.16), ylim=(-0.1, 1.1), xticks=[], yticks=[])
        axes.set_frame_on(False)
        boxes = [_draw_node(axes, node, place) for node, place in zip(nodes, places, strict=True)]
        canvas.note(note)
        if not (crowded := _draw_arrows(canvas, axes, boxes, arrows, bend)):
            return
        key += [f"{names[x.source]} → {names[x.target]}: {x.label}" for x in crowded]
        arrows = [x._replace(label="") if x in crowded else x for x in arrows]
        axes.clear()


def _write_key(canvas: Canvas, axes: Axes, key: Sequence[str], height: float) -> None:
    entries = (shortened(entry, 3 * _KEY_WIDTH) for entry in key)
    text = literal("\n".join(textwrap.fill(entry, _KEY_WIDTH, **_HANGING) for entry in entries))
    if canvas.is_own:
        canvas.figure.set_figheight(height + 0.9 + 0.17 * len(text.splitlines()))
        canvas.figure.set_layout_engine("constrained")
    axes.set_xlabel(text, loc="left", fontsize=9, linespacing=1.35, multialignment="left")


def _draw_arrows(
    canvas: Canvas, axes: Axes, boxes: Sequence[Text], arrows: Sequence[Arrow], bend: float
) -> list[Arrow]:
    """Returns those whose labels found no room."""
    if any(arrow.label for arrow in arrows):
        # Labels are placed by where the boxes fall, which must not change afterwards.
        canvas.figure.draw_without_rendering()
        if canvas.is_own:
            canvas.figure.set_layout_engine("none")
    taken = [box.get_window_extent().padded(7) for box in boxes]
    crowded = []
    for arrow in sorted(arrows, key=lambda arrow: not arrow.likely):
        tail, head = (boxes[end] for end in (arrow.source, arrow.target))
        line = FancyArrowPatch(tail.get_position(), head.get_position(), arrowstyle="-|>", zorder=1)
        line.set(patchA=tail.get_bbox_patch(), patchB=head.get_bbox_patch(), mutation_scale=11)
        line.set(connectionstyle=f"arc3,rad={bend}", **(_LIKELY if arrow.likely else _UNLIKELY))
        axes.add_artist(line)
        if not arrow.label:
            continue
        colour = INK if arrow.likely else "#666666"
        label = write(axes, (0, 0), arrow.label, color=colour, fontsize=8.5, bbox=_BACKING)
        for spot in _along(axes, tail, head, bend):
            label.set_position(spot)
            if not label.get_window_extent().count_overlaps(taken):
                taken.append(label.get_window_extent().padded(2))
                break
        else:
            crowded.append(arrow)
    return crowded


def on_circle(count: int, arrows: Sequence[Arrow] = ()) -> Floats:
    """Places round a circle, swapped in pairs for as long as that shortens the arrows."""
    angles = np.pi - 2 * np.pi * np.arange(count) / count
    places = 0.5 + 0.5 * (count > 1) * np.column_stack([np.cos(angles), np.sin(angles)])

    def length() -> float:
        return sum(math.dist(places[arrow.source], places[arrow.target]) for arrow in arrows)

    for one, other in list(itertools.combinations(range(count), 2)) * 3:
        before = length()
        places[[one, other]] = places[[other, one]]
        if length() > before - 1e-9:
            places[[one, other]] = places[[other, one]]
    return places


def in_unit_square(places: Floats) -> Floats:
    extent = np.ptp(places, axis=0)
    return np.where(
        extent > 0, (places - places.min(axis=0)) / np.where(extent > 0, extent, 1), 0.5
    )


def _draw_node(axes: Axes, node: Node, place: Floats) -> Text:
    box: dict[str, Any] = {"boxstyle": "round,pad=0.35", "ls": "-" if node.holds else "--"}
    box |= {"ec": COLOURS[2], "fc": "#dff3ec"} if node.stable else {"ec": INK, "fc": "white"}
    if node.marked:
        box |= {"ec": MARK, "lw": 2.5}
    return write(axes, place, plain(node.label), fontsize=9.5, bbox=box, zorder=4)


def _along(axes: Axes, tail: Text, head: Text, bend: float) -> list[tuple[float, float]]:
    """Spots on the arrow's curve, which Matplotlib bends in display coordinates."""
    start, end = axes.transData.transform([tail.get_position(), head.get_position()])
    control = (start + end) / 2 + bend * (end - start)[::-1] * (1, -1)
    curve = [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in _STOPS]
    return [(x, y) for x, y in axes.transData.inverted().transform(curve)]
