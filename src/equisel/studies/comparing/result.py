"""The result of `compare`."""

from dataclasses import dataclass
from typing import Any

from equisel.estimate import Estimate
from equisel.rules.names import place_of
from equisel.rules.rule import Rule
from equisel.studies.comparing.evidence import Evidence
from equisel.studies.comparing.outcome import COMMON_MEASURES, Outcome
from equisel.studies.comparing.text import comparison_text
from equisel.studies.results import Tabular


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Evidence, Tabular):
    """The result of `compare`: one `Outcome` for each rule, by its name or its place.

    Examples
    --------
    >>> comparison = es.compare(es.example("three-radii"), T=0.4)
    >>> comparison["metropolis"].time_to_nash
    29.887
    """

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
            "stable": stable and "; ".join(map(self.game.states.format, stable[:8])),
            "stable_count": outcome.stable_count,
            "critical_depth": outcome.critical_depth,
        }
        for name, measure in outcome.measures().items():
            if name not in COMMON_MEASURES and not any(x.measures()[name] for x in self.outcomes):
                continue
            row |= columns_of(measure, name)
            if name.startswith("time"):
                row[f"log_{name}"] = measure and measure.log
        return row

    def to_dict(self) -> dict[str, Any]:
        game = self.game
        return {
            "game": {
                "title": game.title,
                "players": game.states.players,
                "states": game.states.size if game.states.size < 2**63 else None,
                "pure_equilibria": int(game.nash_mask().sum()) if self.listed else None,
                "has_potential": self.has_potential,
                **self.yardstick.to_dict(),
                "best_state": self.yardstick.state,
                "welfare_bound": self.yardstick.bound,
                "start_welfare": self.yardstick.start_welfare,
            },
            "temperature": self.T,
            "temperature_was_chosen": self.T_was_chosen,
            "start": self.start,
            "horizon": self.horizon,
            "horizon_was_chosen": self.horizon_was_chosen,
            "time_unit": "steps",
            "exact": self.exact,
            "seed": None if self.exact else self.seed,
            "verdict": self.verdict,
            "unknown": self.unknowns,
            "agree": [finding.text for finding in self.findings if finding.agreed],
            "differ": [finding.text for finding in self.findings if not finding.agreed],
            "rules": [outcome.to_dict() for outcome in self.outcomes],
        }

    def __str__(self) -> str:
        return comparison_text(self)


def columns_of(measure: Estimate | None, name: str) -> dict[str, float | None]:
    """Its cells in a row, which are empty where there is no measure."""
    return measure.columns(name) if measure else dict.fromkeys(Estimate(0.0).columns(name))
