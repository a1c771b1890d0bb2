"""The rows of a revision rule's chain, written from the game's table of deviations."""

import math

from equisel.games.deviations import Block
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined, scalar_kernel
from equisel.numerics.record import Record
from equisel.numerics.terms import boltzmann
from equisel.process.choice import Buffer, Choice, Menu
from equisel.process.clocks import Clocks
from equisel.process.pool import pooled_law

_UNDERFLOW = 1e-300


class Rows(Record):
    """Where the moves go. This pass keeps their targets and costs."""

    starts: Longs
    targets: Ints
    costs: Floats
    log_factors: Floats
    log_stay: Floats

    def wants_factors(self) -> bool:
        return False

    def put(self, move: int, target: int, cost: float, log_factor: float) -> int:
        """Write a move, unless it is never made. Returns the next free position."""
        if cost == math.inf:
            return move
        if self.wants_factors():
            self.log_factors[move] = log_factor
        else:
            self.targets[move] = target
            self.costs[move] = cost
        return move + 1

    def stay(self, state: int, cost: float, log_factor: float, beta: float) -> None:
        if not self.wants_factors():
            return
        if cost == math.inf:
            self.log_stay[state] = -math.inf
        else:
            self.log_stay[state] = log_factor if cost == 0 else log_factor - beta * cost


class FactorRows(Rows):
    """A later pass, which keeps the factors. As a class of its own, it is compiled on its own."""

    def wants_factors(self) -> bool:
        return True


class RowWriter(Record):
    choice: Choice
    buffer: Buffer

    def write_block(self, block: Block, beta: float, rows: Rows) -> None:
        """Write the moves of all the block's states. Called in Python only."""
        _write_block(self, block, beta, rows)

    def write(self, block: Block, row: int, beta: float, rows: Rows, move: int) -> int:
        """Write a state's moves from position `move` on, and return the next free position."""
        raise NotImplementedError


@scalar_kernel
def _write_block(writer: RowWriter, block: Block, beta: float, rows: Rows) -> None:
    for row in range(len(block.payoffs)):
        state = block.first + row
        rows.starts[state + 1] = writer.write(block, row, beta, rows, rows.starts[state])


@inlined
def listed_menu(block: Block, row: int, mover: int, count: int, buffer: Buffer) -> Menu:
    first = block.offsets[mover]
    for option in range(count):
        buffer.gains[option] = block.payoffs[row, first + option]
    widest = block.offsets[mover + 1] - first
    return buffer.menu(count, as_int(block.current[row, mover]), widest)


class OneReviserRows(RowWriter):
    """Every first run compiles this, so each pass is a flat kernel of its own."""

    clocks: Clocks

    def write_block(self, block: Block, beta: float, rows: Rows) -> None:
        if rows.wants_factors():
            _write_factors(self, block, beta, rows)
        else:
            _write_costs(self, block, rows)


@scalar_kernel
def _write_costs(writer: RowWriter, block: Block, rows: Rows) -> None:
    move = rows.starts[block.first]
    for row in range(len(block.payoffs)):
        for mover in range(block.choices.shape[1]):
            count = as_int(block.choices[row, mover])
            # With the commonest count as a constant, the loops unroll.
            if count == 2:
                move = _add_costs(writer, block, row, mover, as_int(2), rows, move)
            elif count > 2:
                move = _add_costs(writer, block, row, mover, count, rows, move)
        rows.starts[block.first + row + 1] = move


@inlined
def _add_costs(
    writer: RowWriter, block: Block, row: int, mover: int, count: int, rows: Rows, move: int
) -> int:
    buffer = writer.buffer
    menu = listed_menu(block, row, mover, count, buffer)
    first = block.offsets[mover]
    writer.choice.costs(menu, buffer)
    for other in range(count - 1):
        option = other + (other >= menu.current)
        rows.targets[move + other] = block.targets[row, first + option]
        rows.costs[move + other] = buffer.costs[option]
    return move + count - 1


@scalar_kernel
def _write_factors(writer: OneReviserRows, block: Block, beta: float, rows: Rows) -> None:
    buffer = writer.buffer
    move = rows.starts[block.first]
    for row in range(len(block.payoffs)):
        stay_cost = math.inf
        stay_factor = 0.0
        for mover in range(block.choices.shape[1]):
            if block.copies[row, mover] == 0:
                continue
            menu = listed_menu(block, row, mover, as_int(block.choices[row, mover]), buffer)
            writer.choice.law(menu, beta, buffer)
            share = writer.clocks.listed_chance(block, row, mover)
            factor = log_factor = math.nan
            for option in range(menu.count):
                if option != menu.current and buffer.costs[option] < math.inf:
                    # Under most rules nearly all of a mover's options have one factor.
                    if buffer.factors[option] != factor or factor < _UNDERFLOW:
                        factor = buffer.factors[option]
                        log_factor = buffer.log_factor(option, share)
                    rows.log_factors[move] = log_factor
                    move += 1
            cost = buffer.costs[menu.current]
            least = min(stay_cost, cost)
            stay_factor *= boltzmann(stay_cost - least, beta)
            stay_factor += share * buffer.factors[menu.current] * boltzmann(cost - least, beta)
            stay_cost = least
        rows.stay(block.first + row, stay_cost, math.log(stay_factor), beta)


class PooledRows(RowWriter):
    copies: Floats
    targets: Ints

    def write(self, block: Block, row: int, beta: float, rows: Rows, move: int) -> int:
        buffer = self.buffer
        count = 1
        buffer.gains[0] = 0.0
        for mover in range(block.choices.shape[1]):
            first = block.offsets[mover]
            current = first + block.current[row, mover]
            for slot in range(first, first + block.choices[row, mover]):
                if slot != current:
                    buffer.gains[count] = block.payoffs[row, slot] - block.payoffs[row, current]
                    self.copies[count] = block.copies[row, mover]
                    self.targets[count] = block.targets[row, slot]
                    count += 1
        pooled_law(self.choice, count, self.copies, beta, buffer)
        for option in range(1, count):
            log_factor = buffer.log_factor(option, 1.0) if rows.wants_factors() else 0.0
            move = rows.put(move, self.targets[option], buffer.costs[option], log_factor)
        rows.stay(block.first + row, buffer.costs[0], math.log(buffer.factors[0]), beta)
        return move
