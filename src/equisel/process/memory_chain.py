"""The chain of a rule with memory, on the full states that play can reach from rest."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from equisel.errors import TooLargeError
from equisel.formatting import format_count, paragraph
from equisel.games.game import Game
from equisel.markov.graph import CostGraph
from equisel.markov.states import Projection, State, StateSpace
from equisel.markov.zero_noise.stability import Stability, stability
from equisel.numerics.arrays import Floats, Longs, distinct
from equisel.numerics.limits import SIMULATE, require_memory, require_states
from equisel.process.played_chain import PlayedChain
from equisel.process.successors import Successors
from equisel.progress import task

_BATCH_TERMS = 2**19
_MOST_TERMS = 2**27
_BYTES_PER_TERM = 28


class FullStates(StateSpace):
    """In the order of their codes."""

    def __init__(self, successors: Successors, codes: Longs) -> None:
        self.successors = successors
        self.codes = codes
        self.size = len(codes)

    def indices(self, codes: Any) -> Any:
        return codes if self.size == self.successors.codes else self.codes.searchsorted(codes)

    def take(self, indices: Any) -> list[State]:
        chosen = self.codes[np.asarray(indices, dtype=np.int64)]
        return list(map(self.successors.label, chosen.tolist()))

    def find(self, state: State) -> int | None:
        code = self.successors.code(state)
        index = self.size if code is None else int(self.indices(code))
        return index if index < self.size and self.codes[index] == code else None


@dataclass(frozen=True, eq=False, repr=False)
class MemoryChain(PlayedChain):
    _successors_on: Callable[[Game], Successors]

    @cached_property
    def successors(self) -> Successors:
        return self._successors_on(self.game)

    def most_moves(self) -> int:
        return self.successors.size * self.successors.fan

    @cached_property
    def states(self) -> FullStates:
        self.require_listable()
        successors = self.successors
        state_of = self.successors.tables.state_of
        resting = successors.resting(np.arange(len(state_of)))
        states = FullStates(successors, self._reach(resting))
        # A simulated population starts with its players in the order of their actions.
        in_order = np.unique(state_of, return_index=True)[1]
        states.projection = Projection(
            self.game.states,
            state_of[successors.profile(states.codes)],
            states.indices(resting[in_order]),
        )
        return states

    def require_listable(self) -> None:
        size = self.successors.size
        terms = self.most_moves()
        job = f"the chain of {self.rule.name}"
        require_states(size, job)
        if terms > _MOST_TERMS or self.successors.codes >= 2**62:
            raise TooLargeError(
                f"{job} has up to {format_count(size)} states and {format_count(terms)} moves, "
                f"which are too many to list; {SIMULATE}"
            )
        require_memory(_BYTES_PER_TERM * terms, job)

    def build_graph(self) -> CostGraph:
        degrees = np.zeros(self.states.size + 1, dtype=np.int64)
        targets = []
        costs = []
        for sources, ends, ticks, _ in self._moves(math.inf):
            moves = sources != ends
            counts = np.bincount(sources[moves] - sources[0])
            degrees[sources[0] + 1 :][: len(counts)] = counts
            targets.append(ends[moves].astype(np.int32))
            costs.append(ticks[moves])
        scale = self.successors.scale
        return CostGraph(degrees.cumsum(), np.concatenate(targets), np.concatenate(costs), scale)

    def log_factors(self, temperature: float) -> tuple[Floats, Floats]:
        beta = self.successors.scale.beta(temperature)
        log_moves = []
        log_stay = np.full(self.states.size, -np.inf)
        for sources, ends, costs, logs in self._moves(beta):
            stays = sources == ends
            logs[stays & (costs > 0)] -= beta * costs[stays & (costs > 0)]
            log_stay[sources[stays]] = logs[stays]
            log_moves.append(logs[~stays])
        return np.concatenate(log_moves), log_stay

    def _reach(self, codes: Longs) -> Longs:
        found = frontier = np.unique(codes)
        while len(frontier) and len(found) < self.successors.size:
            batches = (self.successors.terms(part, math.inf) for part in self._batches(frontier))
            reached = np.concatenate([distinct(ends[costs < np.inf]) for ends, costs, _ in batches])
            frontier = np.setdiff1d(distinct(reached), found, assume_unique=True)
            found = np.sort(np.concatenate([found, frontier]), kind="stable")
        return found

    def _moves(self, beta: float) -> Iterator[tuple[Longs, Longs, Floats, Floats]]:
        """Source, target, cost and log factor, in order, staying included."""
        states = self.states
        tolerance = self.successors.scale.tolerance
        for codes in self._batches(states.codes):
            targets, costs, logs = self.successors.terms(codes, beta)
            possible = costs < np.inf
            sources = np.repeat(states.indices(codes), possible.sum(axis=1))
            keys = sources * states.size + states.indices(targets[possible])
            keys, costs, logs = _merge_terms(keys, costs[possible], logs[possible], beta, tolerance)
            yield *np.divmod(keys, states.size), costs, logs

    def _batches(self, codes: Longs) -> Iterator[Longs]:
        rows = max(1, _BATCH_TERMS // self.successors.fan)
        with task("Listing moves", len(codes)) as advance:
            for first in range(0, len(codes), rows):
                yield codes[first : first + rows]
                advance(rows)


class RemarkedStability(Stability):
    """With what the rule has to say, such as its rate of experiments."""

    def __init__(self, chain: MemoryChain, remark: str) -> None:
        super().__init__(chain)
        self.remark = remark

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"remark": self.remark}

    def __str__(self) -> str:
        return f"{super().__str__()}\n\n{paragraph(self.remark)}"


@stability.register
def _stability(chain: MemoryChain) -> Stability:
    remark = chain.rule.remark(chain.game)
    return RemarkedStability(chain, remark) if remark else Stability(chain)


def _merge_terms(
    keys: Longs, costs: Floats, log_factors: Floats, beta: float, tolerance: float
) -> tuple[Longs, Floats, Floats]:
    """The distinct keys, ascending, and the sum of the terms of each as (cost, log factor)."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    costs = costs[order]
    log_factors = log_factors[order]
    is_first = np.diff(keys, prepend=-1) != 0
    if is_first.all():
        return keys, costs, log_factors
    firsts = np.flatnonzero(is_first)
    group = is_first.cumsum() - 1
    least = np.minimum.reduceat(costs, firsts)
    excess = costs - least[group]
    dearer = excess > tolerance
    log_factors[dearer] -= beta * excess[dearer]
    return keys[firsts], least, np.logaddexp.reduceat(log_factors, firsts)
