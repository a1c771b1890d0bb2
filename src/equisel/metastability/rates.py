"""The chance of every move from the position, kept up to date in bands of like chances."""

import math

import numpy as np
from scipy.sparse import csr_array

from equisel.metastability.buffers import zeros
from equisel.metastability.interactions import neighbour_lists
from equisel.metastability.position import Position
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.numerics.record import Record
from equisel.numerics.terms import boltzmann
from equisel.process.played_moves import MoveTable

LEAST_CHANCE = 1e-280
"""A move of less chance is taken as none."""
_LOG_RATIO = math.log(4.0)
BANDS = 2 * (1 + int(-math.log(LEAST_CHANCE) / _LOG_RATIO))


class Rates(Record):
    """Player p's moves are the *slots* from `offsets[p]` on.

    Chances in a band are within a factor 4, so taking one from their sum loses no digits that
    matter. A band's number is even where its movers are next to a changed player, and odd where
    they are *far* from all.
    """

    position: Position
    table: MoveTable
    beta: float
    starts: Longs
    """With `neighbours`, who interacts. Both are empty where all do."""
    neighbours: Ints
    offsets: Longs
    players: Ints
    actions: Ints
    chances: Floats
    bands: Ints
    """By slot; -1 where it holds no move."""
    places: Ints
    """By slot: where it is in its band's row of `members`."""
    members: Ints
    nearby: Ints
    """By player: how many of itself and its neighbours are changed."""
    stale: Longs
    """The players whose slots are out of date, after their number."""
    is_stale: Ints
    counts: Longs = zeros(BANDS)
    sums: Floats = zeros(BANDS, float)
    used: Longs = zeros(BANDS + 1)
    """The bands that are not empty, after their number."""
    work: Longs = zeros()

    def move(self, player: int, action: int) -> None:
        """Call `refresh` before the chances are next read."""
        change = self.position.size_after(player, action) - self.position.size[0]
        self.position.move(player, action)
        if len(self.starts) == 0:
            for other in range(len(self.nearby)):
                self.touch(other, change)
            return
        self.touch(player, change)
        for edge in range(self.starts[player], self.starts[player + 1]):
            self.touch(as_int(self.neighbours[edge]), change)

    def touch(self, player: int, change: int) -> None:
        self.nearby[player] += change
        if not self.is_stale[player] and self.offsets[player + 1] > self.offsets[player]:
            self.is_stale[player] = 1
            self.stale[0] += 1
            self.stale[self.stale[0]] = player

    def refresh(self) -> None:
        table = self.table
        for place in range(1, self.stale[0] + 1):
            player = self.stale[place]
            self.is_stale[player] = 0
            count = table.fill_mover(player, self.beta, as_int(0))[0]
            first = self.offsets[player]
            for option in range(self.offsets[player + 1] - first):
                self.work[0] += 1
                chance = 0.0
                if option < count:
                    self.actions[first + option] = table.actions[option]
                    chance = math.exp(table.log_factors[option])
                    chance *= boltzmann(table.costs[option], self.beta)
                self.put(first + option, chance, self.nearby[player] == 0)
        self.stale[0] = 0

    def put(self, slot: int, chance: float, is_far: bool) -> None:
        old = as_int(self.bands[slot])
        if chance == self.chances[slot] and is_far == old % 2:
            return
        if old >= 0:
            self.leave(slot, old)
        self.chances[slot] = chance
        self.bands[slot] = -1
        if chance > LEAST_CHANCE:
            band = 2 * as_int(-math.log(chance) / _LOG_RATIO) + is_far
            if self.counts[band] == 0:
                self.used[0] += 1
                self.used[self.used[0]] = band
            self.bands[slot] = band
            self.places[slot] = self.counts[band]
            self.members[band, self.counts[band]] = slot
            self.counts[band] += 1
            self.sums[band] += chance

    def leave(self, slot: int, band: int) -> None:
        self.counts[band] -= 1
        self.sums[band] -= self.chances[slot]
        last = self.members[band, self.counts[band]]
        self.members[band, self.places[slot]] = last
        self.places[last] = self.places[slot]
        if self.counts[band] == 0:
            self.sums[band] = 0.0
            place = 1
            while self.used[place] != band:
                place += 1
            self.used[place] = self.used[self.used[0]]
            self.used[0] -= 1

    def draw(self, band: int, stream: Stream) -> int:
        """A slot of the band, in proportion to its chance; -1 where rounding has emptied it."""
        most = math.exp(-(band // 2) * _LOG_RATIO)
        while self.counts[band] > 0:
            member, share = stream.split(self.counts[band])
            slot = as_int(self.members[band, member])
            if share * most < self.chances[slot]:
                return slot
        return -1


def new_rates(
    position: Position, table: MoveTable, beta: float, graph: csr_array | None, free: Longs | None
) -> Rates:
    """`table` and `position` share their play. Only the `free` may move, or with None all."""
    players = len(position.origin)
    widths = np.zeros(players, np.int64)
    for player in range(players) if free is None else free.tolist():
        widths[player] = table.play.most_choices(player) - 1
    offsets = np.append(0, widths.cumsum())
    slots = int(offsets[-1])
    return Rates(
        position,
        table,
        beta,
        *neighbour_lists(graph),
        offsets=offsets,
        players=np.repeat(np.arange(players, dtype=np.int32), widths),
        actions=np.zeros(slots, np.int32),
        chances=np.zeros(slots),
        bands=np.full(slots, -1, np.int32),
        places=np.zeros(slots, np.int32),
        members=np.empty((BANDS, slots), np.int32),
        nearby=np.zeros(players, np.int32),
        stale=np.append(players, np.arange(players)),
        is_stale=np.ones(players, np.int32),
    )
