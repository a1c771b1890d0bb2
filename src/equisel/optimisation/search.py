"""A search for the best state of any game, by simulated annealing on the objective itself.

References
----------
S. Kirkpatrick, C. D. Gelatt and M. P. Vecchi, "Optimization by simulated annealing", Science 220
(1983), 671-680.
"""

import math

from equisel.games.game import Game
from equisel.games.objective_game import ObjectiveGame
from equisel.games.structure import Objective
from equisel.numerics.arrays import Bools, Ints
from equisel.optimisation.search_pairs import pair_walk
from equisel.optimisation.search_plan import Annealing
from equisel.optimisation.search_walk import GameWalk
from equisel.progress import task


def search(
    game: Game,
    of: Objective,
    seconds: float,
    seed: int | None,
    allowed: Bools | None = None,
    target: float = math.inf,
) -> Ints:
    """The vector of the best state found, whatever moves are constrained.

    Parameters
    ----------
    game : Game
    of : {"welfare", "potential"}
        The game must know its potential.
    seconds : float
        The work allowed, which is counted and never timed. The state is a local optimum unless
        this is too little for even that.
    seed : int or None
    allowed : array of bool, optional
        By player and action: which may be used. Each player needs one. Not for populations.
    target : float, optional
        A bound on the objective, in the game's own units. The search ends on reaching it.
    """
    game = _holder(game, of)
    walk = pair_walk(game, of, allowed, seed) or GameWalk(game, of, allowed, seed)
    level = target / float(game.scale_of(of).unit)
    if walk.sweep_seconds > 0:
        with task("Searching", seconds) as advance:
            Annealing(walk, seconds, level, advance).run()
    return walk.best_state


def _holder(game: Game, of: Objective) -> Game:
    """The plainest game that has this objective."""
    game = game.unconstrained()
    if not isinstance(game, ObjectiveGame):
        return game
    inner = game.objective if of == "welfare" else game.base
    return _holder(inner, of) if isinstance(inner, Game) else game
