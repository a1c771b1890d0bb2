"""Sensor coverage (Jaleel and Shamma, Section IV): each sensor picks a radius, at a cost.

Grid points that the same sensors reach, from the same radii on, form one *region*. A *reach* is a
pair of a sensor and a region that it can cover.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from equisel.errors import InputError
from equisel.games.families.coverage_map import CoverageMap, Regions, coverage_map, per_sensor
from equisel.games.game import Game
from equisel.games.play import Play
from equisel.games.profiles import Profiles
from equisel.games.structure import Loads, Objective, Options, Structure, Tabulated
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.ticks import settle


class CoveragePlay(Play):
    regions: Regions
    radii: Floats
    costs: Floats
    point: float
    """What a covered point is worth."""
    coverers: Ints
    """By region: how many sensors cover it."""
    alone: Longs
    """By sensor and action: the points that it would cover, and no other sensor does."""
    covered: Longs
    spent: Floats
    """The sensors' costs in all, where sums of them are exact; else empty."""

    def payoff(self, mover: int, action: int) -> float:
        return self.point * self.alone[mover, action] - self.costs[mover, action]

    def move(self, mover: int, action: int) -> None:
        self.resize(mover, self.radii[mover, self.state[mover]], self.radii[mover, action])
        if len(self.spent):
            self.spent[0] += self.costs[mover, action] - self.costs[mover, self.state[mover]]
        self.state[mover] = action

    def resize(self, sensor: int, old: float, new: float) -> None:
        regions = self.regions
        change = 1 if new > old else -1
        for entry in range(regions.sensor_starts[sensor], regions.sensor_starts[sensor + 1]):
            reach = regions.sensor_reaches[entry]
            if (old >= regions.radius[reach]) != (new >= regions.radius[reach]):
                region = regions.region[reach]
                others = self.coverers[region] - (change < 0)
                self.coverers[region] += change
                if others == 0:
                    self.covered[0] += change * regions.points[region]
                if others <= 1:
                    self.share(sensor, region, others, change * regions.points[region])

    def share(self, sensor: int, region: int, others: int, points: int) -> None:
        """Take the region's points from each sensor that would have had them to itself."""
        regions = self.regions
        for reach in range(regions.region_starts[region], regions.region_starts[region + 1]):
            other = regions.sensor[reach]
            needed = regions.radius[reach]
            if other != sensor and others == (self.radii[other, self.state[other]] >= needed):
                self.credit(other, needed, -points)

    def credit(self, sensor: int, needed: float, points: int) -> None:
        for action in range(self.shape[sensor]):
            if self.radii[sensor, action] >= needed:
                self.alone[sensor, action] += points

    def reset(self) -> None:
        regions = self.regions
        self.covered[0] = 0
        if len(self.spent):
            self.spent[0] = self.all_costs()
        for sensor in range(len(self.state)):
            for action in range(self.shape[sensor]):
                self.alone[sensor, action] = 0
        for region in range(len(regions.points)):
            reaches = range(regions.region_starts[region], regions.region_starts[region + 1])
            coverers = 0
            for reach in reaches:
                coverers += self.covers(reach)
            self.coverers[region] = coverers
            self.covered[0] += regions.points[region] * (coverers > 0)
            for reach in reaches:
                if coverers == self.covers(reach):
                    self.credit(
                        regions.sensor[reach], regions.radius[reach], regions.points[region]
                    )

    def covers(self, reach: int) -> bool:
        sensor = self.regions.sensor[reach]
        return self.radii[sensor, self.state[sensor]] >= self.regions.radius[reach]

    def all_costs(self) -> float:
        total = 0.0
        for sensor in range(len(self.state)):
            total += self.costs[sensor, self.state[sensor]]
        return total

    def welfare(self) -> float:
        spent = self.spent[0] if len(self.spent) else self.all_costs()
        return self.point * self.covered[0] - spent

    potential = welfare


@dataclass(frozen=True, eq=False, repr=False)
class CoverageGame(Game):
    map: CoverageMap
    _costs: Floats
    _point: float

    def play(self) -> Play:
        regions = self.map.regions
        return CoveragePlay(
            *self.blank(),
            regions,
            self.map.radii.copy(),
            self._costs,
            self._point,
            coverers=np.zeros(len(regions.points), dtype=np.int32),
            alone=np.zeros(self._costs.shape, dtype=np.int64),
            covered=np.zeros(1, dtype=np.int64),
            spent=np.zeros(int(self.scale.exact)),
        )

    def payoff_seconds(self) -> float:
        # A payoff is one look-up, but takes a share of the moves, which visit every region.
        return 5e-9 + 1e-9 * len(self.map.regions.region) / len(self.shape)

    def structure(self, of: Objective) -> Structure:
        """A region is a resource, worth its points from the first sensor that covers it."""
        regions = self.map.regions
        options = Options.of(self.states)
        reach, action = np.nonzero(self.map.radii[regions.sensor] >= regions.radius[:, np.newaxis])
        values = np.outer(regions.points, [0, self._point]).ravel().astype(np.float64)
        worth = Tabulated(np.arange(0, len(values) + 1, 2), values)
        loads = Loads(options.starts[regions.sensor[reach]] + action, regions.region[reach], worth)
        exists = np.arange(self._costs.shape[1]) < self._shape[:, np.newaxis]
        return Structure(options, -self._costs[exists], loads=loads)


def sensor_coverage(
    positions: ArrayLike, radii: ArrayLike, costs: ArrayLike, grid: ArrayLike
) -> Game:
    """Fixed sensors pick radii. The welfare is the number of grid points covered, less the costs.

    Action k of a sensor is its k-th radius, at its k-th cost. A sensor is paid what it adds to the
    welfare, against being off.

    Parameters
    ----------
    positions : list of points
    radii, costs : list, or a list for each sensor
        Radius 0 is off. A lone number r stands for [0, r].
    grid : list, or a list for each axis
        The coordinates of the points.

    Returns
    -------
    Game

    Examples
    --------
    >>> es.games.sensor_coverage([[1, 1], [1, 1]], [0, 1], [0, 2], range(3)).optima()
    [(0, 1), (1, 0)]
    """
    layout = coverage_map(positions, radii, grid)
    prices = per_sensor(costs, len(layout.shape), "costs")
    for sensor, (count, row) in enumerate(zip(layout.shape, prices, strict=True)):
        if len(row) != count:
            raise InputError(f"sensor {sensor} has {count} radii but {len(row)} costs")
    widest = max(layout.shape)
    padded = [cost for row in prices for cost in [*row, *[0] * (widest - len(row))]]
    ticks, scale = settle([1, *padded], "costs")
    point = float(ticks[0])
    table = ticks[1:].reshape(-1, widest).copy()
    largest = point * float(layout.regions.points.sum()) + float(np.abs(table).max(axis=1).sum())
    return CoverageGame(Profiles(layout.shape), layout, table, point, scale=scale.reaching(largest))
