"""Which pure equilibria survive foresight (Chasparis and Shamma, 2009).

Take an equilibrium that pays u*, and a deviation that pays u'. As exploration vanishes, the
deviation's propensity and its running average move by ``[[(1 + gamma) u' - u*, -gamma u'],
[1, -1]]``. The trace turns positive at the threshold, ``(u* - u' + 1) / u'``, and play starts to
circle nearby. The eigenvalues turn real at ``(1 + sqrt(u* - u'))**2 / u'``, and play escapes.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from equisel.errors import InputError
from equisel.foresight.inputs import Players, foresighted, require_free_players
from equisel.foresight.rest import rest_point
from equisel.foresight.stabilisation import format_window
from equisel.formatting import format_label, format_number, format_some, format_table, plural
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.markov.states import State
from equisel.numerics.arrays import Bools, Floats, Ints
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import kernel
from equisel.numerics.ticks import RELATIVE_TOLERANCE, UNSETTLED, Scale
from equisel.result import Result
from equisel.rules.foresight_settings import checked_exploration
from equisel.rules.positive_payoffs import largest_positive_payoff, require_positive

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 12


class Equilibrium(NamedTuple):
    profile: State
    strict: bool
    """If not, it attracts at no foresight, and its threshold is only formal."""
    threshold: float
    escape: float
    """The foresight past which play leaves, where at first it only circles nearby."""
    player: int | None
    """Whose deviation sets the threshold."""


@dataclass(frozen=True, eq=False, repr=False)
class Dominance(Result):
    """The pure equilibria, from the greatest threshold down, as exploration vanishes.

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> es.foresight.dominance(game).thresholds
    {('A', 'A'): 5.0, ('B', 'B'): 4.0}
    """

    game: Game
    players: tuple[int, ...]
    """Who has foresight."""
    equilibria: tuple[Equilibrium, ...]
    _leaders: int

    @property
    def thresholds(self) -> dict[State, float]:
        return {each.profile: each.threshold for each in self.equilibria}

    @property
    def dominant(self) -> list[State]:
        """Those of greatest threshold. Where several equilibria all tie, there is none."""
        return [each.profile for each in self.equilibria[: self._leaders]]

    @property
    def window(self) -> tuple[float, float] | None:
        """The range of foresight that is past every threshold but the dominant ones'."""
        if not self._leaders:
            return None
        others = self.equilibria[self._leaders :]
        return others[0].threshold if others else 0.0, self.equilibria[0].threshold

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.equilibria)

    def to_dict(self) -> dict[str, Any]:
        return {
            "players": self.players,
            "equilibria": [each._asdict() for each in self.equilibria],
            "dominant": self.dominant,
            "window": self.window,
        }

    def __str__(self) -> str:
        as_text = self.game.states.format
        count = len(self.equilibria)
        everybody = len(self.players) == len(self.game.shape)
        who = "every player" if everybody else "player " + ", ".join(map(str, self.players))
        rows = [["equilibrium", "stable below gamma", "escapes above"]]
        for each in self.equilibria[:_SHOWN]:
            mark = "" if each.strict else "*"
            values = format_number(each.threshold), format_number(each.escape)
            rows.append([as_text(each.profile) + mark, *values])
        lines = [f"Reinforcement with foresight for {who}, as exploration vanishes:"]
        lines.append(format_table(rows))
        if count > _SHOWN:
            lines.append(f"  and {plural(count - _SHOWN, 'more', 'more')}")
        if not all(each.strict for each in self.equilibria[:_SHOWN]):
            lines.append("  * Not strict, so its threshold is only formal.")
        if not self._leaders:
            return "\n".join([*lines, "All thresholds tie, so none is foresight dominant."])
        names = format_some(map(as_text, self.dominant[:3]), self._leaders)
        lines.append(f"Foresight dominant: {names}, for {format_window(self.window)}")
        if not any(each.strict for each in self.equilibria[: self._leaders]):
            lines.append("That is only formal: what is not strict attracts at no foresight.")
        return "\n".join(lines)


def threshold(game: Game, profile: State, exploration: float = 0, players: Players = None) -> float:
    """The foresight below which reinforcement can converge to a pure equilibrium.

    Parameters
    ----------
    game : Game
        With positive payoffs.
    profile : tuple
        A pure Nash equilibrium.
    exploration : float
        At 0 this is the limit of little, which needs only the payoffs one move away, so that the
        game may be of any size.
    players : int or list of int, optional
        Who has foresight. By default all do.

    Returns
    -------
    float

    References
    ----------
    J. S. Shamma, "Learning Dynamics and Equilibrium Selection", talk, 2010.

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> es.foresight.threshold(game, ("B", "B"))
    4.0
    """
    require_free_players(game)
    chosen = foresighted(game, players)
    vector = game.states.encode(profile)
    own, rival, scale = _own_and_rival_payoffs(game, vector[np.newaxis])
    if np.any(rival > own):
        player = int(np.argmax(rival > own))
        gain = format_number(scale.value((rival - own)[0, player]))
        fault = f"{format_label(game.states.format(profile)):.80} is not an equilibrium"
        raise InputError(f"{fault}: player {player} gains {gain} by another action")
    if checked_exploration(exploration) == 0:
        return float(_thresholds(own, rival, scale, chosen).min())
    if np.any(rival == own):
        raise InputError(
            "this equilibrium is not strict, so it has only a formal threshold, at exploration 0"
        )
    return rest_point(game, tuple(profile), exploration).threshold(players)


