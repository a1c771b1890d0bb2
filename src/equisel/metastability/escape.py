"""How deep a trap is, and the way out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, overload

import numpy as np

from equisel.formatting import cut_short, format_label, format_some, paragraph, plural
from equisel.games.game import Game
from equisel.markov.chain import Chain, require_chain
from equisel.markov.states import State, States
from equisel.metastability.barrier import Barrier
from equisel.metastability.contraction import STATE_SECONDS, Contraction
from equisel.metastability.landscape import Landscape
from equisel.metastability.reading import game_of_players, gibbs_game, read_targets
from equisel.numerics.arrays import Ints
from equisel.numerics.budget import allowed_seconds
from equisel.numerics.ticks import Scale
from equisel.optimisation.optimum import MORE_PATIENCE, WIDEST_STATE
from equisel.result import Result

_SECONDS = 5.0
_LISTING_SECONDS = 60.0
_MOST_LISTED_ACTIONS = 10**6
_SHOWN_MOVERS = 12


class LongPath(Sequence[State]):
    """Reads like a list of profiles, but makes each only when it is asked for."""

    def __init__(self, game: Game, origin: Ints, steps: Ints) -> None:
        self._states = game.states
        self._origin = origin
        self._steps = steps

    def __len__(self) -> int:
        return len(self._steps) + 1

    @overload
    def __getitem__(self, index: int) -> State: ...

    @overload
    def __getitem__(self, index: slice) -> list[State]: ...

    def __getitem__(self, index: int | slice) -> State | list[State]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[place] for place in chosen]
        vector = self._origin.copy()
        latest_first = self._steps[:chosen][::-1]
        players, places = np.unique(latest_first[:, 0], return_index=True)
        vector[players] = latest_first[places, 1]
        return self._states.decode([vector])[0]

    def __repr__(self) -> str:
        return f"<a path of {plural(len(self), 'state')}>"


@dataclass(frozen=True, eq=False, repr=False)
class Escape(Result):
    """What `escape` returns.

    Attributes
    ----------
    low, high : float
        Proved bounds on the depth, or on the barrier to the targets. Both are infinite where there
        is no way out, and `high` alone where none was found.
    proved : bool
        Whether they meet.
    path : list of states
        From the state to a better one, or to a target. It attains `high`, and is empty where that
        is infinite. Past a million actions in all, it makes each state only when it is read.
    steps : list of (player, action)
        The moves along the path, where states are profiles.
    movers : list of int
        The players who move, in the order of their first moves.
    peak : int or None
        Under a Gibbs rule, the place on the path of the first state of least potential.

    Examples
    --------
    >>> pair = es.games.network([[3, 0], [0, 2]], [(0, 1)])
    >>> way = es.escape(es.chain(pair, "log-linear"), (1, 1))
    >>> way.high, way.proved, way.path[-1]
    (2.0, True, (0, 0))
    """

    chain: Chain
    state: State
    has_targets: bool
    _scale: Scale
    _ticks: tuple[float, float]
    """`low` and `high`."""
    path: Sequence[State]
    steps: list[tuple[int, Any]]
    peak: int | None = None

    @property
    def low(self) -> float:
        return self._scale.value(self._ticks[0]) + 0.0

    @property
    def high(self) -> float:
        return self._scale.value(self._ticks[1]) + 0.0

    @property
    def proved(self) -> bool:
        return self.low == self.high

    @property
    def movers(self) -> list[int]:
        return list(dict.fromkeys(player for player, _ in self.steps))

    def summary(self) -> str:
        """The bounds, in a sentence."""
        subject = "The barrier to the targets" if self.has_targets else "The depth of the trap"
        low, high = map(self._scale.format, self._ticks)
        if self.low == math.inf:
            return f"No {'target' if self.has_targets else 'better state'} can be reached."
        if self.proved:
            return f"{subject} is {low} (proved)."
        if self.high == math.inf:
            return f"{subject} is at least {low}, and no way out was found."
        return f"{subject} is at least {low} and at most {high}."

    def __str__(self) -> str:
        text = self.summary()
        if not self.proved:
            text += f" {MORE_PATIENCE} settle it."
        if len(self.path) > 1:
            text += f" The path has {plural(len(self.path) - 1, 'move')}"
            who = format_players(game_of_players(self.chain), self.movers, _SHOWN_MOVERS)
            text += f", by {who}." if self.movers else "."
        shown = {"From": self.state} | ({"To": self.path[-1]} if self.path else {})
        lines = (
            f"{name + ':':5} {cut_short(self.chain.states.format(state), WIDEST_STATE)}"
            for name, state in shown.items()
        )
        return "\n".join([paragraph(text), *lines])

    def to_dict(self) -> dict[str, Any]:
        """Plain values. A path too long to list is None, and follows from `state` and `steps`."""
        names = "state", "has_targets", "low", "high", "proved", "steps", "movers", "peak"
        path = self.path if isinstance(self.path, list) else None
        return {name: getattr(self, name) for name in names} | {"path": path}


def format_players(game: Game | None, players: list[int], most: int) -> str:
    """Such as "players 3, 4"; or the nodes of a network, where they are not those numbers."""
    names = [] if game is None else game.unconstrained().player_names()
    has_names = any(name != number for number, name in enumerate(names))
    shown = (format_label(names[player] if has_names else player) for player in players[:most])
    noun = "node" if has_names else "player"
    return f"{noun}{'s' * (len(players) > 1)} {format_some(shown, len(players))}"


def escape(chain: Chain, state: State, targets: States | None = None) -> Escape:
    """The depth of the trap at a state, or the barrier to given targets, as proved bounds.

    Play takes about ``exp(depth / T)`` steps to get from the state to a *better* one: one of lower
    stochastic potential. Under a Gibbs rule that is one of higher potential, and the depth or the
    barrier is the least, over paths, of the largest drop in potential below the start.

    A rule without memory and with one reviser lists nothing, so the game may be of any size.
    `patience` sets the work, which is about 5 s at most by default.

    Parameters
    ----------
    chain : Chain
    state : state
    targets : state, collection of states or mask, optional
        By default, all better states.

    Returns
    -------
    Escape

    Examples
    --------
    >>> ring = [(node, (node + 1) % 100) for node in range(100)]
    >>> chain = es.chain(es.games.network([[3, 0], [0, 2]], ring), "log-linear")
    >>> way = es.escape(chain, (1,) * 100)
    >>> way.low, way.high, len(way.movers)
    (4.0, 4.0, 6)
    """
    require_chain(chain, "escape")
    wanted = read_targets(chain, targets)
    game = game_of_players(chain) and gibbs_game(chain, state)
    if game is None:
        return _by_contraction(chain, state, wanted)
    origin = game.states.encode(state)
    goals = [game.states.encode(goal) for goal in wanted or ()]
    barrier = Barrier(Landscape(game, origin, allowed_seconds(_SECONDS), goals))
    start = game.states.decode([origin])[0]
    way = partial(Escape, chain, start, bool(wanted), game.scale, (barrier.low, barrier.high))
    if (route := barrier.route) is None:
        return way([], [])
    path: Sequence[State] = LongPath(game, origin, route.steps)
    path = list(path) if len(path) * len(origin) <= _MOST_LISTED_ACTIONS else path
    labels = game.states.labels
    steps = [(player, labels[player][action]) for player, action in route.steps.tolist()]
    return way(path, steps, int(route.energies.argmax()))


def _by_contraction(chain: Chain, state: State, wanted: list[State] | None) -> Escape:
    moves = chain.moves()
    start = moves.key(state)
    # A chain that is small enough to be gone through is given the time for that.
    each = 3 * STATE_SECONDS + moves.row_seconds
    seconds = _LISTING_SECONDS if chain.states.size < _LISTING_SECONDS / each else _SECONDS
    keys = None if wanted is None else set(map(moves.key, wanted))
    grown = Contraction(moves, start, keys, allowed_seconds(seconds))
    path = list(map(moves.state, grown.path))
    steps = [
        (player, new)
        for before, after in (pairwise(path) if game_of_players(chain) else ())
        for player, (old, new) in enumerate(zip(before, after, strict=True))
        if old != new
    ]
    bounds = grown.low, grown.high
    return Escape(chain, moves.state(start), bool(wanted), moves.scale, bounds, path, steps)
