"""What a game's payoffs say before any rule is chosen."""

from contextlib import suppress
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.games.arguments import require_game
from equisel.games.dominance import has_risk_dominance, payoff_dominant, risk_dominant
from equisel.games.equilibria import improve
from equisel.games.families.populations import PopulationsGame
from equisel.games.four_cycles import sample_witness
from equisel.games.game import Game
from equisel.games.potential import Witness
from equisel.games.potential_kinds import improvement_cycle, potential_weights
from equisel.markov.states import State
from equisel.numerics.arrays import Bools
from equisel.numerics.budget import allowed_seconds, patience
from equisel.numerics.limits import MOST_STATES
from equisel.optimisation.maximisers import maximisers
from equisel.studies.info.result import Info, Listing

_MOST_PAYOFFS = 10**8
"""A game with more choices than this, over all its states, is enumerated only on request."""
_SEARCH_PAYOFFS = 4 * 10**6
_SEARCH_STARTS = 20
_OPTIMUM_SECONDS = 8.0


class _Potential(NamedTuple):
    """The fields of an `Info` on its potential."""

    kind: str
    witness: Witness | None = None
    weights: tuple[Fraction | float, ...] | None = None


def info(game: Game, exhaustive: bool = False) -> Info:
    """The kind of potential, the pure equilibria, which of them dominate, and what they cost.

    Of a game too large to enumerate it says what the game knows, what `optimum` proves, and what a
    short search finds.

    Parameters
    ----------
    game : Game
    exhaustive : bool
        Whether to insist on enumerating.

    Returns
    -------
    Info

    Examples
    --------
    >>> facts = es.info(es.example("stag-hunt"))
    >>> facts.potential, facts.risk_dominant
    ('exact', ('S', 'S'))
    """
    game = require_game(game).listable()
    size = game.states.size
    if exhaustive or (size <= MOST_STATES and size * sum(game.shape) <= _MOST_PAYOFFS):
        return _enumerated(game)
    return _searched(game)


def _potential(game: Game) -> _Potential:
    square = game.potential_witness()
    if square is None:
        return _Potential("exact")
    free = game.unconstrained()
    weights = None
    # In one population all players are alike, so no weights could differ.
    is_decided = len(game.states.sizes) == 1
    if isinstance(free, PopulationsGame):
        weights = potential_weights(free.pair_ticks(), free.scale)
        is_decided = True
    elif not game.states.is_lumped:
        weights = potential_weights(*free.payoff_ticks())
        is_decided = True
    if weights is not None:
        return _Potential("weighted", square, tuple(weights))
    if cycle := improvement_cycle(free.deviations):
        return _Potential("none", cycle)
    return _Potential("ordinal" if is_decided else "ordinal or weighted", square)


def _sampled_potential(game: Game) -> _Potential:
    if game.knows_potential():
        return _Potential("exact")
    sampled = sample_witness(game.unconstrained().play(), game.states, game.scale)
    if sampled is not None:
        return _Potential("none" if sampled[1] else "not exact", sampled[0])
    # A family may know a witness that is too rare to be drawn.
    if type(game.unconstrained()).potential_witness is not Game.potential_witness:
        with suppress(TooLargeError):
            witness = game.unconstrained().potential_witness()
            return _Potential("not exact" if witness else "exact", witness)
    return _Potential("unknown")


def _enumerated(game: Game) -> Info:
    welfare = game.welfares()

    def listing(mask: Bools) -> Listing:
        return Listing(game.states, game.states.vectors(np.flatnonzero(mask)), welfare[mask])

    def price(name: Literal["anarchy", "stability"]) -> Fraction | float | str:
        try:
            return game.price(name)
        except InputError as error:
            return str(error)

    return Info(
        game,
        True,
        *_potential(game),
        nash=listing(game.nash_mask()),
        strict=listing(game.nash_mask(strict=True)),
        optima=listing(game.optimum_mask()),
        local=listing(game.local_mask()) if game.is_constrained else None,
        payoff_dominant=payoff_dominant(game),
        risk_dominant=risk_dominant(game) if has_risk_dominance(game) else None,
        anarchy=price("anarchy"),
        stability=price("stability"),
    )


def _searched(game: Game) -> Info:
    """By best replies from random starts, which are the same each time."""
    generator = np.random.default_rng(0)
    play = game.unconstrained().play()
    left = _SEARCH_PAYOFFS
    with patience(allowed_seconds(_OPTIMUM_SECONDS)):
        best = maximisers(game)
    is_whole = best.is_counted and best.count == len(best.states)
    optima = best.states if is_whole else best.states[:1]
    starts = [game.states.encode(state) for state in optima[:_SEARCH_STARTS]]
    starts += [game.states.random_vector(generator) for _ in range(_SEARCH_STARTS)]
    found = {}
    for start in starts:
        if left < sum(game.shape):
            break
        sign, work = improve(play, game.scale, start, left)
        left -= work
        if sign <= 0:
            found[game.states.decode([play.state])[0]] = sign < 0

    def listing(states: list[State], welfare: float | None = None) -> Listing:
        vectors = np.array([game.states.encode(state) for state in states], dtype=np.int32)
        welfares = [game.welfare(state) if welfare is None else welfare for state in states]
        return Listing(game.states, vectors, np.array(welfares))

    equilibria = listing(list(found)), listing([state for state in found if found[state]])
    whole = listing(optima, best.optimum.value) if is_whole else None
    return Info(game, False, *_sampled_potential(game), *equilibria, whole, best.optimum)
