"""The long-run law of log-linear learning in an exact potential game of any size."""

from dataclasses import replace

from equisel.errors import InputError
from equisel.games.arguments import require_game
from equisel.games.game import Game
from equisel.games.noise import is_noisy
from equisel.numerics.budget import allowed_seconds
from equisel.studies.gibbs.annealing import by_annealing
from equisel.studies.gibbs.elimination import by_elimination
from equisel.studies.gibbs.listing import by_listing
from equisel.studies.gibbs.result import Gibbs
from equisel.validation import Seed, seed_of, temperature_of

_PATIENCE = 20.0
_QUICK_LISTING = 0.05


def gibbs(game: Game, T: float | None = None, *, eps: float | None = None, seed: Seed = 0) -> Gibbs:
    """The law that gives each profile a mass in proportion to exp(potential / T).

    It is the long-run law of Metropolis and binary log-linear learning with one reviser, if moves
    can be undone and connect all states, and of log-linear learning with free moves. It is exact
    where the game can be listed or its structure is narrow, and is otherwise estimated.
    `patience` sets the work: 20 seconds of one core by default.

    Parameters
    ----------
    game : Game
        With an exact potential.
    T : float
        The temperature, above zero.
    eps : float, optional
        The noise as exp(-1/T), in place of `T`.
    seed : int or numpy.random.Generator
        For what must be estimated.

    Returns
    -------
    Gibbs

    Examples
    --------
    >>> import networkx as nx
    >>> ring = es.games.network([[1, 0], [0, 1]], nx.cycle_graph(1000))
    >>> law = es.gibbs(ring, T=0.5)
    >>> law.method, round(law.mean_welfare, 3)
    ('variable elimination', 1761.594)
    """
    if is_noisy(require_game(game)):
        raise InputError("play on noisy payoffs has no Gibbs law; simulate it")
    temperature = temperature_of(T, eps)
    if temperature == 0:
        raise InputError("the Gibbs law needs a temperature above zero; stability gives its limit")
    seed = seed_of(seed)
    seconds = allowed_seconds(_PATIENCE)
    free = game.unconstrained()
    if not free.knows_potential():
        # This raises, with a witness, if there is none.
        free.potential(free.states.take([0])[0])
    law = None
    if free.listing_seconds() > _QUICK_LISTING:
        law = by_elimination(free, temperature, seconds, seed)
    if law is None and (free.listing_seconds() <= seconds or not free.knows_potential()):
        law = by_listing(free, temperature)
    return replace(law or by_annealing(free, temperature, seconds, seed), game=game)
