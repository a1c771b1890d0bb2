"""Takes runs through the driver, and chooses between stepping, jumping and skipping traps.

The choice is made at *reviews*, from counts of the run's own steps and moves. Each way has the
law of plain stepping and starts afresh from the current state, so changing between them keeps it.
The clock decides only how often the driver comes back to look for Ctrl-C.
"""

import math
import time
from functools import cached_property
from typing import Any

import numpy as np

from equisel.numerics.random import Stream
from equisel.process.dynamics import Dynamics
from equisel.simulation.driver import (
    CURSOR,
    FRESH,
    NEEDS_BETAS,
    PLACED,
    REVIEW,
    RUN_ENDED,
    SWITCHED,
    Batch,
    drive,
)
from equisel.simulation.effort import WALK_UNIT
from equisel.simulation.jobs import Interrupted, pulse
from equisel.simulation.plan import Plan
from equisel.simulation.sieve import Sieve, sieve_for
from equisel.simulation.traps.transitions import Transitions, transitions_of
from equisel.simulation.traps.walk import TrapWalk

_SLICE_SECONDS = 0.02
# In plain steps. Reviews come at doubling intervals.
_FIRST_REVIEW = 2**13
_LONGEST_REVIEW = 2**23
_NEVER = 2**62
_WORTH_A_WALK = 2**18
_WORTH_A_SIEVE = 2**16
_NO_SIEVE = Sieve()
BY_RUN = (
    *("final", "steps", "stopped", "final_welfare", "effort"),
    *("welfare", "potential", "states", "shares", "measures"),
)


def play_runs(plan: Plan, runs: range) -> dict[str, Any]:
    """The arrays of these runs. Ctrl-C raises `Interrupted` with those that were finished."""
    local = vars(plan.scratch.by_thread)
    if "runner" not in local:
        local["runner"] = Runner(plan)
    return local["runner"].play(runs)


