"""A rule at some noise, and how well it does by the horizon."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from equisel.estimate import Estimate
from equisel.formatting import format_number
from equisel.markov.schedules import Geometric
from equisel.rules.rule import Rule

STAGES = 12
_LIMITS = {0: " (no noise)", math.inf: " (play at random)"}


class Goal(NamedTuple):
    """What to tune for, as `tune` takes it."""

    horizon: int
    objective: str
    cooling: bool


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    T: Any
    """A number, a `Geometric` schedule, or None for a rule that has no temperature."""
    measure: Estimate
    """The objective."""
    mean_welfare: float | None = None
    """This and the rest are of the runs, where the objective is an estimate."""
    median_welfare: Estimate | None = None
    at_optimum: Estimate | None = None

    @property
    def value(self) -> float:
        return self.measure.value

    @property
    def merit(self) -> tuple[float, float, float]:
        """The logarithm orders chances that underflow, and mean welfare breaks ties of runs."""
        mean = math.inf if self.mean_welfare is None else self.mean_welfare
        return self.value, self.measure.log, mean

    @property
    def cools(self) -> bool:
        return isinstance(self.T, Geometric)

    def clearly_beats(self, other: "Candidate") -> bool:
        """Whether the objective is higher beyond doubt or, where that is open, the median."""
        if other.measure.is_below(self.measure):
            return True
        if self.median_welfare is None or other.median_welfare is None:
            return False
        return self.value >= other.value and other.median_welfare.is_below(self.median_welfare)

    def format_noise(self) -> str:
        if self.cools:
            return f"{format_number(self.T.first, 3)} cooling to {format_number(self.T.last, 3)}"
        return "none" if self.T is None else format_number(self.T, 4)

    def format_setting(self) -> str:
        return f"at temperature {self.format_noise()}{_LIMITS.get(self.T, '')}"

    def format_choice(self) -> str:
        return self.rule.name if self.T is None else f"{self.rule.name} {self.format_setting()}"

    def to_dict(self) -> dict[str, Any]:
        document = {
            "rule": self.rule.name,
            "first_temperature": self.T.first if self.cools else self.T,
            "last_temperature": self.T.last if self.cools else self.T,
            **self.measure.columns("value"),
        }
        if self.median_welfare is not None:
            document |= self.median_welfare.columns("median_welfare")
        if self.measure.exact_log is not None:
            document["log"] = self.measure.exact_log
        return document
