"""A number that is either exact, or an estimate with its interval."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

from equisel.formatting import format_log, format_number
from equisel.numerics.logs import exp_or_inf

_MOST_DIGITS = 14
_UNABRIDGED_DIGITS = 6


@dataclass(frozen=True)
class Estimate:
    """A number, with its 95% confidence interval unless it is exact.

    Attributes
    ----------
    value : float
    low, high : float or None
        The ends of the interval, or None for an exact number. An end that the runs cannot bound is
        infinite.
    samples : int
        How many runs it rests on.
    cut_off : int
        How many of those ended before they told their part. The interval allows for anything that
        they might have gone on to do.
    lower_bound : bool
        Whether runs were cut off so that `value` itself is only a lower bound.

    Examples
    --------
    >>> runs = es.simulate(es.example("stag-hunt"), "log-linear", 1, 10, runs=200, seed=0)
    >>> estimate = runs.mean_welfare
    >>> estimate.exact, estimate.low < estimate.value < estimate.high
    (False, True)
    """

    value: float
    low: float | None = None
    high: float | None = None
    samples: int = 0
    cut_off: int = 0
    lower_bound: bool = False
    exact_log: float | None = None

    @classmethod
    def from_log(cls, log: float) -> "Estimate":
        """The exact number with this natural logarithm, which may be past the range of floats."""
        return cls(exp_or_inf(log), exact_log=log)

    @property
    def exact(self) -> bool:
        """Whether it was solved for, and so has no interval."""
        return self.low is None

    @property
    def ends(self) -> tuple[float, float]:
        """`low` and `high`, which for an exact number are both the value."""
        if self.low is None or self.high is None:
            return self.value, self.value
        return self.low, self.high

    @property
    def log(self) -> float:
        """The natural logarithm, which is right even where `value` overflows."""
        if self.exact_log is not None:
            return self.exact_log
        return math.log(self.value) if self.value > 0 else -math.inf

    def is_below(self, other: "Estimate") -> bool:
        """Whether it is less than `other`, beyond the doubt of either."""
        if self.exact_log is not None and other.exact_log is not None:
            return self.exact_log < other.exact_log
        return self.ends[1] < other.ends[0]

    def format(self, digits: int = 6, fewest: int = 3, prefix: str = "") -> str:
        """An exact number has `digits`. An estimate has `fewest`, or more if it is narrow."""
        if self.exact:
            if self.exact_log is None:
                return format_number(self.value, digits)
            return format_log(self.exact_log, digits)
        low, high = self.ends
        if low == high:
            return format_number(self.value, digits)
        if high - low < math.inf:
            size = max(abs(low), abs(high))
            fewest = min(max(fewest, 2 + int(math.log10(size / (high - low)))), _MOST_DIGITS)
        value = _rounded(self.value, fewest, ROUND_HALF_EVEN)
        least = _rounded(low, fewest, ROUND_FLOOR)
        most = _rounded(high, fewest, ROUND_CEILING)
        if self.lower_bound:
            return f"over {least}"
        if low == -math.inf and high == math.inf:
            return f"{value} (no interval)"
        if high == math.inf:
            return f"{value} ({prefix}{least} or more)"
        if low == -math.inf:
            return f"{value} ({prefix}{most} or less)"
        return f"{value} ({prefix}{least} to {most})"

    def columns(self, name: str) -> dict[str, float | None]:
        """Cells for a tidy table. An exact value has no interval."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def to_dict(self) -> dict[str, float | bool | None]:
        """The number as plain Python values."""
        if self.exact:
            logs = {} if self.exact_log is None else {"log": self.exact_log}
            return {"value": self.value, "exact": True, **logs}
        doubt = "low", "high", "samples", "cut_off", "lower_bound"
        return {"value": self.value, "exact": False} | {name: getattr(self, name) for name in doubt}

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return self.format(fewest=4, prefix="95%: ")


def _rounded(number: float, digits: int, rounding: str) -> str:
    """The last bits are noise, and go first, so that they round no end outwards."""
    if math.isfinite(number):
        number = float(Context(digits, rounding).create_decimal(f"{number:.15g}"))
    return format_number(number, max(digits, _UNABRIDGED_DIGITS))
