"""A structure as tables over its kinds, for the states inside a box."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from equisel.games.structure import Structure
from equisel.numerics.arrays import Floats, Longs
from equisel.optimisation.arrangements import multinomial
from equisel.optimisation.box import Box
from equisel.optimisation.buckets import Scope, Table

_MOST_SPREADS = 2**22


@dataclass(frozen=True, eq=False)
class Factors:
    """A *variable* is a kind whose counts can vary. Its values are the ways to spread its players.

    The tables add up to the objective, less a constant.
    """

    structure: Structure
    box: Box

    @cached_property
    def kinds(self) -> Longs:
        """By variable."""
        return np.unique(self.structure.options.kind[self.box.is_open]).astype(np.int64)

    @cached_property
    def open_options(self) -> list[Longs]:
        """By variable."""
        options = np.flatnonzero(self.box.is_open)
        firsts = np.searchsorted(self.structure.options.kind[options], self.kinds)
        return np.split(options, firsts)[1:]

    @cached_property
    def spreads(self) -> list[Longs] | None:
        """By variable, value and open option: the players above the box's low. None if too many."""
        options = self.structure.options
        loose = options.sizes - np.add.reduceat(self.box.low, options.starts[:-1])
        room = self.box.high - self.box.low
        known: dict[tuple[int, bytes], Longs | None] = {}
        spreads = []
        for players, own in zip(loose[self.kinds].tolist(), self.open_options, strict=True):
            key = players, room[own].tobytes()
            if key not in known:
                known[key] = _spreads(players, room[own])
            if (ways := known[key]) is None:
                return None
            spreads.append(ways)
        return spreads

    @cached_property
    def variable(self) -> Longs:
        """By kind, or -1."""
        numbers = np.full(len(self.structure.options.sizes), -1)
        numbers[self.kinds] = np.arange(len(self.kinds))
        return numbers

    @cached_property
    def ends(self) -> Longs:
        """By side and edge: the variable there, or -1."""
        pairs = self.structure.pairs
        return self.variable[np.stack([pairs.one, pairs.other])] if pairs else np.zeros((2, 0), int)

    @cached_property
    def edges(self) -> Longs:
        """Those with a variable at each end."""
        return np.flatnonzero((self.ends >= 0).all(axis=0) & (self.structure.weights != 0))

    @cached_property
    def terms(self) -> int:
        """How many edges, and uses of resources, touch variables."""
        loads = self.structure.loads
        return len(self.edges) + (int(self.box.is_open[loads.option].sum()) if loads else 0)

    def scopes(self) -> Iterator[Scope]:
        yield from map(tuple, self.ends[:, self.edges].T.tolist())
        yield from (scope for scope, _ in self._resources)

    def tables(self) -> Iterator[Table]:
        structure, spreads = self.structure, self.spreads
        assert spreads is not None
        for variable, options in enumerate(self.open_options):
            yield (variable,), spreads[variable] @ self.own[options]
        if structure.pairs is not None:
            rows = [structure.rows[options] for options in self.open_options]
            weights = structure.weights[self.edges].tolist()
            for one, other, weight in zip(*self.ends[:, self.edges].tolist(), weights, strict=True):
                yield (one, other), weight * structure.pairs.table[rows[one][:, None], rows[other]]
        if (loads := structure.loads) is not None:
            fixed = loads.on(self.box.low)
            for scope, uses in self._resources:
                resource = int(loads.resource[uses[0]])
                added = np.zeros(len(structure.options))
                np.add.at(added, loads.option[uses], loads.each[uses])
                parts = (spreads[v] @ added[self.open_options[v]] for v in scope)
                yield scope, loads.worth.at(reduce(np.add.outer, parts) + fixed[resource], resource)

    def ways(self) -> Iterator[Table]:
        """How many states each value stands for, unless that is always one."""
        options = self.structure.options
        for variable, kind in enumerate(self.kinds):
            if self.spreads and options.kinds is not None and options.sizes[kind] > 1:
                first, end = options.starts[kind : kind + 2]
                counts = np.tile(self.box.low[first:end], (len(self.spreads[variable]), 1))
                counts[:, self.open_options[variable] - first] += self.spreads[variable]
                yield (variable,), np.array(list(map(multinomial, counts.tolist())), dtype=object)

    def counts(self, values: Longs) -> Longs:
        """For each row of values of the variables, the players on each option."""
        counts = np.tile(self.box.low, (len(values), 1))
        for variable, spreads in enumerate(self.spreads or ()):
            counts[:, self.open_options[variable]] += spreads[values[:, variable]]
        return counts

    @cached_property
    def _resources(self) -> list[tuple[Scope, Longs]]:
        loads = self.structure.loads
        if loads is None:
            return []
        uses = np.flatnonzero(self.box.is_open[loads.option])
        uses = uses[np.argsort(loads.resource[uses], kind="stable")]
        firsts = np.flatnonzero(np.diff(loads.resource[uses], prepend=-1))
        variables = self.variable[self.structure.options.kind[loads.option]]
        groups = np.split(uses, firsts)[1:]
        return [(tuple(sorted(set(variables[group].tolist()))), group) for group in groups]

    @cached_property
    def own(self) -> Floats:
        """By open option: its own term, and those with neighbours that are fixed."""
        structure, options = self.structure, self.structure.options
        if (pairs := structure.pairs) is None:
            return structure.own
        played = np.zeros(len(options.sizes), dtype=np.int64)
        played[options.kind[self.box.low > 0]] = structure.rows[self.box.low > 0]
        by_row = np.zeros((len(self.kinds) + 1, len(pairs.table)))
        sides = (pairs.one, pairs.other, pairs.table.T), (pairs.other, pairs.one, pairs.table)
        for near, far, table in sides:
            edges = np.flatnonzero((self.variable[near] >= 0) & (self.variable[far] < 0))
            added = structure.weights[edges, np.newaxis] * table[played[far[edges]]]
            np.add.at(by_row, self.variable[near[edges]], added)
        return structure.own + by_row[self.variable[options.kind], structure.rows]


def _spreads(players: int, room: Longs) -> Longs | None:
    """Every way to put `players` on options that hold `room` each; None if there are too many."""
    if players == 1 and len(room) ** 2 <= _MOST_SPREADS:
        return np.eye(len(room), dtype=np.int64)
    ways = np.zeros((1, 0), dtype=np.int64)
    for option, later in enumerate(room.sum() - room.cumsum()):
        left = players - ways.sum(axis=1)
        least = np.maximum(left - later, 0)
        choices = np.minimum(left, room[option]) - least + 1
        if choices.sum() * len(room) > _MOST_SPREADS:
            return None
        column = np.arange(choices.sum()) + np.repeat(least + choices - choices.cumsum(), choices)
        ways = np.column_stack([np.repeat(ways, choices, axis=0), column])
    return ways
