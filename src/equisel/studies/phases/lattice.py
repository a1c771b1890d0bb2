"""Where to try two parameters: on a grid, whose cells are halved wherever the answer varies."""

import itertools
from collections.abc import Callable

import numpy as np

from equisel.numerics.arrays import Bools, Ints
from equisel.progress import task

_UNTRIED = -1


class Lattice:
    """`number_at(i, j)` numbers the answer at a point, from 0."""

    def __init__(self, number_at: Callable[[int, int], int], grid: int, halvings: int) -> None:
        self.grid = grid
        self._number_at = number_at
        side = 2**halvings
        self._numbers: Ints = np.full((grid * side + 1,) * 2, _UNTRIED, dtype=np.int32)
        self._cells = [(i * side, j * side, side) for i, j in np.ndindex(grid, grid)]
        with task("Mapping the phases") as self._advance:
            for cell in self._cells:
                self._try_corners(*cell)
            # A point tried for one cell may show that its neighbour varies too.
            while self._halve():
                pass

    @property
    def tried(self) -> Bools:
        return self._numbers != _UNTRIED

    def filled(self) -> Ints:
        numbers = self._numbers.copy()
        for i, j, side in self._cells:
            if side > 1:
                numbers[i : i + side + 1, j : j + side + 1] = numbers[i, j]
        return numbers

    def _try_corners(self, i: int, j: int, side: int) -> None:
        for point in itertools.product((i, i + side), (j, j + side)):
            if self._numbers[point] == _UNTRIED:
                self._numbers[point] = self._number_at(*point)
                self._advance(1)

    def _halve(self) -> bool:
        before = self._cells
        self._cells = []
        for i, j, side in before:
            block = self._numbers[i : i + side + 1, j : j + side + 1]
            if side == 1 or ((block == block[0, 0]) | (block == _UNTRIED)).all():
                self._cells.append((i, j, side))
                continue
            half = side // 2
            for corner in itertools.product((i, i + half), (j, j + half)):
                self._try_corners(*corner, half)
                self._cells.append((*corner, half))
        return len(self._cells) > len(before)
