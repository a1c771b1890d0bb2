"""The result of `tune`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from equisel.formatting import format_table, paragraph, plural
from equisel.rules.memory import MemoryRule
from equisel.studies.results import Tabular
from equisel.studies.setting import format_start
from equisel.studies.tuning.candidate import STAGES, Candidate
from equisel.studies.yardstick import Measured


@dataclass(frozen=True)
class RuleTuning:
    best: Candidate
    constant: Candidate
    """The best at one temperature."""
    long_run: Candidate | None
    """The temperature that the long run recommends, judged at the horizon."""
    tried: tuple[Candidate, ...]
    """Every constant temperature that was tried, ascending."""


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Measured, Tabular):
    """The result of `tune`: `best` has the `rule`, its `T` and the `value` of the objective.

    Examples
    --------
    >>> tuning = es.tune(es.example("three-radii"), "log-linear", horizon=200)
    >>> round(tuning.best.value, 3), round(tuning.long_run.value, 3)
    (0.928, 0.851)
    """

    horizon: int
    objective: str
    rules: tuple[RuleTuning, ...]
    """The best first."""

    @property
    def best(self) -> Candidate:
        return self.rules[0].best

    @property
    def long_run(self) -> Candidate | None:
        return self.rules[0].long_run

    @property
    def exact(self) -> bool:
        return all(tuned.best.measure.exact for tuned in self.rules)

    def _roles(self) -> list[tuple[str, Candidate]]:
        roles = []
        for tuned in self.rules:
            roles += [("best cooling", tuned.best)] * tuned.best.cools
            roles.append(("best constant", tuned.constant))
            roles += [("long-run choice", tuned.long_run)] if tuned.long_run else []
        return roles

    def rows(self) -> list[dict[str, Any]]:
        """Every constant temperature that was tried."""
        tried = (x for tuned in self.rules for x in tuned.tried)
        return [
            {"rule": x.rule.name, "temperature": x.T} | x.measure.columns("value") for x in tried
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "objective": self.objective,
            "horizon": self.horizon,
            "time_unit": "steps",
            "start": self.game.start,
            **self.yardstick.to_dict(),
            "exact": self.exact,
            "seed": None if self.exact else self.seed,
            "best": self.best.to_dict(),
            "candidates": [{"role": role} | x.to_dict() for role, x in self._roles()],
        }

    def __str__(self) -> str:
        header: tuple[str, ...] = ("rule", "", "temperature", "at the horizon")
        if not self.exact:
            header = (*header[:3], "median shortfall", "chance of the best")
        rows = [(x.rule.name, role, x.format_noise(), *self._cells(x)) for role, x in self._roles()]
        table = format_table([header, *rows], left=2)
        return "\n\n".join([paragraph(" ".join(self._verdict())), table, paragraph(self._basis())])

    def format_horizon(self) -> str:
        return f"For a horizon of {plural(self.horizon, 'step')} from {format_start(self.game)}"

    def _cells(self, candidate: Candidate) -> tuple[str, ...]:
        if self.exact:
            return (candidate.measure.format(),)
        if candidate.median_welfare is None or candidate.at_optimum is None:
            return "-", candidate.measure.format() if self.objective == "optimal" else "-"
        shortfall = self.yardstick.shortfall(candidate.median_welfare)
        return shortfall.format(), candidate.at_optimum.format(fewest=2)

    def _verdict(self) -> Iterator[str]:
        best = self.best
        yield f"{self.format_horizon()}, use {best.format_choice()}."
        is_out_of_reach = self.objective == "optimal" and best.measure.log == -float("inf")
        if is_out_of_reach and best.measure.exact:
            yield (
                f"Play cannot be at {self.yardstick.name} so soon, so no choice is better than "
                "another. Try the objective 'welfare' (--objective welfare), or a longer horizon."
            )
            return
        figure = self._format_figure
        if is_out_of_reach:
            yield f"No run ended at {self.yardstick.name}, so this choice goes by mean welfare."
        yield f"The {figure(best)[0]} is then {figure(best)[1]}."
        patient = self.long_run
        if patient is not None and patient.T == best.T:
            yield "That is also the long-run choice."
        elif patient is not None:
            yield (
                f"Tuned for the long run instead, {patient.format_setting()}, "
                f"it would be {figure(patient)[1]}."
            )
            if not (best.measure.exact or best.clearly_beats(patient)):
                yield "The runs show no clear gain over that."
        rivals = (tuned.best for tuned in self.rules[1:] if not self.exact)
        close = [rival.rule.name for rival in rivals if not best.clearly_beats(rival)]
        if close:
            yield f"The runs do not tell it apart from {' or '.join(close)}."
        if isinstance(best.rule, MemoryRule) and not best.cools:
            yield from filter(None, [best.rule.remark(self.game, best.T)])

    def _format_figure(self, candidate: Candidate) -> tuple[str, str]:
        """What tells most of the candidate, by name and value. Runs pin down a median best."""
        by_welfare = self.objective == "welfare" or self.best.value == 0
        if by_welfare and candidate.median_welfare is not None:
            return "median welfare", candidate.median_welfare.format(fewest=6)
        name = (
            "mean welfare"
            if self.objective == "welfare"
            else f"chance of being at {self.yardstick.name}"
        )
        return name, candidate.measure.format(fewest=2)

    def _basis(self) -> str:
        basis = "A step is one revision opportunity. "
        if any(tuned.best.cools for tuned in self.rules):
            basis += f"Cooling is geometric, in {STAGES} equal stages. "
        if self.exact:
            return basis + (
                "All figures are exact. The long-run choice is the highest temperature of a grid "
                "whose stationary law is within 1% of the best."
            )
        best = self.yardstick
        return basis + (
            f"The shortfall is from {best.name}, {best.format_welfare(best.value)}. Figures with a "
            "range are estimates from fresh runs, not those of the search (95% intervals, seed "
            f"{self.seed}); their long-run choice is the limit, zero noise."
        )
