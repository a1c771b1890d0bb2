"""Sweeps over an objective made of pairs. Each player holds the worth of its actions: its field.

A visit only reads the player's own field, and a move updates those of its neighbours. Each other
action gets a bonus, the temperature times an exponential variate, and the best of them is taken if
that beats staying. With two actions this is the Metropolis rule.
"""

import numpy as np
from numpy.typing import NDArray

from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int, trailing_zeros
from equisel.numerics.jit import kernel
from equisel.numerics.random import Stream
from equisel.numerics.record import Record
from equisel.numerics.simd import LANES, broadcast, load, store

BLOCK = 64
"""So many players in a row read their variates from one random place in a table."""
# Seconds on a typical core.
LOOK = 6e-10
_MOVE = 1.2e-8
_UPDATE = 5e-10


class Fields(Record):
    """The edges of player i are `starts[i]:starts[i + 1]`. Its state is its row of the table."""

    starts: Longs
    neighbours: NDArray[np.uint32]
    weights: Floats
    state: Ints
    best: Ints
    values: Floats
    """The objective at `state` and at `best`."""
    noise: Floats
    """Exponential variates."""
    fields: Floats

    def width(self) -> int:
        """The looks in one visit."""
        raise NotImplementedError

    def visit(self, player: int, place: int, heat: float, least: float) -> float:
        """Perhaps move, if that gains over `least` with its bonus. Returns the gain, or NaN."""
        raise NotImplementedError

    def restless(self, first: int, place: int, heat: float, least: float) -> int:
        """A bit for each player of a whole block, which is clear if a visit now would not move.

        It has no branch, so it is done in vectors. Most players then need no visit.
        """
        raise NotImplementedError

    def take(self, worth: Floats) -> None:
        """Set the fields from what each row is worth to each player. Called in Python only."""
        raise NotImplementedError

    def updates(self) -> int:
        """What a move does for each neighbour."""
        return 1


class BinaryFields(Fields):
    """A field is what action 1 gains over action 0, and a weight is what a neighbour's 1 adds."""

    def width(self) -> int:
        return 1

    def visit(self, player: int, place: int, heat: float, least: float) -> float:
        sign = 1.0 - 2.0 * self.state[np.uint64(player)]
        gain = sign * self.fields[np.uint64(player)]
        # A player with one action has a gain of -inf.
        if gain + heat * self.noise[np.uint64(place)] <= least:
            return np.nan
        self.state[np.uint64(player)] ^= 1
        first = np.uint64(self.starts[np.uint64(player)])
        for edge in range(first, np.uint64(self.starts[np.uint64(player + 1)])):
            self.fields[self.neighbours[edge]] += sign * self.weights[edge]
        return gain

    def restless(self, first: int, place: int, heat: float, least: float) -> int:
        bits = 0
        for lane in range(BLOCK):
            player = np.uint64(first + lane)
            gain = -self.fields[player] if self.state[player] else self.fields[player]
            bits |= as_int(gain + heat * self.noise[np.uint64(place + lane)] > least) << lane
        return bits

    def take(self, worth: Floats) -> None:
        self.fields[:] = worth[:, 1] - worth[:, 0]


class TableFields(Fields):
    """Fields are by player, block and lane, and are -inf for a row that the player lacks."""

    flat: Floats
    """The same fields, by player and row."""
    table: Floats
    """By row, block and lane. It is symmetric."""

    def width(self) -> int:
        return len(self.table)

    def updates(self) -> int:
        return 2 * self.table.shape[1]

    def visit(self, player: int, place: int, heat: float, least: float) -> float:
        own = as_int(np.uint32(self.state[np.uint64(player)]))
        staying = self.flat[np.uint64(player), own]
        self.flat[np.uint64(player), own] = -np.inf
        best, chosen = staying + least, own
        for row in range(self.width()):
            worth = self.flat[np.uint64(player), row] + heat * self.noise[np.uint64(place + row)]
            if worth > best:
                best, chosen = worth, row
        self.flat[np.uint64(player), own] = staying
        if chosen == own:
            return np.nan
        self.state[player] = chosen
        self.add(player, own, chosen)
        return self.flat[player, chosen] - staying

    def restless(self, first: int, place: int, heat: float, least: float) -> int:
        bits = 0
        for number in range(BLOCK):
            player = np.uint64(first + number)
            own = np.uint64(np.uint32(self.state[player]))
            staying = self.flat[player, own] + least
            start = np.uint64(place + number * self.width())
            better = -as_int(self.flat[player, own] + heat * self.noise[start + own] > staying)
            for block in range(np.uint64(self.table.shape[1])):
                for lane in range(np.uint64(LANES)):
                    row = block * np.uint64(LANES) + lane
                    better += self.flat[player, row] + heat * self.noise[start + row] > staying
            bits |= as_int(better > 0) << number
        return bits

    def take(self, worth: Floats) -> None:
        self.flat[:, : self.width()] = worth

    def add(self, player: int, old: int, new: int) -> None:
        for block in range(self.table.shape[1]):
            change = load(self.table, (new, block)) - load(self.table, (old, block))
            for edge in range(np.uint64(self.starts[player]), np.uint64(self.starts[player + 1])):
                place = as_int(self.neighbours[edge]), block
                added = change * broadcast(self.weights[edge])
                store(self.fields, place, load(self.fields, place) + added)


def in_lanes(rows: Floats, padding: float) -> Floats:
    """A copy by row, block and lane, whose blocks each lie in one line of the cache."""
    shape = len(rows), -(-rows.shape[1] // LANES), LANES
    room = np.full(np.prod(shape) + LANES, padding)
    lanes = room[-room.ctypes.data // room.itemsize % LANES :][: np.prod(shape)].reshape(shape)
    lanes.reshape(len(rows), -1)[:, : rows.shape[1]] = rows
    return lanes


@kernel
def sweep(
    fields: Fields, draws: Stream, heat: float, least: float, seconds: float
) -> tuple[float, bool]:
    """Visit all the players in turn until the work is done or, with no heat, until none moves.

    Returns the work, and whether all stayed.
    """
    players, width = len(fields.state), fields.width()
    value, work, moves = fields.values[0], 0.0, 1
    while work < seconds and (moves > 0 or heat > 0):
        moves = edges = 0
        for first in range(0, players, BLOCK):
            place = draws.below(len(fields.noise) - BLOCK * width - LANES)
            if first + BLOCK <= players:
                bits = fields.restless(first, place, heat, least)
            else:
                bits = (1 << players - first) - 1
            while bits:
                lane = trailing_zeros(bits)
                bits &= bits - 1
                player = first + lane
                gain = fields.visit(player, place + lane * width, heat, least)
                if not np.isnan(gain):
                    value += gain
                    moves += 1
                    edges += fields.starts[player + 1] - fields.starts[player]
        work += _MOVE * (1 + moves) + LOOK * players * width + _UPDATE * edges * fields.updates()
        if value > fields.values[1]:
            fields.values[1] = value
            for player in range(players):
                fields.best[player] = fields.state[player]
    fields.values[0] = value
    return work, moves == 0
