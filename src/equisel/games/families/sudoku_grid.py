"""A sudoku puzzle as people write it: text, or rows of numbers."""

import math
import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.arguments import is_list
from equisel.numerics.arrays import Longs


def read_grid(puzzle: Any) -> Longs:
    if not (isinstance(puzzle, str) or is_list(puzzle)):
        raise InputError(f"a puzzle is text or rows of numbers, not {puzzle!r:.40}")
    rows = [_read_row(row) for row in ([puzzle] if isinstance(puzzle, str) else puzzle)]
    cells = [cell for row in rows for cell in row]
    side = math.isqrt(math.isqrt(len(cells))) ** 2
    if side < 4 or side * side != len(cells):
        raise InputError(f"a puzzle has 16, 81 or 256 cells, and so on; this has {len(cells)}")
    if {len(row) for row in rows if row} not in ({1}, {side}, {len(cells)}):
        raise InputError(f"the rows of this puzzle must each have {side} cells")
    numbers: dict[Any, int] = dict.fromkeys([".", "_", "", None], 0)
    numbers |= {form: digit for digit in range(side + 1) for form in (digit, str(digit))}
    for cell in cells:
        if not isinstance(cell, Hashable) or cell not in numbers:
            raise InputError(f"a cell holds 1 to {side}, or . or 0 if blank, not {cell!r:.20}")
    return np.array([numbers[cell] for cell in cells], dtype=np.int64).reshape(side, side)


def _read_row(row: Any) -> list[Any]:
    if isinstance(row, str):
        return list(re.sub(r"[\s,|+-]", "", row))
    return list(row) if is_list(row) else [row]
