"""Metropolis learning (Jaleel and Shamma, Section III)."""

from dataclasses import dataclass

from equisel.process.choice import Acceptance, Choice
from equisel.rules.revision import RevisionRule


class MetropolisAcceptance(Acceptance):
    def is_monotone(self) -> bool:
        return True

    def acceptance(self, gain: float, beta: float) -> tuple[float, float]:
        return max(0.0, -gain), 1.0


@dataclass(frozen=True)
class Metropolis(RevisionRule):
    """A reviser tries one action at random, and takes it with probability min(1, exp(gain / T)).

    Parameters
    ----------
    revision, rate, clocks
        Who revises: see `RevisionRule`. By default, one player drawn uniformly.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> es.stability(es.chain(hunt, es.rules.Metropolis())).stable
    [(1, 1)]

    References
    ----------
    H. Jaleel and J. S. Shamma, "Path to stochastic stability: comparative analysis of stochastic
    learning dynamics in games".
    """

    def choice(self) -> Choice:
        return MetropolisAcceptance()

    def selects_maximisers(self, is_free: bool) -> bool:
        return self.revision == "one" and type(self.choice()) is MetropolisAcceptance
