"""What bounds on the resistances say about adaptive play's stable conventions."""

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_count, format_number, format_table, paragraph
from equisel.markov.chain import Chain
from equisel.markov.states import LabelledStates, State
from equisel.markov.values import StateValues
from equisel.markov.zero_noise.class_tree import ClassTree
from equisel.markov.zero_noise.stability import Stability
from equisel.markov.zero_noise.unlisted import UnlistedStability
from equisel.numerics.arrays import Bools, Floats
from equisel.numerics.ticks import Scale
from equisel.process.conventions.anchors import Anchors
from equisel.process.memory_chain import MemoryChain

if TYPE_CHECKING:
    import pandas as pd

_NO_PATH = 2.0**40
_MOST_COLUMNS = 6


class ConventionBounds(UnlistedStability):
    """Proved bounds on resistances and stochastic potentials, counted in mistakes.

    A convention is a profile that noiseless play never leaves. A cycle in which play may end
    instead goes by one of its profiles, and `classes` has the others.

    Examples
    --------
    >>> s = es.stability(es.chain(es.example("adaptive-play"), es.rules.AdaptivePlay(24, 8)))
    >>> s.exact, s.potential["A", "A"], s.tree(("B", "B"))
    (True, 10.0, {('A', 'A'): ('B', 'B'), ('C', 'C'): ('B', 'B')})
    """

    def __init__(self, chain: MemoryChain, memory: int, found: Anchors) -> None:
        tables = chain.successors.tables
        super().__init__(chain)
        self._memory = memory
        self._require_listable = chain.require_listable
        self._states = chain.game.states
        self._state_of = tables.state_of
        self._found = found
        count = len(found.profiles)
        self._least = np.zeros(count)
        self._most = np.full(count, np.inf)
        if found.complete:
            self._least = _potentials(found.lower)
            self._most = _potentials(found.upper)
        possible = self._least <= self._most.min(initial=np.inf)
        rivals = np.where(np.eye(count), np.inf, self._least).min(axis=1, initial=np.inf)
        certain = (self._most <= rivals) & (self._most < np.inf)
        if found.dominant.any():
            possible = certain = found.dominant
        if found.complete or found.dominant.any():
            self._sure = found.played[certain].any(axis=0) | found.played[possible].all(axis=0)
            self._open = found.playable[possible].any(axis=0) & found.lasting
        else:
            self._sure = np.zeros_like(found.lasting)
            self._open = found.lasting

    @property
    def decided(self) -> bool:
        """Whether the bounds settle which profiles are stable."""
        return bool((self._sure == self._open).all())

    @property
    def exact(self) -> bool:
        """Whether they also meet, on every resistance and potential."""
        found = self._found
        return self.decided and found.complete and bool((found.lower == found.upper).all())

    @property
    def stable(self) -> list[State]:
        """The stable profiles. Raises TooLargeError unless they are `decided`."""
        if not self.decided:
            raise TooLargeError(
                f"the histories are too many to list, and {self._doubt()}; "
                "see `candidates`, shorten the memory and the sample, or use simulate"
            )
        return self.candidates

    @property
    def candidates(self) -> list[State]:
        """The profiles that the bounds do not rule out."""
        return self._profiles(self._open)

    @property
    def conventions(self) -> list[State]:
        return self._profiles(self._found.profiles[self._found.is_convention])

    @property
    def classes(self) -> list[list[State]]:
        """For each place where noiseless play was found to end, the profiles seen there."""
        return [self._profiles(played) for played in self._found.played]

    def resistance_bounds(self, x: State, y: State) -> tuple[float, float]:
        """The least and the most that the cheapest path from x to y can cost."""
        pair = self._place(x), self._place(y)
        return float(self._found.lower[pair]), float(self._found.upper[pair])

    def resistance(self, x: State, y: State) -> float:
        """The fewest mistakes from x to y. Raises TooLargeError unless the bounds meet."""
        low, high = self.resistance_bounds(x, y)
        if low < high:
            raise TooLargeError(
                f"the histories are too many to list, and this resistance is only known to be "
                f"{_format_range(low, high)}; use resistance_bounds"
            )
        return low

    def resistance_fraction(self, x: State, y: State) -> Fraction | None:
        return Scale().fraction(self.resistance(x, y))

    def potential_fraction(self, x: State) -> Fraction | None:
        return Scale().fraction(self.potential[x])

    def class_tree(self, x: State | None = None) -> ClassTree:
        """From the bounds, if they meet on the root's potential: then they do on each edge."""
        if self._found.complete and (x is not None or self.decided):
            root = int(self._most.argmin()) if x is None else self._place(x)
            if self._least[root] == self._most[root] and self._found.is_convention.all():
                labels = list(map(self._states.format, self._names()))
                return ClassTree(self.classes, labels, self._found.upper, Scale(), root)
        return super().class_tree(x)

    def potential_bounds(self, x: State) -> tuple[float, float]:
        place = self._place(x)
        return float(self._least[place]), float(self._most[place])

    @cached_property
    def potential(self) -> StateValues:
        """By profile, as ever, if the chain fits. Past that, of the conventions, if `exact`."""
        return super().potential if self._needs_listing else self._of_conventions("potential")

    @cached_property
    def height(self) -> StateValues:
        return super().height if self._needs_listing else self._of_conventions("height")

    def tree(self, x: State) -> dict[State, State]:
        """On full states if the chain fits. Past that, on the conventions, if `exact`."""
        if self._needs_listing:
            return super().tree(x)
        names = self._names()
        tree = self._between_conventions.tree(self._place(x))
        return {names[source]: names[target] for source, target in tree.items()}

    @cached_property
    def _needs_listing(self) -> bool:
        try:
            self._require_listable()
        except TooLargeError:
            return not self.exact
        return True

    @cached_property
    def _between_conventions(self) -> Stability:
        return Stability(Chain.from_costs(self._found.lower))

    def _of_conventions(self, name: str) -> StateValues:
        values = np.asarray(getattr(self._between_conventions, name))
        states = LabelledStates(self._names())
        return StateValues(states, values=values, name=f"{name} of the convention")

    def _why_list(self) -> str:
        if self.exact:
            return "the bounds give potentials and trees, and this needs the whole chain"
        return "the bounds leave a gap (see potential_bounds), so this needs the whole chain"

    def _place(self, state: State) -> int:
        if isinstance(state, list) and state in self.classes:
            return self.classes.index(state)
        inside = self._state_of == self._states.index(state)
        places = np.flatnonzero(self._found.played[:, inside].any(axis=1))
        own = np.flatnonzero(inside[self._found.profiles])
        if not len(places) or not (len(own) or self._found.complete):
            raise InputError(
                f"there are bounds only where noiseless play ends, and {state!r:.60} is no such "
                f"place; the conventions are {self.conventions!r:.200}"
            )
        if not len(own):
            name = self._states[int(self._state_of[self._found.profiles[places[0]]])]
            raise InputError(f"{state!r:.60} is part of a cycle, which goes by {name!r:.60}")
        return int(own[0])

    def _profiles(self, profiles: Any) -> list[State]:
        return self._states.take(np.unique(self._state_of[profiles]))

    def _format(self, profiles: Bools) -> str:
        return self._states.format_indices(np.unique(self._state_of[profiles]), 6)

    def _doubt(self) -> str:
        if not self._found.complete:
            return (
                "with so large a share of the memory sampled, the bounds cannot rule out other "
                "places where noiseless play ends"
            )
        return f"the bounds do not decide on {self._format(self._open & ~self._sure)}"

    def _names(self) -> list[State]:
        return self._states.take(self._state_of[self._found.profiles])

    def to_pandas(self) -> "pd.DataFrame":
        """The bounds on each resistance."""
        import pandas as pd

        return pd.DataFrame(self._resistances(), columns=["from", "to", "lower", "upper"])

    def _resistances(self) -> list[dict[str, Any]]:
        names = self._names()
        found = self._found
        return [
            {"from": names[x], "to": names[y], "lower": low, "upper": float(found.upper[x, y])}
            for x, row in enumerate(found.lower.tolist())
            for y, low in enumerate(row)
            if x != y
        ]

    def to_dict(self) -> dict[str, Any]:
        about = zip(self.classes, self._least.tolist(), self._most.tolist(), strict=True)
        return {
            "stable": self.candidates if self.decided else None,
            "decided": self.decided,
            "exact": self.exact,
            "candidates": self.candidates,
            "conventions": self.conventions,
            "classes": [{"states": states, "potential_bounds": ends} for states, *ends in about],
            "resistances": self._resistances(),
        }

    def __str__(self) -> str:
        answer = f"Stochastically stable: {self._format(self._open)}."
        if not self.decided:
            answer = f"The stable set is not known: {self._doubt()}."
            answer += f" Certainly stable: {self._format(self._sure)}." * bool(self._sure.any())
        elif not self._found.complete:
            answer += " It is harder to leave than to reach from any history."
        histories = f"{len(self._state_of):,}^{format_count(self._memory)}"
        method = f"The {histories} histories were not listed. "
        if len(self._least) == 1 and self._found.complete:
            method += "Even without noise, play ends there from every start." * self.decided
        elif len(self._least) > 1:
            method += (
                "Each resistance, the fewest mistakes from one convention to another, lies between "
                "a lower bound from players who forget nothing and the cost of a path that was "
                "found." + " The bounds meet, so these values are exact." * self.exact
            )
            return f"{paragraph(answer)}\n\n{paragraph(method)}\n{self._table()}"
        return f"{paragraph(answer)}\n\n{paragraph(method)}"

    def _table(self) -> str:
        found = self._found
        count = len(self._least)
        columns = range(count if count <= _MOST_COLUMNS else 0)
        rows = [["", "convention", "potential", *(f"to {y + 1}" for y in columns)]]
        for x, name in enumerate(map(self._states.format, self._names())):
            costs = (_format_range(found.lower[x, y], found.upper[x, y]) for y in columns)
            label = name if found.is_convention[x] else f"the cycle through {name}"
            potential = (
                _format_range(self._least[x], self._most[x]) if found.complete else "unknown"
            )
            rows.append([str(x + 1), label, potential, *costs])
        return format_table(rows, left=2)


def _potentials(resistances: Floats) -> Floats:
    """The cost of the cheapest tree into each anchor, which no resistance lowers by rising."""
    costs = np.asarray(Stability(Chain.from_costs(resistances.clip(max=_NO_PATH))).potential)
    return np.where(costs < _NO_PATH, costs, np.inf)


def _format_range(low: float, high: float) -> str:
    if high == np.inf:
        return f"at least {format_number(low, 15)}"
    return format_number(low, 15) + f" to {format_number(high, 15)}" * bool(high > low)
