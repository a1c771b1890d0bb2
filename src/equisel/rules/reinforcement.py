"""Reinforcement learning, plain and with foresight (Chasparis and Shamma, 2009)."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real

import numpy as np

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.numerics.arrays import Floats
from equisel.numerics.intrinsics import as_int
from equisel.numerics.limits import require_memory
from equisel.numerics.random import Stream
from equisel.numerics.ticks import Scale
from equisel.process.dynamics import Dynamics
from equisel.process.players import PlayerDynamics, players_of
from equisel.rules.agents import Agent, Payoffs, Seat, read_payoff
from equisel.rules.forecast import write_choice_law
from equisel.rules.foresight_settings import (
    checked_exploration,
    checked_foresight,
    foresight_by_player,
    mixed_strategies,
)
from equisel.rules.positive_payoffs import largest_positive_payoff, require_positive
from equisel.rules.rule import Rule

_FULL_STEP = 1 + 1e-12


class Reinforcing(PlayerDynamics):
    """Tables have a row for each player, padded with zeros past its last action."""

    unit: float
    tolerance: float
    foresight: Floats
    exploration: float
    constant_step: float
    """0 for a step that shrinks."""
    counts_payoff: bool
    first_offset: float
    raises_offset: bool
    initial: Floats
    """With no rows, each player starts sure of its action."""
    propensities: Floats
    averages: Floats
    law: Floats
    clocks: Floats
    """Each player's rounds, or payoff, so far."""
    offset: Floats
    fault: Floats
    """The payoff that could not be used, and then its step size. NaN while all is well."""

    def reset(self) -> None:
        self.locate()
        self.offset[0] = self.first_offset
        for player in range(len(self.actions)):
            self.clocks[player] = 0.0
            for action in range(len(self.law)):
                share = 1.0 if action == self.actions[player] else 0.0
                if len(self.initial):
                    share = self.initial[player, action]
                self.propensities[player, action] = self.averages[player, action] = share

    def step(self, stream: Stream, beta: float) -> bool:
        """One round: all choose at once, and each reinforces its action by its payoff."""
        play = self.play
        moved = False
        if not math.isnan(self.fault[0]):
            return False
        for player in range(len(self.actions)):
            moved |= self.switch(player, self.draw(player, stream))
        for player in range(len(self.actions)):
            self.learn(player, play.payoff(self.movers[player], self.actions[player]))
        return moved

    def draw(self, player: int, stream: Stream) -> int:
        """An action by the choice law, given that it is an allowed move."""
        play = self.play
        mover = self.movers[player]
        law = self.law[: play.shape[mover]]
        choices = as_int(play.choices(mover))
        write_choice_law(
            self.propensities[player],
            self.averages[player],
            self.foresight[player],
            self.exploration,
            law,
        )
        total = 1.0
        if choices < len(law):
            total = 0.0
            for option in range(choices):
                total += law[play.choice(mover, option)]
        left = total * stream.uniform()
        for option in range(choices):
            left -= law[play.choice(mover, option)]
            if left < 0:
                return as_int(play.choice(mover, option))
        return as_int(play.action(mover))

    def learn(self, player: int, ticks: float) -> None:
        payoff = ticks * self.unit
        size = self.constant_step
        if size == 0:
            if self.raises_offset:
                self.offset[0] = max(self.offset[0], payoff)
            lead = payoff if self.counts_payoff else 0.0
            size = 1 / (self.offset[0] + self.clocks[player] + lead)
            self.clocks[player] += payoff if self.counts_payoff else 1.0
        if not (ticks > self.tolerance and size * payoff <= _FULL_STEP):
            self.fault[0] = payoff if math.isfinite(payoff) else math.inf
            self.fault[1] = size
            return
        pull = min(size * payoff, 1.0)
        propensities = self.propensities[player]
        averages = self.averages[player]
        for action in range(as_int(self.play.shape[self.movers[player]])):
            averages[action] += size * (propensities[action] - averages[action])
            propensities[action] *= 1 - pull
        propensities[self.actions[player]] += pull

    def check(self) -> None:
        payoff, size = self.fault.tolist()
        if payoff == math.inf:
            raise InputError("payoffs must be finite numbers, but NaN or infinity was met")
        if not math.isnan(payoff):
            require_positive(payoff, Scale(tolerance=self.tolerance * self.unit), is_least=False)
            raise _leaves_simplex(payoff, size)

    def measures(self) -> dict[str, tuple[int, ...]]:
        return {"propensities": self.propensities.shape, "averages": self.averages.shape}

    def measure(self, values: Floats) -> None:
        for player in range(len(self.actions)):
            for action in range(len(self.law)):
                slot = player * len(self.law) + action
                values[slot] = self.propensities[player, action]
                values[self.propensities.size + slot] = self.averages[player, action]


