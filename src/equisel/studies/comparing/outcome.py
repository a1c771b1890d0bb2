"""What `compare` finds out about one rule."""

from dataclasses import dataclass, field
from typing import Any

from equisel.markov.chain import Chain
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import State
from equisel.markov.zero_noise.cycle import Cycle
from equisel.rules.rule import Rule
from equisel.studies.measure import Measure

MOST_LISTED = 1000


@dataclass(frozen=True)
class FirstEquilibrium:
    state: State
    probability: Measure
    welfare: float


@dataclass(frozen=True)
class Outcome:
    """A figure is None where it does not apply, or cannot be had. Times are in steps."""

    rule: Rule
    chain: Chain | None = field(default=None, repr=False, compare=False)
    """The rule's chain, where it could be listed."""
    played: MarkovChain | None = field(default=None, repr=False, compare=False)
    """That chain at the comparison's temperature."""
    stable: list[State] | None = None
    time_to_nash: Measure | None = None
    time_to_optimum: Measure | None = None
    first_equilibria: tuple[FirstEquilibrium, ...] = ()
    """The likeliest first, and at most `MOST_LISTED`."""
    unlisted_first_chance: float = 0.0
    """The chance that the first equilibrium is one that this limit leaves out."""
    first_welfare: Measure | None = None
    """The mean welfare of the first equilibrium, given that one is reached."""
    first_welfare_spread: float | None = None
    """Its standard deviation."""
    long_run_at_optimum: Measure | None = None
    optimum_by_horizon: Measure | None = None
    """The chance of having reached an optimum by the horizon."""
    optimum_at_horizon: Measure | None = None
    """The chance of being at one then."""
    welfare_at_horizon: Measure | None = None
    traps: tuple[Cycle, ...] | None = None
    """The deepest cycles that hold no stable state."""
    critical_depth: float | None = None
    notes: tuple[str, ...] = ()

    def measures(self) -> dict[str, Measure | None]:
        return {name: getattr(self, name) for name in MEASURES}

    def to_dict(self) -> dict[str, Any]:
        firsts = [
            {"state": x.state, "probability": x.probability.to_dict(), "welfare": x.welfare}
            for x in self.first_equilibria
        ]
        return {
            "rule": self.rule.name,
            "stable": self.stable,
            **{name: value and value.to_dict() for name, value in self.measures().items()},
            "first_welfare_spread": self.first_welfare_spread,
            "first_equilibria": firsts,
            "unlisted_first_chance": self.unlisted_first_chance,
            "traps": self.traps and [trap.to_dict() for trap in self.traps],
            "critical_depth": self.critical_depth,
            "notes": self.notes,
        }


MEASURES = (
    "time_to_nash",
    "time_to_optimum",
    "first_welfare",
    "long_run_at_optimum",
    "optimum_by_horizon",
    "optimum_at_horizon",
    "welfare_at_horizon",
)
