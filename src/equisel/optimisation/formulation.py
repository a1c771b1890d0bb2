"""A structure as an integer programme, whose first variables count the players on each option."""

import numpy as np

from equisel.games.structure import Loads, Options, Saturating, Structure, Tabulated
from equisel.numerics.arrays import Floats, Longs, rows_of
from equisel.optimisation.box import Box
from equisel.optimisation.curves import SaturatingCurve, TableCurve, lightest_loads
from equisel.optimisation.linear import Programme

_SHORT_TABLE = 32


class Formulation:
    """Its objective is never below the structure's, and `refine` brings it down."""

    def __init__(self, structure: Structure, box: Box) -> None:
        self.structure = structure
        self.box = box
        self.curves: dict[int, TableCurve | SaturatingCurve] = {}
        self._short = np.zeros(0, dtype=np.int64), np.zeros(0)
        if structure.loads is not None:
            self._sort_resources(structure.loads)

    def programme(self) -> Programme:
        structure, options, box = self.structure, self.structure.options, self.box
        own = np.where(box.high > 0, structure.own, -np.inf)
        bests = np.maximum.reduceat(own, options.starts[:-1])
        programme = Programme(structure.constant + float(bests @ options.sizes))
        regrets = np.where(box.high > 0, own - bests[options.kind], 0)
        counts = programme.add_variables(regrets, box.high, box.low, whole=True)
        kinds = programme.add_constraints(options.sizes, options.sizes)
        programme.add_entries(kinds[options.kind], counts, 1)
        if structure.pairs is not None:
            _add_pairs(programme, structure, box)
        if structure.loads is not None:
            self._add_loads(programme, structure.loads)
        return programme

    def refine(self, counts: Floats | Longs, may_split: bool) -> bool:
        """Make the objective exact at these counts. Returns whether that changed it."""
        if self.structure.loads is None:
            return False
        loads = self.structure.loads.on(counts).tolist()
        changed = [curve.refine(loads[key], may_split) for key, curve in self.curves.items()]
        return any(changed)

    def _sort_resources(self, loads: Loads) -> None:
        """Short concave tables get a segment for each unit of load, and the others a curve."""
        most, worth = _most_loads(self.structure, loads, self.box), loads.worth
        if isinstance(worth, Saturating):
            lightest = lightest_loads(loads.each)
            for key in np.flatnonzero((most > 0) & (worth.rewards != 0)).tolist():
                self.curves[key] = SaturatingCurve(worth.rewards[key], most[key], lightest)
            return
        # One unit past a table's end has slope zero, and stands for all the rest.
        units = np.minimum(most, np.diff(worth.starts)).astype(np.int64)
        is_short = units <= _SHORT_TABLE
        resource, slopes = _unit_slopes(worth, units * is_short)
        is_short[resource[1:][(np.diff(slopes) > 0) & (np.diff(resource) == 0)]] = False
        self._short = resource[is_short[resource]], slopes[is_short[resource]]
        for key in np.flatnonzero(~is_short).tolist():
            self.curves[key] = TableCurve(worth.at(np.arange(most[key] + 1), key))

    def _add_loads(self, programme: Programme, loads: Loads) -> None:
        """A resource's segments add up to its load, or to less where more load costs nothing."""
        programme.constant += float(loads.worth.at(np.zeros(loads.resources)).sum())
        resource, slopes = self._short
        is_exact = np.zeros(loads.resources, dtype=np.bool_)
        is_exact[[*resource[slopes < 0].tolist(), *self.curves]] = True
        rows = programme.add_constraints(np.where(is_exact, 0, -np.inf), 0)
        programme.add_entries(rows[loads.resource], loads.option, -loads.each)
        is_needed = is_exact[resource] | (slopes > 0)
        units = programme.add_variables(slopes[is_needed])
        programme.add_entries(rows[resource[is_needed]], units, 1)
        for key, curve in self.curves.items():
            runs = curve.runs()
            segments = [programme.add_variables(run.slopes, run.lengths) for run in runs]
            programme.add_entries(rows[key], np.concatenate(segments), 1)
            # A run is entered only once the one before it is full.
            for later in range(1, len(runs)):
                entered = programme.add_variables(0, whole=True)
                full, empty = programme.add_constraints([0, -np.inf], [np.inf, 0])
                for row, run in ((full, later - 1), (empty, later)):
                    programme.add_entries(row, segments[run], 1)
                    programme.add_entries(row, entered, -runs[run].lengths.sum())


