"""The ground of sensor allocation: free cells, what a sensor sees from one, and where it can go."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.games.arguments import by_number, is_list
from equisel.games.families.constrained import Moves
from equisel.numerics.arrays import Bools, Floats
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import RELATIVE_TOLERANCE, settle

_MOST_PAIRS = 2**22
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
    if not (isinstance(obstacles, str) or is_list(obstacles)):
        raise InputError(forms)
    rows = obstacles.split() if isinstance(obstacles, str) else list(obstacles)
    try:
        given = np.array([[x == "#" for x in row] if isinstance(row, str) else row for row in rows])
    except ValueError:
        raise InputError(f"{forms}, and these rows differ in length") from None
    is_cells = shape[1] == 2 and all(isinstance(row, tuple) for row in rows)
    is_binary = given.shape == shape and given.dtype != np.bool_ and np.isin(given, (0, 1)).all()
    if is_binary and not is_cells:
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
    given = list(detection) if is_list(detection) else detection
    if _is_window(given) or not (is_list(given) and any(map(_is_law, given))):
        given = [given] * sensors
    if len(given) != sensors:
        raise InputError(f"detection must be one list, or a list for each of the {sensors} sensors")
    down, across = np.ogrid[1 - shape[0] : shape[0], 1 - shape[1] : shape[1]]
    distances, place = np.unique(_METRICS[metric](down, across), return_inverse=True)
    stencils: dict[int, Floats] = {}
    for own in given:
        if id(own) in stencils:
            continue
        if _is_window(own):
            whole = _chances([chance for row in own for chance in row]).reshape(len(own), -1)
        elif callable(own) and _takes_two(own):
            whole = _by_offset(own, shape)
        else:
            whole = _by_distance(own, distances)[place]
        stencils[id(own)] = _cropped(whole, shape)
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


def _is_law(given: Any) -> bool:
    return is_list(given) or isinstance(given, Mapping) or callable(given)


def _is_window(given: Any) -> bool:
    """Rows of chances, symmetric about a peak in the middle, which is no list by distance."""
    if not (is_list(given) and hasattr(given, "__len__") and len(given) % 2):
        return False
    if not all(is_list(row) and hasattr(row, "__len__") for row in given):
        return False
    rows = [list(row) for row in given]
    middle = rows[len(rows) // 2]
    if len(middle) % 2 == 0 or any(len(row) != len(middle) for row in rows):
        return False
    if any(map(_is_law, (chance for row in rows for chance in row))):
        return False
    peaks = np.diff(_chances(middle)[[0, len(middle) // 2]])[0] > 0
    return bool(peaks) and rows == [row[::-1] for row in reversed(rows)]


def _takes_two(function: Callable[..., Any]) -> bool:
    """Whether it needs two arguments. A built-in with no signature is taken to need one."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return False
    needed = (p for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD)
    return len(list(needed)) == 2


def _by_distance(given: Any, distances: Any) -> Floats:
    if callable(given):
        return _chances([_call(given, distance) for distance in distances.tolist()])
    given = by_number(given, "detection") if isinstance(given, Mapping) else given
    values = _chances(list(given) if is_list(given) else [given])
    return np.append(values, 0)[np.minimum(np.ceil(distances).astype(int), len(values))]


def _by_offset(function: Callable[..., Any], shape: tuple[int, ...]) -> Floats:
    """From `function(cell, position)`, which must give a sensor the same view from everywhere."""
    cells = list(np.ndindex(shape))
    if len(cells) ** 2 > _MOST_PAIRS:
        raise TooLargeError(
            f"detection(cell, position) would be called for {len(cells) ** 2:,} pairs; "
            "give a function of the distance instead"
        )
    stencil = np.full((2 * shape[0] - 1, 2 * shape[1] - 1), np.nan)
    for position in cells:
        seen = _chances([_call(function, cell, position) for cell in cells]).reshape(shape)
        corner = np.subtract(shape, position) - 1
        window = stencil[tuple(map(slice, corner, corner + shape))]
        if (np.abs(window - seen) > RELATIVE_TOLERANCE * seen).any():
            raise InputError(
                "detection(cell, position) must depend only on the offset between the two, and "
                f"a sensor at {position} sees otherwise; for any other law use from_welfare"
            )
        window[:] = seen
    return stencil


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        shown = ", ".join(map(str, arguments))
        raise InputError(f"detection({shown}) raised {error!r:.200}") from error


def _chances(chances: list[Any]) -> Floats:
    try:
        values = np.array(chances, dtype=np.float64)
    except (TypeError, ValueError):
        ticks, scale = settle(chances, "chances of detection")
        values = scale.value(ticks)
    if values.ndim != 1 or not values.size or not ((values >= 0) & (values <= 1)).all():
        raise InputError("detection must give a chance from 0 to 1 for each distance")
    return values


def _cropped(stencil: Floats, shape: tuple[int, ...]) -> Floats:
    centre = np.array(stencil.shape) // 2
    reach = np.abs(np.argwhere(stencil) - centre).max(axis=0, initial=0)
    reach = np.minimum(reach, np.subtract(shape, 1))
    return stencil[tuple(map(slice, centre - reach, centre + reach + 1))].copy()
