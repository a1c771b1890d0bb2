"""The revisers of a block of steps, and their uniform numbers, drawn in vector registers.

A run has a fixed number of streams side by side, so it is the same at any width of vector.
"""

import numpy as np
from numpy.typing import NDArray

from equisel.numerics.arrays import Longs
from equisel.numerics.intrinsics import as_int, trailing_zeros
from equisel.numerics.jit import kernel
from equisel.numerics.random import Stream, next_words
from equisel.numerics.record import Record
from equisel.numerics.simd import count_ones

BLOCK = 2048
AHEAD = 8
"""`movers` and `tickets` can be read this far past the last draw."""
TICKETS = 2**53
"""A uniform number is a *ticket* over this."""
_STREAMS = 32
_WORD = 64


class Draws(Record):
    """Where no chance to move is above a half, a step whose ticket would be is not drawn at all."""

    players: int
    halves: bool
    words: NDArray[np.uint64]
    """The first word of each stream, then the second of each, and so on."""
    drawn: NDArray[np.uint64]
    """A bit for each step of the block, which is set if the step has a draw. Then an empty word."""
    earlier: Longs
    """By word of `drawn`: how many bits are set in the words before it."""
    movers: NDArray[np.uint32]
    tickets: Longs
    taken: Longs
    """How many steps of the block are used up."""

    def begin(self, stream: Stream) -> None:
        for place in range(len(self.words)):
            self.words[place] = stream.bits()
        self.taken[0] = BLOCK

    def renew(self, stream: Stream) -> None:
        for place in range(BLOCK // _WORD):
            self.drawn[place] = stream.bits() if self.halves else ~np.uint64(0)
            self.earlier[place + 1] = self.earlier[place] + count_ones(self.drawn[place])
        _fill(self, self.earlier[-1])
        self.taken[0] = 0

    def mover(self, draw: int) -> int:
        return as_int(self.movers[np.uint64(draw)])

    def ticket(self, draw: int) -> int:
        return self.tickets[np.uint64(draw)]

    def before(self, step: int) -> int:
        """How many draws belong to the earlier steps of the block."""
        below = (np.uint64(1) << np.uint64(step % _WORD)) - np.uint64(1)
        return self.earlier[step // _WORD] + count_ones(self.drawn[step // _WORD] & below)

    def step_of(self, draw: int) -> int:
        if not self.halves:
            return draw
        place = draw // _WORD
        while draw >= self.earlier[place + 1]:
            place += 1
        bits = self.drawn[place]
        for _ in range(draw - self.earlier[place]):
            bits &= bits - np.uint64(1)
        return place * _WORD + as_int(trailing_zeros(bits))


@kernel
def _fill(draws: Draws, count: int) -> None:
    """As `Stream.split` does, with the wide product in halves, since vectors have none."""
    words = draws.words
    players = np.uint64(np.uint32(draws.players))
    half = np.uint64(32)
    shift = np.uint64(11 + draws.halves)
    for first in range(0, count, _STREAMS):
        for a in range(_STREAMS):
            b = a + _STREAMS
            c = b + _STREAMS
            d = c + _STREAMS
            bits = words[a] + words[b] + words[d]
            words[a], words[b], words[c], words[d] = next_words(bits, words[b], words[c], words[d])
            low = (bits & np.uint64(0xFFFFFFFF)) * players
            high = (bits >> half) * players
            draws.movers[np.uint64(first + a)] = high + (low >> half) >> half
            draws.tickets[np.uint64(first + a)] = (high << half) + low >> shift


def new_draws(players: int, halves: bool) -> Draws:
    return Draws(
        players,
        halves,
        words=np.zeros(4 * _STREAMS, np.uint64),
        drawn=np.zeros(BLOCK // _WORD + 1, np.uint64),
        earlier=np.zeros(BLOCK // _WORD + 1, np.int64),
        movers=np.zeros(BLOCK + AHEAD, np.uint32),
        tickets=np.zeros(BLOCK + AHEAD, np.int64),
        taken=np.zeros(1, np.int64),
    )
