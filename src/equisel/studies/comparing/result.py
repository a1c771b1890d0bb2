"""The result of `compare`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from equisel.errors import TooLargeError
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.result import Result
from equisel.rules.names import place_of
from equisel.rules.rule import Rule
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.text import comparison_text
from equisel.studies.comparing.verdict import Finding, findings
from equisel.studies.measure import Measure
from equisel.studies.setting import can_list
from equisel.studies.trials import Best

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """One `Outcome` for each rule: `comparison["metropolis"].time_to_nash.value`."""

    game: Game
    outcomes: tuple[Outcome, ...]
    T: float
    T_was_chosen: bool
    horizon: int | None
    best: Best
    """The optimum or, in a game too large to list, the best state that a search found."""
    seed: int

    @property
    def best_welfare(self) -> float:
        return self.best.welfare

    @property
    def start(self) -> State:
        """None is a uniformly random state."""
        return self.game.start

    @property
    def listed(self) -> bool:
        """Whether the game's states were listed, so that its optimum is known."""
        return can_list(self.game)

    @property
    def exact(self) -> bool:
        measures = (x for outcome in self.outcomes for x in outcome.measures().values())
        return all(measure is None or measure.exact for measure in measures)

    @property
    def optimum_name(self) -> str:
        return "the optimum" if self.listed else "the best welfare found"

    @property
    def findings(self) -> list[Finding]:
        """Sentences on where the rules agree and where they differ."""
        return list(findings(self.game, self.outcomes, self.optimum_name))

    def __getitem__(self, rule: Rule | str | int) -> Outcome:
        return self.outcomes[place_of(rule, [outcome.rule for outcome in self.outcomes])]

    def rows(self) -> list[dict[str, Any]]:
        """One flat row for each rule. An estimate has its interval beside it."""
        return [self._row(outcome) for outcome in self.outcomes]

    def _row(self, outcome: Outcome) -> dict[str, Any]:
        stable = outcome.stable
        row = {
            "rule": outcome.rule.name,
            "temperature": self.T,
            "horizon": self.horizon,
            "stable": stable and "; ".join(map(self.game.states.spell, stable[:8])),
            "stable_count": stable and len(stable),
            "critical_depth": outcome.critical_depth,
        }
        for name, measure in outcome.measures().items():
            cells = (measure or Measure(0.0)).columns(name)
            if name.startswith("time"):
                cells[f"log_{name}"] = measure and measure.log
            row |= cells if measure else dict.fromkeys(cells)
        return row

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows())

    def to_dict(self) -> dict[str, Any]:
        game = self.game
        return {
            "game": {
                "title": game.title,
                "players": game.states.players,
                "states": game.states.size if game.states.size < 2**63 else None,
                "pure_equilibria": int(game.nash_mask().sum()) if self.listed else None,
                "has_potential": self.has_potential,
                "best_welfare": self.best_welfare,
                "best_is_optimum": self.listed,
            },
            "temperature": self.T,
            "temperature_was_chosen": self.T_was_chosen,
            "start": self.start,
            "horizon": self.horizon,
            "time_unit": "steps",
            "exact": self.exact,
            "seed": None if self.exact else self.seed,
            "agree": [finding.text for finding in self.findings if finding.agreed],
            "differ": [finding.text for finding in self.findings if not finding.agreed],
            "rules": [outcome.to_dict() for outcome in self.outcomes],
        }

    @property
    def has_potential(self) -> bool | None:
        """None where the game is too large to tell."""
        try:
            return self.game.has_potential()
        except TooLargeError:
            return None

    def __str__(self) -> str:
        return comparison_text(self)
