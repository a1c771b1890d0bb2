"""The chain of a rule of imitation."""

from dataclasses import dataclass
from functools import cached_property, partial

from equisel.games.deviations import DeviationTable
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.numerics.ticks import Scale
from equisel.process.imitation import Imitation, observer
from equisel.process.revision_chain import RevisionChain
from equisel.process.rows import RowWriter
from equisel.result import Drawable


@dataclass(frozen=True, eq=False, repr=False)
class ImitationChain(RevisionChain, Drawable):
    imitation: Imitation

    def __post_init__(self) -> None:
        # A game that cannot be imitated is refused now, and not on first use.
        self.scores(self.game)

    def scores(self, game: Game) -> Play:
        return observer(game, self.imitation)

    @cached_property
    def _table(self) -> DeviationTable:
        return DeviationTable(partial(self.scores, self.game.settled()), self.game.states, Scale())

    def _writer(self, tolerance: float) -> tuple[RowWriter, int]:
        # Scores come from the game's own play, so they tie on its scale.
        buffer = self.choice.buffer(sum(self._table.widths), self.game.settled().scale)
        return self.revisers.rows(self._table, self.choice, buffer, tolerance)
