"""Lower bounds on resistances, from players who forget nothing.

Forgetting only takes samples away, so every real path is open to them at no greater cost. They
need remember only how often each action was played, up to the sample size, and they can repeat an
action for nothing once it is a best reply. Shortest paths on those counts are few and short.
"""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from equisel.numerics.arrays import Ints, Longs
from equisel.process.conventions.replies import Need

_MOST_WORK = 2**27


class Escape(NamedTuple):
    costs: Longs
    """A lower bound for each goal."""
    lengths: set[int]
    """How many times in a row the cheapest paths make one mistake."""


class Unforgetting:
    def __init__(self, needs: list[Need], sample: int) -> None:
        self.needs, self.sample = needs, sample
        self.effort = sum(need.counts.size for need in needs) + 2**14

    def close(self, counts: Ints) -> Ints:
        """The counts after every action that is or becomes free has been played."""
        counts, grown = counts.copy(), True
        while grown:
            grown = False
            for _, action, rows in self.needs:
                if counts[action] < self.sample and (rows <= counts).all(axis=1).any():
                    counts[action], grown = self.sample, True
        return counts

    def radius(self, counts: Ints) -> float:
        """The fewest mistakes that make a new action a best reply."""
        return min((extra for extra, _ in self._moves(counts, [])), default=np.inf)

    def enough(self, actions: Longs, player: int) -> int:
        """How many periods of a profile make the player's part of it the only best reply."""
        others, most = np.delete(actions, player), -1
        for owner, action, rows in self.needs:
            if owner == player and action != actions[player]:
                most = max(most, int(rows[:, others].min(axis=1, initial=self.sample).max()))
        return most + 1

    def escape(self, start: Ints, goals: list[Ints]) -> Escape:
        """By Dijkstra's algorithm. If it is cut short, the cost reached bounds what is left."""
        costs, lengths, seen, cost = np.full(len(goals), -1), set(), set(), 0
        queue = [(0, tuple(start.tolist()), frozenset[int]())]
        for _ in range(max(2, _MOST_WORK // self.effort)):
            cost, reached, used = heapq.heappop(queue)
            counts = self.close(np.array(reached, dtype=np.int32))
            if counts.tobytes() in seen:
                continue
            seen.add(counts.tobytes())
            met = np.array([(counts >= goal).all() for goal in goals]) & (costs < 0)
            costs[met] = cost
            lengths |= used if met.any() else set()
            if (costs >= 0).all():
                break
            for extra, after in self._moves(counts, goals):
                steps = used | set((after - counts).tolist())
                heapq.heappush(queue, (cost + extra, tuple(after.tolist()), steps))
        return Escape(np.where(costs < 0, cost, costs), lengths)

    def _moves(self, counts: Ints, goals: list[Ints]) -> Iterator[tuple[int, Ints]]:
        """The mistakes that free one more action, or that make a goal by themselves."""
        needs = [rows for _, action, rows in self.needs if counts[action] < self.sample]
        for rows in [*needs, *(goal[np.newaxis] for goal in goals)]:
            for lacking in _minimal(np.maximum(rows - counts, 0)):
                if lacking.any():
                    yield int(lacking.sum()), counts + lacking


def _minimal(rows: Ints) -> Iterator[Ints]:
    """The rows that have no other below them. More mistakes can always be made later."""
    rows = rows[rows.sum(axis=1).argsort(kind="stable")]
    while len(rows):
        yield rows[0]
        rows = rows[(rows < rows[0]).any(axis=1)]
