"""The result of `compare` on several designs."""

from dataclasses import dataclass
from typing import Any

from equisel.errors import InputError
from equisel.formatting import format_label
from equisel.studies.comparing.result import columns_of
from equisel.studies.designs.evidence import Design, DesignEvidence
from equisel.studies.designs.text import designs_text, verdict
from equisel.studies.results import Tabular


def unknown_design(name: object, names: list[str]) -> InputError:
    known = ", ".join(map(format_label, names))
    return InputError(f"there is no design named {name!r:.40}; the designs were {known}")


@dataclass(frozen=True, eq=False, repr=False)
class DesignComparison(DesignEvidence, Tabular):
    """The result of `compare` on several games: a `Design` for each, by its name or its place.

    Attributes
    ----------
    designs : tuple of Design
        In the order given. Each holds an `Outcome` for each rule.
    ranking : list of str
        Their names, by the welfare at the horizon under each one's best rule.
    best_welfare : float
        The optimum or, where that is not proved, the best welfare found.

    Examples
    --------
    >>> choices = [[["hill"], ["vale"]]] * 2
    >>> values = {"hill": 10, "vale": 4}
    >>> utilities = "equal", "marginal"
    >>> designs = {x: es.games.resource_allocation(choices, values, x) for x in utilities}
    >>> comparison = es.compare(designs, "log-linear", T=0.1, horizon=50)
    >>> comparison.ranking, comparison["equal"].price_of_anarchy
    (['marginal', 'equal'], 1.4)
    >>> comparison["equal"]["log-linear"].stable
    [(0, 0)]
    """

    def __getitem__(self, design: str | int) -> Design:
        names = [x.name for x in self.designs]
        if not isinstance(design, int) and design not in names:
            raise unknown_design(design, names)
        return self.designs[design if isinstance(design, int) else names.index(design)]

    @property
    def verdict(self) -> list[str]:
        """Sentences on which design to use."""
        return list(verdict(self))

    def rows(self) -> list[dict[str, Any]]:
        """One flat row for each design and rule."""
        return [
            {"design": design.name}
            | row
            | columns_of(self.shortfall(outcome.welfare_at_horizon), "shortfall")
            | _ends("stable_welfare", stable)
            | _price_cells(design)
            for design in self.designs
            for row, outcome, stable in zip(
                design.rows(), design.outcomes, design.stable_welfares, strict=True
            )
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.yardstick.to_dict(),
            "welfare_bound": self.yardstick.bound,
            "horizon": self.horizon,
            "horizon_was_chosen": self.horizon_was_chosen,
            "time_unit": "steps",
            "exact": self.exact,
            "seed": None if self.exact else self.seed,
            "ranking": self.ranking,
            "verdict": self.verdict,
            "designs": [
                {"design": x.name, "stable_welfares": x.stable_welfares}
                | _price_cells(x)
                | x.to_dict()
                for x in self.designs
            ],
        }

    def __str__(self) -> str:
        return designs_text(self)


def _price_cells(design: Design) -> dict[str, float | None]:
    anarchy = _ends("price_of_anarchy", design.price_of_anarchy)
    return anarchy | _ends("price_of_stability", design.price_of_stability)


def _ends(name: str, ends: tuple[float, float] | None) -> dict[str, float | None]:
    return dict(zip((f"{name}_low", f"{name}_high"), ends or (None, None), strict=True))