def pair_entries(structure: Structure, box: Box) -> int:
    """How many pairs of options the edges join."""
    if structure.pairs is None:
        return 0
    usable = np.bincount(structure.options.kind, box.high > 0)
    return int(usable[structure.pairs.one] @ usable[structure.pairs.other])


def exclude(programme: Programme, options: Options, outer: Box, inner: Box) -> None:
    """Require some count to be outside `inner`."""
    somewhere = programme.add_constraints(1, np.inf)
    above = np.flatnonzero(inner.high < outer.high)
    is_unused = inner.high[above] == 0
    programme.add_entries(somewhere, above[is_unused], 1)
    above = above[~is_unused]
    # Where a kind has only one way to fill the box, no count falls unless another rises.
    has_choice = np.bincount(options.kind, inner.is_open) > 0
    below = np.flatnonzero((inner.low > outer.low) & has_choice[options.kind])
    rises = programme.add_variables(np.zeros(len(above)), whole=True)
    rows = programme.add_constraints(np.zeros(len(above)), np.inf)
    programme.add_entries(rows, above, 1)
    programme.add_entries(rows, rises, -inner.high[above] - 1)
    falls = programme.add_variables(np.zeros(len(below)), whole=True)
    rows = programme.add_constraints(-np.inf, outer.high[below])
    programme.add_entries(rows, below, 1)
    programme.add_entries(rows, falls, outer.high[below] - inner.low[below] + 1)
    programme.add_entries(somewhere, np.append(rises, falls), 1)


def _most_loads(structure: Structure, loads: Loads, box: Box) -> Floats:
    options = structure.options
    uses = loads.matrix(len(options)).tocoo()
    resource, option = np.array(uses.coords, dtype=np.int64)
    kinds = len(options.sizes)
    keys, group = np.unique(resource * kinds + options.kind[option], return_inverse=True)
    largest = np.zeros(len(keys))
    np.maximum.at(largest, group, uses.data * (box.high[option] > 0))
    added = largest * options.sizes[keys % kinds]
    return np.bincount(keys // kinds, added, loads.resources).astype(np.float64)


def _unit_slopes(worth: Tabulated, units: Longs) -> tuple[Longs, Floats]:
    starts = np.append(0, units.cumsum())
    resource = rows_of(starts).astype(np.int64)
    before = np.arange(len(resource), dtype=np.float64) - starts[resource]
    return resource, worth.at(before + 1, resource) - worth.at(before, resource)


def _add_pairs(programme: Programme, structure: Structure, box: Box) -> None:
    """A variable for each edge and pair of options, whose sums are those of its two ends."""
    pairs, options = structure.pairs, structure.options
    assert pairs is not None
    usable = np.flatnonzero(box.high > 0)
    firsts = np.searchsorted(usable, options.starts)
    heights, widths = np.diff(firsts)[pairs.one], np.diff(firsts)[pairs.other]
    starts = np.append(0, (heights * widths).cumsum())
    edge = rows_of(starts)
    down, across = np.divmod(np.arange(len(edge)) - starts[edge], widths[edge])
    one = usable[firsts[pairs.one[edge]] + down]
    other = usable[firsts[pairs.other[edge]] + across]
    gains = structure.weights[edge] * pairs.table[structure.rows[one], structure.rows[other]]
    bests = np.maximum.reduceat(gains, starts[:-1])
    programme.constant += float(bests.sum())
    joint = programme.add_variables(gains - bests[edge])
    for option, place, sizes, is_first in (
        (one, down, heights, across == 0),
        (other, across, widths, down == 0),
    ):
        rows = programme.add_constraints(np.zeros(sizes.sum()), 0)
        rows = rows[(sizes.cumsum() - sizes)[edge] + place]
        programme.add_entries(rows, joint, 1)
        programme.add_entries(rows[is_first], option[is_first], -1)
