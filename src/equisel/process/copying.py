"""How an imitator chooses: by the weights of what it sees, or else by mutation."""

import math

from equisel.numerics.arrays import Floats
from equisel.numerics.random import Stream
from equisel.numerics.terms import add_terms
from equisel.numerics.ticks import Scale
from equisel.process.choice import Buffer, Choice, Menu, new_buffer


class LogBuffer(Buffer):
    """`gains` are log weights, as they were written. Factors may underflow, so keep their logs."""

    log_factors: Floats

    def top(self, count: int) -> float:
        top = -math.inf
        for option in range(count):
            top = max(top, self.gains[option])
        return top

    def menu(self, count: int, current: int, widest: int) -> Menu:
        top = self.top(count)
        if top == -math.inf:
            self.gains[current] = top = 0.0
        return Menu(self.gains, count, current, top, 0, widest, self.shortfalls)

    def log_factor(self, option: int, times: float) -> float:
        return math.log(times) + self.log_factors[option]


class Copying(Choice):
    """With probability eps the reviser mutates, uniformly. Else it follows the weights."""

    may_mutate_to_own: bool

    def buffer(self, options: int, scale: Scale) -> Buffer:
        return new_buffer(options, scale, LogBuffer)

    def log_mutant(self, menu: Menu, option: int, total: float) -> float:
        """The log chance that a mutant takes an option. `total` is the sum of the weights."""
        if self.may_mutate_to_own or menu.count == 1:
            return -math.log(menu.count)
        return -math.log(menu.count - 1) if option != menu.current else -math.inf

    def law(self, menu: Menu, beta: float, buffer: LogBuffer) -> None:  # type: ignore[override]
        total = 0.0
        for option in range(menu.count):
            total += math.exp(menu.gains[option] - menu.best)
        copies = -math.expm1(-beta) / total
        log_copies = math.log(copies) if copies > 0 else -math.inf
        for option in range(menu.count):
            copy_cost = 0.0 if menu.gains[option] > -math.inf else math.inf
            log_copy = log_copies + (menu.gains[option] - menu.best)
            log_mutant = self.log_mutant(menu, option, total)
            mutant_cost = 1.0 if log_mutant > -math.inf else math.inf
            cost, log_factor = add_terms(copy_cost, log_copy, mutant_cost, log_mutant, beta)
            buffer.costs[option] = cost
            buffer.factors[option] = math.exp(log_factor)
            buffer.log_factors[option] = log_factor

    def mutant(self, actions: int, own: int, copied: int, stream: Stream) -> int:
        """Draw the action of a reviser who mutates, and would otherwise have taken `copied`."""
        if self.may_mutate_to_own or actions == 1:
            return stream.below(actions)
        action = stream.below(actions - 1)
        return action + (action >= self.mutates_from(own, copied))

    def mutates_from(self, own: int, copied: int) -> int:
        return own


class Inheriting(Copying):
    """The reviser is replaced by a child, which mutates to an action other than its parent's."""

    def mutates_from(self, own: int, copied: int) -> int:
        return copied

    def log_mutant(self, menu: Menu, option: int, total: float) -> float:
        if menu.count == 1:
            return 0.0
        others = 0.0
        for other in range(menu.count):
            others += math.exp(menu.gains[other] - menu.best) if other != option else 0.0
        return math.log(others / total / (menu.count - 1)) if others > 0 else -math.inf


class BestBuffer(LogBuffer):
    """`gains` are scores in ticks. The best get equal weights, or the reviser's own gets all."""

    def menu(self, count: int, current: int, widest: int) -> Menu:
        top = self.top(count)
        stays = self.is_best(current, top)
        for option in range(count):
            is_taken = option == current if stays else self.is_best(option, top)
            self.gains[option] = 0.0 if is_taken else -math.inf
        return Menu(self.gains, count, current, 0.0, 0, widest, self.shortfalls)

    def is_best(self, option: int, top: float) -> bool:
        return self.gains[option] > -math.inf and self.gain(self.gains[option], top) == 0


class CopyingTheBest(Copying):
    def buffer(self, options: int, scale: Scale) -> Buffer:
        return new_buffer(options, scale, BestBuffer)

    def ignores_own_action(self) -> bool:
        return True
