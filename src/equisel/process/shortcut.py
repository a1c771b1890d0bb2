"""Stable states that were found without listing the chain."""

from functools import cached_property
from typing import Any

from equisel.errors import TooLargeError
from equisel.markov.chain import Chain
from equisel.markov.zero_noise.stability import Stability
from equisel.result import Result


class Shortcut(Result):
    """Whatever else a `Stability` has comes from the whole chain, which is listed if it fits."""

    chain: Chain

    @cached_property
    def _listed_in_full(self) -> Stability:
        return Stability(self.chain)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in vars(Stability):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        try:
            return getattr(self._listed_in_full, name)
        except TooLargeError as error:
            raise TooLargeError(f"`{name}` needs the whole chain, but {error}") from None
