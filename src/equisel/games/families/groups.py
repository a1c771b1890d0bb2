"""A population whose payoffs are a function of counts: in groups, or against the whole field."""

import math
from collections.abc import Callable, Hashable, Sequence, Sized
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_count
from equisel.games.arguments import is_list
from equisel.games.callback import Call, UserFunction
from equisel.games.counts import CountNumbering, CountPlay, Counts, counts_key, has_keys
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import EXACT_LIMIT, LARGEST, Scale, settle
from equisel.validation import whole_number

CountPayoff = Callable[[int, Longs], Any]
_CALLS_AT_ONCE = 2**18
_MOST_CALLS = 2**24
# A hypergeometric chance is right to some units of rounding, more than a plain payoff is.
_ROUNDINGS = 16


class FieldPlay(CountPlay):
    table: Floats
    """By the others' counts, in the order of `others`, and by action."""
    others: CountNumbering

    def payoff(self, mover: int, action: int) -> float:
        return self.table[self.others.rank_without(self, mover), action]


class CalledFieldPlay(CountPlay):
    call: Call

    def payoff(self, mover: int, action: int) -> float:
        for other in range(len(self.state)):
            self.call.profile[other] = self.state[other] - (other == mover)
        return self.call.value(as_int(action))


class GroupPlay(CountPlay):
    table: Floats
    """By the counts of a player's partners, in state order, and by action."""
    present: Longs
    """By the same rows: an action, and how many partners take it. No action is left out
    that some take."""
    choose: Floats
    """By n and k: the ways to draw k of n, or a multiple that stays in the range of floats."""
    is_exact: bool
    has_keys: bool

    def situation(self, mover: int) -> int:
        return counts_key(self.state, self.size, mover) if self.has_keys else -1

    def payoff(self, mover: int, action: int) -> float:
        total = 0.0
        weights = 0.0
        for row in range(len(self.table)):
            weight = 1.0
            for place in range(self.present.shape[1]):
                other = self.present[row, place, 0]
                count = self.present[row, place, 1]
                weight *= self.choose[self.state[other] - (other == mover), count]
            total += weight * self.table[row, action]
            weights += weight
        return total if self.is_exact else total / weights


@dataclass(frozen=True, eq=False, repr=False)
class FieldGame(Game):
    states: Counts
    _table: Floats
    _others: CountNumbering

    def play(self) -> Play:
        return FieldPlay(*self.states.blank_play(), self._table, self._others)


@dataclass(frozen=True, eq=False, repr=False)
class CalledFieldGame(Game):
    """Too large to tabulate, so the function is called as play goes."""

    states: Counts
    _function: UserFunction

    def play(self) -> Play:
        return CalledFieldPlay(*self.states.blank_play(), self._function.call())

    def payoff_seconds(self) -> float:
        return self._function.seconds()


@dataclass(frozen=True, eq=False, repr=False)
class GroupGame(Game):
    states: Counts
    _table: Floats
    _present: Longs
    _choose: Floats

    def play(self) -> Play:
        shared = (*self.states.blank_play(), self._table, self._present, self._choose)
        return GroupPlay(*shared, self.scale.exact, has_keys(self.states))

    def payoff_seconds(self) -> float:
        return 4e-9 + 1e-9 * self._present.size / 2


