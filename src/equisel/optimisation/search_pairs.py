"""A walk through the states of a game whose objective is a sum over players and edges."""

import numpy as np
from scipy import sparse

from equisel.games.game import Game
from equisel.games.structure import Objective, Structure
from equisel.numerics.arrays import Bools, Floats, Ints, row_starts
from equisel.numerics.random import stream
from equisel.optimisation.search_fields import (
    BLOCK,
    LOOK,
    BinaryFields,
    Fields,
    TableFields,
    in_lanes,
    sweep,
)
from equisel.optimisation.search_plan import Walk

_VARIATES = 2**13
_MOST_FIELDS = 2**25
_LOSSES_SAMPLED = 2**14
# Hot enough to forget any gain, and cool enough not to overflow.
_HOTTEST = 1e300


def pair_walk(game: Game, of: Objective, allowed: Bools | None, seed: int | None) -> Walk | None:
    """None unless the objective is made of pairs alone, with a symmetric table."""
    structure = game.structure(of)
    if structure is None or structure.pairs is None or structure.loads is not None:
        return None
    table, kinds = structure.pairs.table, structure.options.kinds
    if kinds is None or not np.array_equal(kinds, np.arange(len(kinds))):
        return None
    if len(kinds) * len(table) > _MOST_FIELDS or not np.array_equal(table, table.T):
        return None
    return PairWalk(structure, game.scale_of(of).tolerance, allowed, seed)


class PairWalk(Walk):
    def __init__(
        self, structure: Structure, tolerance: float, allowed: Bools | None, seed: int | None
    ) -> None:
        pairs = structure.pairs
        assert pairs is not None
        generator = np.random.default_rng(seed)
        options, players = structure.options, len(structure.options.sizes)
        actions = np.arange(len(options)) - options.starts[options.kind]
        usable = np.arange(len(options))
        if allowed is not None:
            usable = usable[allowed[options.kind, actions]]
        places = options.kind[usable], structure.rows[usable]
        self._own = np.full((players, len(pairs.table)), -np.inf)
        self._own[places] = structure.own[usable]
        self._actions = np.zeros(self._own.shape, np.int32)
        self._actions[places] = actions[usable]
        self._table = pairs.table
        one_way = sparse.csr_array(
            (structure.weights, (pairs.one, pairs.other)), (players, players)
        )
        self._graph = one_way + one_way.T

        firsts = row_starts(places[0], players)
        start = usable[generator.integers(firsts[:-1], firsts[1:])]
        rows = np.tile(structure.rows[start].astype(np.int32), (2, 1))
        values = np.full(2, structure.value(np.bincount(start, minlength=len(options))))
        noise = generator.standard_exponential(_VARIATES + BLOCK * len(pairs.table))
        self._fields = self._new_fields(rows[0], rows[1], values, noise)
        self._draws = stream(seed)
        self._tolerance = tolerance
        self.value = values[:1]
        self.best_value = values[1:]
        self.sweep_seconds = LOOK * (players * self._fields.width() + len(pairs.one))
        self.return_to_best()

    def _new_fields(self, state: Ints, best: Ints, values: Floats, noise: Floats) -> Fields:
        graph = self._graph
        table = self._table
        edges = graph.indptr.astype(np.int64), graph.indices.astype(np.uint32)
        if len(table) == 2:
            weights = graph.data * np.diff(table[1] - table[0])
            return BinaryFields(*edges, weights, state, best, values, noise, np.zeros(len(state)))
        lanes = in_lanes(self._own, -np.inf)
        tables = lanes, lanes.reshape(len(state), -1), in_lanes(table, 0.0)
        return TableFields(*edges, graph.data, state, best, values, noise, *tables)

    @property
    def best_state(self) -> Ints:  # type: ignore[override]
        return self._actions[np.arange(len(self._actions)), self._fields.best]

    def wander(self, temperature: float, seconds: float) -> float:
        return sweep(self._fields, self._draws, min(temperature, _HOTTEST), 0.0, seconds)[0]

    def climb(self, seconds: float) -> tuple[float, bool]:
        return sweep(self._fields, self._draws, 0.0, self._tolerance, seconds)

    def losses(self) -> tuple[Floats, float]:
        fields = self._fields
        stride = 1 + fields.fields.size // _LOSSES_SAMPLED
        losses = fields.fields[::stride]
        if isinstance(fields, TableFields):
            worth = fields.flat[::stride]
            losses = np.take_along_axis(worth, fields.state[::stride, np.newaxis], 1) - worth
        return losses[np.isfinite(losses) & (np.abs(losses) > self._tolerance)], 1 / len(losses)

    def return_to_best(self) -> None:
        self._fields.state[:] = self._fields.best
        self._fields.take(self._own + self._graph @ self._table[self._fields.best])
        self.value[:] = self.best_value
