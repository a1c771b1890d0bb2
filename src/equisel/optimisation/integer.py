"""Solving a structure's integer programme, with the solver's answers checked against the game."""

import math

import numpy as np

from equisel.games.structure import Saturating, Structure
from equisel.numerics.arrays import Longs
from equisel.optimisation.arrangements import arrangements
from equisel.optimisation.attempt import Attempt
from equisel.optimisation.box import Box, enclose
from equisel.optimisation.elimination import eliminate
from equisel.optimisation.formulation import Formulation, exclude, pair_entries
from equisel.optimisation.linear import Programme, Solution

_METHOD = "an integer programme"
_CALL_SECONDS = 0.01
_CURVE_SECONDS = 3e-4
_RELAXED_SECONDS = 4e-7
_RELAXED_POWER = 1.25
_ROOT_SECONDS = 3e-5
_NODE_SECONDS = 1.5e-6
# A relaxation on pairs leaves far more for cuts and branching to do.
_PAIR_WEIGHT = 8
_MOST_RELAXATIONS = 12
_SHARPER = 1000
_RUINOUS = 64


def by_programme(attempt: Attempt, structure: Structure, box: Box) -> None:
    uses = 0 if structure.loads is None else len(structure.loads.option)
    if _relaxed_seconds(uses + 2 * _PAIR_WEIGHT * pair_entries(structure, box)) > attempt.seconds:
        return
    solver = _Solver(attempt, Formulation(structure, box))
    solver.relax()
    if attempt.is_proved or solver.tighten():
        solver.surround()


def _relaxed_seconds(entries: float) -> float:
    return _CALL_SECONDS + _RELAXED_SECONDS * entries**_RELAXED_POWER


class _Solver:
    def __init__(self, attempt: Attempt, formulation: Formulation) -> None:
        self.attempt = attempt
        self.formulation = formulation
        self.structure = formulation.structure
        self.options = formulation.structure.options
        self.ceiling = self.structure.extremes()[1]
        self.weight = 1 if self.structure.pairs is None else _PAIR_WEIGHT
        loads = self.structure.loads
        self.is_stepped = loads is None or not isinstance(loads.worth, Saturating)

    def relax(self) -> None:
        """Linear programmes are cheap, give a first bound, and show where the curves matter."""
        for _ in range(_MOST_RELAXATIONS):
            solution = self.solve(self.formulation.programme(), is_relaxed=True)
            if solution is None or solution.point is None:
                return
            self.offer(solution)
            gain = self.attempt.bound - solution.bound
            self.attempt.limit(solution.bound, "a linear programme")
            is_changed = self.formulation.refine(solution.point, may_split=False)
            if not is_changed or gain < (self.attempt.bound - self.attempt.value) / 10:
                return

    def tighten(self) -> bool:
        """Returns whether the bound came as near to the best state as the solver can tell."""
        attempt = self.attempt
        while (solution := self.solve(self.formulation.programme())) is not None:
            gap = self.ceiling - attempt.value
            counts = self.offer(solution)
            if solution.bound >= attempt.value - attempt.tie:
                attempt.limit(solution.bound, _METHOD)
            if attempt.is_proved:
                return True
            if counts is None or not solution.is_finished:
                return False
            # A far better state shows more of the penalties to be ruinous.
            is_sharper = self.ceiling - attempt.value < gap / _SHARPER
            if not (self.formulation.refine(counts, may_split=True) or is_sharper):
                return True
        return False

    def surround(self) -> None:
        """Grow boxes until all outside them is clearly worse, and solve inside by elimination.

        That counts the maximisers, and settles gaps that are finer than the solver's tolerance.
        """
        attempt = self.attempt
        boxes: list[Box] = []
        for vector in attempt.best.values():
            boxes = enclose(boxes, self.options.counts(vector))
        self.formulation.refine(self.options.counts(attempt.vector), may_split=True)
        while not attempt.is_done:
            programme = self.formulation.programme()
            for box in boxes:
                exclude(programme, self.options, self.formulation.box, box)
            if (solution := self.solve(programme)) is None:
                return
            if solution.bound < attempt.value - attempt.tie:
                self.settle(boxes)
                return
            if (found := self.offer(solution)) is None or any(box.holds(found) for box in boxes):
                return
            is_changed = self.formulation.refine(found, may_split=True)
            if not is_changed or self.structure.value(found) >= attempt.value - attempt.tie:
                boxes = enclose(boxes, found)

    def settle(self, boxes: list[Box]) -> None:
        """Every maximiser is in one of these."""
        attempt = self.attempt
        solved = []
        for box in boxes:
            if (maxima := eliminate(attempt, self.structure, box, 1.0)) is None:
                return
            solved.append((attempt.offer(self.options.vector(maxima.counts[0])), maxima))
        best = [maxima for value, maxima in solved if value >= attempt.value - attempt.tie]
        counts = np.concatenate([maxima.counts for maxima in best])
        vectors = arrangements(self.options, counts, attempt.most_kept)
        attempt.settle(vectors, sum(maxima.number for maxima in best), _METHOD)

    def solve(self, programme: Programme, is_relaxed: bool = False) -> Solution | None:
        """None if the budget does not run to it."""
        attempt = self.attempt
        entries = self.weight * programme.entries
        cost = _relaxed_seconds(entries) + _CURVE_SECONDS * len(self.formulation.curves)
        if not attempt.affords(cost + (0 if is_relaxed else _ROOT_SECONDS * entries)):
            return None
        node_seconds = _NODE_SECONDS * (programme.entries + 500)
        nodes = None if is_relaxed else 1 + int(min(attempt.seconds / node_seconds, 2**30))
        # A loss this large already rules a state out, and a larger one would drown small gaps.
        ruinous = _RUINOUS * (self.ceiling - attempt.value + attempt.tie)
        solution = programme.solve(nodes, -math.ceil(ruinous) if self.is_stepped else -math.inf)
        attempt.affords(min(attempt.seconds, solution.nodes * node_seconds))
        return solution

    def offer(self, solution: Solution) -> Longs | None:
        """The state that is nearest to the solver's point."""
        if solution.point is None:
            return None
        options, box = self.options, self.formulation.box
        point = np.clip(solution.point[: len(options)], box.low, box.high)
        counts = np.floor(point).astype(np.int64)
        missing = options.sizes - np.add.reduceat(counts, options.starts[:-1])
        order = np.lexsort((counts - point, options.kind))
        places = np.arange(len(order)) - options.starts[options.kind]
        counts[order] += places < missing[options.kind]
        self.attempt.offer(options.vector(counts))
        return counts
