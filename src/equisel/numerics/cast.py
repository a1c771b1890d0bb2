"""Conversions that kernels need, and that type checkers should see through."""

from collections.abc import Callable
from typing import Any

import numpy as np

as_int: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens to 64 bits, so that a method is compiled once. In Numba `int` keeps an int32 narrow."""
