"""Weighted runs that end at the origin or at a target, and set their unlikely moves aside.

A walker follows the chain, but takes only likely exits from the states that it remembers. Each
unlikely band of moves gets its exact share of the walker's weight, as a *branch* that a later
walker may start from. So a move of chance 1e-30 is seen as well as any, and nothing is biased.
"""

import math

import numpy as np

from equisel.metastability.buffers import zeros
from equisel.metastability.memory import Memory
from equisel.metastability.rates import LEAST_CHANCE, Rates
from equisel.metastability.trail import Trail
from equisel.numerics.arrays import Floats, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.random import Stream
from equisel.numerics.record import Record

STEPS, ARRIVED, LOST, MOVES = range(4)
NODE, BAND, KIND = range(3)
PAUSED = 0
"""The kind of a branch that is a walker itself. Other kinds tell how unlikely, and odd ones far."""
_LOG_RATIO = math.log(8.0)
KINDS = 4 + 2 * int(-math.log(LEAST_CHANCE) / _LOG_RATIO)
_MOST_BRANCHES = 2**17
_MOST_TRIES = 10**4


class Walker(Record):
    rates: Rates
    trail: Trail
    memory: Memory
    stream: Stream
    goals: Longs
    """The digests of the targets, in order."""
    better: float
    """A state of lower energy is a target too."""
    totals: Floats = zeros(4, float)
    """Weighted `STEPS`, the weights that `ARRIVED` and were `LOST` for good, and `MOVES` made."""
    branches: Longs = zeros((_MOST_BRANCHES, 3))
    """Each starts at `NODE`, with a move of `BAND` unless that is -1."""
    weights: Floats = zeros(_MOST_BRANCHES, float)
    branch_count: Longs = zeros()
    latest: Longs = zeros(KINDS)
    """By kind: the last branch of it."""

    def branch(self, first: int, kind: int, node: int, band: int, weight: float) -> None:
        """A walker, whose branches start at `first`, keeps one of each kind, drawn by weight."""
        place = self.latest[kind]
        if not first <= place < self.branch_count[0] or self.branches[place, KIND] != kind:
            place = self.branch_count[0]
            self.latest[kind] = place
            self.branch_count[0] += 1
            self.weights[place] = 0.0
        self.weights[place] += weight
        if self.stream.uniform() * self.weights[place] <= weight:
            self.branches[place, NODE] = node
            self.branches[place, BAND] = band
            self.branches[place, KIND] = kind

    def has_ended(self, weight: float) -> bool:
        position = self.rates.position
        digest = position.digest[0]
        place = np.searchsorted(self.goals, digest)
        is_goal = place < len(self.goals) and self.goals[place] == digest
        if is_goal or position.energy[0] < self.better:
            self.totals[ARRIVED] += weight
            return True
        return position.size[0] == 0

    def likeliest(self, here: int) -> tuple[float, float]:
        """The mean steps until an exit, and the greatest chance that it is of one entry."""
        memory = self.memory
        steps = 0.0
        most = 0.0
        for state in range(memory.size[0]):
            if memory.steps[here, state] > 0:
                steps += memory.steps[here, state]
                memory.work[0] += 16 * (memory.starts[state + 1] - memory.starts[state])
                for entry in range(memory.starts[state], memory.starts[state + 1]):
                    most = max(most, memory.steps[here, state] * memory.sums[entry])
        return steps, most

    def choose(
        self, here: int, least: float, share: float, unit: float, first: int
    ) -> tuple[int, int, float]:
        """Branch off the entries of chance below `least`, for a walker of weight `share * unit`.

        Returns a state and an entry drawn from the others, and their chance in all.
        """
        memory = self.memory
        likely = 0.0
        chosen_state = chosen_entry = 0
        for state in range(memory.size[0]):
            if memory.steps[here, state] == 0:
                continue
            for entry in range(memory.starts[state], memory.starts[state + 1]):
                chance = memory.steps[here, state] * memory.sums[entry]
                # A branch may take any move of its band, which must therefore hold no loop.
                if chance >= least or memory.has_loop[entry]:
                    likely += chance
                    if self.stream.uniform() * likely < chance:
                        chosen_state = state
                        chosen_entry = entry
                elif share * chance > LEAST_CHANCE:
                    band = memory.bands[entry]
                    kind = 2 + 2 * as_int(-math.log(share * chance) / _LOG_RATIO) + band % 2
                    self.branch(first, kind, memory.nodes[state], band, share * chance * unit)
        return chosen_state, chosen_entry, likely

    def draw_exit(self, state: int, band: int) -> int:
        for _ in range(_MOST_TRIES):
            slot = self.rates.draw(band, self.stream)
            if slot < 0 or not self.memory.is_loop(state, slot):
                return slot
        return -1

    def walk(self, node: int, band: int, unit: float, most_moves: int, unlikely: float) -> None:
        rates = self.rates
        trail = self.trail
        memory = self.memory
        first = self.branch_count[0]
        share = 1.0
        trail.go_to(rates, node)
        memory.forget()
        here = source = memory.add(rates, node)
        entry = as_int(0)
        for move in range(most_moves + 1):
            if move > 0 or band < 0:
                if move == most_moves:
                    self.branch(first, as_int(PAUSED), memory.nodes[here], as_int(-1), share * unit)
                    return
                steps, most = self.likeliest(here)
                if not (steps < math.inf and most > 0):
                    break
                self.totals[STEPS] += share * unit * steps
                source, entry, likely = self.choose(here, unlikely * most, share, unit, first)
                share *= min(likely, 1.0)
                band = memory.bands[entry]
                trail.go_to(rates, memory.nodes[source])
            slot = self.draw_exit(source, band)
            if slot < 0:
                break
            self.totals[MOVES] += 1
            player = as_int(rates.players[slot])
            action = as_int(rates.actions[slot])
            here = memory.find(rates.position.digest_after(player, action))
            if here >= 0 and memory.nodes[here] != 0 and not memory.is_full():
                memory.add_loop(source, entry, slot, rates.chances[slot], here)
                continue
            node = trail.extend(rates, player, action)
            if self.has_ended(share * unit):
                return
            if memory.is_full():
                memory.forget()
            rates.refresh()
            here = memory.add(rates, node)
        self.totals[LOST] += share * unit


@scalar_kernel
def walk_from(
    walker: Walker, starts: Longs, weight: float, most_moves: int, unlikely: float
) -> int:
    """A walker from each of the branches `starts`, while there is room. Returns how many.

    An exit is set aside if its chance is below `unlikely` times the likeliest's.
    """
    walker.branch_count[0] = 0
    for number in range(len(starts)):
        is_full = walker.trail.count[0] + most_moves >= len(walker.trail.energies)
        if is_full or walker.branch_count[0] + KINDS > len(walker.weights):
            return number
        walker.walk(starts[number, NODE], starts[number, BAND], weight, most_moves, unlikely)
    return len(starts)


@scalar_kernel
def go_home(rates: Rates, trail: Trail) -> None:
    """Return to the origin, and forget all other nodes."""
    trail.go_to(rates, as_int(0))
    trail.count[0] = 1
