"""What `until=` may say, and the goal that it sets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_label, format_number, plural
from equisel.games.space import Numbering
from equisel.markov.states import State, StateSpace
from equisel.numerics.arrays import Bools, Ints
from equisel.numerics.limits import MOST_STATES
from equisel.numerics.ticks import RELATIVE_TOLERANCE
from equisel.process.choice import new_buffer
from equisel.simulation.goals import LOCAL, NASH, NO_EQUILIBRIUM, AdoptionGoal, GameGoal, Goal
from equisel.simulation.models import GameModel, MatrixModel, Model, ProcessModel

_FEW_TARGETS = 8
_QUICK_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Stopping:
    name: str = ""
    """Empty where runs do not stop early."""
    equilibrium: int = NO_EQUILIBRIUM
    level: float = math.inf
    mask: Bools = field(default_factory=lambda: np.zeros(0, np.bool_))
    targets: Ints = field(default_factory=lambda: np.zeros((0, 0), np.int32))
    is_attained: bool = False
    """Whether some state within reach of the start is known to have that level."""
    adopters: int = 0
    adopted: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    """By mover: the action that so many must take, or -1 where it has none such."""

    def goal(self, model: Model, numbering: Numbering) -> Goal:
        differences = np.zeros(len(self.targets), np.int64)
        parts = (bool(self.name), self.level, numbering, self.mask, self.targets, differences)
        if not isinstance(model, GameModel):
            return Goal(*parts)
        if self.adopters:
            movers = 1 if model.dynamics().moves_singly() else model.game.states.players
            lacking = np.zeros(1, np.int64)
            return AdoptionGoal(*parts, self.adopted, self.adopters, movers, lacking)
        buffer = new_buffer(1, model.game.scale)
        return GameGoal(*parts, self.equilibrium, buffer, np.zeros(2, np.int64))


def read_until(until: Any, model: Model, start: State = None) -> Stopping:
    if until is None:
        return Stopping()
    if isinstance(until, Mapping) and "welfare" in until:
        return _at_welfare(until, model)
    if isinstance(until, Mapping) and "share" in until:
        return _at_share(until, model)
    if callable(until):
        raise InputError("until cannot be a function; give the states that it would accept")
    if isinstance(until, str) and isinstance(model, GameModel):
        if until == "nash":
            return Stopping("a Nash equilibrium", NASH)
        if until == "local":
            return Stopping("a state in which no allowed move gains", LOCAL)
        if until == "optimum":
            return _at_optimum(model, start)
        raise InputError(
            f"until must be 'nash', 'local', 'optimum', states or a welfare level, not {until!r}"
        )
    needs_game = isinstance(until, str) and until in ("nash", "local", "optimum")
    if needs_game and (model.states is None or until not in model.states):
        raise InputError(f"until={until!r} needs a game; for a chain, give the states")
    return _at_states(until, model)


def _at_optimum(model: GameModel, start: State) -> Stopping:
    from equisel.optimisation.optimum import optimum, reachable

    game = model.game
    is_confined = reachable(game, start) is not None
    if is_confined or game.listing_seconds() > _QUICK_SECONDS:
        best = optimum(game, start=start)
        if best.proved:
            name = "the best state within reach" if is_confined else "an optimum"
            goal = _at_welfare({"welfare": best.value}, model)
            return replace(goal, name=name, is_attained=True)
        if is_confined or game.states.size > MOST_STATES:
            raise TooLargeError(
                f"no optimum is proved: the best welfare found is {best.value!r}. Stop at that "
                f"with until={{'welfare': {best.value!r}}} (--until welfare={best.value!r})"
            )
    return Stopping("an optimum", mask=game.optimum_mask())


def _at_welfare(until: Mapping[str, Any], model: Model) -> Stopping:
    level = until["welfare"]
    scale = model.welfare_scale
    try:
        is_finite = isinstance(level, Real) and math.isfinite(level)
    except OverflowError:
        is_finite = False
    if len(until) > 1 or not is_finite:
        raise InputError(f"a welfare level is one finite number, as in {{'welfare': 3}}: {until!r}")
    if isinstance(model, MatrixModel):
        raise InputError("a chain has no welfare to stop at; give the states")
    ticks = float(level) / float(scale.unit)
    slack = max(scale.tolerance, RELATIVE_TOLERANCE * abs(ticks))
    slack = min(slack, 0.25) if scale.exact else slack
    return Stopping(f"a welfare of {format_number(float(level), 12)}", level=ticks - slack)


def _at_share(until: Mapping[str, object], model: Model) -> Stopping:
    if not isinstance(model, GameModel):
        raise InputError("a chain has no players to count; give the states")
    states = model.game.states
    share = until["share"]
    if until.keys() != {"share", "action"} or not (
        isinstance(share, Real) and 0 < float(share) <= 1
    ):
        raise InputError(
            "a share of adopters is above 0 and at most 1, with their action, as in "
            f"{{'share': 0.9, 'action': 'B'}}: {until!r:.60}"
        )
    action = until["action"]
    actions = np.array(states.map_labels(lambda labels: _find(labels, action)), np.int32)
    needed = math.ceil(float(share) * states.players * (1 - RELATIVE_TOLERANCE))
    if (able := int(states.sizes[actions >= 0].sum())) < needed:
        raise InputError(f"that share is {needed:,} players, and {able:,} have {action!r:.40}")
    name = f"a share of {format_number(float(share))} on {format_label(action)}"
    return Stopping(name, adopted=states.by_mover(actions), adopters=needed)


def _find(labels: StateSpace, action: object) -> int:
    """On a command line an action is text, whatever the labels are."""
    index = labels.find(action)
    if index is None and isinstance(action, str):
        index = next((k for k, label in enumerate(labels) if format_label(label) == action), None)
    return -1 if index is None else index


def _at_states(until: Any, model: Model) -> Stopping:
    states = model.states
    is_mask = isinstance(until, np.ndarray) and until.dtype == np.bool_
    listed = [] if is_mask else _listed(until, model)
    if not (until.any() if is_mask else listed):
        raise InputError("until names no state, so no run could stop")
    if is_mask and states is None:
        raise InputError("the states of this process are not numbered, so a mask cannot name them")
    count = int(until.sum()) if is_mask else len(listed)
    # The states are checked here, before one of them is spelled.
    if states is not None and (is_mask or states.projection is not None):
        goal = Stopping(mask=states.mask(until))
    elif states is not None and count > _FEW_TARGETS and states.size <= MOST_STATES:
        goal = Stopping(mask=states.mask(listed))
    else:
        goal = Stopping(targets=np.array([model.space.encode(state) for state in listed], np.int32))
    name = (
        f"one of {plural(count, 'state')}"
        if count > 1 or is_mask
        else model.space.format(listed[0])
    )
    return replace(goal, name=name if 0 < len(name) <= 60 else "the given state")


def _listed(until: Any, model: Model) -> list[Any]:
    if not isinstance(model, ProcessModel):
        assert model.states is not None
        return model.states.listed(until)
    return list(until) if isinstance(until, list | set | frozenset) else [until]
