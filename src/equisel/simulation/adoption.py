"""The goal that some share of the players take one action."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_label, format_number
from equisel.games.play import Play
from equisel.games.space import GameSpace
from equisel.markov.states import StateSpace
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.ticks import RELATIVE_TOLERANCE
from equisel.simulation.goals import Goal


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


@dataclass(frozen=True, eq=False)
class Adoption:
    name: str
    actions: Ints
    """By mover: the index of the action, or -1 where it has none such."""
    needed: int


def read_adoption(until: Mapping[str, object], states: GameSpace) -> Adoption:
    share = until["share"]
    if until.keys() != {"share", "action"} or not (
        isinstance(share, Real) and 0 < float(share) <= 1
    ):
        raise InputError(
            "a share of adopters is above 0 and at most 1, with their action, as in "
            f"{{'share': 0.9, 'action': 'B'}}: {until!r:.60}"
        )
    action = until["action"]
    actions = np.array(states.map_labels(lambda labels: _find(labels, action)), np.int32)
    needed = math.ceil(float(share) * states.players * (1 - RELATIVE_TOLERANCE))
    if (able := int(states.sizes[actions >= 0].sum())) < needed:
        raise InputError(f"that share is {needed:,} players, and {able:,} have {action!r:.40}")
    name = f"a share of {format_number(float(share))} on {format_label(action)}"
    by_mover = np.repeat(actions, np.diff(states.starts)) if states.is_lumped else actions
    return Adoption(name, by_mover, needed)


def _find(labels: StateSpace, action: object) -> int:
    """On a command line an action is text, whatever the labels are."""
    index = labels.find(action)
    if index is None and isinstance(action, str):
        index = next((k for k, label in enumerate(labels) if format_label(label) == action), None)
    return -1 if index is None else index
