"""What rules with memory share. Each gives a step, and the successors of its full states."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from equisel.games.counts import Counts
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.ticks import Scale
from equisel.rules.dynamics import Dynamics
from equisel.rules.roster import Roster
from equisel.rules.rule import Rule


class Terms(NamedTuple):
    """A row of outcomes for each state, each of probability ``exp(log_factor - beta * cost)``.

    An impossible outcome costs inf. Several in a row may have the same target.
    """

    targets: Longs
    costs: Floats
    log_factors: Floats

    def joint(self, other: "Terms") -> "Terms":
        """Every pair of two independent outcomes. Their targets are parts of a code, and add."""
        pairs = zip(self, other, strict=True)
        sums: Any = (mine[:, :, np.newaxis] + theirs[:, np.newaxis] for mine, theirs in pairs)
        return Terms(*(part.reshape(len(part), -1) for part in sums))


class Successors:
    """The full states of a rule on one game, each as an integer code, and where they lead."""

    size: int
    """A bound on the number of full states."""
    codes: int
    """Every code is below this."""
    fan: int
    """The length of a row of `terms`."""
    scale: Scale
    """That of the costs."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster

    def resting(self, profiles: Longs) -> Longs:
        """The states in which these profiles of the roster have always been played."""
        raise NotImplementedError

    def profile(self, codes: Longs) -> Longs:
        raise NotImplementedError

    def terms(self, codes: Longs, beta: float) -> Terms:
        """Targets and costs are the same for every `beta`."""
        raise NotImplementedError

    def label(self, code: int) -> State:
        raise NotImplementedError

    def code(self, label: State) -> int | None:
        """The reverse of `label`, or None for what is no label."""
        raise NotImplementedError


@dataclass(frozen=True)
class MemoryRule(Rule):
    """A subclass gives `dynamics` and `successors`. All players act in every step."""

    def successors(self, game: Game) -> Successors:
        raise NotImplementedError

    def remark(self, game: Game, temperature: float | None = None) -> str:
        """What a reader of any result should also be told."""
        return ""


class MemoryDynamics(Dynamics):
    """Tells the players apart, even in a population, since each has a past of its own."""

    counted: bool
    actions: Longs
    """By player."""

    def locate(self) -> None:
        """Follow `play.state`, after it was written."""
        self.play.reset()
        for player in range(len(self.actions)):
            self.actions[player] = self.play.action(self.play.mover_of(player))

    def mover(self, player: int) -> int:
        return self.actions[player] if self.counted else player

    def switch(self, player: int, action: int) -> bool:
        if action == self.actions[player]:
            return False
        self.play.move(self.mover(player), action)
        self.actions[player] = action
        return True


def players_of(game: Game) -> tuple[Play, bool, Longs]:
    """The first fields of a `MemoryDynamics`."""
    actions = np.zeros(game.states.players, dtype=np.int64)
    return game.play(), isinstance(game.states, Counts), actions
