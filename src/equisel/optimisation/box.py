"""Bounds on the number of players on each option, which is how states are ruled out."""

from dataclasses import dataclass, replace

import numpy as np

from equisel.games.structure import Options, Structure
from equisel.numerics.arrays import Bools, Longs, row_keys

_NEAR = 40


@dataclass(frozen=True, eq=False)
class Box:
    low: Longs
    high: Longs

    @staticmethod
    def whole(options: Options) -> "Box":
        return Box(np.zeros(len(options), dtype=np.int64), options.sizes[options.kind])

    @property
    def is_open(self) -> Bools:
        """By option: whether its count can vary."""
        return self.low < self.high

    def holds(self, counts: Longs) -> bool:
        return bool(((self.low <= counts) & (counts <= self.high)).all())

    def first(self, options: Options) -> Longs:
        """The counts of one state inside: each kind fills its options in order."""
        firsts = options.starts[:-1]
        room = self.high - self.low
        before = room.cumsum() - room
        loose = options.sizes - np.add.reduceat(self.low, firsts) + before[firsts]
        return self.low + np.clip(loose[options.kind] - before, 0, room)

    def gaps(self, other: "Box") -> int:
        """On how many options the two have no count in common."""
        return int(((self.high < other.low) | (other.high < self.low)).sum())

    def without(self, ruled_out: Bools, options: Options) -> "Box":
        """Nobody is on those options, so the others may have to hold more."""
        high = np.where(ruled_out, 0, self.high)
        spare = np.add.reduceat(high, options.starts[:-1]) - options.sizes
        return Box(np.maximum(self.low, high - spare[options.kind]), high)


def enclose(boxes: list[Box], counts: Longs) -> list[Box]:
    """Disjoint boxes that hold these counts too. A box takes them in only if they are near it."""
    new = Box(counts, counts)
    apart = [box for box in boxes if box.gaps(new) > _NEAR]
    joining = [box for box in boxes if box.gaps(new) <= _NEAR]
    while joining:
        for box in joining:
            new = Box(np.minimum(new.low, box.low), np.maximum(new.high, box.high))
        joining = [box for box in apart if not box.gaps(new)]
        apart = [box for box in apart if box.gaps(new)]
    return [*apart, new]


def confine(structure: Structure, allowed: Bools | None) -> tuple[Structure, Box]:
    """The box of the allowed actions. Like players who differ in those become separate kinds."""
    options = structure.options
    if allowed is None or options.kinds is None:
        return structure, Box.whole(options).without(np.zeros(len(options), np.bool_), options)
    if options.sizes.max() > 1:
        structure = _split_kinds(structure, options.kinds, allowed)
        options = structure.options
    assert options.kinds is not None
    player, action = np.nonzero(allowed)
    ruled_out = np.ones(len(options), dtype=np.bool_)
    ruled_out[options.starts[options.kinds[player]] + action] = False
    return structure, Box.whole(options).without(ruled_out, options)


def _split_kinds(structure: Structure, kinds: Longs, allowed: Bools) -> Structure:
    old = structure.options
    masks = np.unique(row_keys(allowed), return_inverse=True)[1]
    groups, group_of = np.unique(kinds * len(kinds) + masks, return_inverse=True)
    parents = groups // len(kinds)
    # A kind's first group keeps its number, since the edges refer to that.
    order = np.argsort(np.diff(parents, prepend=-1) == 0, kind="stable")
    parents = parents[order]
    kinds = np.argsort(order)[group_of]
    starts = np.append(0, np.diff(old.starts)[parents].cumsum())
    options = Options(starts, np.bincount(kinds), kinds)
    source = np.arange(len(options)) + (old.starts[parents] - starts[:-1])[options.kind]
    pairs, loads = structure.pairs, structure.loads
    if pairs is not None:
        pairs = replace(pairs, rows=structure.rows[source])
    if loads is not None:
        uses = loads.matrix(len(old)).tocsc()[:, source].tocoo()
        resource, option = np.array(uses.coords, dtype=np.int64)
        loads = replace(loads, option=option, resource=resource, amounts=uses.data)
    return Structure(options, structure.own[source], pairs, loads, structure.constant)
