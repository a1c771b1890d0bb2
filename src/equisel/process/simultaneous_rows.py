"""The rows of a chain in which several players revise at once."""

import math

import numpy as np

from equisel.errors import TooLargeError
from equisel.formatting import format_count
from equisel.games.deviations import Block, DeviationTable
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.terms import add_terms
from equisel.process.choice import Buffer, Choice
from equisel.process.rows import Rows, RowWriter, listed_menu

_MOST_TERMS = 4 * 10**9


class SimultaneousRows(RowWriter):
    """Builds the law of the next state one player at a time."""

    rate: float
    costs: Floats
    log_factors: Floats

    def weigh_with_inertia(self, block: Block, row: int, mover: int, beta: float) -> None:
        """Write to the buffer the law of a player who may not revise, with log factors."""
        buffer = self.buffer
        menu = listed_menu(block, row, mover, as_int(block.choices[row, mover]), buffer)
        self.choice.law(menu, beta, buffer)
        current = menu.current
        for option in range(menu.count):
            buffer.factors[option] = buffer.log_factor(option, self.rate)
        if self.rate < 1:
            buffer.costs[current], buffer.factors[current] = add_terms(
                buffer.costs[current], buffer.factors[current], 0.0, math.log1p(-self.rate), beta
            )

    def emit(self, state: int, entry: int, target: int, beta: float, rows: Rows, move: int) -> int:
        if target == state:
            rows.stay(state, self.costs[entry], self.log_factors[entry], beta)
            return move
        return rows.put(move, target, self.costs[entry], self.log_factors[entry])


class ProfileRows(SimultaneousRows):
    """Each combination of choices leads to a profile of its own."""

    targets: Ints

    def write(self, block: Block, row: int, beta: float, rows: Rows, move: int) -> int:
        state = block.first + row
        buffer = self.buffer
        count = 1
        self.targets[0] = state
        self.costs[0] = 0.0
        self.log_factors[0] = 0.0
        for mover in range(block.choices.shape[1] - 1, -1, -1):
            self.weigh_with_inertia(block, row, mover, beta)
            # Option 0 goes last, since it overwrites the entries that the others read.
            for option in range(block.choices[row, mover] - 1, -1, -1):
                shift = block.targets[row, block.offsets[mover] + option] - state
                for entry in range(count):
                    new = option * count + entry
                    self.targets[new] = self.targets[entry] + shift
                    self.costs[new] = self.costs[entry] + buffer.costs[option]
                    self.log_factors[new] = self.log_factors[entry] + buffer.factors[option]
            count *= block.choices[row, mover]
        for entry in range(count):
            move = self.emit(state, entry, self.targets[entry], beta, rows, move)
        return move


