"""A number that is either exact, or an estimate with its interval."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from equisel.numerics.logs import exp_or_inf
from equisel.numerics.spelling import spell_log, spell_number

if TYPE_CHECKING:
    from equisel.simulation.estimate import Estimate


@dataclass(frozen=True)
class Measure:
    value: float
    low: float | None = None
    high: float | None = None
    """A 95% interval, for an estimate. It is open above where runs were cut off."""
    exact_log: float | None = None
    """The logarithm, where the value may be outside the range of floats."""

    @classmethod
    def from_log(cls, log: float) -> "Measure":
        return cls(exp_or_inf(log), exact_log=log)

    @classmethod
    def of(cls, estimate: "Estimate") -> "Measure":
        if estimate.lower_bound:
            return cls(estimate.value, max(estimate.low, 0.0), math.inf)
        return cls(estimate.value, estimate.low, estimate.high)

    @property
    def exact(self) -> bool:
        return self.low is None

    @property
    def is_lower_bound(self) -> bool:
        return not self.exact and self.high == math.inf

    @property
    def log(self) -> float:
        if self.exact_log is not None:
            return self.exact_log
        return math.log(self.value) if self.value > 0 else -math.inf

    def is_below(self, other: "Measure") -> bool:
        """Whether it is less than `other`, beyond the doubt of either."""
        if self.exact_log is not None and other.exact_log is not None:
            return self.exact_log < other.exact_log
        top = self.value if self.high is None else self.high
        return top < (other.value if other.low is None else other.low)

    def spell(self, digits: int = 6) -> str:
        if self.low is None or self.high is None:
            if self.exact_log is None:
                return spell_number(self.value, digits)
            return spell_log(self.exact_log, digits)
        if self.is_lower_bound:
            return f"over {spell_number(self.low, 3)}"
        spread = (self.high - self.low) / 2
        if spread == 0:
            return f"{spell_number(self.value, digits)} in all runs"
        # Two digits of the interval's width are all that mean anything.
        places = 1 - math.floor(math.log10(spread))
        value, low, high, half = (
            spell_number(round(x, places), 7) for x in (self.value, self.low, self.high, spread)
        )
        centred = abs(self.low + spread - self.value) < 0.1 * spread
        return f"{value} +/- {half}" if centred else f"{value} ({low} to {high})"

    def columns(self, name: str) -> dict[str, Any]:
        """Cells for a tidy table. An exact value has no interval."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def to_dict(self) -> dict[str, Any]:
        if self.exact:
            logs = {} if self.exact_log is None else {"log": self.exact_log}
            return {"value": self.value, "exact": True} | logs
        return {"value": self.value, "exact": False, "low": self.low, "high": self.high}

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return self.spell()
