"""A phase diagram: which states are stochastically stable where, in a plane of two parameters."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_count, format_label, format_number, format_table, plural
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, read_only
from equisel.result import Result
from equisel.studies.phases.lattice import Lattice
from equisel.studies.phases.search import format_stable, stability_at
from equisel.validation import whole_number

if TYPE_CHECKING:
    import pandas as pd

_MOST_STEPS = 2**11
_MOST_SHOWN = 20


@dataclass(frozen=True)
class Region:
    """Where one set of states is stable. It need not be connected."""

    stable: list[State]
    label: str
    share: float
    """Of the lattice's points."""
    is_thin: bool
    """Whether it fills no cell of the lattice, as a tie on a boundary does not."""
    example: tuple[float, float]
    """A point at which it was found."""


def phase_diagram(
    chain_of_parameters: Callable[..., Chain],
    parameters: Mapping[str, tuple[float, float]],
    *,
    grid: int = 16,
    halvings: int = 4,
) -> "PhaseDiagram":
    """Map the stable states over two parameters.

    Parameters
    ----------
    chain_of_parameters : function
        Takes the two parameters by name, and gives a `Chain`.
    parameters : mapping
        The name and the (low, high) of each. The first is drawn across.
    grid : int
        The number of equal steps in each to start with.
    halvings : int
        How often a cell is halved where the stable states differ around it.

    Returns
    -------
    PhaseDiagram

    Examples
    --------
    >>> def chain(prize, safe):
    ...     return es.chain(es.games.symmetric([[prize, 0], [safe, safe]]), "log-linear")
    >>> diagram = es.phase_diagram(chain, {"prize": (3, 7), "safe": (1, 3)}, grid=4, halvings=1)
    >>> diagram.stable_near(6, 2), diagram.stable_near(4, 2)
    ([(0, 0)], [(0, 0), (1, 1)])
    """
    if not callable(chain_of_parameters):
        raise InputError(
            "phase_diagram needs a function from the parameters to a chain, "
            "such as lambda a, b: es.chain(game_of(a, b), rule)"
        )
    if not (isinstance(parameters, Mapping) and len(parameters) == 2):
        raise InputError('give two parameters with their ranges, as in {"a": (0, 1), "b": (2, 5)}')
    grid = whole_number(grid, "grid", 1)
    halvings = whole_number(halvings, "halvings", 0)
    if grid > _MOST_STEPS >> halvings:
        raise TooLargeError(f"grid times 2**halvings must be at most {_MOST_STEPS:,}")
    axes = {name: _values(name, ends, grid << halvings) for name, ends in parameters.items()}
    numbers: dict[frozenset[State], int] = {}
    regions: list[Region] = []

    def number_at(*place: int) -> int:
        point = {name: float(axes[name][k]) for name, k in zip(axes, place, strict=True)}
        where = " and ".join(f"{name} at {value!r}" for name, value in point.items())
        limit, stable = stability_at(lambda: chain_of_parameters(**point), where, "phase_diagram")
        number = numbers.setdefault(frozenset(stable), len(regions))
        if number == len(regions):
            first, second = point.values()
            regions.append(Region(stable, format_stable(limit), 0.0, False, (first, second)))
        return number

    return PhaseDiagram(axes, Lattice(number_at, grid, halvings), regions)


def _values(name: str, ends: Any, steps: int) -> Floats:
    """Spaced as decimals are, so that a tie at a short decimal is met exactly."""
    is_pair = isinstance(ends, tuple | list | np.ndarray) and len(ends) == 2
    numbers = is_pair and all(isinstance(end, Real) for end in ends)
    if not (isinstance(name, str) and numbers and 0 < float(ends[1]) - float(ends[0]) < math.inf):
        raise InputError(
            f"a parameter is a name and a finite (low, high), with low below high; got "
            f"{name!r:.40}: {ends!r:.60}"
        )
    low, high = (Fraction(end if isinstance(end, Fraction) else str(float(end))) for end in ends)
    return read_only(np.array([float(low + (high - low) * k / steps) for k in range(steps + 1)]))


