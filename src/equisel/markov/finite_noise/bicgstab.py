"""Rough solutions of a linear system, by BiCGSTAB (van der Vorst, 1992).

SciPy's would spend longer on its temporary vectors than on the matrix, and cannot weigh errors.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from equisel.markov.finite_noise.absorbing_chain import NotConvergedError
from equisel.numerics.arrays import Floats
from equisel.numerics.jit import scalar_kernel
from equisel.progress import task

Operator = Callable[[Floats], tuple[Floats, Floats]]
"""From a residual: roughly the step that would remove it, and what that step does remove."""

_BREAKDOWN = 1e-32
_SAME = 0.01


class BiCGSTAB:
    """A solve goes on from the last, if it is given what that one left but for rounding.

    A fresh start would have to find the slow modes again, which is most of the work.
    """

    def __init__(self, operator: Operator, size: int) -> None:
        self._operator = operator
        self._residual, self._solution, self._inverses = np.zeros((3, size))
        self._steps: Iterator[float] = iter(())

    def solve(self, residual: Floats, scales: Floats, tolerance: float, iterations: int) -> Floats:
        """Iterate until the largest of ``residual / scales`` has shrunk by `tolerance`."""
        norm = np.abs(residual / scales).max()
        if not norm:
            return residual
        self._inverses[:] = 1 / (scales * norm)
        if not np.abs((residual - self._residual) * self._inverses).max() < _SAME:
            self._steps = _iterate(self._operator, self._inverses, self._solution, self._residual)
        self._residual[:] = residual
        self._solution[:] = 0
        with task("Iterating") as advance:
            for worst in islice(self._steps, 2 * iterations):
                if not worst > tolerance:
                    break
                advance(1)
            else:
                raise NotConvergedError
        if not np.isfinite(self._solution).all():
            raise NotConvergedError
        return self._solution.copy()


def _iterate(
    operator: Operator, inverses: Floats, solution: Floats, residual: Floats
) -> Iterator[float]:
    """Yields the largest residual after each half round, or 0 where nothing more is gained.

    As a method it would close a cycle of references, and keep the vectors and the matrix alive.
    """
    moved = inverses, solution, residual
    direction = residual.copy()
    shadow = residual * inverses**2
    rho = float(shadow @ residual)
    while True:
        step, image = operator(direction)
        alpha, worst = _descend(step, image, shadow, *moved)
        yield worst
        step, second = operator(residual)
        omega, worst = _descend(step, second, second * inverses**2, *moved)
        yield worst
        rho = _turn(image, residual, shadow, omega, alpha, rho, direction)


@scalar_kernel
def _descend(
    step: Floats,
    image: Floats,
    against: Floats,
    inverses: Floats,
    solution: Floats,
    residual: Floats,
) -> tuple[float, float]:
    """Step until the residual is orthogonal to `against`. Returns the length, and what is left."""
    above = below = worst = 0.0
    for state in range(len(step)):
        above += against[state] * residual[state]
        below += against[state] * image[state]
    length = above / below
    if _BREAKDOWN < abs(length) < np.inf:
        for state in range(len(step)):
            solution[state] += length * step[state]
            residual[state] -= length * image[state]
            worst = max(worst, abs(residual[state]) * inverses[state])
    else:
        # So that the next solve starts afresh.
        residual[0] = np.nan
    return length, worst


@scalar_kernel
def _turn(
    image: Floats,
    residual: Floats,
    shadow: Floats,
    omega: float,
    alpha: float,
    earlier: float,
    direction: Floats,
) -> float:
    """Find the next direction. Returns rho, the residual's product with the shadow."""
    rho = 0.0
    for state in range(len(image)):
        rho += shadow[state] * residual[state]
    beta = rho / earlier * alpha / omega
    for state in range(len(image)):
        direction[state] = residual[state] + beta * (direction[state] - omega * image[state])
    return rho
