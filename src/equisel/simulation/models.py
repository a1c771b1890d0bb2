"""The three things that can be simulated: a game with a rule, a process, and any other chain."""

import math
from functools import cached_property
from typing import Any, cast

import numpy as np

from equisel.errors import InputError
from equisel.formatting import plural
from equisel.games.game import Game
from equisel.games.lumped_game import LumpedGame
from equisel.games.profiles import Profiles
from equisel.games.space import GameSpace
from equisel.markov.chain import Chain, CostChain
from equisel.markov.markov_chain import MarkovChain, require_steps
from equisel.markov.schedules import Constant, Schedule
from equisel.markov.states import State, StateSpace
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import Scale
from equisel.process.dynamics import Dynamics, Process
from equisel.process.played_chain import PlayedChain
from equisel.process.sampling.noisy_revision import with_noise
from equisel.rules.names import parse_rule
from equisel.rules.rule import Rule
from equisel.simulation.matrix_dynamics import (
    CostDynamics,
    MatrixDynamics,
    index_play,
    thresholds_of,
)


class Model:
    title: str
    space: GameSpace
    """Turns states into vectors of integers, as in `Play.state`, and back."""
    start: State = None
    """None is uniformly at random."""
    records: tuple[str, ...]
    """What `record=` may ask for, besides the measures of the dynamics."""
    has_temperature = True
    cost_scale = Scale()
    welfare_scale = Scale()
    potential_scale = Scale()
    states: StateSpace | None = None
    """None where they are not to be listed."""

    def set_schedule(self, schedule: Schedule, steps: int) -> None:
        """Called before any of the others."""

    def dynamics(self) -> Dynamics:
        raise NotImplementedError

    def betas(self, temperatures: Floats) -> Floats:
        """What `Dynamics.step` takes at each temperature."""
        with np.errstate(divide="ignore", over="ignore"):
            return float(self.cost_scale.unit) / (temperatures + 0.0)

    def remark(self, schedule: Schedule) -> str:
        """What a reader of the runs should know about the rule, if anything."""
        return ""


class GameModel(Model):
    records = ("welfare", "potential", "states", "shares", "occupancy")

    def __init__(self, game: Game, rule: Rule) -> None:
        self.game = game
        self.rule = rule
        self.states = self.space = game.states
        self.start = game.start
        unnamed = f"a game of {plural(game.states.players, 'player')}"
        self.title = f"{rule.name} on {game.title or unnamed}"
        self.has_temperature = rule.has_temperature
        self.cost_scale = rule.cost_scale(game.scale)
        self.welfare_scale = game.welfare_scale
        self.potential_scale = game.scale

    def dynamics(self) -> Dynamics:
        return with_noise(self.rule.dynamics(self.game))

    def remark(self, schedule: Schedule) -> str:
        return self.rule.remark(self.game, schedule.T if isinstance(schedule, Constant) else None)


class ProcessModel(Model):
    records = ("welfare", "states")

    def __init__(self, process: Process) -> None:
        self.process = process
        self.space = _ProcessSpace(process)
        self.start = process.start
        self.cost_scale = process.cost_scale
        self.title = repr(process).strip("<>")

    def dynamics(self) -> Dynamics:
        return self.process.dynamics()


class MatrixModel(Model):
    records = ("potential", "states", "occupancy")
    states: StateSpace

    def __init__(self, chain: Chain | MarkovChain) -> None:
        self.chain = chain
        self.states = chain.states
        self.space = _IndexSpace(chain.states)
        self.title = f"a chain of {plural(self.states.size, 'state')}"
        self.has_temperature = isinstance(chain, Chain)
        self._temperatures: Floats | None = None

    def set_schedule(self, schedule: Schedule, steps: int) -> None:
        if isinstance(schedule, Constant):
            self._temperatures = np.array([schedule.T])
        elif isinstance(self.chain, CostChain):
            self.cost_scale = self.chain.graph.scale
        elif isinstance(self.chain, Chain):
            self._temperatures = np.unique(schedule.temperatures(max(steps, 1)))
            require_memory(
                16.0 * len(self._temperatures) * len(self.chain.graph.targets),
                f"this chain at {plural(len(self._temperatures), 'temperature')}",
                "give a list that holds each temperature for many steps",
            )

    @cached_property
    def matrix(self) -> MarkovChain:
        """At the first temperature."""
        if isinstance(self.chain, MarkovChain):
            return self.chain
        assert self._temperatures is not None
        return self.chain.at(float(self._temperatures[0]))

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        if self._temperatures is not None and len(self._temperatures) == 1:
            return self.matrix.starts, self.matrix.targets, thresholds_of(self.matrix)[np.newaxis]
        assert isinstance(self.chain, Chain)
        starts, targets, costs, scale = self.chain.graph
        if self._temperatures is None:
            return starts, targets, costs, max(int(np.diff(starts).max()), 1)
        thresholds = np.empty((len(self._temperatures), len(costs)))
        for row, temperature in zip(thresholds, self._temperatures.tolist(), strict=True):
            logs, stay = self.chain.log_factors(temperature)
            beta = scale.beta(temperature)
            logs = logs - (np.where(costs > 0, beta, 0) if beta == math.inf else costs * beta)
            row[:] = thresholds_of(MarkovChain.from_logs(self.states, starts, targets, logs, stay))
        return starts, targets, thresholds

    def dynamics(self) -> Dynamics:
        kind = CostDynamics if self._temperatures is None else MatrixDynamics
        return kind(index_play(self.states.size), *self._tables)

    def betas(self, temperatures: Floats) -> Floats:
        if self._temperatures is None:
            return super().betas(temperatures)
        return np.searchsorted(self._temperatures, temperatures).astype(np.float64)


class _IndexSpace(Profiles):
    """A vector's one entry is the state's index."""

    def __init__(self, states: StateSpace) -> None:
        super().__init__([states.size])
        self._states = states

    def encode(self, state: State) -> Ints:
        return np.array([self._states.index(state)], dtype=np.int32)

    def decode(self, vectors: Any) -> list[State]:
        return self._states.take(np.ravel(vectors))

    def format(self, state: State) -> str:
        return self._states.format(state)


class _ProcessSpace(Profiles):
    """The process has vectors of its own, which are never numbered or drawn."""

    def __init__(self, process: Process) -> None:
        super().__init__([1])
        self._process = process

    def encode(self, state: State) -> Ints:
        return self._process.encode(state)

    def decode(self, vectors: Any) -> list[State]:
        return self._process.decode(vectors)

    def format(self, state: State) -> str:
        return self._process.format(state)


def model_of(given: Any, rule: Any) -> Model:
    if isinstance(given, Model):
        return given
    if isinstance(given, Game):
        if rule is None:
            raise InputError("a game needs a rule, such as es.rules.LogLinear() or 'metropolis'")
        return GameModel(given, parse_rule(rule))
    if not isinstance(given, Chain | MarkovChain):
        raise InputError(
            f"{given!r:.60} is neither a game nor a chain; make one with es.games or es.load"
        )
    if rule is not None:
        raise InputError("a chain has its moves already, and takes no rule")
    require_steps(given, "simulate")
    if isinstance(given, PlayedChain):
        game = given.game.base if isinstance(given.game, LumpedGame) else given.game
        return GameModel(game, cast(Rule, given.rule))
    return ProcessModel(given) if isinstance(given, Process) else MatrixModel(given)
