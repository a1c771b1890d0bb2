"""Figures of the zero-noise limit: the barrier tree, the levels and the resistance tree."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from equisel.formatting import format_count, format_number
from equisel.markov.chain import Chain
from equisel.markov.contraction.nesting import Nesting
from equisel.markov.zero_noise.cycle import Cycle
from equisel.markov.zero_noise.hierarchy import Hierarchy, hierarchy
from equisel.markov.zero_noise.level import Level
from equisel.markov.zero_noise.paths import costs_from
from equisel.markov.zero_noise.quotient import Quotient, quotient
from equisel.markov.zero_noise.reading import format_states
from equisel.markov.zero_noise.stability import Stability, stability
from equisel.numerics.arrays import Floats
from equisel.plot.canvas import COLOURS, INK, Canvas, drawing, label_rows, plain, round_ticks
from equisel.plot.diagram import Arrow, Node, draw_diagram, in_unit_square, on_circle

_WELLS = 12
_CLASSES = 8
_NODES = 9
_ARROWS = 24


@drawing(Hierarchy, "barriers")
def barrier_tree(cycles: Hierarchy, canvas: Canvas) -> None:
    nesting = cycles.nesting
    wells = _deepest_classes(cycles, _WELLS)
    wells.sort(key=lambda well: nesting.first[well.number])
    axes = canvas.axes(height=1.9 + 0.24 * len(wells), xlabel="height above the stable states")
    floors = nesting.scale.value(nesting.floor[[well.number for well in wells]])
    joins = [nesting.around([a.indices[0], b.indices[0]])[0] for a, b in pairwise(wells)]
    passes = nesting.scale.value(nesting.floor[joins] + nesting.mixing[joins])
    height, row = _draw_branches(axes, floors, passes, 0, len(wells))
    axes.plot([height, height * 1.08 or 1], [row, row], color=INK, lw=1.3)
    colours = [COLOURS[2] if well.holds_stable else COLOURS[1] for well in wells]
    axes.scatter(floors, range(len(wells)), 36, colours, zorder=3)
    label_rows(axes, [plain(_name(cycles, well), 27) for well in wells], fontsize=9)
    round_ticks(axes.xaxis)
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)
    canvas.heading("Barrier tree")
    canvas.note(
        "Dots are where noiseless play rests, green if stable. Branches join at the height that "
        f"play must climb to pass between them.{_pruned(cycles, wells)}",
    )


def _draw_branches(
    axes: Axes, floors: Floats, passes: Floats, first: int, end: int
) -> tuple[float, float]:
    """Draw the wells from `first` to `end`, and return the top of their common branch."""
    if end - first == 1:
        return floors[first], first
    split = first + 1 + int(passes[first : end - 1].argmax())
    height = passes[split - 1]
    (left, upper), (right, lower) = (
        _draw_branches(axes, floors, passes, *part) for part in ((first, split), (split, end))
    )
    axes.plot([left, height, height, right], [upper, upper, lower, lower], color=INK, lw=1.3)
    return height, (upper + lower) / 2


@drawing(Stability, "tree")
def resistance_tree(limit: Stability, canvas: Canvas) -> None:
    cycles = hierarchy(limit.chain)
    graph = limit.chain.graph
    wells = _deepest_classes(cycles, _CLASSES)
    firsts = [well.indices[0] for well in wells]
    costs = (costs_from(graph, cycles.nesting.covered(np.array([x.number])))[firsts] for x in wells)
    resistances = graph.scale.value(np.array(list(costs)))
    tree = stability(Chain.from_costs(resistances)).tree(0) if len(wells) > 1 else {}
    places = _tree_places(tree, len(wells))
    draw_diagram(
        canvas,
        "Resistance tree",
        [Node(_name(cycles, well), well.holds_stable) for well in wells],
        places,
        [Arrow(x, y, format_number(resistances[x, y], 4)) for x, y in tree.items()],
        "The cheapest tree into a stable class (green), on the classes where noiseless play rests. "
        f"An arrow's label is its resistance.{_pruned(cycles, wells)}",
        height=0.3 + 0.62 * len(np.unique(places[:, 1])),
    )


def _tree_places(tree: dict[int, int], count: int) -> Floats:
    """Node 0 on top, each leaf in a column of its own, and each other node over its children."""
    places = np.zeros((count, 2))
    leaves: list[int] = []

    def place(node: int, depth: int) -> float:
        columns = [place(child, depth + 1) for child in tree if tree[child] == node]
        if not columns:
            columns = [len(leaves)]
            leaves.append(node)
        places[node] = np.mean(columns), -depth
        return places[node, 0]

    place(0, 0)
    return in_unit_square(places)


@drawing(Level, "graph")
def level_graph(level: Level, canvas: Canvas) -> None:
    cycles = level.hierarchy
    nesting = level.hierarchy.nesting
    view = quotient(cycles.chain.graph, nesting, nesting.maximal(nesting.order <= level.order))
    picked = list(range(len(level))) if len(level) <= _NODES else _around_deepest(nesting, view)
    shown = cycles.cycles(view.cycles[picked])
    moves = sorted(_moves_among(view, picked), key=lambda move: move[0])
    arrows = [arrow for _, arrow in moves[:_ARROWS]]
    note = (
        "A label is a move's cost, then its excess over the cheapest way out (V/V*); an arrow with "
        "none, on it or in the key, is free. Play takes the solid arrows. Green is stable."
    )
    if len(shown) < len(level):
        total = format_count(len(level))
        note += f" Shown: {len(shown)} of {total} cycles, the deepest and their ways out."
    if len(moves) > _ARROWS:
        note += f" The {len(moves) - _ARROWS} least likely arrows are left out."
    labels = (x.format(width=40)[1:-1] if x.size == 1 else x.format(width=40) for x in shown)
    nodes = [
        Node(label, x.holds_stable, x.exit_height > 0)
        for label, x in zip(labels, shown, strict=True)
    ]
    title = f"Level {level.order} of Algorithm 1"
    height = 3.4 if len(shown) > 2 else 1.2
    draw_diagram(canvas, title, nodes, on_circle(len(shown), arrows), arrows, note, height, 0.18)


def _moves_among(view: Quotient, nodes: list[int]) -> Iterator[tuple[float, Arrow]]:
    """Each one's excess, and its arrow."""
    starts, targets, costs, scale = view.costs
    for node in sorted(nodes):
        row = slice(starts[node], starts[node + 1])
        for move in starts[node] + np.flatnonzero(np.isin(targets[row], nodes)):
            cost = scale.value(costs[move])
            excess = scale.value(view.excess.costs[move])
            label = f"{format_number(cost, 3)}/{format_number(excess, 3)}" if cost else ""
            yield excess, Arrow(nodes.index(node), nodes.index(targets[move]), label, not excess)


