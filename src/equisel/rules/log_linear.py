"""Log-linear learning (Blume, 1993), and its pooled form, the neighbourhood logit."""

from dataclasses import dataclass

from equisel.process.choice import Choice, Menu, Weights
from equisel.process.revisers import Pooling, Revisers
from equisel.rules.revision import ChoiceRule, RevisionRule


class Logit(Weights):
    def is_logit(self) -> bool:
        return type(self) is Logit

    def is_monotone(self) -> bool:
        return True

    def weight(self, menu: Menu, option: int, beta: float) -> tuple[float, float]:
        return menu.shortfalls[option], 1.0


@dataclass(frozen=True)
class LogLinear(RevisionRule):
    """A reviser picks each action with probability proportional to exp(payoff / T).

    Parameters
    ----------
    revision, rate, clocks
        Who revises: see `RevisionRule`. By default, one player drawn uniformly.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> es.stability(es.chain(hunt, es.rules.LogLinear())).stable
    [(1, 1)]

    References
    ----------
    L. E. Blume, "The statistical mechanics of strategic interaction", Games and Economic Behavior
    5 (1993), 387-424.
    """

    def choice(self) -> Choice:
        return Logit()

    def selects_maximisers(self, is_free: bool) -> bool:
        return self.revision == "one" and is_free and self.choice().is_logit()


@dataclass(frozen=True)
class NeighbourhoodLogit(ChoiceRule):
    """No player is drawn: one logit choice, by gain, among staying and all one-player moves.

    Examples
    --------
    >>> game = es.games.common_payoff([[3, 2, 5], [4, 1, 0]])
    >>> es.stability(es.chain(game, es.rules.NeighbourhoodLogit())).stable
    [(0, 2)]
    """

    def choice(self) -> Choice:
        return Logit()

    def is_anonymous(self) -> bool:
        return True

    def revisers(self) -> Revisers:
        return Pooling()

    def selects_maximisers(self, is_free: bool) -> bool:
        # Its law is not Gibbs: a state's exponent is its potential plus the best within one move.
        return self.choice().is_logit()
