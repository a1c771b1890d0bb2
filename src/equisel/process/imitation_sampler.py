"""Steps of imitation."""

import math

import numpy as np

from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.arrays import Floats
from equisel.numerics.intrinsics import as_int, unlikely
from equisel.numerics.random import Stream
from equisel.process.choice import Choice
from equisel.process.clocks import Clocks
from equisel.process.copying import Copying
from equisel.process.dynamics import Dynamics
from equisel.process.imitation import Imitation, Observer, observer
from equisel.process.played_moves import MoveTable
from equisel.process.revisers import Revisers
from equisel.process.sampling.one_reviser import OneReviser

_PAYOFFS_A_DRAW = 4


class Imitating(Dynamics):
    """Steps by `inner`, which runs on an `Observer`. Goals and records still see true payoffs."""

    inner: Dynamics

    def reset(self) -> None:
        self.inner.reset()

    def step(self, stream: Stream, beta: float) -> bool:
        return self.inner.step(stream, beta)

    def round_steps(self) -> int:
        return self.inner.round_steps()

    def payoffs_a_step(self) -> float:
        return self.inner.payoffs_a_step() * _weighing(self.play)

    def rejection_free(self) -> tuple[Dynamics, float] | None:
        found = self.inner.rejection_free()
        return found and (Imitating(self.play, found[0]), found[1])

    def resume(self, beta: float) -> None:
        self.inner.resume(beta)

    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        return self.inner.jump(stream, beta, most)

    def moves_singly(self) -> bool:
        return self.inner.moves_singly()

    def move_table(self) -> MoveTable:
        return self.inner.move_table()


class DrawingImitator(Imitating):
    """One reviser, whose action is drawn by `Imitation.draw`. Only skipping weighs them all."""

    seen: Observer
    clocks: Clocks
    choice: Copying
    noise: Floats
    """The last beta, and its chance of a mutation."""

    def step(self, stream: Stream, beta: float) -> bool:
        seen = self.seen
        if unlikely(self.noise[0] != beta):
            self.noise[0] = beta
            self.noise[1] = math.exp(-beta)
        mover, draw = self.clocks.draw(seen, stream)
        own = as_int(seen.action(mover))
        action = as_int(seen.imitation.draw(seen, mover, stream))
        if unlikely(draw < self.noise[1]):
            action = as_int(self.choice.mutant(as_int(seen.choices(mover)), own, action, stream))
        if action == own:
            return False
        seen.move(mover, action)
        return True

    def payoffs_a_step(self) -> float:
        return _PAYOFFS_A_DRAW

    def rejection_free(self) -> tuple[Dynamics, float] | None:
        found = Imitating.rejection_free(self)
        dearer = np.mean(self.seen.shape) * _weighing(self.play) / _PAYOFFS_A_DRAW
        return found and (found[0], found[1] * (1 if self.seen.has_keys else float(dearer)))


def imitating(game: Game, imitation: Imitation, revisers: Revisers, choice: Choice) -> Imitating:
    seen = observer(game, imitation)
    inner = revisers.sampler(game, seen, choice)
    can_draw = type(imitation).draw is not Imitation.draw
    if can_draw and isinstance(inner, OneReviser) and isinstance(choice, Copying):
        return DrawingImitator(seen.inner, inner, seen, inner.clocks, choice, np.full(2, math.nan))
    return Imitating(seen.inner, inner)


def _weighing(play: Play) -> float:
    """What one log weight costs, in payoffs: some for each mover observed, and some to choose."""
    sample = np.linspace(0, play.movers() - 1, 16).astype(int).tolist()
    return 8 + 4 * float(np.mean([play.observes(mover) for mover in sample]))
