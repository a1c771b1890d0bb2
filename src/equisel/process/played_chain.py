"""What the chains of all games and rules share."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from equisel.formatting import format_label
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.numerics.ticks import Scale


class ChainRule(Protocol):
    """What a chain asks of the rule that made it. See `equisel.rules.Rule`."""

    counts_mistakes: ClassVar[bool]

    @property
    def name(self) -> str: ...

    def cost_scale(self, payoff_scale: Scale) -> Scale: ...

    def selects_maximisers(self, is_free: bool) -> bool: ...

    def remark(self, game: Game, temperature: float | None = None) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class PlayedChain(Chain):
    """The chain of `rule` on `game`."""

    game: Game
    rule: ChainRule

    def most_moves(self) -> int:
        """A bound on the number of moves, found without listing them."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<Chain of {format_label(self.rule.name)} on {self.game!r}>"
