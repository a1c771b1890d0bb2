"""The result of `gibbs`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.estimate import Estimate
from equisel.formatting import format_label, format_number, format_table, paragraph
from equisel.games.game import Game
from equisel.games.structure import Options
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Ints, read_only
from equisel.numerics.limits import require_memory
from equisel.studies.results import Tabular
from equisel.validation import Seed, seed_of, whole_number

Sampler = Callable[[int, np.random.Generator], Ints]
_LABELS = {
    "mean_welfare": "mean welfare",
    "mean_potential": "mean potential",
    "at_optimum": "share of time at the optimum",
    "log_partition": "log partition function",
}


@dataclass(frozen=True, eq=False, repr=False)
class Gibbs(Tabular):
    """The result of `gibbs`. A figure is a float where it is exact, and an `Estimate` otherwise.

    Attributes
    ----------
    method : {"listing", "variable elimination", "annealing"}
    log_partition : float or Estimate
        The logarithm of the sum of exp(potential / T) over all profiles.
    mean_potential, mean_welfare : float or Estimate
        In the long run.

    Examples
    --------
    >>> law = es.gibbs(es.games.common_payoff([[1, 0], [0, 0]]), T=1)
    >>> law.exact, round(law.at_optimum, 4), law.marginals[0].round(4)
    (True, 0.4754, array([0.6502, 0.3498]))
    """

    game: Game
    T: float
    method: str
    log_partition: float | Estimate
    mean_potential: float | Estimate
    mean_welfare: float | Estimate
    _at_optimum: Estimate | None
    """An exact one holds its logarithm, since it may be past the range of floats."""
    _options: Options
    _shares: Floats
    """By option: the chance that a player of its kind is on it. For estimates, value, low, high."""
    _sampler: Sampler | None

    @property
    def exact(self) -> bool:
        """Whether the law itself was solved for."""
        return not isinstance(self.log_partition, Estimate)

    @property
    def at_optimum(self) -> float | Estimate | None:
        """The share of time at the greatest welfare; None where that welfare is not known."""
        share = self._at_optimum
        return share.value if share and share.exact else share

    @cached_property
    def marginals(self) -> list[Floats]:
        """By player and action index: the share of time that the player spends on the action."""
        return self._by_player(self._shares[0])

    @property
    def marginal_intervals(self) -> tuple[list[Floats], list[Floats]] | None:
        """The low and the high ends for `marginals`, or None where they are exact."""
        shares = self._shares
        return None if self.exact else (self._by_player(shares[1]), self._by_player(shares[2]))

    def _by_player(self, shares: Floats) -> list[Floats]:
        options = self._options
        rows = np.split(read_only(shares), options.starts[1:-1])
        kinds = options.kinds
        if kinds is None:
            kinds = np.repeat(np.arange(len(rows)), options.sizes)
        return [rows[kind] for kind in kinds.tolist()]

    def sample(self, count: int, seed: Seed = None) -> list[State]:
        """Draw independent states from exactly this law.

        Parameters
        ----------
        count : int
        seed : int or numpy.random.Generator, optional

        Returns
        -------
        list of states

        Examples
        --------
        >>> es.gibbs(es.games.common_payoff([[9, 0], [0, 0]]), T=0.1).sample(2, seed=0)
        [(0, 0), (0, 0)]
        """
        count = whole_number(count, "the count", 1)
        if self._sampler is None:
            raise InputError(
                "this law was only estimated, so it has no exact samples; "
                "simulate gives approximate ones"
            )
        require_memory(32.0 * count * sum(self.game.shape), "these samples", "ask for fewer")
        vectors = self._sampler(count, np.random.default_rng(seed_of(seed)))
        return self.game.states.decode(vectors)

    def rows(self) -> list[dict[str, Any]]:
        """The marginals: a row for each player and action."""
        labels = self.game.states.labels
        kinds = np.repeat(np.arange(len(labels)), self.game.states.sizes).tolist()
        return [
            {"player": player, "action": label, "share": share}
            for player, shares in enumerate(self.marginals)
            for label, share in zip(labels[kinds[player]], shares, strict=True)
        ]

    def _figures(self) -> dict[str, Estimate | None]:
        given = self.mean_welfare, self.mean_potential, self._at_optimum, self.log_partition
        figures = (Estimate(x) if isinstance(x, float) else x for x in given)
        return dict(zip(_LABELS, figures, strict=True))

    def to_dict(self) -> dict[str, Any]:
        return {
            "temperature": self.T,
            "method": self.method,
            **{name: figure and figure.to_dict() for name, figure in self._figures().items()},
            "marginals": self.marginals,
            "marginal_intervals": self.marginal_intervals,
        }

    def __str__(self) -> str:
        figures = {_LABELS[name]: figure for name, figure in self._figures().items() if figure}
        rows = [(label, figure.format(10)) for label, figure in figures.items()]
        basis = f"By {self.method}."
        if not all(figure.exact for figure in figures.values()):
            basis += " Figures with a range are estimates (95% intervals)."
        title = format_label(self.game.title) or "the game"
        heading = f"The Gibbs law of {title} at temperature {format_number(self.T)}"
        return "\n".join([heading, format_table(rows), paragraph(basis)])
