"""Rules without memory: who revises, and how each reviser chooses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real

from equisel.errors import InputError
from equisel.games.arguments import is_list
from equisel.games.game import Game
from equisel.games.marginal import play_for_gains
from equisel.markov.chain import Chain
from equisel.numerics.ticks import LARGEST, SMALLEST, UNSETTLED, Scale
from equisel.process.choice import Choice
from equisel.process.dynamics import Dynamics
from equisel.process.own_units import works_in_ticks
from equisel.process.revisers import OneAtATime, Revisers, Simultaneous
from equisel.process.revision_chain import RevisionChain
from equisel.rules.agents import Agent, Reviser, Seat
from equisel.rules.rule import Rule

_REVISIONS = ("one", "independent", "all")


@dataclass(frozen=True)
class ChoiceRule(Rule):
    """A subclass gives `revisers` and `choice`. Its sampler and its chain follow from those."""

    def revisers(self) -> Revisers:
        """Who revises in a step."""
        raise NotImplementedError

    def choice(self) -> Choice:
        """How each reviser chooses: a `Weights` or an `Acceptance`."""
        raise NotImplementedError

    def cost_scale(self, payoff_scale: Scale) -> Scale:
        return super().cost_scale(payoff_scale) if works_in_ticks(self.choice()) else UNSETTLED

    def dynamics(self, game: Game) -> Dynamics:
        return self.revisers().sampler(game, play_for_gains(game), self.choice())

    def chain(self, game: Game) -> Chain:
        return RevisionChain(game, self, self.revisers(), self.choice())


@dataclass(frozen=True)
class RevisionRule(ChoiceRule):
    """The base of rules in which revisers weigh their own actions. A subclass gives `choice`.

    Parameters
    ----------
    revision : {"one", "independent", "all"}
        In a step one player is drawn, or each revises with probability `rate`, or all revise.
        Revisers in one step all answer the previous profile.
    rate : float
        For "independent".
    clocks : list of float, optional
        For "one": player i is drawn in proportion to ``clocks[i]``. In populations, a number for
        each population will do. By default all are equal.

    Examples
    --------
    >>> game = es.games.common_payoff([[0, 1], [1, 0]])
    >>> law = es.distribution(es.chain(game, es.rules.LogLinear(clocks=[1, 3])).at(0), (0, 0), 1)
    >>> round(law[0, 1], 2), round(law[1, 0], 2)
    (0.75, 0.25)
    """

    revision: str = "one"
    rate: float = field(default=0.5, kw_only=True)
    clocks: Sequence[float] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.revision, str) or self.revision not in _REVISIONS:
            raise InputError(f"revision must be one of {_REVISIONS}, not {self.revision!r}")
        if not (isinstance(self.rate, Real) and 0 < self.rate <= 1):
            raise InputError(f"rate must be above 0 and at most 1, not {self.rate!r}")
        if self.revision != "independent" and self.rate != RevisionRule.rate:
            raise InputError("a rate needs revision='independent'")
        if self.clocks is not None:
            if self.revision != "one":
                raise InputError("clocks say which one player is drawn, so need revision='one'")
            object.__setattr__(self, "clocks", _checked_clocks(self.clocks))

    def is_anonymous(self) -> bool:
        return self.clocks is None

    def revisers(self) -> Revisers:
        if self.revision == "one":
            return OneAtATime(None if self.clocks is None else tuple(self.clocks))
        return Simultaneous(1.0 if self.revision == "all" else float(self.rate))

    def new_agent(self, seat: Seat) -> Agent:
        rate = float(self.rate) if self.revision == "independent" else 1.0
        return Reviser(seat, self.own_choice(), rate)

    def own_choice(self) -> Choice:
        return self.choice()


def _checked_clocks(given: Sequence[float]) -> tuple[float, ...]:
    clocks: list[object] = list(given) if is_list(given) else []
    rates = [float(x) for x in clocks if isinstance(x, Real) and SMALLEST <= x <= LARGEST]  # type: ignore[operator]
    if not rates or len(rates) < len(clocks):
        raise InputError(
            f"clocks must list a positive, finite number for each player, not {given!r:.60}"
        )
    return tuple(int(rate) if rate.is_integer() and rate < 2**53 else rate for rate in rates)
