"""The figure of `phase_diagram`: a colour for each set of stable states."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from scipy.ndimage import distance_transform_edt

from equisel.formatting import plural
from equisel.plot.canvas import COLOURS, INK, Canvas, drawing, plain, round_ticks
from equisel.studies.phases.diagram import PhaseDiagram

_OTHERS = (0.85, 0.85, 0.85)
# Five hues, in a light tint and then in full.
_FILLS = [
    tuple(1 - strength * (1 - np.array(to_rgb(colour))))
    for strength in (0.5, 1)
    for colour in COLOURS[:5]
]


@drawing(PhaseDiagram, "phases")
def regions(diagram: PhaseDiagram, canvas: Canvas) -> None:
    """A tie along a boundary is drawn as that boundary. Any other thin region keeps its colour."""
    axes = canvas.axes(5.2, 5.2, title="Stable states")
    across, up = diagram.parameters.values()
    ties = _ties(diagram)
    on_tie = np.isin(diagram.region_at, ties)
    nearest = distance_transform_edt(on_tie, return_distances=False, return_indices=True)
    places = diagram.region_at[tuple(nearest)].T
    shown = [place for place in range(len(diagram.regions)) if place not in ties]
    fills = np.tile(_OTHERS, (len(diagram.regions), 1))
    handles: list[Artist] = []
    for place, fill in zip(shown, _FILLS, strict=False):
        fills[place] = fill
        handles.append(Patch(color=fill, label=plain(diagram.regions[place].label, 44)))
    if len(shown) > len(_FILLS):
        handles.append(Patch(color=_OTHERS, label=plural(len(shown) - len(_FILLS), "other")))
    axes.pcolormesh(across, up, fills[places], shading="nearest", rasterized=True)
    for place in shown[: len(_FILLS)] if len(shown) > 1 else []:
        axes.contour(across, up, places == place, [0.5], colors=INK, linewidths=0.6)
    names = list(map(plain, diagram.parameters))
    axes.set(xlabel=names[0], ylabel=names[1], xlim=across[[0, -1]], ylim=up[[0, -1]])
    round_ticks(axes.xaxis, axes.yaxis)
    canvas.legend(axes, handles)
    canvas.note(diagram.note + " Ties on a line have no colour." * bool(ties))


def _ties(diagram: PhaseDiagram) -> list[int]:
    """The thin regions in which all the states of a thick one are stable, and more."""
    thick = [set(region.stable) for region in diagram.regions if not region.is_thin]
    return [
        place
        for place, region in enumerate(diagram.regions)
        if region.is_thin and any(states < set(region.stable) for states in thick)
    ]
