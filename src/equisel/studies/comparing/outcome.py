"""What `compare` finds out about one rule."""

from dataclasses import dataclass, field, fields
from typing import Any

from equisel.estimate import Estimate
from equisel.markov.chain import Chain
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import State
from equisel.markov.zero_noise.cycle import Cycle
from equisel.rules.rule import Rule
from equisel.studies.results import plain_fields
from equisel.studies.traps import Trap
from equisel.studies.tuning.candidate import Candidate

MOST_LISTED = 1000
WAY_FIGURES = {0.9: "median_time_to_90", 0.99: "median_time_to_99", 1.0: "median_time_to_optimum"}
"""By share of the way from the start's welfare to the optimum."""


@dataclass(frozen=True)
class FirstEquilibrium:
    state: State
    probability: Estimate
    welfare: float


@dataclass(frozen=True)
class Passage:
    """The median steps to come a share of the way, at temperature `T`."""

    T: float
    share: float
    median: Estimate


@dataclass(frozen=True)
class Outcome:
    """What `compare` found out about one rule.

    A figure is None where it does not apply, or cannot be had. Times are in steps, and are means
    unless they are named as medians. Medians are given where the times had to be simulated.

    Examples
    --------
    >>> outcome = es.compare(es.example("two-by-three"), T=0.1)["metropolis"]
    >>> outcome.stable, outcome.time_to_optimum
    ([(0, 2)], 66086)
    """

    rule: Rule
    chain: Chain | None = field(default=None, repr=False, compare=False)
    """The rule's chain, where it could be listed."""
    played: MarkovChain | None = field(default=None, repr=False, compare=False)
    """That chain at the comparison's temperature."""
    stable: list[State] | None = None
    """All of them or, in a game too large to list, some."""
    stable_count: int | None = None
    stable_are_counted: bool = True
    """If not, `stable_count` is only a lower bound."""
    selects_maximisers: bool = False
    """In a game too large to list: whether the stable states are the potential's maximisers."""
    time_to_nash: Estimate | None = None
    time_to_rest: Estimate | None = None
    """Where moves are constrained: to a state in which no allowed move gains."""
    time_to_optimum: Estimate | None = None
    first_equilibria: tuple[FirstEquilibrium, ...] = ()
    """The likeliest first, and at most `MOST_LISTED`."""
    unlisted_first_chance: float = 0.0
    """The chance that the first equilibrium is one that this limit leaves out."""
    first_welfare: Estimate | None = None
    """The mean welfare of the first equilibrium, given that one is reached."""
    first_welfare_spread: float | None = None
    """Its standard deviation."""
    long_run_at_optimum: Estimate | None = None
    optimum_by_horizon: Estimate | None = None
    """The chance of having reached an optimum by the horizon."""
    optimum_at_horizon: Estimate | None = None
    """The chance of being at one then."""
    welfare_at_horizon: Estimate | None = None
    median_welfare_at_horizon: Estimate | None = None
    median_time_to_90: Estimate | None = None
    """To a welfare that is 90% of the way from the start's to the optimum."""
    median_time_to_99: Estimate | None = None
    median_time_to_optimum: Estimate | None = None
    median_time_to_rest: Estimate | None = None
    """To a state in which no allowed move gains."""
    median_welfare_at_rest: Estimate | None = None
    noiseless_time_to_rest: Estimate | None = None
    """The median at temperature 0, where noise kept most runs from coming to rest."""
    noiseless_welfare_at_rest: Estimate | None = None
    alternatives: tuple[Candidate, ...] = ()
    """The temperature, and the cooling schedule, that were found to do best by the horizon."""
    quicker: tuple[Passage, ...] = ()
    """Where most runs did not come some way, and do at another temperature."""
    traps: tuple[Cycle, ...] | None = None
    """The deepest cycles that hold no stable state."""
    large_traps: tuple[Trap, ...] = ()
    """In a game too large to list: the commonest traps below the runs' states at the horizon."""
    critical_depth: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def lists_all_stable(self) -> bool:
        return self.stable_are_counted and self.stable_count == len(self.stable or ())

    def measures(self) -> dict[str, Estimate | None]:
        return {name: getattr(self, name) for name in MEASURES}

    def as_candidate(self, T: float) -> Candidate | None:
        """How the rule did by the horizon at the comparison's temperature, if that is known."""
        if self.welfare_at_horizon is None:
            return None
        figures = self.welfare_at_horizon, None, self.median_welfare_at_horizon
        return Candidate(
            self.rule, T if self.rule.has_temperature else None, *figures, self.optimum_at_horizon
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule.name,
            **plain_fields(self, "stable", "stable_count", "stable_are_counted", *MEASURES),
            "first_welfare_spread": self.first_welfare_spread,
            "first_equilibria": [plain_fields(x, *vars(x)) for x in self.first_equilibria],
            "unlisted_first_chance": self.unlisted_first_chance,
            "alternatives": [candidate.to_dict() for candidate in self.alternatives],
            "quicker": [
                {"temperature": x.T, "share": x.share, "median_time": x.median.to_dict()}
                for x in self.quicker
            ],
            "traps": self.traps and [trap.to_dict() for trap in self.traps],
            "large_traps": [trap.to_dict() for trap in self.large_traps],
            "critical_depth": self.critical_depth,
            "notes": self.notes,
        }


COMMON_MEASURES = (
    "time_to_nash",
    "time_to_optimum",
    "first_welfare",
    "long_run_at_optimum",
    "optimum_by_horizon",
    "optimum_at_horizon",
    "welfare_at_horizon",
)
"""Every table of comparisons has columns for these. It has the others where they were found."""
_ESTIMATES = [x.name for x in fields(Outcome) if x.type == Estimate | None]
MEASURES: tuple[str, ...] = tuple(dict.fromkeys([*COMMON_MEASURES, *_ESTIMATES]))
