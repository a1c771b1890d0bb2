"""Selection in one population, and its limit of rare mutations (Fudenberg and Imhof, 2006).

Each mutant is lost or takes over long before the next. So play moves among the conventions alone,
with chances in proportion to those of fixation.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.formatting import format_count, format_label, format_log, format_table, paragraph
from equisel.markov.finite_noise.stationary import stationary
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import LabelledStates, State, StateSpace
from equisel.markov.values import StateValues
from equisel.markov.zero_noise.stability import stability
from equisel.markov.zero_noise.unlisted import UnlistedStability
from equisel.numerics.arrays import Floats
from equisel.process.imitation_chain import ImitationChain
from equisel.process.selection.invasion import LogGain, convention, log_chances

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 8
_MOST_STATES_HELD = 2**20
_MASS = "limiting mass"


@dataclass(frozen=True, eq=False, repr=False)
class SelectionChain(ImitationChain):
    log_gain: LogGain

    @cached_property
    def log_fixation(self) -> Floats:
        """By [invader, resident]."""
        return log_chances(self.game, self.log_gain)


class RareMutations(UnlistedStability):
    """The limit of rare mutations in a population, found from the chances of fixation.

    Attributes
    ----------
    masses : StateValues
        By action: the share of time in which all play it.
    distribution : StateValues
        The same by state. Past 2**20 states it lists only the stable ones, and gives 0 for others.
    """

    chain: SelectionChain

    def __init__(self, chain: SelectionChain) -> None:
        super().__init__(chain)
        labels = chain.game.states.labels[0]
        self._logs = _log_masses(chain.log_fixation, labels)
        self.masses = StateValues(labels, logs=self._logs, name=_MASS)

    @property
    def stable(self) -> list[State]:
        return [convention(self.chain.game, action) for action in reversed(range(len(self._logs)))]

    @property
    def full_stable(self) -> list[State]:
        return self.stable

    @property
    def classes(self) -> list[list[State]]:
        return [[state] for state in self.stable]

    @cached_property
    def distribution(self) -> StateValues:
        states = self.chain.states
        if states.size > _MOST_STATES_HELD:
            return _Concentrated(states, self.stable, 0.0, logs=self._logs[::-1])
        logs = np.full(states.size, -math.inf)
        logs[list(map(states.index, self.stable))] = self._logs[::-1]
        return StateValues(states, logs=logs, name=_MASS, reading="sum")

    def to_pandas(self) -> "pd.DataFrame":
        """The mass of each action."""
        return self.masses.to_pandas().rename_axis("action")

    def to_dict(self) -> dict[str, Any]:
        return {
            "stable": self.stable,
            "actions": self.masses.states.take(np.arange(len(self._logs))[::-1]),
            "masses": np.exp(self._logs[::-1]).tolist(),
            "log_masses": self._logs[::-1].tolist(),
        }

    def __str__(self) -> str:
        count = len(self._logs)
        if count == 1:
            return f"Stochastically stable: {self.stable[0]}, the only state."
        order = np.argsort(-self._logs.round(12), kind="stable")[:_SHOWN]
        shares = map(format_log, self._logs[order].tolist())
        labels = map(format_label, self.masses.states.take(order))
        rows = [("all play", "share of time"), *zip(labels, shares, strict=True)]
        rest = f"\n  and {format_count(count - _SHOWN)} more" * (count > _SHOWN)
        opening = (
            f"Stochastically stable: the {format_count(count)} states in which all play alike. "
            "As mutations become rare, play divides its time among them:"
        )
        reason = (
            "One mutant can take over any of these states, so none is dearer to leave than "
            "another. The shares follow from the chance that it does."
        )
        return f"{paragraph(opening)}\n{format_table(rows)}{rest}\n\n{paragraph(reason)}"


stability.register(SelectionChain, RareMutations)


def _log_masses(log_fixation: Floats, labels: StateSpace) -> Floats:
    """The stationary law of the chain that tries an action at random, which fixes or not."""
    count = labels.size
    is_move = ~np.eye(count, dtype=np.bool_)
    log_moves = log_fixation.T[is_move] - math.log(count)
    # Staying has probability 1 / count at least, so this subtraction loses no digits.
    log_stay = np.log1p(-np.exp(log_moves).reshape(count, count - 1).sum(axis=1))
    starts = np.arange(count + 1) * (count - 1)
    targets = np.nonzero(is_move)[1].astype(np.int32)
    P = MarkovChain.from_logs(labels, starts, targets, log_moves, log_stay)
    return np.array(stationary(P).log)


class _Concentrated(StateValues):
    """Values on a few states of a space too large to list. All the rest have one value."""

    def __init__(
        self,
        space: StateSpace,
        few: list[State],
        elsewhere: float,
        *,
        values: Floats | None = None,
        logs: Floats | None = None,
    ) -> None:
        name = _MASS if values is None else f"log {_MASS}"
        super().__init__(LabelledStates(few), values=values, logs=logs, name=name)
        self._space = space
        self._elsewhere = elsewhere

    @cached_property
    def log(self) -> StateValues:
        return _Concentrated(self._space, list(self.states), -math.inf, values=self._given_logs)

    def __getitem__(self, state: State) -> float:
        known = self._space.encode(state)  # type: ignore[attr-defined]
        state = tuple(known.tolist())
        return super().__getitem__(state) if state in self.states else self._elsewhere
