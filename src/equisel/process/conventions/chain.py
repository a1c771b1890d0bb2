"""Adaptive play's chain, whose stable states need no list of its histories."""

from dataclasses import dataclass

import numpy as np

from equisel.errors import TooLargeError
from equisel.markov.zero_noise.stability import Stability, stability
from equisel.process.conventions.anchors import find_anchors
from equisel.process.conventions.bounds import ConventionBounds
from equisel.process.conventions.pairwise import pairwise_anchors
from equisel.process.conventions.replies import require_few_profiles
from equisel.process.memory_chain import MemoryChain

_QUICKLY_LISTED = 2**23


@dataclass(frozen=True, eq=False, repr=False)
class AdaptiveChain(MemoryChain):
    _memory: int
    _samples: tuple[int, ...]
    """By player, or by population."""

    def bounds(self) -> ConventionBounds:
        """Proved bounds on the resistances between conventions, whatever the chain's size."""
        tables = self.successors.tables
        require_few_profiles(tables)
        samples = np.repeat(self._samples, self.game.states.sizes).tolist()
        try:
            found = find_anchors(tables, self._memory, samples)
        except TooLargeError as unsearched:
            if len(samples) != 2 or tables.constrained:
                raise
            try:
                found = pairwise_anchors(tables, self._memory, samples)
            except TooLargeError as unpaired:
                raise TooLargeError(f"{unsearched}; {unpaired}") from None
        return ConventionBounds(self, self._memory, found)


@stability.register
def _stability(chain: AdaptiveChain) -> Stability:
    """The whole chain where that is quick, or where it fits and the bounds leave a gap."""
    if chain.most_moves() <= _QUICKLY_LISTED:
        return Stability(chain)
    try:
        chain.require_listable()
    except TooLargeError as unlisted:
        try:
            return chain.bounds()
        except TooLargeError as unbounded:
            raise TooLargeError(f"{unbounded}, and {unlisted}") from None
    try:
        bounds = chain.bounds()
    except TooLargeError:
        return Stability(chain)
    return bounds if bounds.exact else Stability(chain)
