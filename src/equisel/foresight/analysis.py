"""All that foresight does in one game: what it selects, and what it stabilises."""

import math
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from equisel.errors import InputError
from equisel.foresight.inputs import Players, checked_rate, foresighted, require_free_players
from equisel.foresight.selection import Dominance, dominance, threshold
from equisel.foresight.stabilisation import Interior, interior
from equisel.formatting import format_label, format_number, format_table
from equisel.games.families.table import normal_form
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.result import Result
from equisel.rules.foresight_settings import checked_exploration

_MOST_EXPLORED = 12


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Result):
    """The result of `analyse`. `dominance` or `interior` is None where it does not apply.

    Examples
    --------
    >>> game = es.example("rock-paper-scissors")
    >>> list(es.foresight.analyse(game).skipped)
    ['reinforcement']
    """

    game: Game
    """With its payoffs shifted, if that was asked for."""
    shift: float
    exploration: float
    dominance: Dominance | None
    interior: Interior | None
    _explored: tuple[tuple[State, float | None], ...]
    _reasons: tuple[tuple[str, str], ...]

    @property
    def explored_thresholds(self) -> dict[State, float | None]:
        """At `exploration`, for up to 12 strict equilibria. None where no rest point is near."""
        return dict(self._explored)

    @property
    def skipped(self) -> dict[str, str]:
        """Why "reinforcement" or "replicator" does not apply."""
        return dict(self._reasons)

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.game.title,
            "shift": self.shift,
            "exploration": self.exploration,
            "dominance": self.dominance and self.dominance.to_dict(),
            "explored_thresholds": [
                {"profile": profile, "threshold": value} for profile, value in self._explored
            ],
            "interior": self.interior and self.interior.to_dict(),
            "skipped": self.skipped,
        }

    def __str__(self) -> str:
        shifted = f"{self.shift:g} added to every payoff" if self.shift else ""
        parts = [", with ".join(filter(None, [format_label(self.game.title), shifted]))]
        parts.append(str(self.dominance or ""))
        if rows := [[self.game.states.format(x), _format(value)] for x, value in self._explored]:
            parts.append(f"Thresholds at exploration {self.exploration:g}:\n{format_table(rows)}")
        parts.append(str(self.interior or ""))
        parts.extend(f"No {name} analysis: {reason}." for name, reason in self._reasons)
        return "\n\n".join(filter(None, parts))


def _format(threshold: float | None) -> str:
    return "no rest point is near" if threshold is None else format_number(threshold, 5)


def analyse(
    game: Game,
    exploration: float = 0.01,
    rate: float = 10,
    players: Players = None,
    shift: float = 0,
) -> Analysis:
    """Reinforcement's thresholds and the replicator's window, where each applies.

    Parameters
    ----------
    game : Game
    exploration : float
        Reinforcement's chance of a uniform choice.
    rate : float
        How fast the replicator tracks a trend.
    players : int or list of int, optional
        Who has foresight. By default all do.
    shift : float
        Added to every payoff, since reinforcement needs them positive.

    Returns
    -------
    Analysis

    References
    ----------
    J. S. Shamma, "Learning Dynamics and Equilibrium Selection", talk, 2010.

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> es.foresight.analyse(game).dominance.dominant
    [('A', 'A')]
    """
    require_free_players(game)
    exploration = checked_exploration(exploration)
    rate = checked_rate(rate, limit=True)
    foresighted(game, players)
    if not (isinstance(shift, Real) and math.isfinite(shift)):
        raise InputError(f"the shift must be a finite number, not {shift!r:.60}")
    if shift:
        ticks, scale = game.payoff_ticks()
        game = normal_form(scale.value(ticks) + shift, game.actions).named(game.title, game.start)

    selection = None
    mixed = None
    reasons = {}
    try:
        selection = dominance(game, players)
    except InputError as error:
        reasons["reinforcement"] = str(error)
    try:
        mixed = interior(game, rate)
    except InputError as error:
        reasons["replicator"] = str(error)
    if selection is None and mixed is None:
        raise InputError(". And ".join(reasons.values()))

    strict = [each.profile for each in selection.equilibria if each.strict] if selection else []
    explored: dict[State, float | None] = {}
    for profile in strict[:_MOST_EXPLORED] if exploration else []:
        explored[profile] = None
        with suppress(InputError):
            explored[profile] = threshold(game, profile, exploration, players)
    return Analysis(
        game, shift, exploration, selection, mixed, tuple(explored.items()), tuple(reasons.items())
    )
