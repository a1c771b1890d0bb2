"""Best reply with mistakes."""

from dataclasses import dataclass

from equisel.errors import InputError
from equisel.numerics.terms import boltzmann
from equisel.process.choice import Choice, Menu, Weights
from equisel.rules.revision import RevisionRule


class BestOrMistake(Weights):
    stays: bool

    def ignores_own_action(self) -> bool:
        return True

    def is_monotone(self) -> bool:
        return True

    def weight(self, menu: Menu, option: int, beta: float) -> tuple[float, float]:
        content = self.stays and menu.best == 0
        if option != menu.current if content else menu.shortfalls[option] != 0:
            return 1.0, 1 / menu.count
        eps = boltzmann(1.0, beta)
        return 0.0, (1 - eps) / (1 if content else menu.ties) + eps / menu.count


@dataclass(frozen=True)
class BestReply(RevisionRule):
    """With probability eps = exp(-1/T) a reviser picks at random, and else a best reply.

    Parameters
    ----------
    revision, rate, clocks
        Who revises: see `RevisionRule`. By default, one player drawn uniformly.
    ties : {"uniform", "stay"}
        Whether any best reply is as likely, or a player keeps one that it has.

    Examples
    --------
    >>> hunters = es.games.population([[4, 0], [3, 3]], 20)
    >>> es.stability(es.chain(hunters, es.rules.BestReply())).stable
    [(0, 20)]
    """

    counts_mistakes = True
    ties: str = "uniform"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ties not in ("uniform", "stay"):
            raise InputError(f"ties must be 'uniform' or 'stay', not {self.ties!r}")

    def choice(self) -> Choice:
        return BestOrMistake(self.ties == "stay")
