"""The potential around one profile, and the searches of it, within one budget."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from equisel.games.game import Game
from equisel.games.marginal import play_for_gains
from equisel.metastability.clusters import BYTES_EACH, Clusters, new_clusters
from equisel.metastability.flood import DRAINED, PAUSED, Flood, advance, begin
from equisel.metastability.heap import new_heap
from equisel.metastability.position import new_position
from equisel.metastability.reading import tolerance_at
from equisel.metastability.routes import Route, follow
from equisel.metastability.touching import new_touching
from equisel.numerics.arrays import Ints

_MOST_ROOM = 2**31 // BYTES_EACH
_NO_CEILING = 1e300
_BURST = 2**18
_TRY_SECONDS = 1.5e-8
_KEEP_SECONDS = 3e-7
_ROUND_SECONDS = 3e-4
_CALL_SECONDS = 5e-5


class Finding(NamedTuple):
    level: float
    """No path gets out below this."""
    window: Ints | None = None
    """Where the search got out: the players of all the clusters that this was derived from."""
    route: Route | None = None
    """The way there, unless clusters joined or split on it."""


class Landscape:
    """Energies are in ticks. `seconds` is what is left of the budget, and `goals` are vectors."""

    def __init__(
        self, game: Game, origin: Ints, seconds: float, goals: Sequence[Ints] = ()
    ) -> None:
        self.game = game
        self.origin = origin
        self.seconds = seconds
        self.position = new_position(play_for_gains(game), origin)
        self.goals = np.array(goals, np.int32).reshape(-1, len(origin))
        self.tolerance = tolerance_at(game, game.states.decode([origin])[0])
        self._payoff_seconds = game.payoff_seconds()

    def search(
        self,
        low: float,
        high: float,
        share: float,
        graph: csr_array | None = None,
        window: Ints | None = None,
    ) -> Finding:
        """Flood until a goal is met, or a better state. Uses at most `share` of the time left.

        With a `graph` the search is local, and with a `window` only those players move. With
        neither it is exact, so where there are goals it passes over better states. It starts with
        a ceiling just above `low`, which is raised and raised, but never above `high`.
        """
        top = min(high - self.tolerance, _NO_CEILING)
        is_exact = graph is None and window is None
        better = -math.inf if is_exact and len(self.goals) else -self.tolerance
        reserve = self.seconds * (1 - share)
        room = 2 ** (8 + len(self.goals).bit_length())
        rise = 0.05
        ceiling = self._above(low, rise)
        kept = 0
        while low < top and self.seconds > reserve and room <= _MOST_ROOM:
            ceiling = min(ceiling, top)
            flood = self._new_flood(graph, window, better, ceiling, room)
            self.seconds -= _ROUND_SECONDS + 2e-8 * len(self.origin)
            outcome = self._run(flood, reserve)
            low = max(low, float(flood.level[0]))
            if outcome >= 0:
                players = np.array(sorted(flood.clusters.players_behind([outcome])), np.int32)
                steps = flood.clusters.steps_to(outcome, self.origin)
                return Finding(
                    low, players, None if steps is None else follow(self.position, steps)
                )
            if outcome != DRAINED:
                room *= 4 if 4 * room <= _MOST_ROOM else 2
                continue
            refused = float(flood.least_refused[0])
            low = max(low, refused if graph is None else ceiling)
            count = int(flood.clusters.count[0])
            rise = 2 * rise if count < 2 * kept else rise / 2 if count > 4 * kept else rise
            rise = min(max(rise, 0.02), 0.5)
            kept = count
            ceiling = self._above(max(ceiling, refused), rise)
            room = max(room, min(2 ** (8 * count).bit_length(), 2 ** (_MOST_ROOM.bit_length() - 1)))
        return Finding(high if low >= top else low)

    def ways_out(self, graph: csr_array, ceiling: float) -> tuple[Clusters, list[int], float]:
        """A local search that goes on past each better cluster, and so proves nothing.

        Returns the clusters, the better ones among them, and the level that it had time for.
        """
        flood = self._new_flood(graph, None, -self.tolerance, ceiling, 2**20)
        ends = []
        while (outcome := self._run(flood, 0.0)) >= 0:
            ends.append(outcome)
            players = np.array(list(flood.clusters.changes(outcome)))
            flood.ways_out[players[flood.ways_out[players] == 0]] = outcome
        return flood.clusters, ends, ceiling if outcome == DRAINED else float(flood.level[0])

    def _new_flood(
        self, graph: csr_array | None, window: Ints | None, better: float, ceiling: float, room: int
    ) -> Flood:
        """`room` is a power of 2 above the number of goals."""
        players = len(self.origin)
        clusters = new_clusters(room, int(np.count_nonzero(self.goals != self.origin)))
        parts = self.position, clusters, new_heap(2 * room), new_touching(graph, clusters, ceiling)
        movers = np.arange(players, dtype=np.int32) if window is None else window
        limits = graph is not None, float(better), float(ceiling)
        joined, marks, ways_out = np.zeros((3, players + 1), np.int64)
        flood = Flood(*parts, movers, *limits, joined, marks, ways_out, np.full(1, math.inf))
        begin(flood, self.goals)
        return flood

    def _above(self, level: float, rise: float) -> float:
        level = min(level * (1 + rise), _NO_CEILING)
        if self.game.scale.exact:
            return math.floor(level) + 1.0
        return level + max(2 * self.tolerance, 1e-300)

    def _run(self, flood: Flood, reserve: float) -> int:
        self.seconds -= _CALL_SECONDS
        outcome = PAUSED
        while outcome == PAUSED and self.seconds > reserve:
            before = self._spent(flood)
            flood.touching.most_work[0] = flood.touching.work[0] + self.seconds / _TRY_SECONDS
            outcome = advance(flood, int(min(_BURST, self.seconds / self._payoff_seconds / 20)))
            self.seconds -= self._spent(flood) - before
        return outcome

    def _spent(self, flood: Flood) -> float:
        payoffs = 2 * flood.tries[0] + 6 * self.position.moves[0]
        looks = flood.tries[0] + flood.touching.work[0]
        keeping = _KEEP_SECONDS * flood.clusters.source_count[0]
        return float(payoffs * self._payoff_seconds + looks * _TRY_SECONDS + keeping)