def _around_deepest(nesting: Nesting, view: Quotient) -> list[int]:
    """The deepest cycles of a level, each followed along its cheapest way out."""
    starts, targets, excess, _ = view.excess
    heights = nesting.exit[view.cycles]
    leavable = np.flatnonzero(np.diff(starts))
    shown: list[int] = []
    for node in leavable[np.argsort(-heights[leavable], kind="stable")[:_NODES]].tolist():
        for _ in range(4 if len(shown) < _NODES - 1 else 0):
            if node in shown or len(shown) == _NODES:
                break
            shown.append(node)
            row = slice(starts[node], starts[node + 1])
            exits = targets[row][excess[row] == 0].tolist()
            node = max(exits, key=heights.__getitem__, default=node)
    return shown


def _deepest_classes(cycles: Hierarchy, most: int) -> list[Cycle]:
    """Recurrent classes that noise returns to: stable ones first, then the deepest traps' own."""
    nesting = cycles.nesting
    classes = nesting.classes[nesting.within(nesting.closed)[nesting.classes]]
    stable = classes[nesting.holds_stable[classes]]
    traps = cycles.traps(most)
    bottoms = [np.intersect1d(nesting.around(trap.bottom_indices[:1]), classes) for trap in traps]
    ranked = np.concatenate([stable[: most // 2], *bottoms, stable[:most], classes[:most]])
    return cycles.cycles(list(dict.fromkeys(ranked.tolist()))[:most])


def _name(cycles: Hierarchy, well: Cycle) -> str:
    return format_states(cycles.chain.states, well.indices, most=2, width=22)


def _pruned(cycles: Hierarchy, wells: Sequence[Cycle]) -> str:
    total = len(cycles.nesting.classes)
    return f" Shown: the {len(wells)} deepest of {format_count(total)}." * (len(wells) < total)