@dataclass(frozen=True)
class Reinforcement(Rule):
    """Each round, every player draws from its propensities x and reinforces what it played.

    With payoff u, ``x += h u (played - x)``, and the running average follows: ``y += h (x - y)``.
    A player with `foresight` gamma draws from ``x + gamma (x - y)``, projected on the simplex. With
    probability `exploration` it draws uniformly. Payoffs must be positive.

    Parameters
    ----------
    foresight : float, or one for each player
    exploration : float
    step : {"harmonic", "standard"} or float
        h is 1/(offset + t), or 1/(offset + payoff so far), or that constant.
    offset : float, optional
        By default the largest payoff, or the largest met so far in a huge game, and at least 1.
    initial : {"start", "uniform"}, or a distribution for each player
        The first propensities. "start" puts all on the first action played.

    Examples
    --------
    >>> game = es.games.symmetric([[5, 1], [4, 4]])
    >>> runs = es.simulate(game, es.rules.Reinforcement(), steps=100, record="propensities")
    >>> runs.recorded["propensities"].shape
    (1, 101, 2, 2)

    References
    ----------
    J. S. Shamma, "Learning dynamics and equilibrium selection" (2010).
    """

    has_temperature = False
    foresight: float | Sequence[float] = 0
    exploration: float = 0.01
    _: KW_ONLY
    step: str | float = "harmonic"
    offset: float | None = None
    initial: str | Sequence[float] | Sequence[Sequence[float]] = "start"

    def __post_init__(self) -> None:
        object.__setattr__(self, "foresight", checked_foresight(self.foresight))
        checked_exploration(self.exploration)
        constant = isinstance(self.step, Real) and 0 < self.step <= 1
        if not (constant or (isinstance(self.step, str) and self.step in ("harmonic", "standard"))):
            raise InputError(
                "step must be 'harmonic', 'standard' or a number above 0 and at most 1, "
                f"not {self.step!r:.60}"
            )
        if self.offset is not None and constant:
            raise InputError("a constant step takes no offset")
        if self.offset is not None and not (
            isinstance(self.offset, Real) and 1 <= self.offset < math.inf
        ):
            raise InputError(f"offset must be a finite number of at least 1, not {self.offset!r}")
        if not (isinstance(self.initial, str) and self.initial in ("start", "uniform")):
            try:
                flat = np.hstack(list(self.initial)).astype(float)
            except (TypeError, ValueError):
                raise InputError(
                    "initial must be 'start', 'uniform' or a distribution for each player, "
                    f"not {self.initial!r:.60}"
                ) from None
            object.__setattr__(self, "initial", tuple(flat.tolist()))

    def new_agent(self, seat: Seat) -> Agent:
        if self.offset is None and isinstance(self.step, str):
            raise InputError("an agent knows no game, so give the offset: its largest payoff, or 1")
        return Reinforcer(seat, self)

    def dynamics(self, game: Game) -> Dynamics:
        return self._reinforcing(game, largest_positive_payoff(game) or 0.0)

    def _reinforcing(self, game: Game, largest: float) -> Reinforcing:
        """`largest` is the largest payoff, or 0 where that is unknown."""
        players = game.states.players
        widest = max(game.shape)
        require_memory(64.0 * players * widest, "keeping every propensity", "use another rule")
        counts = game.states.actions_by_player()
        foresight = foresight_by_player(self.foresight, players)

        constant = 0.0 if isinstance(self.step, str) else float(self.step)
        offset = float(self.offset or max(1.0, largest))
        if self.step != "standard" and largest * (constant or 1 / offset) > _FULL_STEP:
            raise _leaves_simplex(largest, constant or 1 / offset)

        initial = np.zeros((0 if self.initial == "start" else players, widest))
        if len(initial):
            initial[np.arange(widest) < counts[:, None]] = (
                np.repeat(1 / counts, counts)
                if self.initial == "uniform"
                else mixed_strategies(self.initial, counts.tolist(), "initial")
            )
        propensities, averages = np.zeros((2, players, widest))
        return Reinforcing(
            *players_of(game),
            unit=float(game.scale.unit),
            tolerance=float(game.scale.tolerance),
            foresight=foresight,
            exploration=float(self.exploration),
            constant_step=constant,
            counts_payoff=self.step == "standard",
            first_offset=offset,
            raises_offset=self.offset is None,
            initial=initial,
            propensities=propensities,
            averages=averages,
            law=np.zeros(widest),
            clocks=np.zeros(players),
            offset=np.zeros(1),
            fault=np.full(2, math.nan),
        )


class Reinforcer(Agent):
    """It runs the rule's own dynamics, for one player."""

    def __init__(self, seat: Seat, rule: Reinforcement) -> None:
        super().__init__(seat)
        self._dynamics = rule._reinforcing(self._alone(), 0.0)
        self._dynamics.play.state[0] = self._current
        self._dynamics.reset()
        self._current = self._choose()

    def _next(self, payoffs: Payoffs) -> int:
        self._dynamics.fault[0] = math.nan
        self._dynamics.learn(0, read_payoff(payoffs))
        self._dynamics.check()
        return self._choose()

    def _choose(self) -> int:
        self._dynamics.switch(0, self._dynamics.draw(0, self._stream))
        return int(self._dynamics.actions[0])


def _leaves_simplex(payoff: float, size: float) -> InputError:
    return InputError(
        f"a step of {size:g} on a payoff of {payoff:g} would take propensities off the simplex; "
        f"give a constant step of at most 1/{payoff:g}, or an offset of at least {payoff:g}"
    )
