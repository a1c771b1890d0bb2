"""Payoffs, welfare and potential, of one state or of all."""

import numpy as np

from equisel.games.play import Play
from equisel.games.profiles import ProfileNumbering
from equisel.games.space import GameSpace, Numbering
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.limits import require_memory, require_states
from equisel.progress import task

_BATCH = 2**14
_NOTHING = np.zeros((0, 0))
_ONE_STATE = ProfileNumbering(np.zeros(0, np.int64))


def score_state(play: Play, vector: Ints) -> tuple[Floats, float, float]:
    """Each mover's payoff (NaN for an action that nobody plays), the welfare and the potential."""
    play.state[:] = vector
    payoffs = np.full((len(play.shape), 1), np.nan)
    totals = np.empty((2, 1))
    _score(play, _ONE_STATE, payoffs, totals, 0, 1)
    return payoffs[:, 0], totals.item(0), totals.item(1)


def score_states(play: Play, states: GameSpace) -> Floats:
    """Two rows: the welfare and the potential of every state."""
    require_states(states.size, "finding the welfare of every state")
    totals = np.empty((2, states.size))
    _score_all(play, states, _NOTHING, totals, "Scoring states")
    return totals


def tabulate(play: Play, states: GameSpace, bytes_each: float = 8) -> Floats:
    """The payoffs by player and profile. `bytes_each` is the room that the caller needs for one."""
    job = "listing every payoff of this game"
    require_states(states.size, job)
    require_memory(bytes_each * states.players * states.size, job)
    payoffs = np.empty((states.players, states.size))
    _score_all(play, states, payoffs, _NOTHING, "Listing payoffs")
    return payoffs


def _score_all(play: Play, states: GameSpace, payoffs: Floats, totals: Floats, job: str) -> None:
    play.state[:] = states.vectors([0])[0]
    with task(job, states.size) as advance:
        for first in range(0, states.size, _BATCH):
            end = min(first + _BATCH, states.size)
            _score(play, states.numbering(), payoffs, totals, first, end)
            advance(_BATCH)


@scalar_kernel
def _score(
    play: Play, numbering: Numbering, payoffs: Floats, totals: Floats, first: int, end: int
) -> None:
    """A column for each state. Play is at the one before `first`, or else at `first` = 0."""
    play.reset()
    for index in range(first, end):
        if index > 0:
            numbering.advance(play)
        for mover in range(len(payoffs)):
            if play.copies(mover) > 0:
                payoffs[mover, index] = play.payoff(mover, as_int(play.action(mover)))
        if len(totals):
            totals[0, index] = play.welfare()
            totals[1, index] = play.potential()
