"""What reinforcement learning and its mean field share: the choice law, and checks on settings."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.jit import inlined
from equisel.numerics.spelling import plural, spell_number, spell_ticks
from equisel.numerics.ticks import Scale

_MOST_SURVEYED = 2**24
_SUM_TOLERANCE = 1e-6
_ranges: WeakKeyDictionary[Game, tuple[float, float]] = WeakKeyDictionary()


@inlined
def project(point: Floats) -> None:
    """Move a point whose entries sum to 1 to the nearest point of the simplex.

    That lowers every entry by one level and cuts at zero. The level is found by dropping the
    entries below it, and raising it to suit the rest, until none is dropped.
    """
    level, kept = 0.0, len(point) + 1
    while True:
        total, count = 0.0, 0
        for entry in point:
            if entry > level:
                total, count = total + entry, count + 1
        if count >= kept:
            break
        level, kept = max(level, (total - 1) / count), count
    for action in range(len(point)):
        point[action] = max(point[action] - level, 0.0)


@inlined
def write_choice_law(
    propensities: Floats, averages: Floats, foresight: float, exploration: float, law: Floats
) -> None:
    """One player's ``(1 - e) Proj[x + gamma (x - y)] + e / actions`` (Shamma, 2010)."""
    outside = False
    for action in range(len(law)):
        law[action] = propensities[action] + foresight * (propensities[action] - averages[action])
        outside |= law[action] < 0
    if outside:
        project(law)
    for action in range(len(law)):
        law[action] = (1 - exploration) * law[action] + exploration / len(law)


def action_offsets(counts: Sequence[int] | Longs) -> Longs:
    """Where each player's entries begin in one flat vector, and where the last one's end."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def checked_foresight(foresight: Any) -> float | tuple[float, ...]:
    """One number for everybody, or a tuple with one for each player."""
    given = foresight.tolist() if isinstance(foresight, np.ndarray | np.generic) else foresight
    several = isinstance(given, list | tuple)
    for value in (given or [None]) if several else [given]:
        if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise InputError(
                "foresight must be a finite number that is zero or more, "
                f"or one for each player, not {foresight!r:.60}"
            )
    return tuple(given) if several else given


def foresight_by_player(foresight: Any, players: int) -> Floats:
    checked = checked_foresight(foresight)
    if isinstance(checked, tuple) and len(checked) != players:
        raise InputError(
            f"foresight has {plural(len(checked), 'value')}, "
            f"and the game has {plural(players, 'player')}"
        )
    return np.full(players, checked, dtype=np.float64)


def checked_exploration(exploration: Any) -> float:
    if not (isinstance(exploration, Real) and 0 <= float(exploration) <= 1):
        raise InputError(f"exploration must be a number from 0 to 1, not {exploration!r:.60}")
    return float(exploration)


def mixed_strategies(given: Any, counts: Sequence[int], name: str) -> Floats:
    """One flat vector, from a distribution for each player (nested or in a row) or one for all."""
    try:
        parts = [np.asarray(part, dtype=np.float64) for part in given]
        flat = np.hstack(parts)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be lists of probabilities, not {given!r:.60}") from None
    nested = any(part.ndim for part in parts)
    if not nested and set(counts) == {len(flat)}:
        flat = np.tile(flat, len(counts))
    offsets = action_offsets(counts)
    if flat.shape != (offsets[-1],) or (nested and list(map(np.size, parts)) != list(counts)):
        raise InputError(
            f"{name} must give a probability to each action of each player, "
            f"who have {list(counts)!r:.60} actions; got {given!r:.60}"
        )
    if not np.all(flat >= 0):
        raise InputError(f"{name} must be probabilities, but {flat.min():g} is among them")
    sums = np.add.reduceat(flat, offsets[:-1])
    player = int(np.abs(sums - 1).argmax())
    if abs(sums[player] - 1) > _SUM_TOLERANCE:
        raise InputError(f"in {name}, player {player}'s shares sum to {sums[player]:.9g}, not 1")
    return flat / np.repeat(sums, counts)


def require_positive(least: float, scale: Scale, is_least: bool = True) -> None:
    """Refuse a payoff of `least` ticks unless it is positive. Others may be lower still."""
    if least > scale.tolerance:
        return
    value = scale.value(least)
    found = f"the least is {spell_ticks(least, scale)}" if is_least else f"one is {value:g}"
    advice = f"add more than {spell_number(-value, 15)} to every payoff"
    if is_least:
        advice += f", such as {spell_number(math.floor(-value) + 1, 15)}"
    else:
        advice += ", and more if others are lower"
    raise InputError(
        f"reinforcement needs positive payoffs, and {found}: {advice}. "
        "A shift changes the foresight thresholds, so none is made for you"
    )


def largest_positive_payoff(game: Game) -> float | None:
    """The largest payoff, once all are known to be positive. None where they are too many."""
    if game.states.size * sum(game.shape) > _MOST_SURVEYED:
        return None
    if game not in _ranges:
        least, largest = math.inf, -math.inf
        for block in game.survey.blocks():
            own = block.own_payoffs()[block.copies > 0]
            least, largest = min(least, own.min()), max(largest, own.max())
        _ranges[game] = float(least), float(largest)
    least, largest = _ranges[game]
    require_positive(least, game.survey.scale)
    return game.survey.scale.value(largest)
