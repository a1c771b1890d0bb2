"""What a sensor sees from its cell, from any of the ways to give a law of detection."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.games.arguments import by_number, is_list
from equisel.numerics.arrays import Floats
from equisel.numerics.ticks import RELATIVE_TOLERANCE, settle

_MOST_PAIRS = 2**22
_METRICS: dict[str, Any] = {
    "steps": lambda down, across: abs(down) + abs(across),
    "euclidean": np.hypot,
}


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
