"""The higher-order comparison: the cycles that rules share, with their heights side by side.

This is section VI-B of Jaleel and Shamma, "Path to Stochastic Stability".
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_count, format_label, format_table, paragraph, plural
from equisel.games.game import Game
from equisel.markov.contraction.nesting import Nesting
from equisel.markov.zero_noise.cycle import Cycle
from equisel.markov.zero_noise.hierarchy import Hierarchy, hierarchy
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.jit import kernel
from equisel.result import Result
from equisel.rules.game_chain import chain
from equisel.rules.names import Rules, parse_rules
from equisel.rules.rule import Rule

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 12
_MOST_IN_JSON = 1000


def shared_cycles(game: Game, rules: Rules = None) -> "SharedCycles":
    """The sets of states that are cycles under every rule, with their heights side by side.

    Parameters
    ----------
    game : Game
    rules : rule, name, or list of them, optional
        Log-linear and Metropolis by default.

    Returns
    -------
    SharedCycles

    References
    ----------
    H. Jaleel and J. S. Shamma, "Path to Stochastic Stability", section VI-B.

    Examples
    --------
    >>> es.shared_cycles(es.example("three-sensors")).identical
    True
    """
    chains = {rule: chain(game, rule) for rule in parse_rules(rules)}
    if len(chains) < 2:
        raise InputError("give at least two different rules, to find the cycles that they share")
    for rule, played in chains.items():
        if played.states is not game.listable().states:
            raise InputError(f"{rule.name} has memory, so its cycles are not sets of profiles")
    return SharedCycles(tuple(chains), tuple(map(hierarchy, chains.values())))


class SharedCycles(Result):
    """A sequence of shared cycles, single states included: tuples of one Cycle for each rule.

    Examples
    --------
    >>> shared = es.shared_cycles(es.example("three-sensors"))
    >>> [cycle.mixing_height for cycle in shared[-1]]
    [50.0, 50.0]
    """

    def __init__(self, rules: tuple[Rule, ...], hierarchies: tuple[Hierarchy, ...]) -> None:
        self.rules = rules
        self.hierarchies = hierarchies
        first, *others = (found.nesting for found in hierarchies)
        numbers = np.stack([np.arange(first.root + 1), *(_matches(first, one) for one in others)])
        numbers = numbers[:, (numbers >= 0).all(axis=0)]
        order = np.lexsort((first.earliest[numbers[0]], first.order[numbers[0]]))
        self._numbers = numbers[:, order]

    @property
    def exit_heights(self) -> Floats:
        """By rule, and then by shared cycle."""
        return self._heights("exit")

    @property
    def mixing_heights(self) -> Floats:
        return self._heights("mixing")

    def _heights(self, kind: str) -> Floats:
        pairs = zip((found.nesting for found in self.hierarchies), self._numbers, strict=True)
        return np.stack([one.scale.value(getattr(one, kind)[numbers]) for one, numbers in pairs])

    @property
    def identical(self) -> bool:
        """Whether the rules have all the same cycles, with the same heights."""
        are_all_shared = all(len(found) == len(self) for found in self.hierarchies)
        return are_all_shared and not self._differ().any()

    def _differ(self) -> Any:
        scales = [found.nesting.scale for found in self.hierarchies]
        tolerance = sum(scale.value(scale.tolerance) for scale in scales)
        heights = np.stack([self.exit_heights, self.mixing_heights])
        return (heights.max(axis=1) > heights.min(axis=1) + tolerance).any(axis=0)

    def __len__(self) -> int:
        return self._numbers.shape[1]

    def __getitem__(self, index: int) -> tuple[Cycle, ...]:
        return tuple(map(Cycle, self.hierarchies, self._numbers[:, index]))

    def __iter__(self) -> Iterator[tuple[Cycle, ...]]:
        return (self[index] for index in range(len(self)))

    def _deepest(self, count: int) -> Longs:
        """Positions of the deepest shared cycles that hold play under some rule, in order."""
        depths = self.exit_heights.max(axis=0)
        deepest = np.sort(np.argsort(-depths, kind="stable")[:count])
        return deepest[depths[deepest] > 0]

    def to_pandas(self) -> "pd.DataFrame":
        """One row for each shared cycle, with columns by rule."""
        import pandas as pd

        columns = {}
        heights = (self.exit_heights, self.mixing_heights)
        for rule, *values in zip(self.rules, self._numbers, *heights, strict=True):
            for name, column in zip(("cycle", "exit_height", "mixing_height"), values, strict=True):
                columns[rule.name, name] = column
        return pd.DataFrame(columns)

    def to_dict(self) -> dict[str, Any]:
        """`cycles` has the 1,000 deepest of those that are not left at no cost."""
        return {
            "rules": [rule.name for rule in self.rules],
            "cycle_counts": [len(found) for found in self.hierarchies],
            "shared_count": len(self),
            "identical": self.identical,
            "cycles": [[one.to_dict() for one in self[k]] for k in self._deepest(_MOST_IN_JSON)],
        }

    def __str__(self) -> str:
        names = [format_label(rule.name) for rule in self.rules]
        rows = [["exit / mixing height", *names]]
        for cycles in map(self.__getitem__, self._deepest(_SHOWN)):
            rows.append([cycles[0].format(), *(" / ".join(one.format_heights()) for one in cycles)])
        holding = int(np.count_nonzero(self.exit_heights.max(axis=0)))
        rest = f"\n  and {format_count(holding - _SHOWN)} shallower" * (holding > _SHOWN)
        return f"{paragraph(self._summary(names))}\n\n{format_table(rows)}{rest}"

    def _summary(self, names: list[str]) -> str:
        size = self.hierarchies[0].root.size
        opening = f"Besides the {plural(size, 'single state')}, the rules"
        if self.identical:
            return (
                f"{opening} have the same {plural(len(self) - size, 'cycle')}, and all heights "
                "agree. They can still differ in speed, and in which trap a given start falls into."
            )
        counts = ", ".join(
            f"{name} has {format_count(len(found) - size)}"
            for name, found in zip(names, self.hierarchies, strict=True)
        )
        text = (
            f"{opening} share {plural(len(self) - size, 'cycle')} ({counts}). Heights differ on "
            f"{format_count(int(self._differ().sum()))} of all {format_count(len(self))}."
        )
        if len({rule.counts_mistakes for rule in self.rules}) > 1:
            text += " Some of these heights count mistakes, and others payoff."
        return text


def _matches(one: Nesting, other: Nesting) -> Longs:
    """For each cycle of `one`, the cycle of `other` with the same states, or -1."""
    lowest, highest = np.full((2, one.root + 1), [[one.size], [0]], dtype=np.int32)
    lowest[: one.size] = highest[: one.size] = other.position[one.members]
    _widen(one.parent, lowest, highest)
    # A cycle of `other` is a range of its members, and no two are the same range.
    ranges = other.first.astype(np.int64) * one.size + other.end - 1
    wanted = lowest.astype(np.int64) * one.size + highest
    order = np.argsort(ranges)
    found = order[np.minimum(ranges[order].searchsorted(wanted), other.root)]
    same = (ranges[found] == wanted) & (highest - lowest + 1 == one.end - one.first)
    return np.where(same, found, -1)


@kernel
def _widen(parent: Ints, lowest: Ints, highest: Ints) -> None:
    for cycle in range(len(parent) - 1):
        lowest[parent[cycle]] = min(lowest[parent[cycle]], lowest[cycle])
        highest[parent[cycle]] = max(highest[parent[cycle]], highest[cycle])
