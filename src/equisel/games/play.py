"""What a game tells compiled code: who can move, what a move pays, and what it changes."""

import math

import numpy as np

from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.record import Record


class Play(Record):
    """One run of a game: its constant data, its state, and totals that follow the state.

    A game needs only `payoff`. A *mover* is a player or, in a population, all the players on one
    action. Actions are indices. Amounts are ticks of the game's scale, which by default are plain
    payoffs. Methods are compiled: they take positional arguments and allocate nothing.

    Parameters
    ----------
    state, shape : array of int32
        From `Game.blank`. A subclass adds its own fields after these.

    Examples
    --------
    >>> class Agreeing(es.games.Play):
    ...     def payoff(self, mover, action):
    ...         return 1.0 * (action == self.state[1 - mover])
    >>> class Agreement(es.games.Game):
    ...     def play(self):
    ...         return Agreeing(*self.blank())
    >>> float(Agreement(es.games.Profiles([2, 2])).play().welfare())
    2.0
    """

    state: Ints
    """Each player's action."""
    shape: Ints
    """Each mover's number of actions."""

    def payoff(self, mover: int, action: int) -> float:
        """What the mover would get from `action`, with all others staying as they are."""
        raise NotImplementedError

    def move(self, mover: int, action: int) -> None:
        """Switch the mover to another action, and keep the totals up to date."""
        self.state[mover] = action

    def reset(self) -> None:
        """Compute the totals afresh, after `state` was written."""

    def welfare(self) -> float:
        """The game's own objective. By default, the sum of the payoffs."""
        total = 0.0
        for mover in range(self.movers()):
            if self.copies(mover) > 0:
                total += self.copies(mover) * self.payoff(mover, self.action(mover))
        return total

    def sums_payoffs(self) -> bool:
        """Whether `welfare` asks every mover's payoff, with no running total. Python only."""
        return type(self).welfare is Play.welfare

    def potential(self) -> float:
        """The exact potential, or NaN where the game does not know one."""
        return math.nan

    def situation(self, mover: int) -> int:
        """A key under which a sampler may remember the mover's choice, or -1 for none.

        Equal keys promise the same choices, the same current action and the same gains.
        """
        return -1

    def moves_cheaply(self) -> bool:
        """Whether `move` takes a few nanoseconds, and does nothing given the mover's own action."""
        return False

    def expect(self, player: int) -> None:
        """A hint, to a game that moves cheaply, of who is likely to revise next."""

    def interchangeable(self) -> Longs | None:
        """Each player's kind as a number, or None. Called in Python only.

        Players of a kind promise equal choices and gains whenever their actions are equal.
        """
        return None

    # A game in which a move matters to few overrides these two. Skipping then looks at those few.

    def influences(self, mover: int) -> int:
        """How many movers' gains or choices a move by this one can change, itself included."""
        return self.movers()

    def influenced(self, mover: int, number: int) -> int:
        """One of those movers."""
        return number

    # Whom a player can imitate. A game that narrows this also narrows `influenced`, to the mover
    # and all who observe it or whose payoff it changes.

    def observes(self, mover: int) -> int:
        """How many movers this one observes. It may be among them."""
        return self.movers()

    def observed(self, mover: int, number: int) -> int:
        """One of those movers."""
        return number

    # Constrained moves override these three. The current action is always among the choices.

    def choices(self, mover: int) -> int:
        """How many actions the mover may take next."""
        return self.shape[mover]

    def choice(self, mover: int, option: int) -> int:
        """The action that is the mover's choice number `option`."""
        return option

    def most_choices(self, mover: int) -> int:
        """The largest number of choices that the mover has at any action."""
        return self.shape[mover]

    # A game on counts overrides these: see `CountPlay`.

    def movers(self) -> int:
        """The number of movers."""
        return len(self.state)

    def players(self) -> int:
        """The number of players."""
        return len(self.state)

    def mover_of(self, player: int) -> int:
        """The mover that the player belongs to now."""
        return player

    def mover_after(self, mover: int, action: int) -> int:
        """The mover that one of this mover's players joins by taking `action`."""
        return mover

    def copies(self, mover: int) -> int:
        """How many players the mover stands for."""
        return 1

    def action(self, mover: int) -> int:
        """The action that the mover plays."""
        return self.state[mover]


def widths(play: Play) -> Ints:
    """The most choices that each mover ever has."""
    if type(play).most_choices is Play.most_choices:
        return play.shape
    return np.array([play.most_choices(mover) for mover in range(len(play.shape))], np.int32)


def most_moves(play: Play) -> int:
    """A bound on the moves of all movers in any one state."""
    return int(widths(play).sum()) - len(play.shape)
