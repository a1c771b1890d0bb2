"""The array types that kernels take, and small operations that NumPy lacks."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """A view to hand to users. Kernels get the original, so that each compiles only once."""
    view = array.view()
    view.flags.writeable = False
    return view


def distinct(numbers: _Array) -> _Array:
    """As `np.unique`, whose hashing takes several times the time and room. Sorts in place."""
    numbers.sort()
    is_new = np.append(True, numbers[1:] != numbers[:-1])
    return numbers[is_new[: len(numbers)]]


def row_keys(rows: NDArray[Any]) -> NDArray[np.void]:
    """Each row of a matrix as one item, so that whole rows can be sorted and compared."""
    rows = np.ascontiguousarray(rows)
    return rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()


def rows_of(starts: Longs) -> Ints:
    """The row of each entry of a sparse matrix, where row x is `starts[x]:starts[x + 1]`."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def row_starts(rows: NDArray[np.integer], size: int) -> Longs:
    """The reverse of `rows_of`, for a matrix of `size` rows."""
    return np.concatenate([[0], np.bincount(rows, minlength=size).cumsum()])
