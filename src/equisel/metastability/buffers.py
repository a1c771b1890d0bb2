"""The arrays of a record that always start the same."""

from dataclasses import field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike


def zeros(shape: int | tuple[int, int] = 1, dtype: DTypeLike = np.int64) -> Any:
    """The default of a field: a new array of zeros. Without arguments, a counter."""
    return field(default_factory=lambda: np.zeros(shape, dtype))
