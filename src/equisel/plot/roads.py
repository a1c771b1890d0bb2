"""The picture of a road map, with its traffic in a given state."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.sparse import csr_array

from equisel.formatting import format_label
from equisel.games.families.roads import RoadGame
from equisel.markov.states import State
from equisel.numerics.arrays import Floats
from equisel.plot.canvas import COLOURS, INK, MARK, Canvas, drawing, plain, write
from equisel.plot.diagram import in_unit_square
from equisel.plot.layout import given_places, node_places
from equisel.plot.players import Moving, read_moving

_MOST_NAMED = 16
_MOST_COUNTED = 24
_MOST_ARROWS = 200
_PLACE = {"boxstyle": "round", "ec": INK, "fc": "white"}
_COUNT = {"pad": 1, "ec": "none", "fc": "white"}
_LANE = 0.012
_STOPS = np.array([0.5, 0.4, 0.6, 0.3, 0.7])


@drawing(RoadGame, "roads")
def roads(
    game: RoadGame, canvas: Canvas, state: State = None, moving: Moving = None, pos: Any = None
) -> None:
    names = list(dict.fromkeys(place for road in game.resources for place in road))
    number = {place: k for k, place in enumerate(names)}
    ends = np.array([[number[place] for place in road] for road in game.resources])
    places = in_unit_square(_places(names, ends, game.positions or None if pos is None else pos))
    lines = _in_lanes(places, ends) if game.one_way else places[ends]
    loads = np.zeros(len(ends)) if state is None else np.array([*game.loads(state).values()])
    is_marked = _on_routes(game, state, moving)

    axes = canvas.axes(height=4.4, title="The roads", xlim=(-0.1, 1.1), ylim=(-0.07, 1.07))
    axes.axis("off")
    colours = np.where(is_marked, MARK, np.where(loads > 0, COLOURS[0], "#bbbbbb"))
    widths = np.where(loads > 0, 1.2 + 3.3 * loads / max(loads.max(), 1), 0.8)
    axes.add_collection(LineCollection(list(lines), colors=colours.tolist(), lw=widths.tolist()))
    if game.one_way and len(ends) <= _MOST_ARROWS:
        for (start, end), colour in zip(lines, colours, strict=True):
            look = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
            tail, head = (start + share * (end - start) for share in (0.77, 0.78))
            axes.annotate("", head, tail, arrowprops=look | {"mutation_scale": 16})
    is_small = len(names) <= _MOST_NAMED
    termini = dict.fromkeys(number[place] for trip in game.trips for place in trip[:2])
    named = list(range(len(names)) if is_small else termini)
    if len(named) > _MOST_NAMED or (canvas.bare and not is_small):
        named = []
    axes.scatter(places[:, 0], places[:, 1], s=4, c=INK, lw=0, zorder=3)
    for place in named:
        name = plain(format_label(names[place]), 4 if canvas.bare else 10)
        write(axes, places[place], name, size=9, bbox=_PLACE, zorder=4)
    is_counted = 0 < np.count_nonzero(loads) <= _MOST_COUNTED and is_small
    if is_counted:
        _write_loads(axes, lines, loads, places[named])

    note = "A wider road has more drivers, and a grey one none." * (state is not None)
    note += " A number counts them." * bool(is_counted)
    note += " Red is the route of a driver who moves." * bool(is_marked.any())
    note += " Roads run both ways." * (not game.one_way)
    note += " Trips start or end at the named places." * bool(named and not is_small)
    canvas.note(note)


def _places(names: list[Any], ends: Any, pos: Any) -> Floats:
    if pos is not None:
        return given_places(pos, names)
    links = csr_array((np.ones(len(ends)), tuple(ends.T)), (len(names), len(names)))
    return node_places(names, (links + links.T).sign())


def _in_lanes(places: Floats, ends: Any) -> Floats:
    """Each road's line. Where there is a road back, both keep to the right."""
    pairs = set(map(tuple, ends.tolist()))
    has_twin = np.array([(end, start) in pairs for start, end in ends.tolist()])
    lines = places[ends]
    right = (lines[:, 1] - lines[:, 0])[:, ::-1] * (1, -1)
    right /= np.maximum(np.linalg.norm(right, axis=1, keepdims=True), 1e-9)
    return lines + _LANE * (right * has_twin[:, None])[:, None]


def _on_routes(game: RoadGame, state: State, moving: Moving) -> Any:
    """Whether each road is on the route of a driver who moves."""
    movers = read_moving(game, moving)
    routes = () if state is None else game.states.decode([game.states.encode(state)])[0]
    taken = {road for mover in movers if routes for road in pairwise(routes[mover])}
    both_ways = not game.one_way
    return np.array([x in taken or (both_ways and x[::-1] in taken) for x in game.resources])


def _write_loads(axes: Axes, lines: Floats, loads: Any, taken: Floats) -> None:
    """Each at the spot along its road that is farthest from other text."""
    for (start, end), load in zip(lines[loads > 0], loads[loads > 0], strict=True):
        spots = start + _STOPS[:, None] * (end - start)
        room = np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1)
        spot = spots[np.minimum(room, 0.12).argmax()]
        write(axes, spot, f"{load:,}", size=9, bbox=_COUNT, zorder=4)
        taken = np.vstack([taken, spot])
