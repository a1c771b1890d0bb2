"""Every choice of every mover in every state, in blocks.

All exact analysis reads a game through this, so it is compiled once for all games, and a game's
own code once for all rules.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from equisel.games.play import Play, widths
from equisel.games.scores import tabulate
from equisel.games.space import GameSpace, Numbering
from equisel.numerics.arrays import Bools, Floats, Longs, rows_of
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined, scalar_kernel
from equisel.numerics.limits import require_memory, require_states
from equisel.numerics.ticks import UNSETTLED, Scale, settle
from equisel.progress import task

_BLOCK_SLOTS = 2**16


class Block(NamedTuple):
    """Row r is state `first + r`. Mover m's choices are the slots from `offsets[m]` on."""

    first: int
    offsets: Longs
    payoffs: Floats
    """By row and slot."""
    targets: NDArray[np.int32]
    """By row and slot: the state that the choice leads to."""
    choices: NDArray[np.int32]
    """By row and mover: how many slots are in use."""
    current: NDArray[np.int32]
    """By row and mover: which choice is to stay."""
    copies: NDArray[np.int32]
    """By row and mover: how many players it stands for."""

    def own_payoffs(self) -> Floats:
        """By row and mover: the payoff of staying."""
        return np.take_along_axis(self.payoffs, self.offsets[:-1] + self.current, axis=1)

    def gains(self) -> tuple[Floats, Bools]:
        """By row and slot: what the choice gains, and whether it is a move at all."""
        mover = rows_of(self.offsets)
        option = np.arange(len(mover)) - self.offsets[mover]
        moves = (option < self.choices[:, mover]) & (option != self.current[:, mover])
        return self.payoffs - self.own_payoffs()[:, mover], moves

    def part(self, first: int, rows: slice | Bools) -> "Block":
        """Some of its rows, as the states from `first` on."""
        arrays: list[Any] = [array[rows] for array in self[2:]]
        return Block(first, self.offsets, *arrays)


class DeviationTable:
    def __init__(self, new_play: Callable[[], Play], states: GameSpace, scale: Scale) -> None:
        require_states(states.size, "an exact analysis of this game")
        self._new_play = new_play
        self.states = states
        self.scale = scale
        play = new_play()
        self.widths: list[int] = widths(play).tolist()
        self._offsets = np.cumsum([0, *self.widths], dtype=np.int64)
        self._whole = None
        if scale == UNSETTLED:
            # Ties can be settled only once every payoff is known, so these are kept.
            size = 48.0 * states.size * self._offsets[-1]
            require_memory(size, "listing every payoff of this game")
            whole = self._empty(states.size)
            for first in self._firsts():
                rows = slice(first, first + self._block_rows())
                self._fill(play, whole.part(first, rows))
            ticks, self.scale = settle(whole.payoffs)
            self._whole = whole._replace(payoffs=ticks)

    def blocks(self) -> Iterator[Block]:
        """The blocks in order. Each is overwritten by the next."""
        if self._whole is not None:
            yield self._whole
            return
        play = self._new_play()
        room = self._empty(self._block_rows())
        for first in self._firsts():
            block = room.part(first, slice(self.states.size - first))
            self._fill(play, block)
            yield block

    def own_payoffs(self) -> Floats:
        """By player and profile: the payoff of staying."""
        if self._whole is not None:
            return np.ascontiguousarray(self._whole.own_payoffs().T)
        return tabulate(self._new_play(), self.states)

    @cached_property
    def payoff_range(self) -> tuple[float, float]:
        """The least and the largest payoff."""
        owns = (block.own_payoffs()[block.copies > 0] for block in self.blocks())
        ends = np.array([(own.min(), own.max()) for own in owns])
        return float(ends.min()), float(ends.max())

    def largest_gain(self) -> float:
        """The most that a move changes its mover's payoff, either way."""
        gains = map(Block.gains, self.blocks())
        return float(max(np.abs(gain).max(where=moves, initial=0) for gain, moves in gains))

    def _block_rows(self) -> int:
        return min(self.states.size, max(16, _BLOCK_SLOTS // int(self._offsets[-1])))

    def _firsts(self) -> Iterator[int]:
        with task("Listing moves", self.states.size) as advance:
            for first in range(0, self.states.size, self._block_rows()):
                yield first
                advance(self._block_rows())

    def _empty(self, rows: int) -> Block:
        slots = (rows, int(self._offsets[-1]))
        movers = (rows, len(self.widths))
        by_mover = (np.zeros(movers, dtype=np.int32) for _ in range(3))
        return Block(0, self._offsets, np.zeros(slots), np.zeros(slots, np.int32), *by_mover)

    def _fill(self, play: Play, block: Block) -> None:
        if block.first == 0:
            play.state[:] = self.states.vectors([0])[0]
        _fill_block(play, self.states.numbering(), block)


@inlined
def _fill_choices(
    play: Play, numbering: Numbering, block: Block, row: int, mover: int, count: int
) -> None:
    first = block.offsets[mover]
    own = play.action(mover)
    current = 0
    for option in range(count):
        action = as_int(play.choice(mover, option))
        slot = np.uint64(first + option)
        target = numbering.neighbour(play, block.first + row, mover, action)
        block.payoffs[row, slot] = play.payoff(mover, action)
        block.targets[row, slot] = target
        current = option if action == own else current
    block.current[row, mover] = current


@scalar_kernel
def _fill_block(play: Play, numbering: Numbering, block: Block) -> None:
    if block.first == 0:
        play.reset()
    for row in range(len(block.payoffs)):
        for mover in range(play.movers()):
            choices = play.choices(mover) if play.copies(mover) > 0 else 0
            block.copies[row, mover] = play.copies(mover)
            block.choices[row, mover] = choices
            # With the commonest count as a constant, the loop unrolls.
            if choices == 2:
                _fill_choices(play, numbering, block, row, mover, as_int(2))
            elif choices > 0:
                _fill_choices(play, numbering, block, row, mover, as_int(choices))
        numbering.advance(play)
