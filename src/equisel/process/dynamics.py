"""A rule at work on one run of a game: all that the simulation driver sees."""

from dataclasses import fields
from typing import Any, Protocol, runtime_checkable

import numpy as np

from equisel.games.play import Play, widths
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.random import Stream
from equisel.numerics.record import Record
from equisel.numerics.ticks import Scale
from equisel.process.played_moves import MoveTable


class Dynamics(Record):
    """A rule at work on one run of a game. It is all that `simulate` needs of a rule.

    A subclass gives `step`, and adds fields for its parameters and its memory. One object serves
    many runs, so `reset` must forget the last. Methods are compiled, as those of a `Play` are.

    Parameters
    ----------
    play : Play
        From ``game.play()``.

    Examples
    --------
    >>> class Wandering(es.rules.Dynamics):
    ...     def step(self, stream, beta):
    ...         mover = self.play.mover_of(stream.below(self.play.players()))
    ...         action = self.play.choice(mover, stream.below(self.play.choices(mover)))
    ...         if action == self.play.action(mover):
    ...             return False
    ...         self.play.move(mover, action)
    ...         return True
    """

    play: Play

    def reset(self) -> None:
        """Start a run, after `play.state` was written, as if it had always been played."""
        self.play.reset()

    def step(self, stream: Stream, beta: float) -> bool:
        """Take one step, by calls of ``play.move``.

        Parameters
        ----------
        stream : Stream
            The only source of chance: ``uniform()``, ``below(count)`` and ``exponential()``.
        beta : float
            1/T per tick of cost, which may be inf.

        Returns
        -------
        bool
            True if the profile may have changed. After False, goals are not looked at again.
        """
        raise NotImplementedError

    def check(self) -> None:
        """Raise InputError for a fault that `step` has noted. Called in Python only, and often."""

    def note_pace(self, moves_a_step: float) -> None:
        """A hint, which may change the speed but never a result. Called in Python only."""

    # Work budgets count with these two. They are called in Python only.

    def round_steps(self) -> int:
        """How many steps give each player one revision, on average. By default all act in each."""
        return 1

    def payoffs_a_step(self) -> float:
        """About how many payoffs a step asks for. By default, all those of its revisers."""
        return self.play.players() / self.round_steps() * float(np.mean(widths(self.play)))

    # A rule with values of its own to record overrides these two.

    def measures(self) -> dict[str, tuple[int, ...]]:
        """The names that `record=` may ask for, each with its shape. Called in Python only."""
        return {}

    def measure(self, values: Floats) -> None:
        """Write all the measures, flattened and in order."""

    # A rule that can skip wasted steps overrides these. A *jump* draws the wait for a move at once.

    def rejection_free(self) -> "tuple[Dynamics, float] | None":
        """Dynamics on these same arrays whose `jump` skips, and a jump's cost in plain steps.

        Called in Python only. The driver changes between the two in mid-run, with no `reset`.
        """
        return None

    def recast(self, kind: "type[Dynamics]", *more: object) -> "Dynamics":
        """These fields, and any `more`, in a subclass. Called in Python only."""
        return kind(*(getattr(self, field.name) for field in fields(self)), *more)

    def resume(self, beta: float) -> None:
        """Prepare to jump, after other dynamics on the same arrays have taken steps."""

    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        """Take from 1 to `most` steps, of which only the last may change the profile.

        Returns how many, and what `step` would for the last.
        """
        return 1.0, self.step(stream, beta)

    # Dynamics with no memory and one move a step at most override these. Traps are then skipped.
    def moves_singly(self) -> bool:
        """Whether `move_table` is given. Called in Python only."""
        return False

    def move_table(self) -> MoveTable:
        """What finds the moves out of any state, by overwriting `play`. Called in Python only."""
        raise NotImplementedError


class SingleMoves(Dynamics):
    """Dynamics that give `move_table`."""

    def moves_singly(self) -> bool:
        return True

    def round_steps(self) -> int:
        return int(self.play.players())


@runtime_checkable
class Process(Protocol):
    """What a Chain that is no game adds, so as to be simulated without listing its states."""

    @property
    def start(self) -> State: ...

    @property
    def cost_scale(self) -> Scale: ...

    def dynamics(self) -> Dynamics:
        """A new run, whose `play.state` holds a state as `encode` gives it."""

    def encode(self, state: State) -> Ints:
        """The one vector of a state, or an InputError that says why it is none."""

    def decode(self, vectors: Any) -> list[State]: ...

    def format(self, state: State) -> str: ...
