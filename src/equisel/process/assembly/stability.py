"""The stable states of self-assembly where its chain is too large to solve.

They are those with the fewest components (Fox and Shamma, 2009): one component fewer costs one
break at the cheapest, and one more costs two.
"""

from collections import Counter
from functools import cache, cached_property
from typing import Any

from equisel.errors import TooLargeError
from equisel.formatting import format_some, paragraph, plural
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.markov.zero_noise.unlisted import UnlistedStability
from equisel.process.assembly.target import Target

_MOST_LISTED = 10_000
_SHOWN = 4


class FewestComponents(UnlistedStability):
    """A stable state has `components` components, at most `most_incomplete` of them incomplete."""

    def __init__(self, chain: Chain, target: Target, atoms: int) -> None:
        self.chain = chain
        self._target = target
        self._missing = -atoms % len(target.nodes)
        self.components = -(-atoms // len(target.nodes))
        self.most_incomplete = min(self._missing, self.components)

    @property
    def stable(self) -> list[State]:
        if self._listed is None:
            raise TooLargeError(
                f"the stable states are all those with {plural(self.components, 'component')}, "
                "and they are too many to list"
            )
        return list(self._listed)

    @cached_property
    def _listed(self) -> list[State] | None:
        """Take the missing atoms off complete assemblies, one leaf at a time."""
        target = self._target
        leaves = cache(self._target.leaves)
        found = {frozenset({target.complete: self.components}.items())}
        for _ in range(self._missing):
            censuses = [Counter(dict(census)) for census in found]
            found = set()
            for census in censuses:
                for shape in census:
                    for leaf in leaves(shape):
                        after = census - Counter([shape]) + Counter([shape ^ 1 << leaf])
                        found.add(frozenset(after.items()))
                if len(found) > _MOST_LISTED:
                    return None
        return [target.state(dict(census)) for census in sorted(map(sorted, found))]

    def to_dict(self) -> dict[str, Any]:
        counts = {"components": self.components, "most_incomplete": self.most_incomplete}
        return {"stable": self._listed, **counts}

    def __str__(self) -> str:
        text = f"Stochastically stable: every state with {plural(self.components, 'component')}"
        if self._listed is not None:
            shown = map(self._target.format, self._listed[:_SHOWN])
            text += f", namely {format_some(shown, len(self._listed), '; ')}"
        incomplete = f"At most {self.most_incomplete:,}" if self.most_incomplete else "None"
        return paragraph(
            f"{text}. {incomplete} of the components can be incomplete. The chain is too large to "
            "solve, so this comes from Fox and Shamma's theorem that the fewest components win."
        )
