"""The methods for an optimum, cheapest first, until one of them proves it."""

import numpy as np

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.games.structure import Objective, Structure
from equisel.numerics.arrays import Bools
from equisel.numerics.budget import allowed_seconds
from equisel.optimisation.arrangements import arrangements
from equisel.optimisation.attempt import Attempt
from equisel.optimisation.box import Box, confine
from equisel.optimisation.cut import by_minimum_cut
from equisel.optimisation.dual import by_dual
from equisel.optimisation.elimination import eliminate
from equisel.optimisation.mixing import by_halving
from equisel.optimisation.reach import allowed_mask
from equisel.optimisation.search import search

_SECONDS = 15.0
_QUICK_LISTING = 0.05
_LONGEST_LISTING = 40.0
_GLANCE_SWEEPS = 200
_CHECK_SECONDS, _MOST_CHECKS = 2e-4, 32
_MISMATCH = 1e-9


def solve(
    game: Game, of: Objective, allowed: Bools | None, seed: int | None, counting: bool
) -> Attempt:
    """`allowed` is by player and action. With `counting`, it goes on to count the maximisers."""
    game = game.unconstrained()
    scale = game.scale_of(of)
    attempt = Attempt(game, of, allowed, allowed_seconds(_SECONDS), seed, counting, scale)
    if of == "potential" and not game.knows_potential():
        # This raises if there is none, or if the game is too large to find one.
        game.potential(game.states.take([0])[0])
        _by_listing(attempt)
        return attempt
    if game.listing_seconds() > _QUICK_LISTING:
        _without_listing(attempt)
    if not attempt.is_done and game.listing_seconds() <= allowed_seconds(_LONGEST_LISTING):
        _by_listing(attempt)
    if not attempt.is_proved:
        _by_search(attempt, attempt.seconds)
    return attempt


def _without_listing(attempt: Attempt) -> None:
    game = attempt.game
    attempt.limit(game.tick_range(attempt.of)[1], "a simple bound")
    if attempt.allowed is None and (own := game.own_maximisers(attempt.of)) is not None:
        vectors, is_all = own
        attempt.settle(vectors, len(vectors) if is_all else None, "the game's own solver")
    if not attempt.is_done and (structure := game.structure(attempt.of)) is not None:
        _require_true(attempt, structure)
        _by_structure(attempt, structure)


def _require_true(attempt: Attempt, structure: Structure) -> None:
    """Terms that are not the game's own would prove something false."""
    game = attempt.game
    generator = np.random.default_rng(0)
    slack = _MISMATCH * max(map(abs, structure.extremes())) + attempt.scale.tolerance
    each = _CHECK_SECONDS + sum(game.shape) * game.payoff_seconds()
    for _ in range(int(np.clip(attempt.seconds / 100 / each, 1, _MOST_CHECKS))):
        vector = game.states.random_vector(generator)
        declared = structure.value(structure.options.counts(vector))
        actual = attempt.score(vector)
        if not abs(declared - actual) <= slack:
            value = attempt.scale.value
            raise InputError(
                f"the game's structure does not add up to its {attempt.of}: in one state it gives "
                f"{value(declared):.12g}, and the play {value(actual):.12g}"
            )


def _by_structure(attempt: Attempt, structure: Structure) -> None:
    if structure.is_well_mixed:
        if attempt.allowed is None and structure.loads is None:
            by_halving(attempt, structure, 0.5)
        return
    structure, box = confine(structure, attempt.allowed)
    by_minimum_cut(attempt, structure, box)
    if not attempt.is_done:
        _by_elimination(attempt, structure, box, 0.02)
    if not attempt.is_done:
        attempt.offer(structure.options.vector(box.first(structure.options)))
        if structure.pairs is not None and attempt.allowed is None:
            _offer_conventions(attempt)
    if not attempt.is_done and (ceilings := by_dual(attempt, structure, box, 0.2)) is not None:
        if not attempt.is_proved:
            _glance(attempt)
        box = box.without(ceilings < attempt.value - attempt.tie, structure.options)
    if not attempt.is_done and structure.loads is None:
        _by_elimination(attempt, structure, box, 0.5)
    if not attempt.is_done:
        from equisel.optimisation.integer import by_programme

        # The last search keeps some of the budget, in case the solver gets nowhere.
        kept = attempt.seconds / 5
        attempt.seconds -= kept
        by_programme(attempt, structure, box)
        attempt.seconds += kept
    if not attempt.is_done and structure.loads is not None:
        _by_elimination(attempt, structure, box, 0.8)


def _by_elimination(attempt: Attempt, structure: Structure, box: Box, share: float) -> None:
    if (maxima := eliminate(attempt, structure, box, share)) is not None:
        vectors = arrangements(structure.options, maxima.counts, attempt.most_kept)
        attempt.settle(vectors, maxima.number, "variable elimination")


def _offer_conventions(attempt: Attempt) -> None:
    """Everyone on one action. Such states lie far apart, so a search seldom finds them all."""
    shape = attempt.game.shape
    if attempt.affords(min(shape) * len(shape) * attempt.game.payoff_seconds()):
        for action in range(min(shape)):
            attempt.offer(np.full(len(shape), action, dtype=np.int32))


def _glance(attempt: Attempt) -> None:
    """A short search, since a good state lets the other methods rule much out."""
    sweep = sum(attempt.game.shape) * attempt.game.payoff_seconds()
    _by_search(attempt, min(attempt.seconds / 20, 0.002 + _GLANCE_SWEEPS * sweep))


def _by_search(attempt: Attempt, seconds: float) -> None:
    attempt.affords(seconds)
    target = attempt.scale.value(attempt.bound - attempt.tie)
    seconds = max(seconds, 1e-4)
    attempt.offer(search(attempt.game, attempt.of, seconds, attempt.seed, attempt.allowed, target))


def _by_listing(attempt: Attempt) -> None:
    game = attempt.game
    ticks, scale = game.objective_ticks(attempt.of)
    if attempt.allowed is not None:
        ticks = np.where(allowed_mask(game, attempt.allowed), ticks, -np.inf)
    attempt.scale = scale
    attempt.value = attempt.bound = float(ticks.max())
    indices = np.flatnonzero(ticks >= attempt.value - scale.tolerance)
    attempt.best = {}
    for vector in game.states.vectors(indices[: attempt.most_kept]):
        attempt.keep(vector)
    attempt.count = len(indices)
    attempt.method = "listing"
