"""Binary log-linear learning (Marden and Shamma, 2008)."""

from dataclasses import dataclass

from equisel.numerics.terms import boltzmann
from equisel.process.choice import Acceptance, Choice
from equisel.rules.revision import RevisionRule


class BinaryLogit(Acceptance):
    def is_monotone(self) -> bool:
        return True

    def acceptance(self, gain: float, beta: float) -> tuple[float, float]:
        return max(0.0, -gain), 1 / (1 + boltzmann(abs(gain), beta))


@dataclass(frozen=True)
class BinaryLogLinear(RevisionRule):
    """A reviser tries one action at random, and makes a logit choice between it and its own.

    Parameters
    ----------
    revision, rate, clocks
        Who revises: see `RevisionRule`. By default, one player drawn uniformly.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> es.stability(es.chain(hunt, es.rules.BinaryLogLinear())).stable
    [(1, 1)]

    References
    ----------
    J. R. Marden and J. S. Shamma, "Revisiting log-linear learning: asynchrony, completeness and
    payoff-based implementation", Games and Economic Behavior 75 (2012), 788-808.
    """

    def choice(self) -> Choice:
        return BinaryLogit()

    def selects_maximisers(self, is_free: bool) -> bool:
        return self.revision == "one" and type(self.choice()) is BinaryLogit
