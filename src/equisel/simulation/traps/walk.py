"""A run that crosses traps in one draw each, and goes move by move between them.

Where play flickers, a trap is made; where it keeps falling back into one, that one grows. Which
states a trap holds never affects the law, only the speed. So all choices here are made by a rough
account of costs, in plain steps: the walk goes on for as long as it saves more than it spends.
"""

import math
import random
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from equisel.numerics.arrays import Floats
from equisel.numerics.random import Stream
from equisel.simulation.plan import Plan
from equisel.simulation.traps.store import TrapName, TrapStore
from equisel.simulation.traps.transitions import Key, Transitions
from equisel.simulation.traps.trap import fits, squaring_cost
from equisel.simulation.traps.visits import spread_steps

_MOVE_COST = 300
_CROSSING_COST = 2500
_MOST_CREDIT = 10**6
# The share of the driver's work that may be risked on a walk. It falls while walks do not pay.
_FIRST_SHARE = 1 / 2
_LEAST_SHARE = 1 / 64
_SHARE_FALL = 0.8
_FLICKERS = 3
_MOST_REMEMBERED = 2**18
_MOST_STRETCHES = 2**12
_PULSE = 64
# In a game this small, runs meet the same traps, and so share the cost of making them.
_SHARED_STATES = 2**20
_MOST_SHARERS = 100