def dominance(game: Game, players: Players = None) -> Dominance:
    """Every pure equilibrium's threshold, and the foresight that selects the most robust ones.

    Parameters
    ----------
    game : Game
        With positive payoffs.
    players : int or list of int, optional
        Who has foresight. By default all do.

    Returns
    -------
    Dominance

    References
    ----------
    J. S. Shamma, "Learning Dynamics and Equilibrium Selection", talk, 2010.

    Examples
    --------
    >>> game = es.example("typewriter-plus-one")
    >>> es.foresight.dominance(game).window
    (4.0, 5.0)
    """
    require_free_players(game)
    chosen = foresighted(game, players)
    indices = np.flatnonzero(game.nash_mask())
    if not len(indices):
        raise InputError("the game has no pure equilibrium for foresight to select")
    own, rival, scale = _own_and_rival_payoffs(game, game.states.vectors(indices))
    by_player = _thresholds(own, rival, scale, chosen)
    least = by_player.min(axis=1)
    setters = np.where(least < math.inf, by_player.argmin(axis=1), np.array(None)).tolist()
    with np.errstate(divide="ignore"):
        escapes = (1 + np.sqrt(scale.value(own - rival))) ** 2 / scale.value(rival)

    leading = _leading(own, rival, by_player, scale)
    is_strict = np.all(rival < own, axis=1).tolist()
    soonest = escapes[:, chosen].min(axis=1).tolist()
    profiles = game.states.take(indices)
    equilibria = list(map(Equilibrium, profiles, is_strict, least.tolist(), soonest, setters))
    ranked = tuple(equilibria[index] for index in np.lexsort([-least, ~leading]))
    leaders = 0 if leading.all() and len(leading) > 1 else int(leading.sum())
    return Dominance(game, tuple(np.flatnonzero(chosen).tolist()), ranked, leaders)


def _own_and_rival_payoffs(game: Game, vectors: Ints) -> tuple[Floats, Floats, Scale]:
    """By profile and player: the payoff, and the best other action's (0 with none), in ticks."""
    largest_positive_payoff(game)
    own, rival = np.zeros((2, *vectors.shape))
    least = _write_own_and_rival_payoffs(game.play(), vectors, own, rival)
    scale = game.scale
    require_positive(least, scale, is_least=False)
    if scale == UNSETTLED:
        largest = max(own.max(), rival.max())
        scale = Scale(tolerance=RELATIVE_TOLERANCE * float(largest), exact=False)
    return own, np.where(np.abs(own - rival) <= scale.tolerance, own, rival), scale


def _thresholds(own: Floats, rival: Floats, scale: Scale, chosen: Bools) -> Floats:
    with np.errstate(divide="ignore"):
        return np.where(chosen, (own - rival + float(1 / scale.unit)) / rival, math.inf)


def _leading(own: Floats, rival: Floats, by_player: Floats, scale: Scale) -> Bools:
    """Which equilibria have the greatest threshold, with ties as exact as the payoffs are."""
    least = by_player.min(axis=1)
    top = least.max()
    if top == math.inf:
        return least == top
    # A threshold plus 1 is a ratio of payoffs, and is as uncertain as its denominator.
    setters = by_player.argmin(axis=1)
    blur = scale.tolerance / rival[np.arange(len(rival)), setters] + RELATIVE_TOLERANCE
    leading = least >= top - (1 + top) * (blur + blur[least.argmax()])
    if scale.exact:
        exact = {
            row: min(
                (Fraction(own[row, player]) + 1 / scale.unit) / Fraction(rival[row, player])
                for player in np.flatnonzero(by_player[row] <= least[row] * (1 + blur[row]))
            )
            for row in np.flatnonzero(leading)
        }
        greatest = max(exact.values())
        leading[list(exact)] = [value == greatest for value in exact.values()]
    return leading


@kernel
def _write_own_and_rival_payoffs(play: Play, vectors: Ints, own: Floats, rival: Floats) -> float:
    """Returns the least payoff met."""
    least = np.inf
    for row in range(len(vectors)):
        for player in range(len(play.state)):
            play.state[player] = vectors[row, player]
        play.reset()
        for player in range(len(play.state)):
            for action in range(as_int(play.shape[player])):
                payoff = play.payoff(player, action)
                least = min(least, payoff)
                if action == vectors[row, player]:
                    own[row, player] = payoff
                else:
                    rival[row, player] = max(rival[row, player], payoff)
    return least