class CountRows(SimultaneousRows):
    """Many combinations lead to the same counts, so their terms are added.

    Entry e stands for the counts of state e on every action but each kind's last. Players who have
    not been placed yet wait on those last actions.
    """

    counts: Ints
    """By entry and mover."""
    first: Longs
    """By mover: the first mover of its kind."""
    fewer: Longs
    """By entry and mover: the entry before a player was placed on that mover's action, or -1."""
    off_last: Longs
    """By entry: how many players are not on a last action."""
    order: Longs
    """The entries, by that number."""
    reach: Longs
    """By number of players: how many entries of `order` they can make."""
    log_factorials: Floats
    own_costs: Floats
    own_logs: Floats
    """With `own_costs`, by mover and action: the law of one of its players."""
    tolerance: float

    def write(self, block: Block, row: int, beta: float, rows: Rows, move: int) -> int:
        """The most players that choose alike are placed at once: under best reply, mostly all."""
        movers = len(self.own_costs)
        for mover in range(movers):
            if block.copies[row, mover] > 0:
                self.weigh_with_inertia(block, row, mover, beta)
                for action in range(block.choices[row, mover]):
                    self.own_costs[mover, action] = self.buffer.costs[action]
                    self.own_logs[mover, action] = self.buffer.factors[action]
        leader = 0
        placed = 0
        for mover in range(movers):
            alike = 0
            for other in range(movers):
                alike += block.copies[row, other] * self.are_alike(mover, other)
            if block.copies[row, mover] > 0 and alike > placed:
                leader = mover
                placed = alike
        self.place(leader, as_int(block.choices[row, leader]), placed)
        for mover in range(movers):
            actions = as_int(block.choices[row, mover])
            for _ in range(block.copies[row, mover] * (not self.are_alike(leader, mover))):
                placed += 1
                for position in range(self.reach[placed] - 1, -1, -1):
                    entry = self.order[position]
                    self.add_player(mover, actions, entry, beta, rows.wants_factors())
        for entry in range(len(self.costs)):
            move = self.emit(block.first + row, entry, entry, beta, rows, move)
        return move

    def are_alike(self, mover: int, other: int) -> bool:
        alike = self.first[mover] == self.first[other]
        for action in range(self.own_costs.shape[1]):
            alike &= self.own_costs[mover, action] == self.own_costs[other, action]
            alike &= self.own_logs[mover, action] == self.own_logs[other, action]
        return alike

    def place(self, mover: int, actions: int, players: int) -> None:
        """The multinomial law of so many players who choose as the mover's do."""
        first = self.first[mover]
        for entry in range(len(self.costs)):
            cost = 0.0
            log_factor = self.log_factorials[players]
            left = players - self.off_last[entry]
            placed = 0
            for action in range(actions if left >= 0 else 0):
                count = self.counts[entry, first + action] if action < actions - 1 else left
                placed += count
                if count > 0:
                    cost += count * self.own_costs[mover, action]
                    log_factor += count * self.own_logs[mover, action] - self.log_factorials[count]
            self.costs[entry] = cost if placed == players else math.inf
            self.log_factors[entry] = log_factor

    def add_player(
        self, mover: int, actions: int, entry: int, beta: float, wants_factors: bool
    ) -> None:
        cost = math.inf
        log_factor = 0.0
        for action in range(actions):
            source = self.fewer[entry, self.first[mover] + action]
            if source >= 0:
                other = self.costs[source] + self.own_costs[mover, action]
                other = cost if abs(other - cost) <= self.tolerance else other
                other_log_factor = self.log_factors[source] + self.own_logs[mover, action]
                if wants_factors and max(log_factor, other_log_factor) > -math.inf:
                    cost, log_factor = add_terms(cost, log_factor, other, other_log_factor, beta)
                else:
                    cost = min(cost, other)
        self.costs[entry] = cost
        self.log_factors[entry] = log_factor


def simultaneous_rows(
    table: DeviationTable, choice: Choice, buffer: Buffer, rate: float, cost_tolerance: float
) -> tuple[RowWriter, int]:
    """What writes the rows, and a bound on the number of moves."""
    states = table.states
    entries = states.size if states.is_lumped else math.prod(table.widths)
    terms = states.size * entries
    if states.is_lumped:
        largest = int(states.sizes.max())
        is_alike = rate == 1 and choice.ignores_own_action()
        terms *= states.players - is_alike * max(0, largest - len(states.shape) ** 2)
    if terms > _MOST_TERMS:
        raise TooLargeError(
            f"with several revisers a step, this chain takes {format_count(terms)} terms to build, "
            f"and the limit is {format_count(_MOST_TERMS)}; use one reviser, or simulate"
        )
    shared = (choice, buffer, rate, np.empty(entries), np.empty(entries))
    if not states.is_lumped:
        return ProfileRows(*shared, np.empty(entries, np.int32)), states.size * (entries - 1)
    counts = states.vectors(np.arange(entries))
    movers = np.arange(len(states.shape))
    last_actions = np.array(states.shape) - 1
    fewer = np.full(counts.shape, -1)
    for entry, vector in enumerate(counts):
        used = movers[vector > 0]
        fewer[entry, used] = list(map(states.rank, states.moved(vector, used, last_actions[used])))
    fewer[:, states.starts[1:] - 1] = np.arange(entries)[:, np.newaxis]
    off_last = states.players - counts[:, states.starts[1:] - 1].sum(axis=1)
    own_costs, own_logs = np.zeros((2, len(movers), max(states.shape)))
    writer = CountRows(
        *shared,
        counts=counts,
        first=states.by_mover(states.starts[:-1]),
        fewer=fewer,
        off_last=off_last,
        order=np.argsort(off_last),
        reach=np.cumsum(np.bincount(off_last, minlength=states.players + 1)),
        log_factorials=np.array([math.lgamma(count + 1) for count in range(states.players + 1)]),
        own_costs=own_costs,
        own_logs=own_logs,
        tolerance=cost_tolerance * states.players,
    )
    return writer, entries * (entries - 1)
