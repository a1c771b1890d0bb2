"""Who is drawn, in a step with one reviser."""

import numpy as np

from equisel.errors import InputError
from equisel.formatting import plural
from equisel.games.deviations import Block
from equisel.games.play import Play
from equisel.games.space import GameSpace
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.numerics.record import Record


class Clocks(Record):
    """A player is drawn in proportion to its rate. Here all the rates are 1.

    Rates may follow the state, as in a birth-death process, if a move changes only those of the
    movers that it influences.
    """

    usual_total: float

    def rate(self, play: Play, mover: int) -> float:
        """That of each of the mover's players."""
        return 1.0

    def total(self, play: Play) -> float:
        """The sum of all the players' rates."""
        return self.usual_total

    def draw(self, play: Play, stream: Stream) -> tuple[int, float]:
        """A mover, and a uniform number for its choice."""
        player, uniform = stream.split(as_int(play.players()))
        return as_int(play.mover_of(player)), uniform

    def chance(self, play: Play, mover: int) -> float:
        """The chance that the reviser is one of the mover's players."""
        return play.copies(mover) * self.rate(play, mover) / self.total(play)

    def listed_chance(self, block: Block, row: int, mover: int) -> float:
        """`chance`, in a state of a table of deviations."""
        return block.copies[row, mover] / self.usual_total


class UnequalClocks(Clocks):
    rates: Floats
    """By mover."""
    ends: Floats
    """By kind: where its stretch ends, on a line with one unit for each kind."""
    guide: Longs
    """By unit of that line: the first kind in it, so that a search takes about one comparison."""
    first_players: Longs
    """By kind, and then the number of players."""

    def rate(self, play: Play, mover: int) -> float:
        return self.rates[mover]

    def draw(self, play: Play, stream: Stream) -> tuple[int, float]:
        unit, within = stream.split(len(self.guide))
        kind = self.guide[unit]
        while self.ends[kind] <= unit + within:
            kind += 1
        first = self.first_players[kind]
        member, uniform = stream.split(self.first_players[kind + 1] - first)
        return as_int(play.mover_of(first + member)), uniform

    def listed_chance(self, block: Block, row: int, mover: int) -> float:
        return block.copies[row, mover] * self.rates[mover] / self.usual_total


def new_clocks(states: GameSpace, given: tuple[float, ...] | None) -> Clocks:
    """`given` has a rate for each player, or for each population."""
    rates = np.ones(1) if given is None else _by_kind(states, np.array(given, dtype=np.float64))
    if rates.min() == rates.max():
        return Clocks(float(states.players))
    rates = rates / rates.max()
    weights = rates * states.sizes
    total = float(weights.sum())
    ends = weights.cumsum() * (len(rates) / total)
    ends[-1] = np.inf
    guide = ends.searchsorted(np.arange(len(rates)), "right")
    by_mover = states.by_mover(rates)
    return UnequalClocks(total, by_mover, ends, guide, np.append(0, states.sizes.cumsum()))


def _by_kind(states: GameSpace, rates: Floats) -> Floats:
    if len(rates) == len(states.sizes):
        return rates
    if len(rates) != states.players:
        populations = f" in {plural(len(states.sizes), 'population')}" * states.is_lumped
        raise InputError(
            f"clocks has {plural(len(rates), 'value')}, "
            f"and the game has {plural(states.players, 'player')}{populations}"
        )
    by_kind = rates[states.sizes.cumsum() - 1]
    if not np.array_equal(np.repeat(by_kind, states.sizes), rates):
        raise InputError(
            "a population's states are counts, so its players share one clock; to give each its "
            "own, use es.games.network on a complete graph"
        )
    return by_kind
