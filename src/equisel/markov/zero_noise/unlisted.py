"""The base of every result of `stability` that is found without listing the chain."""

from functools import cached_property

from equisel.errors import TooLargeError
from equisel.markov.chain import Chain
from equisel.markov.contraction.nesting import Nesting
from equisel.markov.zero_noise.stability import Stability


class UnlistedStability(Stability):
    """Found by a theorem or by bounds. What those do not give comes from the chain, if it fits."""

    is_listed = False

    def __init__(self, chain: Chain) -> None:
        self.chain = chain

    @cached_property
    def nesting(self) -> Nesting:  # type: ignore[override]
        try:
            return self.chain.nesting
        except TooLargeError as error:
            raise TooLargeError(f"{self._why_list()}, but {error}") from None

    def _why_list(self) -> str:
        return "the stable states were found without listing, and this needs the whole chain"
