"""A game whose welfare is an objective apart from its players' payoffs."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from equisel.errors import InputError
from equisel.formatting import plural
from equisel.games.callback import Call, UserFunction
from equisel.games.deviations import DeviationTable
from equisel.games.game import Game
from equisel.games.lumping import common_kinds
from equisel.games.play import Play
from equisel.games.potential import Witness
from equisel.games.space import GameSpace
from equisel.games.structure import Objective, Structure
from equisel.games.wrapped import SameMovesPlay
from equisel.games.wrapped_game import WrappedGame
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.ticks import UNSETTLED, Scale


class ObjectivePlay(SameMovesPlay):
    """`objective` is a run of another game, which makes the same moves on a state of its own."""

    objective: Play

    def move(self, mover: int, action: int) -> None:
        self.inner.move(mover, action)
        self.objective.move(mover, action)

    def reset(self) -> None:
        for entry in range(len(self.state)):
            self.objective.state[entry] = self.state[entry]
        self.inner.reset()
        self.objective.reset()

    def welfare(self) -> float:
        return self.objective.welfare()

    def sums_payoffs(self) -> bool:
        return self.objective.sums_payoffs()


class KeyedObjectivePlay(ObjectivePlay):
    def situation(self, mover: int) -> int:
        return self.inner.situation(mover)


class CalledObjective(Play):
    """Only a welfare. Its state is that of the game which it judges, and it moves nothing."""

    call: Call

    def move(self, mover: int, action: int) -> None:
        pass

    def welfare(self) -> float:
        self.call.follow(self.state)
        return self.call.value(0)


@dataclass(frozen=True, eq=False, repr=False)
class ObjectiveGame(WrappedGame):
    """What `Game.with_welfare` gives."""

    objective: Game | UserFunction

    def play(self) -> Play:
        inner = self.base.play()
        if isinstance(self.objective, Game):
            objective = self.objective.play()
        else:
            objective = CalledObjective(inner.state, inner.shape, self.objective.call())
        kind = ObjectivePlay if type(inner).situation is Play.situation else KeyedObjectivePlay
        return kind(inner.state, inner.shape, inner, objective)

    @property
    def welfare_scale(self) -> Scale:
        return self.objective.welfare_scale if isinstance(self.objective, Game) else UNSETTLED

    def player_kinds(self) -> Longs | None:
        kinds = self.objective.player_kinds() if isinstance(self.objective, Game) else None
        return common_kinds(self.base.player_kinds(), kinds)

    def payoff_seconds(self) -> float:
        """With a share of the objective's work, which follows every move."""
        if isinstance(self.objective, Game):
            return self.base.payoff_seconds() + self.objective.payoff_seconds()
        return self.base.payoff_seconds() + self.objective.seconds()

    def structure(self, of: Objective) -> Structure | None:
        source = self.objective if of == "welfare" else self.base
        return source.structure(of) if isinstance(source, Game) else None

    def tick_range(self, of: Objective) -> tuple[float, float]:
        source = self.objective if of == "welfare" else self.base
        return source.tick_range(of) if isinstance(source, Game) else (-math.inf, math.inf)

    def own_maximisers(self, of: Objective) -> tuple[Ints, bool] | None:
        source = self.objective if of == "welfare" else self.base
        return source.own_maximisers(of) if isinstance(source, Game) else None

    def optima(self) -> list[State]:
        if not isinstance(self.objective, Game):
            return super().optima()
        vectors = list(map(self.objective.states.encode, self.objective.optima()))
        return self.states.decode(vectors)

    # What follows from payoffs alone is the base game's, and so never calls the objective.

    def payoffs(self, profile: State) -> tuple[float, ...]:
        return self.base.payoffs(profile)

    def potential(self, profile: State) -> float:
        return self.base.potential(profile)

    def knows_potential(self) -> bool:
        return self.base.knows_potential()

    def potential_witness(self) -> Witness | None:
        return self.base.potential_witness()

    def potential_ticks(self) -> Floats | None:
        return self.base.potential_ticks()

    def payoff_ticks(self) -> tuple[Floats, Scale]:
        return self.base.payoff_ticks()

    @cached_property
    def deviations(self) -> DeviationTable:
        return self.base.deviations


def with_objective(game: Game, objective: Game | Callable[[Longs], float]) -> Game:
    judge: Game | UserFunction
    if isinstance(objective, Game):
        judge = objective.unconstrained()
        names = game.unconstrained().player_names(), judge.player_names()
        _require_same_states(game.states, judge.states, *names)
    elif callable(objective):
        judge = UserFunction(objective, game.states, by_player=False)
    else:
        raise InputError(
            f"an objective is a function of the profile, or a game, not {objective!r:.60}"
        )
    base = game.base if isinstance(game, ObjectiveGame) else game
    return replace(ObjectiveGame.around(base, judge), title=game.title, start=game.start)


def _require_same_states(
    ours: GameSpace, theirs: GameSpace, nodes: list[Hashable], others: list[Hashable]
) -> None:
    """An objective whose actions have no labels is matched to the game's by position."""
    mismatch = "the objective must have the game's states, but"
    if ours.is_lumped != theirs.is_lumped:
        raise InputError(f"{mismatch} only one of the two is a population")
    if ours.players != theirs.players:
        raise InputError(
            f"{mismatch} it has {plural(theirs.players, 'player')}, and the game {ours.players:,}"
        )
    if not np.array_equal(ours.sizes, theirs.sizes):
        raise InputError(f"{mismatch} its populations have other sizes")
    if nodes != others and set(nodes) == set(others):
        raise InputError(
            f"{mismatch} its graph has the nodes in another order: {others[:8]!r:.60}, "
            f"and not {nodes[:8]!r:.60}"
        )
    seen = set()
    for player, (one, other) in enumerate(zip(ours.labels, theirs.labels, strict=False)):
        if one is other or (id(one), id(other)) in seen:
            continue
        seen.add((id(one), id(other)))
        if one.size != other.size or list(other) not in (list(one), list(range(one.size))):
            raise InputError(
                f"{mismatch} player {player} has the actions {other[:8]!r:.60} in it, "
                f"and {one[:8]!r:.60} in the game"
            )
