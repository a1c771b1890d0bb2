"""A passage solved exactly on the states that a search has found, and cut off at their edge.

Each round solves the chain until it meets a target or the edge, and then takes in as many states
again, from where play is likeliest to cross the edge.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from equisel.errors import TooLargeError
from equisel.markov.finite_noise.passage import first_hit, hitting_time
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.moves import Key, Moves
from equisel.markov.states import LabelledStates
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.budget import patience

_FIRST_STATES = 128
_MOST_BYTES = 2**30
_STATE_SECONDS = 3e-5
_MOVE_SECONDS = 2e-6


class Truncated(NamedTuple):
    """As logarithms."""

    steps: float
    """The mean until a target or the edge, which is a lower bound."""
    arrived: float
    left: float
    """The chance to meet the edge first."""


@dataclass
class Truncation:
    """`is_target` takes a key, and about `test_seconds`."""

    moves: Moves
    start: Key
    is_target: Callable[[Key], bool]
    temperature: float
    test_seconds: float

    def __post_init__(self) -> None:
        self._keys = [self.start]
        self._numbers = {self.start: 0}
        self._rows: dict[int, tuple[Ints, Floats, float]] = {}
        self._targets: set[int] = set()

    def solve(self, seconds: float) -> Truncated:
        """The start must not be a target."""
        found = Truncated(0.0, -math.inf, 0.0)
        edge = [(0.0, 0)]
        while edge and seconds > 0 and len(self._rows) * self.moves.row_bytes < _MOST_BYTES / 2:
            seconds -= self._take_in(edge, seconds / 2)
            try:
                with patience(max(seconds / 4, 0.01)):
                    found, edge = self._solve()
            except TooLargeError:
                break
            seconds -= _MOVE_SECONDS * sum(len(row[0]) for row in self._rows.values())
            if found.steps == math.inf:
                return found._replace(left=-math.inf)
        return found

    def _take_in(self, edge: list[tuple[float, int]], seconds: float) -> float:
        """`edge` is a heap of states, by minus the log chance to come there. Returns the work."""
        each = _STATE_SECONDS + self.test_seconds + 2 * self.moves.row_seconds
        wanted = max(1, min(max(_FIRST_STATES, len(self._rows)), int(seconds / each)))
        taken = 0
        while edge and taken < wanted:
            rarity, number = heapq.heappop(edge)
            if number in self._rows or number in self._targets:
                continue
            taken += 1
            if self.is_target(self._keys[number]):
                self._targets.add(number)
                continue
            targets, logs, _ = self._rows[number] = self._row(self._keys[number])
            rarities = rarity + np.logaddexp.reduce(logs, initial=-math.inf) - logs
            for entry in zip(rarities.tolist(), targets.tolist(), strict=True):
                if entry[1] not in self._rows:
                    heapq.heappush(edge, entry)
        return taken * each

    def _row(self, key: Key) -> tuple[Ints, Floats, float]:
        row = self.moves.row(key, self.temperature)
        logs = row.log_factors.copy()
        dear = row.costs > 0
        logs[dear] -= self.moves.scale.beta(self.temperature) * row.costs[dear]
        possible = np.flatnonzero(logs > -math.inf)
        numbers = []
        for target in map(row.targets.__getitem__, possible):
            numbers.append(self._numbers.setdefault(target, len(self._keys)))
            if numbers[-1] == len(self._keys):
                self._keys.append(target)
        return np.array(numbers, np.int32), logs[possible], row.log_stay

    def _solve(self) -> tuple[Truncated, list[tuple[float, int]]]:
        size = len(self._keys)
        inside = sorted(self._rows)
        targets, logs, stays = zip(*map(self._rows.__getitem__, inside), strict=True)
        degrees = np.zeros(size, np.int64)
        degrees[inside] = list(map(len, targets))
        log_stay = np.zeros(size)
        log_stay[inside] = stays
        moves = (np.append(0, degrees.cumsum()), np.concatenate(targets), np.concatenate(logs))
        P = MarkovChain.from_logs(LabelledStates(range(size)), *moves, log_stay)
        ends = np.ones(size, np.bool_)
        ends[inside] = False
        if not ends.any():
            return Truncated(math.inf, -math.inf, -math.inf), []
        steps = float(np.asarray(hitting_time(P, ends).log)[0])
        hits = np.asarray(first_hit(P, ends, 0).log)
        arrived = np.logaddexp.reduce(hits[sorted(self._targets)], initial=-math.inf)
        ends[sorted(self._targets)] = False
        left = np.logaddexp.reduce(hits[ends], initial=-math.inf)
        edge = sorted(zip((-hits[ends]).tolist(), np.flatnonzero(ends).tolist(), strict=True))
        return Truncated(steps, float(arrived), float(left)), edge
