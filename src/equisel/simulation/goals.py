"""When a run stops. The test is made at the start and after every move, so it must be quick."""

import numpy as np

from equisel.games.play import Play
from equisel.games.space import Numbering
from equisel.numerics.arrays import Bools, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.record import Record
from equisel.process.choice import Buffer

NO_EQUILIBRIUM = 0
NASH = 1
LOCAL = 2


class Goal(Record):
    """What showed the goal unmet last time usually does so again, so it is tried first."""

    is_set: bool
    level: float
    """The welfare to reach, or infinity."""
    numbering: Numbering
    mask: Bools
    """By index; or else the states are the rows of `targets`."""
    targets: Ints
    differences: Longs
    """By target: the entry in which the state last differed from it."""

    def reached(self, play: Play) -> bool:
        if len(self.mask):
            return self.mask[self.numbering.rank(play)]
        if self.level < np.inf:
            return play.welfare() >= self.level
        for target in range(len(self.targets)):
            if self.is_at(play, target):
                return True
        return self.is_at_rest(play)

    def reached_by_step(self, play: Play) -> bool:
        """`reached`, where one step has moved play since it was last asked."""
        return self.reached(play)

    def is_at(self, play: Play, target: int) -> bool:
        place = self.differences[target]
        for _ in range(len(play.state)):
            if play.state[place] != self.targets[target, place]:
                self.differences[target] = place
                return False
            place = place + 1 if place + 1 < len(play.state) else 0
        return True

    def is_at_rest(self, play: Play) -> bool:
        return False


class GameGoal(Goal):
    equilibrium: int
    buffer: Buffer
    witness: Longs
    """The mover, and its option, that last gained."""

    def is_at_rest(self, play: Play) -> bool:
        if self.equilibrium == NO_EQUILIBRIUM:
            return False
        mover = self.witness[0]
        for _ in range(play.movers()):
            if play.copies(mover) > 0 and self.can_gain(play, mover):
                self.witness[0] = mover
                return False
            mover = mover + 1 if mover + 1 < play.movers() else 0
        return True

    def can_gain(self, play: Play, mover: int) -> bool:
        own = play.payoff(mover, as_int(play.action(mover)))
        is_free = self.equilibrium == NASH
        count = as_int(play.shape[mover] if is_free else play.choices(mover))
        option = self.witness[1] if self.witness[1] < count else 0
        for _ in range(count):
            action = option if is_free else as_int(play.choice(mover, option))
            if self.buffer.gain(play.payoff(mover, action), own) > 0:
                self.witness[1] = option
                return True
            option = option + 1 if option + 1 < count else 0
        return False


class AdoptionGoal(Goal):
    """A count looks at every mover, so none is made until enough have moved to meet the goal."""

    actions: Ints
    needed: int
    most_movers: int
    """In one step."""
    lacking: Longs
    """At least so many adopters are missing."""

    def reached(self, play: Play) -> bool:
        self.lacking[0] = self.needed
        for mover in range(play.movers()):
            self.lacking[0] -= play.copies(mover) * (play.action(mover) == self.actions[mover])
        return self.lacking[0] <= 0

    def reached_by_step(self, play: Play) -> bool:
        self.lacking[0] -= self.most_movers
        return self.lacking[0] <= 0 and self.reached(play)


@scalar_kernel
def mark_goals(goal: Goal, play: Play, numbering: Numbering, marks: Bools) -> None:
    """For every state in order. Play is at the first."""
    play.reset()
    for index in range(len(marks)):
        marks[index] = goal.reached(play)
        numbering.advance(play)
