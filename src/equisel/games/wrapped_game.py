"""A game that changes one thing about another, and keeps that change as the other is altered."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from equisel.games.game import Game
from equisel.games.space import GameSpace
from equisel.games.structure import Objective, Structure
from equisel.numerics.ticks import Scale

# What a family reads off a state, which has the same labels in the game around it.
_STATE_READERS = ("loads", "coverage", "grid", "links")


@dataclass(frozen=True, eq=False, repr=False)
class WrappedGame(Game):
    """Answers as `base` does. A subclass overrides what differs."""

    base: Game

    @classmethod
    def around(cls, base: Game, *fields: Any, states: GameSpace | None = None) -> Self:
        """With the scale, the title, the start and, by default, the states of `base`."""
        states = states or base.states
        return cls(states, base, *fields, scale=base.scale, title=base.title, start=base.start)

    def unconstrained(self) -> Game:
        return self._free if self.base.is_constrained else self

    @cached_property
    def _free(self) -> Game:
        return replace(self, base=self.base.unconstrained())

    def settled(self) -> Game:
        base = self.base.settled()
        return self if base is self.base else replace(self, base=base, scale=base.scale)

    @property
    def welfare_scale(self) -> Scale:
        return self.base.welfare_scale

    def player_names(self) -> list[Hashable]:
        return self.base.player_names()

    def payoff_seconds(self) -> float:
        return self.base.payoff_seconds()

    def structure(self, of: Objective) -> Structure | None:
        return self.base.structure(of)

    def tick_range(self, of: Objective) -> tuple[float, float]:
        return self.base.tick_range(of)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.base, name) if name in _STATE_READERS else self.__getattribute__(name)
