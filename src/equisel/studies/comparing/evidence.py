"""All that a comparison found, apart from how it is shown."""

from dataclasses import dataclass

from equisel.errors import TooLargeError
from equisel.games.lumped_game import LumpedGame
from equisel.markov.states import State
from equisel.studies.comparing.advice import advice, long_run_warning, quicker_way, unknowns
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.verdict import Finding, findings
from equisel.studies.setting import can_list
from equisel.studies.yardstick import Measured


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Measured):
    outcomes: tuple[Outcome, ...]
    T: float
    T_was_chosen: bool
    horizon: int | None
    horizon_was_chosen: bool
    patience: float

    @property
    def start(self) -> State:
        """None is a uniformly random state."""
        return self.game.start

    @property
    def listed(self) -> bool:
        """Whether the game's states were listed."""
        return can_list(self.game)

    @property
    def exact(self) -> bool:
        measures = (x for outcome in self.outcomes for x in outcome.measures().values())
        return all(measure is None or measure.exact for measure in measures)

    @property
    def findings(self) -> list[Finding]:
        """Sentences on where the rules agree and where they differ."""
        return list(findings(self.yardstick, self.outcomes))

    @property
    def verdict(self) -> list[str]:
        """In a game too large to list, sentences on which rule and temperature to use."""
        if isinstance(self.game, LumpedGame):
            return list(long_run_warning(self.yardstick, self.outcomes))
        if self.listed or self.horizon is None:
            return []
        return [
            *long_run_warning(self.yardstick, self.outcomes),
            *advice(self.yardstick, self.outcomes, self.T, self.horizon),
            *quicker_way(self.outcomes),
        ]

    @property
    def unknowns(self) -> list[str]:
        """In a game too large to list, what is still open, and what would settle it."""
        return [] if self.listed else list(unknowns(self.yardstick, self.outcomes, self.patience))

    @property
    def has_potential(self) -> bool | None:
        """None where the game is too large to tell."""
        try:
            return self.game.has_potential()
        except TooLargeError:
            return None
