"""Lower bounds on resistances, from players who forget nothing.

Forgetting only takes samples away, so every real path is open to them at no greater cost. They
need remember only how often each action was played, up to the sample size, and they can repeat an
action for nothing once it is a best reply. Shortest paths on those counts are few and short.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.process.conventions.replies import Need

# In entries of an array looked at. A call into NumPy takes as long as `_OVERHEAD` of them.
_MOST_WORK = 2**30
_OVERHEAD = 2**13


class Unforgetting:
    def __init__(self, needs: list[Need], sample: int) -> None:
        self.needs = needs
        self.sample = sample
        self.rows = np.concatenate([need.counts for need in needs])
        self.frees = np.repeat([need.action for need in needs], [len(k.counts) for k in needs])

    def close(self, counts: Ints) -> Ints:
        """The counts after every action that is or becomes free has been played."""
        counts = counts.copy()
        while True:
            freed = self.frees[(self.rows <= counts).all(axis=1)]
            if (counts[freed] == self.sample).all():
                return counts
            counts[freed] = self.sample

    def survivors(self) -> Bools:
        """The actions that are left when those that reply to no sample are dropped in rounds."""
        alive = np.ones(self.rows.shape[1], dtype=np.bool_)
        while True:
            replies = np.zeros_like(alive)
            replies[self.frees[(self.rows[:, ~alive] == 0).all(axis=1)]] = True
            if (replies == alive).all():
                return alive
            alive = replies

    def radius(self, counts: Ints) -> float:
        """The fewest mistakes that make a new action a best reply."""
        lacking = np.maximum(self.rows[counts[self.frees] < self.sample] - counts, 0)
        return float(lacking.sum(axis=1, dtype=float).min(initial=np.inf))

    def enough(self, actions: Longs, player: int) -> int:
        """How many periods of a profile make the player's part of it the only best reply."""
        others = np.delete(actions, player)
        most = -1
        for owner, action, rows in self.needs:
            if owner == player and action != actions[player]:
                most = max(most, int(rows[:, others].min(axis=1, initial=self.sample).max()))
        return most + 1

    def escape(self, start: Ints, goals: Ints, known: Floats) -> tuple[Floats, set[int]]:
        """By Dijkstra's algorithm, as far as the `known` cost of each goal, which none exceeds.

        Returns a lower bound for each goal, and how many times in a row the cheapest paths make
        one mistake. If it is cut short, the cost that it has reached bounds what is left.
        """
        costs = known.copy()
        lengths = set[int]()
        seen = set()
        work = 0
        queue = [(0, tuple(start.tolist()), frozenset[int]())]
        queued: dict[tuple[int, ...], int] = {}
        while queue and queue[0][0] < costs.max(initial=0) and work < _MOST_WORK:
            cost, reached, used = heapq.heappop(queue)
            counts = self.close(np.array(reached, dtype=np.int32))
            work += self.rows.size + _OVERHEAD
            if counts.tobytes() in seen:
                continue
            seen.add(counts.tobytes())
            met = (counts >= goals).all(axis=1) & (cost < costs)
            costs[met] = cost
            lengths |= used if met.any() else set()
            # The mistakes that free one more action, or that make a goal by themselves.
            aims = [self.rows[counts[self.frees] < self.sample], goals[cost < costs]]
            lacking = np.maximum(np.concatenate(aims) - counts, 0)
            lacking = lacking[cost + lacking.sum(axis=1) < costs.max()]
            for extra in _minimal(lacking):
                total = cost + int(extra.sum())
                after = tuple((counts + extra).tolist())
                work += lacking.size // 4 + _OVERHEAD
                if total < queued.get(after, np.inf):
                    queued[after] = total
                    heapq.heappush(queue, (total, after, used | set(extra.tolist())))
        return np.minimum(costs, queue[0][0]) if queue else costs, lengths


def _minimal(rows: Ints) -> Iterator[Ints]:
    """The rows that have no other below them. More mistakes can always be made later."""
    rows = rows[rows.sum(axis=1).argsort(kind="stable")]
    while len(rows):
        yield rows[0]
        rows = rows[(rows < rows[0]).any(axis=1)]
