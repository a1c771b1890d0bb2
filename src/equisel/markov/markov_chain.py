"""A Markov chain at one noise level."""

from typing import Any, Self

from equisel.markov.states import StateSpace
from equisel.numerics.arrays import Floats, Ints, Longs


class MarkovChain:
    """Transition probabilities, held as logarithms so that underflow removes no edge.

    The moves out of state x are `starts[x]:starts[x + 1]` of `targets` and `log_moves`. None leads
    to x itself, and no target appears twice; `log_stay[x]` is the chance of staying.
    """

    states: StateSpace
    starts: Longs
    targets: Ints
    log_moves: Floats
    log_stay: Floats

    def __init__(self, matrix: Any, states: Any = None) -> None:
        raise NotImplementedError

    @classmethod
    def from_logs(
        cls, states: StateSpace, starts: Longs, targets: Ints, log_moves: Floats, log_stay: Floats
    ) -> Self:
        """A chain on arrays that already keep the invariants above. They are not copied."""
        chain = cls.__new__(cls)
        chain.states, chain.starts, chain.targets = states, starts, targets
        chain.log_moves, chain.log_stay = log_moves, log_stay
        return chain
