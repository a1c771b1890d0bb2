"""How one reviser chooses. Samplers, matrices and costs are all derived from this.

A rule gives each probability as a cost and a factor: ``factor * exp(-beta * cost)``. The cost is
the same at every temperature. The factor is positive, and at ``beta = inf`` it is its limit. An
option that is never taken has the cost inf.
"""

import math
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from equisel.games.play import Play
from equisel.numerics.arrays import Floats
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined
from equisel.numerics.record import Record
from equisel.numerics.terms import boltzmann
from equisel.numerics.ticks import Scale


class Menu(NamedTuple):
    """A reviser's options, as `Weights.weight` sees them.

    Ties are already settled, so `==` compares gains. Only the first `count` entries of an array
    are in use.

    Attributes
    ----------
    gains, shortfalls : array
        By option: its payoff less the current one, and the best payoff less its own.
    count, widest : int
        The number of options, and the most that this reviser ever has.
    current : int
        The option that is to stay.
    best : float
        The largest gain.
    ties : int
        How many options have it.

    Examples
    --------
    >>> es.rules.Menu._fields
    ('gains', 'count', 'current', 'best', 'ties', 'widest', 'shortfalls')
    """

    gains: Floats
    count: int  # type: ignore[assignment]
    current: int
    best: float
    ties: int
    widest: int
    shortfalls: Floats
    """By option: `best` less its gain, with every digit even where staying costs a penalty."""


class Buffer(Record):
    """Room to work out one choice. Write the options' payoffs to `gains`, then call `menu`."""

    tolerance: float
    relative_tolerance: float
    gains: Floats
    shortfalls: Floats
    costs: Floats
    factors: Floats

    def gain(self, payoff: float, current: float) -> float:
        """The difference of two payoffs, and exactly 0 where they tie."""
        slack = self.tolerance + self.relative_tolerance * max(abs(payoff), abs(current))
        difference = payoff - current
        return difference if abs(difference) > slack else 0.0

    def menu(self, count: int, current: int, widest: int) -> Menu:
        own = top = self.gains[current]
        if count == 2:
            # The commonest menu has one gain, and no third option for it to tie with.
            gain = self.gain(self.gains[1 - current], own)
            self.gains[current] = 0.0
            self.gains[1 - current] = gain
            best = max(gain, 0.0)
            self.shortfalls[current] = best
            self.shortfalls[1 - current] = best - gain
            return Menu(self.gains, count, current, best, 1 + (gain == 0), widest, self.shortfalls)
        for option in range(count):
            top = max(top, self.gains[option])
        best = self.gain(top, own)
        ties = 0
        for option in range(count):
            payoff = self.gains[option]
            behind = self.gain(payoff, top)
            gain = self.gain(payoff, own)
            gain = best if behind == 0 else gain
            self.gains[option] = gain
            shortfall = best - gain if (best == 0) | (gain == 0) else abs(behind)
            self.shortfalls[option] = shortfall
            ties += shortfall == 0
        return Menu(self.gains, count, current, best, ties, widest, self.shortfalls)

    def probability(self, option: int, beta: float) -> float:
        return self.factors[option] * boltzmann(self.costs[option], beta)

    def log_factor(self, option: int, times: float) -> float:
        """The logarithm of the option's factor, `times` over."""
        return math.log(times * self.factors[option])


def new_buffer(options: int, scale: Scale, kind: type[Buffer] = Buffer) -> Buffer:
    """Every field after the two tolerances is an array by option."""
    arrays = np.zeros((len(fields(kind)) - 2, options))
    return kind(scale.tolerance, scale.relative_tolerance, *arrays)


@inlined
def read_menu(play: Play, mover: int, buffer: Buffer) -> Menu:
    count = as_int(play.choices(mover))
    current = 0
    for option in range(count):
        action = as_int(play.choice(mover, option))
        buffer.gains[option] = play.payoff(mover, action)
        if action == play.action(mover):
            current = option
    return buffer.menu(count, current, as_int(play.most_choices(mover)))


