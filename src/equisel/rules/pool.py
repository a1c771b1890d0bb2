"""One choice among staying and the moves of all movers at once."""

from equisel.numerics.arrays import Floats
from equisel.numerics.jit import inlined
from equisel.rules.choice import Choice, Slate


@inlined
def pooled_law(choice: Choice, count: int, copies: Floats, beta: float, slate: Slate) -> None:
    """The law over `count` gains on the slate. Option 0 is to stay, with gain 0.

    A move that `copies` players could each make weighs that many times as much.
    """
    choice.law(slate.menu(count, 0, count), beta, slate)
    total = 0.0
    for option in range(count):
        slate.factors[option] *= copies[option]
        total += slate.probability(option, beta)
    for option in range(count):
        slate.factors[option] /= total