class TrapWalk:
    """One run's walk. `key` is its state, and `clock` its steps, counted exactly.

    `spent` is what its last stretch cost.
    """

    def __init__(
        self, plan: Plan, transitions: Transitions, stream: Stream, run: int, jump_cost: float
    ):
        self._plan = plan
        self._transitions = transitions
        self._stream = stream
        self._jump_cost = jump_cost
        self._store = plan.scratch.shared.setdefault("traps", TrapStore(plan.steps))
        self._run = run
        self._random = random.Random(f"{plan.stream_seed}/{run}").random
        states = plan.model.states
        is_small = states is not None and states.size <= _SHARED_STATES
        self._sharers = min(plan.runs, _MOST_SHARERS) if is_small else 1
        self._move_cost = _MOVE_COST + transitions.row_cost / self._sharers
        self._credit = 0.0
        self._most_credit = float(_MOST_CREDIT)
        self._share = _FIRST_SHARE
        self._owners: dict[Key, TrapName] = {}
        self._efforts: dict[TrapName, float] = defaultdict(float)
        self._stretches: dict[TrapName, list[Any]] = defaultdict(list)
        self._generator: np.random.Generator | None = None
        self.key: Key = None
        self.clock = 0
        self.spent = 0.0

    def earn(self, work: float) -> bool:
        """Take a share of the driver's work, and say whether a walk can be afforded."""
        self._credit = min(self._credit + self._share * work, self._most_credit)
        return self._credit > 16 * self._move_cost

    def walk(self, end: int, room: float, occupancy: Floats, pulse: Callable[[], None]) -> bool:
        """Go on until step `end`, which returns True; to a goal; or while it pays, up to `room`."""
        trail: dict[Key, int] = {}
        spent = saved = effort = 0.0
        turns = 0
        while self.clock < end and self._credit > 0 and not self._transitions.row(self.key).is_goal:
            name = self._owners.get(self.key)
            cost = 0.0
            if name is None and trail.get(self.key, 0) >= _FLICKERS:
                cost = self._make_trap(trail)
                name = self._owners.get(self.key)
                trail.clear()
            if name is None:
                trail[self.key] = trail.get(self.key, 0) + 1
                cost = cost + self._move_cost
                effort = effort + self._move_cost
                saving = self._jump(end, occupancy)
            else:
                trail.clear()
                self._efforts[name] += effort + _CROSSING_COST
                cost = cost + _CROSSING_COST + self._grow(name)
                effort = 0.0
                saving = self._cross(self._owners[self.key], end, occupancy)
            self._credit = min(self._credit + saving - cost, self._most_credit)
            spent = spent + cost
            saved = saved + saving
            turns = turns + 1
            if turns % _PULSE == 0 or cost > _MOST_CREDIT / 10:
                pulse()
            if spent >= room:
                break
        self.spent = spent
        self._share = (
            _FIRST_SHARE if saved > spent else max(_LEAST_SHARE, self._share * _SHARE_FALL)
        )
        goes_on = (
            self.clock == end < self._plan.steps and not self._transitions.row(self.key).is_goal
        )
        for name in [] if goes_on else list(self._stretches):
            self._spread(name, occupancy)
            pulse()
        return goes_on

    def _jump(self, end: int, occupancy: Floats) -> float:
        """Wait for one move and make it. Returns what that would have cost the driver."""
        row = self._transitions.row(self.key)
        room = end - self.clock
        rate = -math.log1p(-row.moving) if row.moving < 1 else math.inf
        wasted = -math.log(1 - self._random()) / rate if rate else math.inf
        taken = room if wasted >= room else int(wasted) + 1
        self._spend(self.key, taken, occupancy)
        if wasted < room:
            self.key = self._pick(row.targets, row.thresholds)
        return min(taken, self._jump_cost)

    def _cross(self, name: TrapName, end: int, occupancy: Floats) -> float:
        trap = self._store.get(name, self._transitions)
        place, taken, leaves, path = trap.cross(
            trap.places[self.key], end - self.clock, self._stream
        )
        self.key = trap.members[place]
        self.clock = self.clock + taken
        if len(occupancy):
            self._stretches[name].append(path)
            if len(self._stretches[name]) >= _MOST_STRETCHES:
                self._spread(name, occupancy)
        if leaves:
            targets, chances = trap.exits[place]
            self._spend(self.key, 1, occupancy)
            self.key = self._pick(targets, list(accumulate(chances.tolist())))
        return taken * min(1.0, trap.pace * self._jump_cost)

    def _pick(self, targets: list[Key], thresholds: Any) -> Key:
        return targets[bisect(thresholds, self._random() * thresholds[-1], hi=len(targets) - 1)]

    def _make_trap(self, trail: dict[Key, int]) -> float:
        """Around the stickiest of the states that play came back to. Returns the cost."""
        revisited = (key for key, visits in trail.items() if visits > 1)
        anchor = min(revisited, key=lambda key: (self._transitions.row(key).moving, key))
        return self._adopt(TrapName(anchor, 0))

    def _grow(self, name: TrapName) -> float:
        """Widen a trap, about its heart, once its exits have cost as much as that would."""
        trap = self._store.get(name, self._transitions)
        wider = TrapName(trap.heart, name.growths + 1)
        # If the heart has its wider trap already, that one has left this state out.
        wider = TrapName(name.anchor, wider.growths) if wider in self._efforts else wider
        price = wider.size * self._transitions.row_cost + trap.levels * squaring_cost(wider.size)
        has_room = trap.size == name.size and fits(wider.size, trap.levels)
        if not has_room or self._efforts[name] * self._sharers < price:
            return 0.0
        self._efforts[name] = 0.0
        return self._adopt(wider, outgrown=name)

    def _adopt(self, name: TrapName, outgrown: TrapName | None = None) -> float:
        trap = self._store.get(name, self._transitions)
        owners = self._owners
        if len(owners) > _MOST_REMEMBERED:
            self._owners = owners = {self.key: outgrown} if outgrown else {}
            self._efforts.clear()
        self._efforts.setdefault(name, 0.0)
        for key in trap.members:
            if owners.get(key, name).growths <= name.growths:
                owners[key] = name
        cost = trap.cost / self._sharers
        self._most_credit = max(self._most_credit, 4 * cost)
        return cost

    def _spend(self, key: Key, steps: int, occupancy: Floats) -> None:
        self.clock += steps
        if len(occupancy):
            occupancy[self._index(key)] += float(steps)

    def _spread(self, name: TrapName, occupancy: Floats) -> None:
        # A generator of its own, so that asking for occupancy does not change the path.
        self._generator = self._generator or np.random.default_rng(
            [self._plan.stream_seed, self._run, 1]
        )
        trap = self._store.get(name, self._transitions)
        stretches = self._stretches.pop(name)
        steps = spread_steps(trap.powers, np.concatenate(stretches), self._generator)
        for place in np.flatnonzero(steps).tolist():
            occupancy[self._index(trap.members[place])] += steps[place]

    def _index(self, key: Key) -> int:
        space = self._plan.model.space
        return key if isinstance(key, int) else space.rank(self._transitions.vector(key))
