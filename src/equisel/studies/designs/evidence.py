"""All that a comparison of designs found, apart from how it is shown."""

from dataclasses import dataclass
from typing import NamedTuple

from equisel.estimate import Estimate
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.result import Comparison
from equisel.studies.designs.prices import Price
from equisel.studies.tuning.candidate import Candidate
from equisel.studies.yardstick import Measured


@dataclass(frozen=True, eq=False, repr=False)
class Design(Comparison):
    """One design's `Comparison` of the rules, with what its payoffs alone decide.

    Attributes
    ----------
    name : str
    price_of_anarchy, price_of_stability : Price or None
        None where it is undefined, or where no pure equilibrium was found.
    stable_welfares : tuple
        By rule: the least and the greatest welfare of the stable states that are listed, or None.
    """

    name: str
    price_of_anarchy: Price | None
    price_of_stability: Price | None
    stable_welfares: tuple[tuple[float, float] | None, ...]


class Standing(NamedTuple):
    design: str
    candidate: Candidate
    """Its best rule and noise. The measure is the mean welfare."""
    welfare: Estimate
    """What it is ranked by: the median where every design was simulated, and else the mean."""


@dataclass(frozen=True, eq=False, repr=False)
class DesignEvidence(Measured):
    designs: tuple[Design, ...]
    horizon: int
    horizon_was_chosen: bool

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        """By design, and then by rule."""
        return tuple(outcome for design in self.designs for outcome in design.outcomes)

    @property
    def exact(self) -> bool:
        """Whether no figure is an estimate."""
        return all(design.exact for design in self.designs)

    def standings(self, tuned: bool = False) -> list[Standing]:
        """Each design at its best rule, the best first. One with no figure is left out.

        With `tuned`, the other temperatures that were tried compete too.
        """
        entries = [
            Standing(design.name, x, (self.by_median and x.median_welfare) or x.measure)
            for design in self.designs
            for outcome in design.outcomes
            for x in filter(None, [outcome.as_candidate(design.T), *outcome.alternatives * tuned])
        ]
        firsts: dict[str, Standing] = {}
        for standing in sorted(entries, key=lambda x: (-x.welfare.value, -x.candidate.value)):
            firsts.setdefault(standing.design, standing)
        return list(firsts.values())

    @property
    def ranking(self) -> list[str]:
        return [standing.design for standing in self.standings()]

    @property
    def by_median(self) -> bool:
        """Whether the welfares shown are medians, as they are where all had to be simulated."""
        known = [x for x in self.outcomes if x.welfare_at_horizon]
        return all(outcome.median_welfare_at_horizon for outcome in known)

    def welfare_of(self, outcome: Outcome) -> Estimate | None:
        """The figure that is shown for an outcome."""
        return outcome.median_welfare_at_horizon if self.by_median else outcome.welfare_at_horizon

    def shortfall(self, welfare: Estimate | None) -> Estimate | None:
        """How far a welfare is below the optimum."""
        return None if welfare is None else self.yardstick.shortfall(welfare)