def from_counts(
    payoff: CountPayoff, actions: int | Sequence[Hashable], size: int, group: int | None = None
) -> Game:
    """A population in which a payoff depends on how many of the others take each action.

    Parameters
    ----------
    payoff : function
        ``payoff(action, others)``, where `action` is an index and `others` is an array of the
        others' counts on each action. Whole numbers, fractions and short decimals tie exactly.
    actions : list or int
        The actions' labels, or their number.
    size : int
        The number of players, at least 2.
    group : int, optional
        A player is paid its mean over the groups of this size that it could be in, drawn without
        replacement, so `others` sums to ``group - 1``. By default it meets everyone.

    Returns
    -------
    Game
        A state is the number of players on each action. The welfare is the sum of the payoffs.

    Examples
    --------
    Volunteering costs 1, and a group of three with a volunteer gets 4 each.

    >>> def dilemma(action, others):
    ...     return 3 if action == 0 else 4 * (others[0] > 0)
    >>> es.games.from_counts(dilemma, ["Volunteer", "Wait"], 20, group=3).nash()
    [(10, 10)]
    """
    if not callable(payoff):
        raise InputError(f"payoff(action, others) must be a function, not {payoff!r:.60}")
    if not (isinstance(actions, Integral) or is_list(actions)):
        raise InputError(f"actions must be a list of labels, or their number, not {actions!r:.60}")
    labels = actions if isinstance(actions, Sized) else None
    count = whole_number(actions if labels is None else len(labels), "the number of actions", 1)
    size = whole_number(size, "the size of a population", 2)
    group = size if group is None else whole_number(group, "the size of a group", 2)
    if group > size:
        raise InputError(f"a group of {group:,} cannot be drawn from {size:,} players")
    states = Counts([size], [count], [labels])
    partners = Counts([group - 1], [count], [None])
    if group < size:
        return _in_groups(payoff, states, partners)
    if partners.size * count > _CALLS_AT_ONCE:
        return CalledFieldGame(states, UserFunction(payoff, partners, by_player=True))
    table, scale = _tabulate(payoff, partners.vectors(np.arange(partners.size)))
    return FieldGame(states, table, partners.numbering(), scale=scale)


def _in_groups(payoff: CountPayoff, states: Counts, partners: Counts) -> Game:
    calls = partners.size * len(states.shape)
    drawn = partners.players
    if calls > _MOST_CALLS:
        raise TooLargeError(
            f"groups of {drawn + 1:,} on {len(states.shape):,} actions have {format_count(calls)} "
            f"payoffs, and the limit is {format_count(_MOST_CALLS)}; use smaller groups, fewer "
            "actions, or no group"
        )
    needed = 120.0 * calls + 48.0 * states.players * (drawn + 1)
    require_memory(needed, "the table of all groups", "use smaller groups or fewer players")
    vectors = partners.vectors(np.arange(partners.size))
    table, scale = _tabulate(payoff, vectors)
    groups = math.comb(states.players - 1, drawn)
    taken = np.argsort(vectors == 0, axis=1, kind="stable")
    if groups <= EXACT_LIMIT:
        choose = _ways_to_draw(states.players, drawn)
        taken = taken[:, :drawn]
    else:
        choose = _chances_to_draw(states.players, drawn)
    present = np.stack([taken, np.take_along_axis(vectors, taken, axis=1)], axis=2)
    largest = float(np.abs(table).max())
    if scale.exact and groups * max(1, int(largest)) <= EXACT_LIMIT:
        scale = scale.divided(groups)
    else:
        scale = replace(scale, exact=False).reaching(_ROUNDINGS * largest)
    return GroupGame(states, table, present, choose, scale=scale)


def _ways_to_draw(size: int, drawn: int) -> Floats:
    choose = np.zeros((size, drawn + 1))
    choose[:, 0] = 1
    for count in range(drawn):
        # An entry past the limit exceeds the number of all groups, so it is only ever times 0.
        choose[1:, count + 1] = choose[:-1, count].cumsum().clip(max=2 * EXACT_LIMIT)
    return choose


def _chances_to_draw(size: int, drawn: int) -> Floats:
    """Over all the actions, their product is the ways times a constant, and cannot overflow."""
    from scipy.stats import binom

    return binom.pmf(np.arange(drawn + 1), np.arange(size)[:, np.newaxis], drawn / (size - 1))


def _tabulate(payoff: CountPayoff, vectors: Ints) -> tuple[Floats, Scale]:
    """By row of `vectors` and by action."""
    actions = range(vectors.shape[1])
    values = [[_call(payoff, action, others) for action in actions] for others in vectors]
    return settle(values)


def _call(payoff: CountPayoff, action: int, others: Ints) -> Real | Decimal:
    try:
        value = payoff(action, others.astype(np.int64))
    except Exception as error:
        raise InputError(f"payoff({action}, {others.tolist()}) raised {error!r:.200}") from error
    value = value.item() if isinstance(value, np.bool_) else value
    if not isinstance(value, Real | Decimal) or value != value or abs(value) > LARGEST:  # type: ignore[operator]
        raise InputError(
            f"payoff({action}, {others.tolist()}) returned {value!r:.60}, "
            f"and must return a finite number, at most {LARGEST:g} in size"
        )
    return value
