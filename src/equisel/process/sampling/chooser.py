"""One reviser's choice, drawn quickly. The law is always the `Choice`'s own."""

from equisel.games.play import Play, widths
from equisel.numerics.intrinsics import as_int, unlikely
from equisel.numerics.memo import Memo, key_of, new_memo
from equisel.numerics.random import Stream
from equisel.numerics.record import Record
from equisel.numerics.terms import boltzmann
from equisel.numerics.ticks import Scale
from equisel.process.choice import Acceptance, Buffer, Choice, Menu, Weights, read_menu
from equisel.process.own_units import for_ticks

_SITUATIONS = 2**16
_AMOUNTS = 2**10
# With more options than this, pricing one proposal beats looking up the whole law.
_FEW_OPTIONS = 2


class Chooser(Record):
    """A mover's law is a row of `laws`: beta, the chance to move, and a threshold for each option.

    The thresholds add up the chances of the moves; staying has no width. A remembered row is the
    very row that would be worked out, so that no run depends on those before it.
    """

    choice: Choice
    buffer: Buffer
    laws: Memo
    amounts: Memo
    """Exponentials, by the cost or gain that they come from."""

    def prices_proposals(self) -> bool:
        return False

    def boltzmann(self, cost: float, beta: float) -> float:
        key = key_of(cost)
        slot = self.amounts.slot(key)
        if not self.amounts.holds(slot, key, beta):
            self.amounts.claim(slot, key, beta)
            self.amounts.rows[slot, 1] = boltzmann(cost, beta)
        return self.amounts.rows[slot, 1]

    def weigh(self, menu: Menu, beta: float) -> float:
        """Write each option's weight to the buffer's factors, and return their sum."""
        self.choice.law(menu, beta, self.buffer)
        for option in range(menu.count):
            self.buffer.factors[option] *= self.boltzmann(self.buffer.costs[option], beta)
        return 1.0

    def law(self, play: Play, mover: int, beta: float) -> int:
        """The row that holds the mover's law, until the next call."""
        key = as_int(play.situation(mover))
        laws = self.laws
        row = laws.nearby_slot(key)
        if unlikely(key < 0 or not laws.holds(row, key, beta)):
            laws.claim(row, key, beta)
            menu = read_menu(play, mover, self.buffer)
            share = 1 / self.weigh(menu, beta)
            moving = 0.0
            self.buffer.factors[menu.current] = 0.0
            for option in range(menu.count):
                self.buffer.factors[option] *= share
                moving += self.buffer.factors[option]
                laws.rows[row, 2 + option] = moving
            laws.rows[row, 1] = moving
        return row

    def moving(self, row: int) -> float:
        return self.laws.rows[row, 1]

    def action(self, play: Play, mover: int, row: int, draw: float) -> int:
        """The move at `draw`, which is below `moving(row)`."""
        option = as_int(self.laws.rows[row, 2] <= draw)
        for earlier in range(1, play.choices(mover) - 1):
            option += self.laws.rows[row, 2 + earlier] <= draw
        return as_int(play.choice(mover, option))

    def some_move(self, play: Play, mover: int, row: int, stream: Stream) -> int:
        """An action, given that the mover moves."""
        draw = stream.uniform() * self.moving(row)
        draw = draw if draw < self.moving(row) else 0.0
        return self.action(play, mover, row, draw)

    def pick(self, play: Play, mover: int, beta: float, draw: float, stream: Stream) -> int:
        """The action to move to, or -1 to stay. `draw` is uniform."""
        row = self.law(play, mover, beta)
        return self.action(play, mover, row, draw) if draw < self.moving(row) else -1


class WeightsChooser(Chooser):
    """Takes each exponential once, where `Weights.law` and a draw from it would take two."""

    choice: Weights

    def weigh(self, menu: Menu, beta: float) -> float:
        total = 0.0
        for option in range(menu.count):
            cost, factor = self.choice.weight(menu, option, beta)
            self.buffer.factors[option] = factor * self.boltzmann(cost, beta)
            total += self.buffer.factors[option]
        return total


class AcceptanceChooser(Chooser):
    """Prices only the option that is proposed. Its `amounts` are chances to accept a gain."""

    choice: Acceptance
    proposes: bool

    def prices_proposals(self) -> bool:
        return self.proposes

    def accepting(self, gain: float, beta: float) -> float:
        key = key_of(gain)
        slot = self.amounts.slot(key)
        if not self.amounts.holds(slot, key, beta):
            self.amounts.claim(slot, key, beta)
            cost, factor = self.choice.acceptance(gain, beta)
            self.amounts.rows[slot, 1] = factor * boltzmann(cost, beta)
        return self.amounts.rows[slot, 1]

    def weigh(self, menu: Menu, beta: float) -> float:
        for option in range(menu.count):
            self.buffer.factors[option] = self.accepting(menu.gains[option], beta)
        return float(menu.widest)

    def pick(self, play: Play, mover: int, beta: float, draw: float, stream: Stream) -> int:
        if not self.proposes:
            row = self.law(play, mover, beta)
            return self.action(play, mover, row, draw) if draw < self.moving(row) else -1
        option = stream.below(as_int(play.most_choices(mover)))
        own = as_int(play.action(mover))
        action = as_int(play.choice(mover, option)) if option < play.choices(mover) else own
        if action == own:
            return -1
        gain = self.buffer.gain(play.payoff(mover, action), play.payoff(mover, own))
        return action if draw < self.accepting(gain, beta) else -1


def new_chooser(play: Play, choice: Choice, scale: Scale, options: int = 0) -> Chooser:
    """`options` is the longest menu, where that is not one mover's."""
    widest = int(widths(play).max())
    remembers = type(play).situation is not Play.situation
    laws = new_memo(widest + 1, _SITUATIONS if remembers and not options else 2)
    parts = (choice.buffer(options or widest, scale), laws, new_memo(1, _AMOUNTS))
    choice = for_ticks(choice, scale)
    if isinstance(choice, Weights) and type(choice).law is Weights.law:
        return WeightsChooser(choice, *parts)
    if isinstance(choice, Acceptance) and type(choice).law is Acceptance.law and not options:
        return AcceptanceChooser(choice, *parts, widest > _FEW_OPTIONS or not remembers)
    return Chooser(choice, *parts)
