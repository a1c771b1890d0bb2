"""A user's choice sees gains in the payoffs' own units, and gives its costs in those of T.

The package's own choices work in ticks, which is the same thing only because their costs are
proportional to the gains, or ignore their size.
"""

from dataclasses import replace

import numpy as np

from equisel.errors import InputError
from equisel.games.deviations import DeviationTable
from equisel.numerics.arrays import Floats
from equisel.numerics.kernel_cache import is_own
from equisel.numerics.penalties import is_residue
from equisel.numerics.record import Record
from equisel.numerics.ticks import EXACT_LIMIT, Scale, settle
from equisel.process.choice import Acceptance, Buffer, Choice, Menu


class Unit(Record):
    """What a tick is worth, as a fraction, so that 101 hundredths are the float 1.01."""

    numerator: float
    denominator: float

    def value(self, ticks: float) -> float:
        return ticks * self.numerator / self.denominator


class ChoiceInUnits(Choice):
    inner: Choice
    unit: Unit

    def is_monotone(self) -> bool:
        return self.inner.is_monotone()

    def tick(self) -> float:
        return self.unit.value(1.0)

    def law(self, menu: Menu, beta: float, buffer: Buffer) -> None:
        gains = menu.gains
        shortfalls = menu.shortfalls
        for option in range(menu.count):
            gains[option] = self.unit.value(gains[option])
            shortfalls[option] = self.unit.value(shortfalls[option])
        best = self.unit.value(menu.best)
        valued = Menu(gains, menu.count, menu.current, best, menu.ties, menu.widest, shortfalls)
        self.inner.law(valued, beta, buffer)


class AcceptanceInUnits(Acceptance):
    inner: Acceptance
    unit: Unit

    def is_monotone(self) -> bool:
        return self.inner.is_monotone()

    def tick(self) -> float:
        return self.unit.value(1.0)

    def acceptance(self, gain: float, beta: float) -> tuple[float, float]:
        return self.inner.acceptance(self.unit.value(gain), beta)


def works_in_ticks(choice: Choice) -> bool:
    return is_own(type(choice).__module__)


def for_ticks(choice: Choice, scale: Scale) -> Choice:
    """The choice, made fit for gains in ticks of `scale`."""
    if works_in_ticks(choice):
        return choice
    above, below = scale.unit.as_integer_ratio()
    is_short = max(above, below) <= EXACT_LIMIT
    unit = Unit(float(above), float(below)) if is_short else Unit(float(scale.unit), 1.0)
    if isinstance(choice, Acceptance) and type(choice).law is Acceptance.law:
        return AcceptanceInUnits(choice, unit)
    return ChoiceInUnits(choice, unit)


def potential_on(scale: Scale, ticks: Floats, payoff_scale: Scale) -> Floats | None:
    """A potential in ticks of the costs' `scale`, or None where those cannot hold it."""
    if not scale.exact:
        return payoff_scale.value(ticks) / float(scale.unit)
    ratio = payoff_scale.unit / scale.unit
    if not payoff_scale.exact or ratio.denominator > EXACT_LIMIT:
        return None
    whole, rest = np.divmod(ticks - ticks[0], float(ratio.denominator))
    return None if rest.any() else whole * float(ratio.numerator)


def settle_costs(costs: Floats, deviations: DeviationTable) -> tuple[Floats, Scale]:
    """The costs of a user's choice as ticks, with their ties settled."""
    ticks, scale = settle(costs, "the rule's costs") if len(costs) else (costs, Scale())
    largest_gain = deviations.scale.value(deviations.largest_gain())
    payoff_tolerance = deviations.scale.value(deviations.scale.tolerance)
    if not scale.exact and largest_gain:
        # Costs carry the rounding of the gains, times the slope of the user's function.
        slope = 4 * float(costs.max(initial=0)) / largest_gain
        scale = replace(scale, tolerance=max(scale.tolerance, payoff_tolerance * slope))
    if ticks.min(initial=0) < -scale.tolerance:
        raise InputError(f"a cost must not be negative, and the rule gives {costs.min():g}")
    is_free = ticks <= scale.tolerance
    lost = np.abs(costs[is_free])
    if not is_residue(lost, max(largest_gain, float(costs.max(initial=0)))):
        raise InputError(
            f"the rule's costs span too many digits: beside {costs.max():g}, "
            f"{lost.max():g} cannot be told from 0"
        )
    ticks[is_free] = 0
    return ticks, scale
