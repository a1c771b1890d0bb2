"""Everything that fixes the runs of one simulation. Each worker gets it once."""

import math
import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from equisel.errors import InputError
from equisel.markov.schedules import Constant, Schedule
from equisel.numerics.arrays import Bools, Floats, Ints
from equisel.numerics.random import first_words
from equisel.simulation.driver import INDEX_FOR_POTENTIAL, Batch
from equisel.simulation.effort import Prices
from equisel.simulation.goals import Goal, mark_goals
from equisel.simulation.matrix_dynamics import index_play
from equisel.simulation.models import GameModel, Model
from equisel.simulation.recording import Recording
from equisel.simulation.stopping import Stopping

MOST_STEPS = 1e250
"""Chances below the range of floats count as zero, which in this many steps cannot show."""
_BETAS_AT_ONCE = 2**22
_WINDOW = 2**16
_LEG_BITS = 128


class Scratch(NamedTuple):
    """What saves time and changes no result. Each process has its own."""

    by_thread: threading.local
    shared: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Plan:
    model: Model
    schedule: Schedule
    steps: float
    runs: int
    seed: int
    start: Ints | None
    stopping: Stopping
    recording: Recording
    skips: bool
    starts: Ints | None = None
    """By run, where each goes on from the end of an earlier one."""
    leg: int = 0
    """How many simulations went before."""
    prices: Prices = field(default_factory=Prices)
    effort: float = math.inf
    """The counted work after which a run is cut off, at its next review."""

    @property
    def stream_seed(self) -> int:
        """Runs that go on with the seed that brought them here must not meet its numbers again."""
        return self.seed + (self.leg << _LEG_BITS)

    @cached_property
    def scratch(self) -> Scratch:
        return Scratch(threading.local(), {})

    def forget(self) -> None:
        """Free the runners at once: they refer to the plan, so would wait for a collection."""
        vars(self).pop("scratch", None)
        vars(self).pop("_first_betas", None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def is_constant(self) -> bool:
        return isinstance(self.schedule, Constant)

    def goal(self) -> Goal:
        recording = self.recording
        indexed = len(self.stopping.mask) or recording.occupied
        ranks = indexed or recording.potential_kind == INDEX_FOR_POTENTIAL
        return self.stopping.goal(self.model, self.model.space.numbering(bool(ranks)))

    def goal_mask(self) -> Bools:
        """For each state, whether runs stop there."""
        model = self.model
        space = model.space
        play = model.game.play() if isinstance(model, GameModel) else index_play(space.size)
        play.state[:] = space.vectors([0])[0]
        marks = np.zeros(space.size, np.bool_)
        if self.stopping.name:
            mark_goals(self.goal(), play, space.numbering(), marks)
        return marks

    def betas(self, first: float) -> Floats:
        """From step `first` on, for some steps; one for all steps at a constant temperature."""
        return self._first_betas if first == 0 else self._betas(first, _WINDOW)

    @cached_property
    def _first_betas(self) -> Floats:
        if self.is_constant:
            return self._betas(0, 1)
        # In windows, a schedule's temporary arrays stay in the cache.
        betas = np.empty(int(min(max(self.steps, 1), _BETAS_AT_ONCE if self.runs > 1 else _WINDOW)))
        for first in range(0, len(betas), _WINDOW):
            betas[first : first + _WINDOW] = self._betas(first, min(_WINDOW, len(betas) - first))
        return betas

    def _betas(self, first: float, count: int) -> Floats:
        clock = np.arange(first, min(first + count, max(self.steps, 1)), dtype=np.float64)
        temperatures = np.asarray(self.schedule.at(clock, int(self.steps)), dtype=np.float64)
        if temperatures.shape != clock.shape or not temperatures.min() >= 0:
            raise InputError("a schedule must give each step a temperature of zero or more")
        return self.model.betas(temperatures)

    def batch(self, runs: range, first_review: int) -> Batch:
        count = len(runs)
        model = self.model
        words = first_words(self.stream_seed, runs.start, count)
        starts = np.zeros((count, self.recording.length), np.int32)
        given = self.start if self.starts is None else self.starts[runs.start : runs.stop]
        draws_start = given is None and model.space.has_independent_entries()
        if given is not None:
            starts[:] = given
        elif not draws_start:
            for start, run in zip(starts, runs, strict=True):
                start[:] = model.space.random_vector(np.random.default_rng([self.seed, run]))
        return Batch(
            words=words,
            draws_start=draws_start,
            limit=self.steps,
            first_review=first_review,
            step_price=self.prices.step,
            move_price=self.prices.move,
            final=starts,
            steps=np.zeros(count),
            stopped=np.zeros(count, np.bool_),
            final_welfare=np.zeros(count),
            effort=np.zeros(count, np.int64),
            **self.recording.room(count),
        )
