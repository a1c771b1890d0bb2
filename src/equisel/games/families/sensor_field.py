"""The ground of sensor allocation: free cells, what a sensor sees from one, and where it can go."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.families.constrained import Moves
from equisel.numerics.arrays import Bools, Floats
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import settle

_METRICS: dict[str, Any] = {
    "steps": lambda down, across: abs(down) + abs(across),
    "euclidean": np.hypot,
}


def blocked_cells(obstacles: Any, shape: tuple[int, ...]) -> Bools:
    """From a list of cells, a mask, or rows of text with "#" for an obstacle."""
    blocked = np.zeros(shape, dtype=np.bool_)
    if obstacles is None:
        return blocked
    forms = "obstacles must be a list of (row, column), a mask of booleans, or rows of text"
    if not isinstance(obstacles, Iterable):
        raise InputError(forms)
    rows = obstacles.split() if isinstance(obstacles, str) else list(obstacles)
    try:
        given = np.array([[x == "#" for x in row] if isinstance(row, str) else row for row in rows])
    except ValueError:
        raise InputError(f"{forms}, and these rows differ in length") from None
    if given.shape == shape and given.dtype != np.bool_ and np.isin(given, (0, 1)).all():
        if shape[1] == 2:
            raise InputError("these obstacles read both as cells and as a mask; give rows of text")
        given = given == 1
    if given.dtype == np.bool_:
        if given.shape != shape:
            raise InputError(f"the obstacles have shape {given.shape}, and the reward {shape}")
        return given
    if rows:
        if given.dtype.kind not in "iu" or given.shape[1:] != (2,):
            raise InputError(forms)
        outside = ((given < 0) | (given >= shape)).any(axis=1)
        if outside.any():
            cell = tuple(given[outside][0].tolist())
            raise InputError(f"the obstacle {cell} is outside the grid, which has shape {shape}")
        blocked[tuple(given.T)] = True
    return blocked


def detection_stencils(
    detection: Any, sensors: int, metric: str, shape: tuple[int, ...]
) -> list[Floats]:
    """Each sensor's chances of detection, on a window centred on it. Like sensors share one."""
    if not isinstance(metric, str) or metric not in _METRICS:
        raise InputError(f"metric must be one of {tuple(_METRICS)}, not {metric!r:.40}")
    given = list(detection) if _is_list(detection) else detection
    if not (_is_list(given) and any(_is_list(item) or callable(item) for item in given)):
        given = [given] * sensors
    if len(given) != sensors:
        raise InputError(f"detection must be one list, or a list for each of the {sensors} sensors")
    down, across = np.ogrid[1 - shape[0] : shape[0], 1 - shape[1] : shape[1]]
    distances, place = np.unique(_METRICS[metric](down, across), return_inverse=True)
    stencils: dict[int, Floats] = {}
    for own in given:
        if id(own) not in stencils:
            stencils[id(own)] = _cropped(_chances(own, distances)[place])
    return [stencils[id(own)] for own in given]


def one_step_moves(blocked: Bools, mobility: int, sensors: int) -> Moves:
    """From each free cell, those within `mobility` steps between free 4-neighbours."""
    from scipy import sparse

    free = np.flatnonzero(~blocked)
    most = min(2 * mobility * (mobility + 1) + 1, len(free))
    require_memory(30.0 * most * len(free), "listing the moves", "use mobility=None for no limit")
    rows, columns = (sparse.eye_array(side, k=1) for side in blocked.shape)
    forward = sparse.kronsum(columns, rows, format="csr")[free][:, free]
    step = (forward + forward.T).astype(np.bool_)
    reach = sparse.eye_array(len(free), dtype=np.bool_, format="csr")
    for _ in range(mobility):
        known, reach = reach.nnz, reach + reach @ step
        if reach.nnz == known:
            break
    reach.sort_indices()
    starts = reach.indptr.astype(np.int64)
    widest = np.full(sensors, np.diff(starts).max())
    return Moves(np.zeros(sensors, np.int64), starts, reach.indices.astype(np.int32), widest)


def _is_list(given: Any) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str)


def _chances(given: Any, distances: Any) -> Floats:
    if callable(given):
        chances = [given(distance) for distance in distances.tolist()]
    else:
        chances = list(given) if _is_list(given) else [given]
    try:
        values = np.array(chances, dtype=np.float64)
    except (TypeError, ValueError):
        ticks, scale = settle(chances, "chances of detection")
        values = scale.value(ticks)
    if values.ndim != 1 or not values.size or not ((values >= 0) & (values <= 1)).all():
        raise InputError("detection must give a chance from 0 to 1 for each distance")
    if callable(given):
        return values
    return np.append(values, 0)[np.minimum(np.ceil(distances).astype(int), len(values))]


def _cropped(stencil: Floats) -> Floats:
    centre = np.array(stencil.shape) // 2
    reach = np.abs(np.argwhere(stencil) - centre).max(axis=0, initial=0)
    return stencil[tuple(map(slice, centre - reach, centre + reach + 1))].copy()
