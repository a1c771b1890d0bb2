"""A rule at work on one run of a game: all that the simulation driver sees."""

from equisel.games.play import Play
from equisel.numerics.random import Stream
from equisel.numerics.record import Record


class Dynamics(Record):
    play: Play

    def reset(self) -> None:
        """Start a run, after `play.state` was written, as if it had always been played."""
        self.play.reset()

    def step(self, stream: Stream, beta: float) -> bool:
        """One revision opportunity, at `beta` per tick of cost. False promises the same profile."""
        raise NotImplementedError
