"""Interchangeable players on one action as one mover, so that a look at every move costs few."""

import numpy as np

from equisel.games.lumping import CountedPlay, counted_fields
from equisel.games.play import Play, widths
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.process.dynamics import Dynamics

_LEAST_GROUP = 8


class LumpedPlay(CountedPlay):
    """It follows the state of `inner`, in which any one of a group may be the one who moves."""

    first_group: Longs
    """By player: the mover that is its kind on action 0."""
    widest: Ints
    pick: Floats
    """A uniform number, which says who moves when a group does."""

    def gather(self) -> None:
        """Sort the players into groups, after `inner` changed other than by `move`."""
        for group in range(len(self.state)):
            self.state[group] = 0
        for player in range(self.size):
            self.state[self.first_group[player] + self.inner.state[player]] += 1
        end = 0
        for group in range(len(self.state)):
            end += self.state[group]
            self.edges[group] = end
        for player in range(self.size):
            group = self.first_group[player] + self.inner.state[player]
            self.edges[group] -= 1
            self.members[self.edges[group]] = player

    def leaver(self, mover: int) -> int:
        return as_int(self.pick[0] * self.copies(mover))

    def choices(self, mover: int) -> int:
        return self.inner.choices(self.leader(mover))

    def choice(self, mover: int, option: int) -> int:
        return self.inner.choice(self.leader(mover), option)

    def most_choices(self, mover: int) -> int:
        return self.widest[mover]


def lump(play: Play) -> LumpedPlay | None:
    """None unless the groups are far fewer than the players."""
    kinds = play.interchangeable()
    if kinds is None:
        return None
    _, firsts, kinds = np.unique(kinds, return_index=True, return_inverse=True)
    shape = play.shape[firsts]
    if _LEAST_GROUP * shape.sum() > len(kinds):
        return None
    first_group = (shape.cumsum() - shape)[kinds]
    widest = np.repeat(widths(play)[firsts], shape)
    return LumpedPlay(*counted_fields(play, kinds), first_group, widest, np.zeros(1))


class LumpedDynamics(Dynamics):
    """Dynamics on `groups`, as the driver sees them: on the players."""

    groups: LumpedPlay
    inner: Dynamics

    def resume(self, beta: float) -> None:
        self.groups.gather()
        self.inner.resume(beta)

    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        self.groups.pick[0] = stream.uniform()
        return self.inner.jump(stream, beta, most)