class PhaseDiagram(Result):
    """The stable states on a lattice of two parameters.

    Attributes
    ----------
    parameters : dict
        The values of each on the lattice, by name.
    regions : list of Region
        The largest first.
    region_at : ndarray
        At each point of the lattice, a place in `regions`.
    tried : ndarray
        Where that was computed. Any other point is in a cell whose computed points all agree.

    Examples
    --------
    >>> def chain(a, b):
    ...     return es.Chain.from_costs({"x": {"y": a}, "y": {"x": b}})
    >>> diagram = es.phase_diagram(chain, {"a": (1, 2), "b": (1, 3)}, grid=2, halvings=1)
    >>> [region.stable for region in diagram.regions]
    [['y'], ['x'], ['x', 'y']]
    """

    def __init__(self, axes: dict[str, Floats], lattice: Lattice, regions: list[Region]) -> None:
        """`regions` are by the lattice's numbers, and have yet to be measured."""
        numbers = lattice.filled()
        counts = np.bincount(numbers.ravel())
        order = np.argsort(-counts, kind="stable")
        corner = numbers[1:, 1:]
        fills = (corner == numbers[:-1, 1:]) & (corner == numbers[1:, :-1])
        thick = set(np.unique(corner[fills & (corner == numbers[:-1, :-1])]).tolist())
        self.parameters = axes
        self.region_at = read_only(order.argsort()[numbers])
        self.tried = read_only(lattice.tried)
        self._grid = lattice.grid
        shares = (counts / numbers.size).tolist()
        self.regions = [replace(regions[k], share=shares[k], is_thin=k not in thick) for k in order]

    def stable_near(self, first: float, second: float) -> list[State]:
        """The stable states at the nearest point of the lattice.

        Parameters
        ----------
        first, second : float
            The parameters, in their order.

        Returns
        -------
        list

        Examples
        --------
        >>> def chain(a, b):
        ...     return es.Chain.from_costs({"x": {"y": a}, "y": {"x": b}})
        >>> es.phase_diagram(chain, {"a": (1, 2), "b": (3, 4)}, grid=2).stable_near(1.1, 3.3)
        ['y']
        """
        place: list[int] = []
        for value, values in zip((first, second), self.parameters.values(), strict=True):
            if not (isinstance(value, Real) and values[0] <= float(value) <= values[-1]):
                raise InputError(f"{value!r} is outside {values[0]:g} to {values[-1]:g}")
            place.append(int(np.abs(values - float(value)).argmin()))
        return list(self.regions[self.region_at[place[0], place[1]]].stable)

    @property
    def note(self) -> str:
        """How finely it was searched."""
        return (
            f"Tried {format_count(int(self.tried.sum()))} points: each range in "
            f"{plural(self._grid, 'step')}, and in {len(self.tried) - 1:,} near a boundary.\n"
            "A region that holds none of them is missed."
        )

    def _points(self) -> list[tuple[float, float, int]]:
        across, up = (values.tolist() for values in self.parameters.values())
        places = np.argwhere(self.tried).tolist()
        return [(across[i], up[j], int(self.region_at[i, j])) for i, j in places]

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each point that was tried."""
        import pandas as pd

        rows = [(x, y, self.regions[place].stable) for x, y, place in self._points()]
        return pd.DataFrame(rows, columns=[*self.parameters, "stable"])

    def to_dict(self) -> dict[str, Any]:
        return {
            "parameters": {name: x[[0, -1]].tolist() for name, x in self.parameters.items()},
            "regions": [vars(region).copy() for region in self.regions],
            "points": self._points(),
            "note": self.note,
        }

    def __str__(self) -> str:
        names = list(map(format_label, self.parameters))
        rows = [["stable", "share", f"as at {names[0]}", names[1]]]
        for region in self.regions[:_MOST_SHOWN]:
            share = "thin" if region.is_thin else f"{region.share:.1%}"
            rows.append([region.label, share, *(format_number(x, 12) for x in region.example)])
        hidden = len(self.regions) - _MOST_SHOWN
        rest = f"\n  and {format_count(hidden)} more" * (hidden > 0)
        return f"{plural(len(self.regions), 'region')}\n{format_table(rows)}{rest}\n{self.note}"
