"""Phases: the intervals of a parameter on which each set of states is stochastically stable."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from numbers import Real
from typing import Any

from equisel.errors import InputError
from equisel.formatting import format_number, format_table, plural
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.studies.phases.search import Sample, Search, simple_fraction
from equisel.studies.results import Series, plain_fields
from equisel.validation import whole_number

# Rounding can hold a tie over at most this share of the range.
_WIDEST_ROUNDING = 1e-6
_MOST_HALVINGS = 24


@dataclass(frozen=True)
class Phase:
    """The states that are stable strictly between `low` and `high`."""

    low: float
    high: float
    stable: list[State]
    label: str


@dataclass(frozen=True)
class Breakpoint:
    """A value at which the stable states change, or at which others tie with them."""

    value: float
    fraction: Fraction | None
    """The value exactly, where it is a simple fraction."""
    stable: list[State]
    """The states that are stable at the value itself."""
    label: str


def phases(
    chain_of_parameter: Callable[[float], Chain], low: float, high: float, *, grid: int = 64
) -> "Phases":
    """Find where along a parameter the stable states change, to 1e-9 or better.

    The search goes deeper wherever the stable states change, and wherever the height of another
    state heads for 0, so it finds phases far narrower than a step.

    Parameters
    ----------
    chain_of_parameter : function
        From a value of the parameter to a `Chain`.
    low, high : float
        The range to search.
    grid : int
        The number of equal steps to start with.

    Returns
    -------
    Phases

    Examples
    --------
    >>> def chain(prize):
    ...     return es.chain(es.games.symmetric([[3 * prize, 0], [2, 2]]), "log-linear")
    >>> es.phases(chain, 1, 2).breakpoints[0].fraction
    Fraction(4, 3)
    """
    if not callable(chain_of_parameter):
        raise InputError(
            "phases needs a function from the parameter to a chain, "
            "such as lambda x: es.chain(game_of(x), rule)"
        )
    numbers = isinstance(low, Real) and isinstance(high, Real)
    if not (numbers and 0 < float(high) - float(low) < math.inf):
        raise InputError(f"low and high must be finite, and low below high; got {low!r}, {high!r}")
    search = Search(chain_of_parameter, float(low), float(high), whole_number(grid, "grid", 2))
    samples = search.run()
    runs = [list(run) for _, run in groupby(range(len(samples)), lambda k: samples[k].key)]
    wide = [run for run in runs if _is_phase(search, samples, run)] or [max(runs, key=len)]

    points = [
        _breakpoint(search, samples[left[-1] : right[0] + 1]) for left, right in pairwise(wide)
    ]
    edges = [search.low, *(point.value for point in points), search.high]
    found = []
    for key, group in groupby(range(len(wide)), lambda k: samples[wide[k][0]].key):
        members = list(group)
        inside = search.sets[key]
        found.append(Phase(edges[members[0]], edges[members[-1] + 1], *inside))
    if wide[0][0] > 0:
        points.insert(0, _at(search, samples[0], simple_fraction(search.low, search.low)))
    if wide[-1][-1] < len(samples) - 1:
        points.append(_at(search, samples[-1], simple_fraction(search.high, search.high)))
    return Phases(found, points, search, samples)


def _is_phase(search: Search, samples: list[Sample], run: list[int]) -> bool:
    """Whether a run of samples with the same stable states is more than a breakpoint."""
    width = samples[run[-1]].value - samples[run[0]].value
    if width <= search.precision:
        return False
    beside = [samples[k] for k in (run[0] - 1, run[-1] + 1) if 0 <= k < len(samples)]
    # Beside a tie that only rounding holds, those who drop out of it lose by next to nothing.
    rounded = all(sample.key < samples[run[0]].key and sample.is_close for sample in beside)
    return not (rounded and width < _WIDEST_ROUNDING * (search.high - search.low))


def _breakpoint(search: Search, samples: list[Sample]) -> Breakpoint:
    """The point between two phases. `samples` run from the end of one to the start of the next."""
    left, *between, right = samples
    sides = left.key, right.key
    fraction = simple_fraction(left.value, right.value)
    if fraction is not None:
        there = search.sample(float(fraction))
        # Where costs jump there is no tie to see, but the change must come just at the fraction.
        step = 1e-3 * search.precision + 64 * math.ulp(there.value)
        nearby = (there.value - step, there.value + step)
        jumps = not between and sides == tuple(search.sample(x).key for x in nearby)
        if there.key not in sides or jumps:
            return _at(search, there, fraction)
    if between:
        return _at(search, between[len(between) // 2], None)
    for _ in range(_MOST_HALVINGS):
        middle = search.sample(left.value / 2 + right.value / 2)
        if middle.key not in sides or middle.value in (left.value, right.value):
            break
        left, right = (middle, right) if middle.key == left.key else (left, middle)
    return _at(search, middle, None)


def _at(search: Search, sample: Sample, fraction: Fraction | None) -> Breakpoint:
    stable, label = search.sets[sample.key]
    return Breakpoint(sample.value, fraction, list(stable), label)


class Phases(Series[Phase]):
    """A sequence of phases, in order, which together cover the range.

    Examples
    --------
    >>> def chain(prize):
    ...     return es.chain(es.games.symmetric([[3 * prize, 0], [2, 2]]), "log-linear")
    >>> [phase.stable for phase in es.phases(chain, 1, 2)]
    [[(1, 1)], [(0, 0)]]
    """

    def __init__(
        self, found: list[Phase], points: list[Breakpoint], search: Search, samples: list[Sample]
    ) -> None:
        super().__init__(found)
        self.breakpoints = tuple(points)
        self.resolution = max(after.value - before.value for before, after in pairwise(samples))
        """The widest gap between two values that were tried. No wider phase was missed."""
        self.precision = search.precision
        self.evaluations = search.evaluations
        self.cut_short = tuple(search.cut_short)
        """The stretches in which the hunt for narrow phases ran out of evaluations."""
        self.margins = tuple((sample.value, sample.margin) for sample in samples)
        """At each value tried, how far the runner-up was from being stable."""

    def stable_at(self, value: float) -> list[State]:
        """The stable states at a value of the parameter, a breakpoint included."""
        if not (isinstance(value, Real) and self[0].low <= float(value) <= self[-1].high):
            raise InputError(f"{value!r} is outside {self[0].low:g} to {self[-1].high:g}")
        points = [point for point in self.breakpoints if point.value == float(value)]
        return list((points or [phase for phase in self if float(value) <= phase.high])[0].stable)

    @property
    def note(self) -> str:
        note = (
            f"Tried {plural(self.evaluations, 'value')}, at most {self.resolution:.3g} apart; "
            "a narrower phase may be missed if it leaves no trace."
        )
        if self.cut_short:
            span = f"{self.cut_short[0][0]:.6g} to {self.cut_short[-1][1]:.6g}"
            note += f"\nFrom {span} not every trace was followed: use a finer grid."
        return note

    def format_value(self, value: float) -> str:
        """A simple fraction as one, and any other value to the digits that are known."""
        exact = [point.fraction for point in self.breakpoints if point.value == value]
        if exact and exact[0] is not None:
            short = format_number(value, 12)
            return short if Fraction(short) == exact[0] else str(exact[0])
        digits = math.log10(max(abs(value), self.precision) / self.precision)
        return format_number(value, min(17, max(6, round(digits))))

    def rows(self) -> list[dict[str, Any]]:
        return [plain_fields(phase, "low", "high", "stable") for phase in self]

    def to_dict(self) -> dict[str, Any]:
        points = [
            {"value": x.value, "fraction": None, "stable": x.stable}
            | ({} if x.fraction is None else {"fraction": str(x.fraction)})
            for x in self.breakpoints
        ]
        search = plain_fields(self, "resolution", "precision", "evaluations", "note")
        return {"phases": self.rows(), "breakpoints": points} | search

    def __str__(self) -> str:
        as_text = self.format_value
        lines = [(x.low, 1, f"{as_text(x.low)} to {as_text(x.high)}", x.label) for x in self]
        lines += [(x.value, 0, f"at {as_text(x.value)}", x.label) for x in self.breakpoints]
        table = format_table([("parameter", "stable"), *(line[2:] for line in sorted(lines))], 2)
        return f"{plural(len(self), 'phase')}\n{table}\n{self.note}"
