"""Runs that go on from where earlier ones ended, perhaps in a changed game."""

import numpy as np

from equisel.errors import InputError
from equisel.games.space import GameSpace
from equisel.markov.states import StateSpace
from equisel.numerics.arrays import Ints
from equisel.simulation.models import Model


def carried_over(vectors: Ints, source: Model, model: Model) -> Ints:
    """States are matched by their labels. A player with only one action takes that."""
    old = source.states
    new = model.states
    if not (isinstance(old, GameSpace) and isinstance(new, GameSpace)) or old.is_lumped:
        return np.array(list(map(model.space.encode, source.space.decode(vectors))), np.int32)
    if new.is_lumped or old.players != new.players:
        raise InputError(
            "runs go on only in a game with the same players; freeze those who have failed"
        )
    starts = vectors.copy()
    maps: dict[tuple[int, int], Ints] = {}
    for player, (before, after) in enumerate(zip(old.labels, new.labels, strict=True)):
        if before is after:
            continue
        if (key := (id(before), id(after))) not in maps:
            maps[key] = _places(before, after)
        starts[:, player] = maps[key][starts[:, player]]
    for run, player in np.argwhere(starts < 0)[:1].tolist():
        action = old.labels[player][vectors[run, player]]
        raise InputError(
            f"run {run} ended with player {player} on {action!r:.40}, which this game lacks"
        )
    return starts


def _places(before: StateSpace, after: StateSpace) -> Ints:
    found = [0 if after.size == 1 else after.find(label) for label in before]
    return np.array([-1 if index is None else index for index in found], np.int32)
