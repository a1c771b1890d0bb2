"""One choice among staying and the moves of all movers at once."""

from equisel.games.play import Play
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import inlined
from equisel.process.choice import Buffer, Choice


@inlined
def pool_gains(play: Play, buffer: Buffer, movers: Ints, actions: Ints) -> int:
    """List all the moves, and return how many. The gain of move k is the buffer's option k + 1."""
    count = 0
    buffer.gains[0] = 0.0
    for mover in range(play.movers()):
        if play.copies(mover) == 0:
            continue
        own = play.payoff(mover, as_int(play.action(mover)))
        for option in range(play.choices(mover)):
            action = as_int(play.choice(mover, option))
            if action != play.action(mover):
                movers[count] = mover
                actions[count] = action
                count += 1
                buffer.gains[count] = buffer.gain(play.payoff(mover, action), own)
    return count


@inlined
def pooled_law(choice: Choice, count: int, copies: Floats, beta: float, buffer: Buffer) -> None:
    """The law over `count` gains on the buffer. Option 0 is to stay, with gain 0.

    A move that `copies` players could each make weighs that many times as much.
    """
    choice.law(buffer.menu(count, 0, count), beta, buffer)
    total = 0.0
    for option in range(count):
        buffer.factors[option] *= copies[option]
        total += buffer.probability(option, beta)
    for option in range(count):
        buffer.factors[option] /= total
