"""The actions that each player can reach from a start, under the game's constrained moves."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Bools, Ints
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined, scalar_kernel
from equisel.numerics.limits import require_memory


@dataclass(frozen=True, eq=False)
class Reach:
    allowed: Bools | None = None
    """By player and action, padded with False; None where every action can be reached."""
    is_symmetric: bool = True
    """Whether each move among those actions can be undone in one step."""
    is_free: bool = True
    """Whether each of those actions is one step from all the player's others."""


def reach(game: Game, start: Ints) -> Reach:
    if not game.is_constrained:
        return Reach()
    players, widest = len(game.shape), max(game.shape)
    require_memory(float(players) * widest, "finding the actions that can be reached")
    allowed = np.zeros((players, widest), dtype=np.bool_)
    play = game.play()
    play.state[:] = start
    is_symmetric, is_free = _explore(play, allowed, np.zeros(widest, dtype=np.int32))
    return Reach(None if allowed.sum() == sum(game.shape) else allowed, is_symmetric, is_free)


def allowed_mask(game: Game, allowed: Bools | None) -> Bools:
    """By state: whether each player is on an action that is `allowed`, as `Reach` has it."""
    if allowed is None:
        return np.ones(game.states.size, dtype=np.bool_)
    rows = (row[:actions] for row, actions in zip(allowed, game.shape, strict=True))
    return reduce(np.logical_and.outer, rows).ravel()


@scalar_kernel
def _explore(play: Play, allowed: Bools, queue: Ints) -> tuple[bool, bool]:
    is_symmetric = True
    is_free = True
    for player in range(len(play.state)):
        queue[0] = play.state[player]
        allowed[player, queue[0]] = True
        done = 0
        found = 1
        fewest = as_int(play.shape[player])
        while done < found:
            action = as_int(queue[done])
            done += 1
            play.state[player] = action
            choices = as_int(play.choices(player))
            fewest = min(fewest, choices)
            for option in range(choices):
                play.state[player] = action
                target = as_int(play.choice(player, option))
                is_symmetric = is_symmetric and _allows(play, player, target, action)
                if not allowed[player, target]:
                    allowed[player, target] = True
                    queue[found] = target
                    found += 1
        is_free = is_free and fewest == found
    return is_symmetric, is_free


@inlined
def _allows(play: Play, player: int, action: int, target: int) -> bool:
    play.state[player] = action
    if play.choices(player) == play.shape[player]:
        return True
    for option in range(play.choices(player)):
        if play.choice(player, option) == target:
            return True
    return False