class Choice(Record):
    """The law of one reviser's next action. Most rules subclass `Weights` or `Acceptance`."""

    def buffer(self, options: int, scale: Scale) -> Buffer:
        """Room for this choice among so many options. Called in Python only."""
        return new_buffer(options, scale)

    def ignores_own_action(self) -> bool:
        """Whether nearly all of a population choose alike, which makes its chain quick to build."""
        return False

    def is_logit(self) -> bool:
        """Whether weights are exp(beta * gain), so that a pooled choice can be kept in a tree."""
        return False

    def is_monotone(self) -> bool:
        """A promise, for two options, that lets long runs on a network decide most steps quickly.

        The chance to move depends only on the gain and on beta. It never falls as the gain rises,
        and at each gain it goes one way as beta rises. Called in Python only.
        """
        return False

    def tick(self) -> float:
        """What a tick of gain is worth in the units of the costs."""
        return 1.0

    def law(self, menu: Menu, beta: float, buffer: Buffer) -> None:
        """Write the cost and the factor of each option, staying included, to the buffer."""
        raise NotImplementedError

    def costs(self, menu: Menu, buffer: Buffer) -> None:
        """Write the costs of the moves alone, which is less work."""
        self.law(menu, np.inf, buffer)


class Weights(Choice):
    """A choice among all options at once, in proportion to their weights.

    A subclass gives `weight`, and may add fields for its parameters.

    Examples
    --------
    >>> class Logit(es.rules.Weights):
    ...     def weight(self, menu, option, beta):
    ...         return menu.shortfalls[option], 1.0
    """

    def weight(self, menu: Menu, option: int, beta: float) -> tuple[float, float]:
        """One option's weight, ``factor * exp(-beta * cost)``.

        Parameters
        ----------
        menu : Menu
        option : int
        beta : float
            1/T, which may be inf.

        Returns
        -------
        cost, factor : float
            Some option must cost nothing. A cost of inf means never.
        """
        raise NotImplementedError

    def costs(self, menu: Menu, buffer: Buffer) -> None:
        for option in range(menu.count):
            buffer.costs[option] = self.weight(menu, option, np.inf)[0]

    def law(self, menu: Menu, beta: float, buffer: Buffer) -> None:
        total = 0.0
        for option in range(menu.count):
            buffer.costs[option], buffer.factors[option] = self.weight(menu, option, beta)
            total += buffer.probability(option, beta)
        for option in range(menu.count):
            buffer.factors[option] /= total


class Acceptance(Choice):
    """A choice in which one option is proposed, and then accepted or not.

    Each other option is proposed with probability 1 / widest. A subclass gives `acceptance`, and
    may add fields for its parameters.

    Examples
    --------
    >>> class NeverWorse(es.rules.Acceptance):
    ...     def acceptance(self, gain, beta):
    ...         return (np.inf if gain < 0 else 0.0), 1.0
    """

    def acceptance(self, gain: float, beta: float) -> tuple[float, float]:
        """The probability of accepting a gain, ``factor * exp(-beta * cost)``.

        Parameters
        ----------
        gain : float
            The proposal's payoff less the current one. It is exactly 0 at a tie.
        beta : float
            1/T, which may be inf.

        Returns
        -------
        cost, factor : float
            A cost of inf means never.
        """
        raise NotImplementedError

    def costs(self, menu: Menu, buffer: Buffer) -> None:
        for option in range(menu.count):
            if option != menu.current:
                buffer.costs[option] = self.acceptance(menu.gains[option], np.inf)[0]

    def law(self, menu: Menu, beta: float, buffer: Buffer) -> None:
        # Staying has probability 1 / widest at least, so this subtraction loses no digits.
        stay = float(menu.widest)
        for option in range(menu.count):
            if option != menu.current:
                cost, factor = self.acceptance(menu.gains[option], beta)
                buffer.costs[option] = cost
                buffer.factors[option] = factor / menu.widest
                stay -= factor * boltzmann(cost, beta)
        buffer.costs[menu.current] = 0.0
        buffer.factors[menu.current] = stay / menu.widest
