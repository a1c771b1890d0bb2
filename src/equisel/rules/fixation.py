"""Fixation of a single mutant, the step of alpha-rank (Omidshafiei and others, 2019)."""

import math
from dataclasses import dataclass, field, replace

from equisel.numerics.ticks import Scale
from equisel.process.choice import Acceptance, Choice
from equisel.rules.revision import RevisionRule
from equisel.validation import whole_number


class FixationAcceptance(Acceptance):
    population: float

    def is_monotone(self) -> bool:
        return True

    def acceptance(self, gain: float, beta: float) -> tuple[float, float]:
        # A loss fixes exp(-(m - 1) x) times as often as the same gain; beta holds that m - 1.
        x = abs(gain) * beta / (self.population - 1) if gain != 0 else 0.0
        if x < 1e-300:
            return max(0.0, -gain), 1 / self.population
        return max(0.0, -gain), math.expm1(-x) / math.expm1(-self.population * x)


@dataclass(frozen=True)
class Fixation(RevisionRule):
    """Each player is a population of m, in which a mutant tries one action at random.

    It takes over with probability (1 - exp(-x)) / (1 - exp(-m x)), where x is its gain over T.

    Parameters
    ----------
    revision, rate, clocks
        Who revises: see `RevisionRule`. By default, one player drawn uniformly.
    population : int
        The size m of each population.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> es.stability(es.chain(hunt, es.rules.Fixation(population=20))).stable
    [(1, 1)]

    References
    ----------
    S. Omidshafiei and others, "Alpha-rank: multi-agent evaluation by evolution" (2019).
    """

    population: int = field(default=50, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "population", whole_number(self.population, "population", 2))

    def choice(self) -> Choice:
        return FixationAcceptance(float(self.population))

    def cost_scale(self, payoff_scale: Scale) -> Scale:
        """A tick of payoff lost costs m - 1 times as much, so costs tie just where payoffs do."""
        return replace(payoff_scale, unit=payoff_scale.unit * (self.population - 1))
