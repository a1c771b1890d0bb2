"""The design, the rule and the noise that do best by a deadline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from equisel.estimate import Estimate
from equisel.formatting import format_label, format_table, paragraph
from equisel.numerics.budget import allowed_seconds, patience
from equisel.studies.designs.objective import best_of
from equisel.studies.designs.result import unknown_design
from equisel.studies.designs.text import format_names
from equisel.studies.results import Tabular
from equisel.studies.setting import PATIENCE, Setting
from equisel.studies.tuning.candidate import Candidate, Goal
from equisel.studies.tuning.result import Tuning
from equisel.studies.tuning.tune import tune_rules
from equisel.studies.yardstick import Yardstick


@dataclass(frozen=True, eq=False, repr=False)
class DesignTuning(Tabular):
    """The result of `tune` on several games: a `Tuning` for each, by its name.

    Attributes
    ----------
    design : str
        The name of the best design.
    best : Candidate
        Its `rule`, its `T` and the `value` of the objective.
    ranking : list of str
        All the names, the best first.

    Examples
    --------
    >>> choices = [[["hill"], ["vale"]]] * 2
    >>> values = {"hill": 10, "vale": 4}
    >>> utilities = "equal", "marginal"
    >>> designs = {x: es.games.resource_allocation(choices, values, x) for x in utilities}
    >>> tuning = es.tune(designs, horizon=20, objective="welfare")
    >>> tuning.design, round(tuning.best.value, 2)
    ('marginal', 14.0)
    """

    yardstick: Yardstick
    _tunings: dict[str, Tuning]

    @property
    def designs(self) -> Mapping[str, Tuning]:
        """By name, the best first."""
        return MappingProxyType(self._tunings)

    @property
    def ranking(self) -> list[str]:
        return list(self._tunings)

    @property
    def design(self) -> str:
        return self.ranking[0]

    @property
    def best(self) -> Candidate:
        return self[self.design].best

    @property
    def exact(self) -> bool:
        """Whether no figure is an estimate."""
        return all(tuning.exact for tuning in self._tunings.values())

    def __getitem__(self, design: str) -> Tuning:
        if design not in self._tunings:
            raise unknown_design(design, self.ranking)
        return self._tunings[design]

    def rows(self) -> list[dict[str, Any]]:
        """Every constant temperature that was tried, by design."""
        return [{"design": name} | row for name, x in self._tunings.items() for row in x.rows()]

    def to_dict(self) -> dict[str, Any]:
        return {
            "objective": self[self.design].objective,
            **self.yardstick.to_dict(),
            "exact": self.exact,
            "best": {"design": self.design} | self.best.to_dict(),
            "ranking": self.ranking,
            "designs": [{"design": name} | x.to_dict() for name, x in self._tunings.items()],
        }

    def __str__(self) -> str:
        leader = self[self.design]
        measure = "mean welfare" if leader.objective == "welfare" else "chance of the best"
        rows = [("design", "rule", "temperature", measure, "median shortfall")]
        for name, tuning in self._tunings.items():
            best = tuning.best
            median = best.median_welfare and self.yardstick.shortfall(best.median_welfare)
            cells = best.measure.format(fewest=2), median.format() if median else "-"
            rows.append((format_label(name), best.rule.name, best.format_noise(), *cells))
        table = format_table([row[: 4 if self.exact else 5] for row in rows], left=2)
        basis = "All figures are exact."
        if not self.exact:
            basis = f"Ranges are 95% intervals from fresh runs, with seed {leader.seed}."
        basis = f"{self.yardstick.summary()} A step is one revision opportunity. {basis}"
        return "\n\n".join([paragraph(" ".join(self._verdict())), table, paragraph(basis)])

    def _verdict(self) -> Iterator[str]:
        leader = self[self.design]
        best = self.best
        design = format_label(self.design)
        yield f"{leader.format_horizon()}, use the design {design}, under {best.format_choice()}."
        if leader.objective == "optimal" and best.measure.log == -float("inf"):
            yield (
                "Play cannot be at the optimum so soon, so try the objective 'welfare'."
                if self.exact
                else "No run ended at the best state, so mean welfare decides."
            )
        lesser = [x for x in self.ranking if _aims_lower(self[x], self.yardstick)]
        if lesser:
            names = format_names(lesser)
            yield f"The chance for {names} is of a lesser state, the best that it met or can reach."
        rivals = (name for name in self.ranking[1:] if name not in lesser)
        close = [name for name in rivals if not best.clearly_beats(self[name].best)]
        if close:
            doubt = "It is level with" if self.exact else "The runs do not tell it apart from"
            yield f"{doubt} {format_names(close, 'and' if self.exact else 'or')}."


def tune_designs(known: dict[str, Yardstick], setting: Setting, goal: Goal) -> DesignTuning:
    with patience(allowed_seconds(PATIENCE) / len(known)):
        tunings = {name: tune_rules(best, setting, goal) for name, best in known.items()}
    best = best_of(tuning.yardstick for tuning in tunings.values())

    def merit(name: str) -> tuple[float, ...]:
        return not _aims_lower(tunings[name], best), *tunings[name].best.merit

    return DesignTuning(best, {x: tunings[x] for x in sorted(tunings, key=merit, reverse=True)})


def _aims_lower(tuning: Tuning, best: Yardstick) -> bool:
    """Whether its objective is the chance of a state that is worse than another design's best."""
    return tuning.objective == "optimal" and best.shortfall(Estimate(tuning.best_welfare)).value > 0
