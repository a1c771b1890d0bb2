"""Payoff-based log-linear learning (Marden and Shamma, 2008)."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_log, format_number
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.numerics.arrays import Bools, Floats, Longs
from equisel.numerics.random import Stream
from equisel.numerics.terms import boltzmann
from equisel.numerics.ticks import RELATIVE_TOLERANCE, Scale, settle
from equisel.process.dynamics import Dynamics
from equisel.process.player_tables import PlayerTables
from equisel.process.players import PlayerDynamics, players_of
from equisel.process.successors import Successors, Terms
from equisel.rules.agents import Agent, Seat
from equisel.rules.experimenter import Experimenter, adopts
from equisel.rules.memory import ExperimentingRule
from equisel.rules.safe_exponent import safe_exponent
from equisel.validation import temperature_of


@dataclass(frozen=True)
class PayoffBased(ExperimentingRule):
    """Players see only their own payoffs. Each has a baseline action and a baseline payoff.

    With probability exp(-exponent / T) a player tries an action at random, and makes a logit choice
    between the payoff that it got and its baseline. Any other takes what it got as its baseline.
    The default exponent is large enough for the game's potential to decide what is stable.

    Parameters
    ----------
    exponent : float, optional
        In units of payoff.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> es.stability(es.chain(hunt, es.rules.PayoffBased())).stable
    [(1, 1)]

    References
    ----------
    J. R. Marden and J. S. Shamma, "Revisiting log-linear learning: asynchrony, completeness and
    payoff-based implementation", Games and Economic Behavior 75 (2012), 788-808.
    """

    def exponent_for(self, game: Game) -> float:
        """The exponent in force, in units of payoff.

        Parameters
        ----------
        game : Game

        Returns
        -------
        float

        Examples
        --------
        >>> game = es.example("payoff-based")
        >>> es.rules.PayoffBased().exponent_for(game)
        25.0
        """
        return float(self._exponent(game))

    def experiment_rate(
        self, game: Game, T: float | None = None, *, eps: float | None = None
    ) -> float:
        """A player's chance to experiment in a step.

        Parameters
        ----------
        game : Game
        T, eps : float
            The noise, as one of the two.

        Returns
        -------
        float

        Examples
        --------
        >>> game = es.example("payoff-based")
        >>> round(es.rules.PayoffBased().experiment_rate(game, T=4), 5)
        0.00193
        """
        return boltzmann(self.exponent_for(game), Scale().beta(temperature_of(T, eps)))

    def remark(self, game: Game, temperature: float | None = None) -> str:
        exponent = self.exponent_for(game)
        rate = f"exp(-{format_number(exponent)}/T)"
        if temperature:
            rate += f" = {format_log(-exponent / temperature, 3)}"
        source = " The exponent is the safe default for this game." * (self.exponent is None)
        return f"In a step, each player experiments with probability {rate}.{source}"

    def dynamics(self, game: Game) -> Dynamics:
        players = game.states.players
        exponent = float(self._exponent(game) / game.scale.unit)
        room = np.zeros(players), np.zeros(players, dtype=np.int64), np.zeros(players, np.bool_)
        return PayoffDynamics(*players_of(game), exponent, *room, np.zeros(3), np.ones(1, np.bool_))

    def new_agent(self, seat: Seat) -> Agent:
        if self.exponent is None:
            raise InputError(
                "an agent knows no game, so give the exponent: PayoffBased(rule.exponent_for(game))"
            )
        return Experimenter(seat, float(self.exponent))

    def successors(self, game: Game) -> Successors:
        return Baselines(PlayerTables(game), self._exponent(game))

    def _exponent(self, game: Game) -> Fraction | float:
        if self.exponent is None:
            return safe_exponent(game)
        ticks, scale = settle([self.exponent], "the exponent")
        return scale.fraction(ticks[0]) or float(self.exponent)


class PayoffDynamics(PlayerDynamics):
    """Between steps, play is at the baseline actions."""

    exponent: float
    baselines: Floats
    before: Longs
    trying: Bools
    memo: Floats
    """The last beta, the logarithm of one player's chance not to experiment, and anyone's to."""
    stale: Bools
    """Whether some baseline payoff may differ from the payoff of the baseline actions."""

    def reset(self) -> None:
        self.locate()
        self.memo[0] = math.nan
        self.stale[0] = False
        for player in range(len(self.actions)):
            self.baselines[player] = self.play.payoff(self.movers[player], self.actions[player])

    def step(self, stream: Stream, beta: float) -> bool:
        self.resume(beta)
        draw = stream.uniform()
        return (draw < self.memo[2] or self.stale[0]) and self.act(draw, stream, beta)

    def rejection_free(self) -> tuple[Dynamics, float]:
        return self, 10.0 * len(self.actions)

    def resume(self, beta: float) -> None:
        if beta != self.memo[0]:
            self.memo[0] = beta
            self.memo[1] = math.log1p(-boltzmann(self.exponent, beta))
            self.memo[2] = -math.expm1(len(self.actions) * self.memo[1])

    def jump(self, stream: Stream, beta: float, most: float) -> tuple[float, bool]:
        self.resume(beta)
        steps = 1.0 if self.stale[0] else stream.wait(self.memo[2])
        if steps > most:
            return most, False
        draw = stream.uniform() * (1.0 if self.stale[0] else self.memo[2])
        return steps, self.act(draw, stream, beta)

    def act(self, draw: float, stream: Stream, beta: float) -> bool:
        """A step whose first experimenter, if any, is decided by the uniform `draw`."""
        players = len(self.actions)
        anyone = draw < self.memo[2]
        for player in range(players):
            self.before[player] = self.actions[player]
            self.trying[player] = False
        # The gaps between experimenters are geometric. All choose before any moves.
        position = math.log1p(-draw) / self.memo[1] if anyone else math.inf
        while position < players:
            player = int(position)
            option = stream.below(self.play.choices(self.movers[player]))
            self.before[player] = self.play.choice(self.movers[player], option)
            self.trying[player] = True
            position = player + 1 + math.log1p(-stream.uniform()) / self.memo[1]
        self.stale[0] = anyone
        self.learn(stream, beta)
        return anyone

    def learn(self, stream: Stream, beta: float) -> None:
        """Play the trials, which wait in `before`, and go back on those that are turned down."""
        for player in range(len(self.actions)):
            trial = self.before[player]
            self.before[player] = self.actions[player]
            self.switch(player, trial)
        for player in range(len(self.actions)):
            payoff = self.play.payoff(self.movers[player], self.actions[player])
            if self.trying[player]:
                gain = payoff - self.baselines[player]
                if not adopts(gain, beta, stream.uniform()):
                    continue
            self.baselines[player] = payoff
            self.trying[player] = False
        for player in range(len(self.actions)):
            if self.trying[player]:
                self.switch(player, self.before[player])


class Baselines(Successors):
    """A code has a digit for each player: its baseline, among all its (action, payoff) pairs."""

    def __init__(self, tables: PlayerTables, exponent: Fraction | float) -> None:
        super().__init__(tables)
        payoffs, self.exponent, self.scale = _common_ticks(tables, exponent)
        if self.exponent <= self.scale.tolerance:
            raise InputError(
                f"beside payoffs this large, an exponent of {float(exponent):g} cannot be told "
                "from 0; give a larger one, or subtract what the payoffs have in common"
            )
        # By player: the action and the payoff of each digit, and the digit of each profile.
        self.actions = []
        self.payoffs = []
        self.digits = []
        for actions, own in zip(tables.actions, payoffs, strict=True):
            order = np.lexsort((own, actions))
            is_new = np.diff(actions[order], prepend=-1) > 0
            is_new[1:] |= np.diff(own[order]) > self.scale.tolerance
            self.actions.append(actions[order[is_new]])
            self.payoffs.append(own[order[is_new]])
            self.digits.append((is_new.cumsum() - 1)[order.argsort()])
        self.bases = list(map(len, self.actions))
        self.size = self.codes = math.prod(self.bases)
        self.fan = math.prod(1 + 2 * options.shape[1] for options in tables.options)

    def resting(self, profiles: Longs) -> Longs:
        return np.ravel_multi_index([digits[profiles] for digits in self.digits], self.bases)

    def profile(self, codes: Longs) -> Longs:
        pairs = zip(self.actions, np.unravel_index(codes, self.bases), strict=True)
        return self.tables.profiles.strides @ [actions[digit] for actions, digit in pairs]

    def terms(self, codes: Longs, beta: float) -> Terms:
        profiles = self.profile(codes)
        tables = self.tables
        trials = [self._trials(player, profiles, beta) for player in range(len(self.bases))]
        played, costs, logs = reduce(Terms.joint, trials)
        # Outcome 0 of a player is no trial; then come the trials adopted, and those turned down.
        kinds = np.indices([trial.costs.shape[1] for trial in trials]).reshape(len(trials), -1)
        targets = np.zeros_like(played)
        for player, own in enumerate(np.unravel_index(codes, self.bases)):
            got = self.digits[player][played]
            tried = kinds[player] > 0
            adopted = kinds[player] <= tables.options[player].shape[1]
            gains = self.payoffs[player][got] - self.payoffs[player][own, np.newaxis]
            costs += np.where(tried, np.maximum(np.where(adopted, -gains, gains), 0), 0)
            odds = np.exp(-beta * np.abs(gains)) if beta < math.inf else gains == 0
            logs -= tried * np.log1p(odds, dtype=np.float64)
            targets = targets * self.bases[player] + np.where(adopted, got, own[:, np.newaxis])
        return Terms(targets, costs, logs)

    def _trials(self, player: int, profiles: Longs, beta: float) -> Terms:
        """What the player may play, as its part of a profile."""
        options = self.tables.options[player][profiles]
        actions = np.column_stack([self.tables.actions[player, profiles], options, options])
        costs = np.where(actions < 0, np.inf, self.exponent)
        logs = np.zeros_like(costs) - np.log((options >= 0).sum(axis=1, keepdims=True))
        content = -math.expm1(-beta * self.exponent)
        costs[:, 0] = 0
        logs[:, 0] = math.log(content) if content else -math.inf
        return Terms(actions.clip(0) * self.tables.profiles.strides[player], costs, logs)

    def label(self, code: int) -> State:
        pairs = zip(self.payoffs, np.unravel_index(code, self.bases), strict=True)
        baselines = tuple(self.scale.value(float(payoffs[digit])) for payoffs, digit in pairs)
        return self.tables.profiles.take(self.profile(np.array([code])))[0], baselines

    def code(self, label: State) -> int | None:
        if not (isinstance(label, tuple) and len(label) == 2 and isinstance(label[1], tuple)):
            return None
        profile = self.tables.profiles.find(label[0])
        code = 0
        if profile is None or len(label[1]) != len(self.bases):
            return None
        for player, baseline in enumerate(label[1]):
            fits = self.actions[player] == self.tables.actions[player, profile]
            fits &= self.scale.value(self.payoffs[player]) == baseline
            if not fits.any():
                return None
            code = code * self.bases[player] + int(fits.argmax())
        return code


def _common_ticks(tables: PlayerTables, exponent: Any) -> tuple[Floats, float, Scale]:
    """The payoffs and the exponent in one unit, so that their sums tie when they should."""
    scale = tables.scale
    ratio = exponent / tables.scale.unit
    reach = len(tables.payoffs) * (2 * float(np.abs(tables.payoffs).max()) + float(ratio))
    if scale.exact and isinstance(ratio, Fraction):
        finer = scale.divided(ratio.denominator).reaching(reach * ratio.denominator)
        return tables.payoffs * ratio.denominator, float(ratio.numerator), finer
    tolerance = max(scale.tolerance, RELATIVE_TOLERANCE * reach)
    return tables.payoffs, float(ratio), Scale(scale.unit, tolerance, exact=False)
