"""Revisers who look at what others get.

An `Imitation` gives each action a weight, from what a player sees. An `Observer` presents those
weights as if they were payoffs, and `Copying` is the choice that follows them. So the samplers and
the rows of every other revision rule serve for imitation too.
"""

import numpy as np

from equisel.errors import InputError
from equisel.games.counts import counts_key, has_keys
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.games.wrapped import SameMovesPlay
from equisel.numerics.arrays import Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.random import Stream
from equisel.numerics.record import Record


class Observer(SameMovesPlay):
    """A run of a game as imitators see it. Its `payoff` is an action's log weight."""

    imitation: "Imitation"
    unit: float
    tolerance: float
    relative_tolerance: float
    is_local: bool
    """Whether players observe only their neighbours."""
    sizes: Longs
    """By mover: the size of its population. Empty where players are told apart."""
    has_keys: bool
    """Whether the state is counts that fit in one number."""

    def earned(self, mover: int) -> float:
        """What each of the mover's players gets now, in the payoffs' own units."""
        return self.unit * self.inner.payoff(mover, as_int(self.action(mover)))

    def count(self, mover: int, other: int) -> int:
        """How many of `other`'s players one of the mover's observes: never itself."""
        return self.copies(other) - (other == mover)

    def crowd(self, mover: int) -> int:
        """How many players it observes, and itself too unless it sees only its neighbours."""
        return self.sizes[mover] if len(self.sizes) else as_int(self.observes(mover))

    def member(self, mover: int, place: int) -> int:
        """The mover of the player at a place in the `crowd`."""
        if not len(self.sizes):
            return as_int(self.observed(mover, place))
        number = 0
        for earlier in range(self.observes(mover) - 1):
            place -= self.copies(as_int(self.observed(mover, earlier)))
            number += place >= 0
        return as_int(self.observed(mover, number))

    def meet(self, mover: int, stream: Stream) -> int:
        """One of the players that it observes, at random, or itself where there is none."""
        others = self.crowd(mover) - (not self.is_local)
        if others == 0:
            return as_int(mover)
        place = stream.below(others)
        other = self.member(mover, place)
        # It is itself the first of its mover's players, so those from there on shift by one.
        return other if self.is_local or other < mover else self.member(mover, place + 1)

    def exceeds(self, one: float, other: float) -> bool:
        """Whether one payoff is greater than another, and does not tie with it."""
        return one - other > self.tolerance + self.relative_tolerance * max(abs(one), abs(other))

    def payoff(self, mover: int, action: int) -> float:
        return self.imitation.log_weight(self, mover, action)

    def situation(self, mover: int) -> int:
        return counts_key(self.state, self.players(), mover) if self.has_keys else -1

    def interchangeable(self) -> None:
        return None

    # A move changes the neighbours' payoffs, and so the choices of their neighbours.

    def influences(self, mover: int) -> int:
        if not self.is_local:
            return self.movers()
        total = 0
        for number in range(self.inner.influences(mover)):
            total += self.inner.influences(self.inner.influenced(mover, number))
        return total

    def influenced(self, mover: int, number: int) -> int:
        for place in range(self.inner.influences(mover) if self.is_local else 0):
            neighbour = as_int(self.inner.influenced(mover, place))
            if number < self.inner.influences(neighbour):
                return as_int(self.inner.influenced(neighbour, number))
            number -= self.inner.influences(neighbour)
        return number


class Imitation(Record):
    """Which action a reviser takes when it does not mutate, from what it sees of others.

    A subclass gives `log_weight`, and may add fields for its parameters.

    Examples
    --------
    In the voter model, a player copies one of those that it observes, at random.

    >>> class Voting(es.rules.Imitation):
    ...     def log_weight(self, seen, mover, action):
    ...         voters = 0.0
    ...         for number in range(seen.observes(mover)):
    ...             other = seen.observed(mover, number)
    ...             voters += seen.count(mover, other) * (seen.action(other) == action)
    ...         return np.log(voters)
    """

    def log_weight(self, seen: Observer, mover: int, action: int) -> float:
        """The logarithm of an action's weight. Chances are in proportion to the weights.

        Parameters
        ----------
        seen : Observer
            Has ``observes(mover)``, ``observed(mover, number)``, ``count(mover, other)``,
            ``action(other)``, ``earned(other)`` and ``exceeds(payoff, other_payoff)``.
        mover, action : int

        Returns
        -------
        float
            Minus infinity for never. A player whose weights are all zero keeps its action.
        """
        raise NotImplementedError

    def draw(self, seen: Observer, mover: int, stream: Stream) -> int:
        """Optional: an action with those same chances, where that is quicker than weighing all.

        Parameters
        ----------
        seen : Observer
            Its ``meet(mover, stream)`` draws one of those that the mover observes.
        mover : int
        stream : Stream

        Returns
        -------
        int
        """
        raise NotImplementedError

    def watch(self, play: Play, unit: float) -> Play:
        """The run, with any totals that the rule keeps on it. Called in Python only."""
        return play


def observer(game: Game, imitation: Imitation) -> Observer:
    states = game.states
    lists = list({id(labels): labels for labels in states.labels}.values())
    if game.is_constrained or not (states.is_lumped or all(x == lists[0] for x in lists)):
        raise InputError(
            "imitation needs players who all have the same actions, and may take any at any time: "
            "a population, a network or a symmetric game"
        )
    play = game.play()
    is_local = not states.is_lumped and bool(play.observes(0) < play.movers())
    unit = float(game.scale.unit)
    play = imitation.watch(play, unit)
    sizes = states.by_mover(states.sizes) if states.is_lumped else ()
    counts = np.array(sizes, np.int64), has_keys(states)
    ties = unit * game.scale.tolerance, game.scale.relative_tolerance
    return Observer(play.state, play.shape, play, imitation, unit, *ties, is_local, *counts)