class Runner:
    """One thread's dynamics, which serve run after run."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.plain = plan.model.dynamics()
        self.goal = plan.goal()
        self.stream = Stream(np.zeros(4, np.uint64))
        self._cursors = np.zeros(1, (np.record, CURSOR))
        self.cursor = self._cursors[0]
        self._work = 16
        # Changing to jumps costs a look at every mover, so a review spans several such looks.
        self._first_review = max(_FIRST_REVIEW, 8 * len(self.plain.play.state))
        self._first_review = self._first_review if plan.skips else _NEVER
        # A sieve does not stop after each move, as goals and occupancy need.
        sifts = plan.steps >= _WORTH_A_SIEVE and not (self.goal.is_set or plan.recording.occupied)
        self._sieve = sieve_for(self.plain, plan.is_constant) if sifts else _NO_SIEVE
        self._betas = np.zeros(0)

    @cached_property
    def _jumping(self) -> tuple[Dynamics, float]:
        return self.plain.rejection_free() or (self.plain, np.inf)

    @cached_property
    def _transitions(self) -> Transitions | None:
        return transitions_of(self.plan, self.plain, self.goal)

    def play(self, runs: range) -> dict[str, Any]:
        batch = self.plan.batch(runs, self._first_review)
        self._cursors[:] = 0
        self._first_run = runs.start
        self._walk: TrapWalk | None = None
        self._is_walking = False
        self._in_use = self.plain
        self._load_betas(0)
        try:
            while self._go_on(batch):
                self.report(batch)
        except KeyboardInterrupt:
            raise Interrupted(self._harvest(batch, runs)) from None
        return self._harvest(batch, runs)

    def report(self, batch: Batch) -> None:
        cursor = self.cursor
        begun = 0 if cursor["phase"] == FRESH else cursor["clock"] + cursor["since"]
        pulse(float(cursor["run"] + begun / max(batch.limit, 1)) / len(batch.steps))

    def _load_betas(self, first: float) -> None:
        betas = self.plan.betas(first)
        if betas is not self._betas:
            self._betas = betas
            self._sieve = self._sieve.over(betas)

    def _go_on(self, batch: Batch) -> bool:
        cursor = self.cursor
        began = time.perf_counter()
        stride = int(not self.plan.is_constant)
        work = max(1, self._work >> (4 * int(cursor["jumping"])))
        steppers = self._in_use, _NO_SIEVE if cursor["jumping"] else self._sieve
        reason = drive(
            *steppers, self.stream, self.goal, batch, self._cursors, self._betas, stride, work
        )
        self.plain.check()
        if cursor["run"] == len(batch.steps):
            return False
        seconds = time.perf_counter() - began
        if reason == REVIEW and cursor["effort"] >= self.plan.effort:
            cursor["exhausted"] = True
            self._is_walking = False
        elif reason == REVIEW and self._is_walking:
            self._skip_traps(batch)
        elif reason == REVIEW:
            self._review(batch)
        elif reason == RUN_ENDED:
            self._in_use = self.plain
            cursor["jumping"] = 0
        elif reason == NEEDS_BETAS:
            cursor["first_beta"] = cursor["clock"]
            self._load_betas(cursor["clock"])
        else:
            self.plain.note_pace(cursor["lately"] / work)
            self._work = max(1, int(self._work * min(8, _SLICE_SECONDS / max(seconds, 1e-9))))
        return True

    def _review(self, batch: Batch) -> None:
        cursor = self.cursor
        jumper, jump_cost = self._jumping
        work = cursor["moves"] * jump_cost if cursor["jumping"] else cursor["elapsed"]
        ahead = (batch.limit - cursor["clock"]) / cursor["elapsed"] * work
        jumps = bool(cursor["elapsed"] > (cursor["moves"] + 1) * jump_cost)
        self.plain.note_pace(cursor["moves"] / cursor["elapsed"])
        if jumps != cursor["jumping"]:
            self._in_use = jumper if jumps else self.plain
            cursor["jumping"] = jumps
            cursor["phase"] = SWITCHED
        cursor["jump_price"] = jump_cost * self.plan.prices.step if jumps else 0
        interval = self._first_review << min(int(cursor["reviews"]), 16)
        interval = min(interval, max(_LONGEST_REVIEW, self._first_review))
        cursor["due"] = self._due = max(8, int(interval / jump_cost)) if jumps else interval
        if cursor["reviews"] == 0:
            self._walk = None
        cursor["reviews"] += 1
        cursor["moves"] = cursor["elapsed"] = 0
        if ahead > _WORTH_A_WALK and self._transitions is not None:
            run = self._first_run + int(cursor["run"])
            self._walk = self._walk or TrapWalk(
                self.plan, self._transitions, self.stream, run, jump_cost
            )
            if self._walk.earn(float(work)):
                self._skip_traps(batch)

    def _skip_traps(self, batch: Batch) -> None:
        """Walk up to the next time to record at most. The driver records it, and comes back."""
        cursor = self.cursor
        walk = self._walk
        transitions = self._transitions
        state = self.plain.play.state
        assert walk is not None
        assert transitions is not None
        end = batch.times[cursor["mark"]] if cursor["mark"] < len(batch.times) else batch.limit
        walk.key = transitions.key(state)
        walk.clock = int(cursor["clock"])
        room = (self.plan.effort - cursor["effort"]) / WALK_UNIT
        self._is_walking = walk.walk(int(end), room, batch.occupancy, lambda: self.report(batch))
        cursor["effort"] += math.ceil(walk.spent * WALK_UNIT)
        state[:] = transitions.vector(walk.key)
        cursor["clock"] = float(walk.clock)
        cursor["phase"] = PLACED
        cursor["due"] = 0 if self._is_walking or walk.spent >= room else self._due

    def _harvest(self, batch: Batch, runs: range) -> dict[str, Any]:
        done = int(self.cursor["run"])
        arrays = {name: getattr(batch, name)[:done] for name in BY_RUN}
        # Occupancy is pooled, so a batch that was cut short has none that fits its finished runs.
        visited = np.flatnonzero(batch.occupancy if done == len(runs) else [])
        tally = {"visited": visited, "visits": batch.occupancy[visited]}
        return arrays | tally | {"numbers": np.arange(runs.start, runs.start + done)}
