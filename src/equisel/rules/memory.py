"""What rules with memory share."""

from dataclasses import dataclass
from numbers import Real

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.numerics.ticks import LARGEST, SMALLEST
from equisel.process.memory_chain import MemoryChain
from equisel.process.successors import Successors
from equisel.rules.rule import Rule


@dataclass(frozen=True)
class MemoryRule(Rule):
    """A subclass gives `dynamics` and `successors`. All players act in every step."""

    def successors(self, game: Game) -> Successors:
        raise NotImplementedError

    def chain(self, game: Game) -> Chain:
        return MemoryChain(game, self, self.successors)


@dataclass(frozen=True)
class ExperimentingRule(MemoryRule):
    """Players see only their own payoffs, and experiment with probability eps**exponent."""

    exponent: float | None = None
    """None stands for the rule's default on each game."""

    def __post_init__(self) -> None:
        given = self.exponent
        is_number = isinstance(given, Real) and not isinstance(given, bool)
        if given is not None and not (is_number and SMALLEST <= given <= LARGEST):
            raise InputError(f"exponent must be a finite number above 0, not {given!r}")
