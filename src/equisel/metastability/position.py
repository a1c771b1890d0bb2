"""A profile, held as the few changes that lead to it from an origin."""

import numpy as np

from equisel.games.play import Play
from equisel.metastability.buffers import zeros
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined, scalar_kernel
from equisel.numerics.record import Record


@inlined
def scramble(player: int, action: int) -> int:
    """63 bits that look random, by the finaliser of SplitMix64."""
    bits = (np.uint64(player + 1) << np.uint64(32)) + np.uint64(action)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return as_int((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))


class Position(Record):
    """Its *energy* is how far the potential lies below the origin's, summed from movers' gains."""

    play: Play
    origin: Ints
    changed: Ints
    """The first `size` are the players who are not on their action at the origin."""
    places: Ints
    """By changed player: where it is in `changed`."""
    size: Longs = zeros()
    digest: Longs = zeros()
    """A hash of the profile, which is 0 at the origin."""
    energy: Floats = zeros(1, float)
    moves: Longs = zeros()
    """How many were made in all, for budgets."""

    def action(self, player: int) -> int:
        return as_int(self.play.state[player])

    def is_changed(self, player: int) -> bool:
        return self.play.state[player] != self.origin[player]

    def energy_after(self, player: int, action: int) -> float:
        own = self.play.payoff(player, self.action(player))
        return self.energy[0] + (own - self.play.payoff(player, action))

    def digest_after(self, player: int, action: int) -> int:
        return self.digest[0] ^ scramble(player, self.action(player)) ^ scramble(player, action)

    def size_after(self, player: int, action: int) -> int:
        return self.size[0] - self.is_changed(player) + (action != self.origin[player])

    def move(self, player: int, action: int) -> None:
        if action == self.action(player):
            return
        self.energy[0] = self.energy_after(player, action)
        self.digest[0] = self.digest_after(player, action)
        if not self.is_changed(player):
            self.changed[self.size[0]] = player
            self.places[player] = self.size[0]
            self.size[0] += 1
        elif action == self.origin[player]:
            self.size[0] -= 1
            last = self.changed[self.size[0]]
            self.changed[self.places[player]] = last
            self.places[last] = self.places[player]
        self.play.move(player, action)
        self.moves[0] += 1

    def undo(self, player: int) -> None:
        self.move(player, as_int(self.origin[player]))

    def go_to(self, vector: Ints) -> None:
        for player in range(len(vector)):
            self.move(player, as_int(vector[player]))


def new_position(play: Play, origin: Ints) -> Position:
    """It takes over `play`."""
    play.state[:] = origin
    _reset(play)
    changed, places = np.zeros((2, len(origin)), np.int32)
    return Position(play, origin, changed, places)


def digests_of(origin: Ints, vectors: list[Ints]) -> Longs:
    digests = np.zeros(len(vectors), np.int64)
    _digest(origin, np.array(vectors, np.int32).reshape(-1, len(origin)), digests)
    return digests


@scalar_kernel
def _digest(origin: Ints, vectors: Ints, digests: Longs) -> None:
    for row in range(len(vectors)):
        for player in range(len(origin)):
            action = vectors[row, player]
            digests[row] ^= scramble(player, origin[player]) ^ scramble(player, action)


@scalar_kernel
def _reset(play: Play) -> None:
    play.reset()
