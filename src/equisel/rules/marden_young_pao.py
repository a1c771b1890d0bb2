"""Learning with moods, which selects the greatest sum of payoffs (Marden, Young and Pao, 2012)."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_number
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
from equisel.rules.agents import Agent, Payoffs, Seat, read_payoff
from equisel.rules.memory import ExperimentingRule
from equisel.rules.positive_payoffs import payoff_range

_MOODS = ("content", "discontent")


@dataclass(frozen=True)
class MardenYoungPao(ExperimentingRule):
    """Players see only their own payoffs, which lie in [0, 1), and each is content or not.

    A content player keeps its action, or with probability eps**exponent takes another. A
    discontent one picks at random. A content player whose action and payoff are as before stays
    so. Any other, with payoff u, becomes content with probability eps**(1 - u). If every group of
    players can always affect someone outside it, the stable profiles maximise the sum of payoffs.

    Parameters
    ----------
    exponent : float, optional
        That result needs it above the number of players. By default it is one more.

    Examples
    --------
    >>> dilemma = es.games.symmetric([[0.6, 0], [0.8, 0.2]], ["C", "D"])
    >>> es.stability(es.chain(dilemma, es.rules.MardenYoungPao())).stable
    [('C', 'C')]

    References
    ----------
    J. R. Marden, H. P. Young and L. Y. Pao, "Achieving Pareto optimality through distributed
    learning", 51st IEEE Conference on Decision and Control (2012), 7419-7424.
    """

    def remark(self, game: Game, temperature: float | None = None) -> str:
        exponent = self._exponent(game)
        text = f"A content player experiments with probability exp(-{format_number(exponent)}/T)."
        doubt = " The exponent is not above the number of players, so the best sum may not win."
        return text + doubt * (exponent <= game.states.players)

    def dynamics(self, game: Game) -> Dynamics:
        _check_payoffs(game)
        return self._moody(game)

    def new_agent(self, seat: Seat) -> Agent:
        if self.exponent is None:
            raise InputError("an agent knows no game, so give the exponent: the players, plus 1")
        return MoodyAgent(seat, self)

    def _moody(self, game: Game) -> "Moody":
        players = game.states.players
        scale = game.scale
        return Moody(
            *players_of(game),
            one=float(1 / scale.unit),
            exponent=float(self._exponent(game) / scale.unit),
            tolerance=scale.tolerance + scale.relative_tolerance,
            benchmarks=np.zeros(players),
            content=np.zeros(players, np.bool_),
            chosen=np.zeros(players, np.int64),
            fault=np.zeros(1),
        )

    def successors(self, game: Game) -> Successors:
        _check_payoffs(game)
        return Moods(PlayerTables(game), self._exponent(game))

    def _exponent(self, game: Game) -> float:
        return game.states.players + 1 if self.exponent is None else self.exponent


def _check_payoffs(game: Game) -> None:
    """Those of a game too large to survey are checked as play meets them."""
    for ticks in payoff_range(game) or ():
        scale = game.deviations.scale
        if not -scale.tolerance <= ticks < 1 / scale.unit - scale.tolerance:
            raise _out_of_range(scale.format(ticks))


def _out_of_range(payoff: str) -> InputError:
    return InputError(
        f"marden-young-pao needs payoffs from 0 up to but not including 1, and one is {payoff}: "
        "subtract the least from all, and divide all by one number above their range"
    )


class Moody(PlayerDynamics):
    """A player's benchmark is always what it last played and got. Amounts are in ticks."""

    one: float
    exponent: float
    tolerance: float
    benchmarks: Floats
    content: Bools
    chosen: Longs
    fault: Floats
    """A payoff out of range that was met, or 0."""

    def reset(self) -> None:
        self.locate()
        for player in range(len(self.actions)):
            self.benchmarks[player] = self.payoff(player)
            self.content[player] = True

    def payoff(self, player: int) -> float:
        return self.checked(self.play.payoff(self.movers[player], self.actions[player]))

    def checked(self, payoff: float) -> float:
        if not -self.tolerance <= payoff < self.one - self.tolerance:
            self.fault[0] = payoff / self.one
        return payoff

    def check(self) -> None:
        if self.fault[0] != 0:
            raise _out_of_range(f"{self.fault[0]:g}")

    def step(self, stream: Stream, beta: float) -> bool:
        rate = boltzmann(self.exponent, beta)
        at_rest = True
        for player in range(len(self.actions)):
            self.chosen[player] = self.pick(player, stream, rate)
            at_rest &= self.content[player]
        if at_rest:
            return False
        for player in range(len(self.actions)):
            self.switch(player, self.chosen[player])
        for player in range(len(self.actions)):
            self.feel(player, self.payoff(player), stream, beta)
        return True

    def pick(self, player: int, stream: Stream, rate: float) -> int:
        mover = self.movers[player]
        count = self.play.choices(mover)
        action = self.actions[player]
        if not self.content[player]:
            action = self.play.choice(mover, stream.below(count))
        elif count > 1 and stream.uniform() < rate:
            while action == self.actions[player]:
                action = self.play.choice(mover, stream.below(count))
            self.content[player] = False
        return action

    def feel(self, player: int, payoff: float, stream: Stream, beta: float) -> None:
        if not self.content[player] or abs(payoff - self.benchmarks[player]) > self.tolerance:
            self.content[player] = stream.uniform() < boltzmann(self.one - payoff, beta)
        self.benchmarks[player] = payoff


class MoodyAgent(Agent):
    """It runs the rule's own dynamics, for one player. Its first payoff sets its benchmark."""

    def __init__(self, seat: Seat, rule: MardenYoungPao) -> None:
        super().__init__(seat)
        self._moody = rule._moody(self._alone())
        self._moody.play.state[0] = self._current
        self._moody.locate()
        self._moody.content[0] = True
        self._moody.benchmarks[0] = math.nan

    def _next(self, payoffs: Payoffs) -> int:
        moody = self._moody
        moody.fault[0] = 0
        payoff = moody.checked(read_payoff(payoffs))
        moody.check()
        if math.isnan(moody.benchmarks[0]):
            moody.benchmarks[0] = payoff
        beta = self._beta()
        moody.feel(0, payoff, self._stream, beta)
        moody.switch(0, moody.pick(0, self._stream, boltzmann(moody.exponent, beta)))
        return int(moody.actions[0])


class Moods(Successors):
    """A code is the last profile, which holds the benchmarks, and a bit for each discontent."""

    def __init__(self, tables: PlayerTables, exponent: float) -> None:
        super().__init__(tables)
        self.players = len(tables.payoffs)
        self.moods = 2**self.players
        self.size = self.codes = tables.profiles.size * self.moods
        self.fan = self.moods * math.prod(options.shape[1] for options in tables.options)
        (ticks,), own = settle([exponent], "the exponent")
        exact = own.fraction(ticks)
        # A tick divides the payoffs, the exponent and 1, so that their sums tie when they should.
        unit = Fraction(1, math.lcm(tables.scale.unit.denominator, (exact or 1).denominator))
        self.one = float(1 / unit)
        self.exponent = float((exact or exponent) / unit)
        finer = float(tables.scale.unit / unit)
        self.payoffs = tables.payoffs * finer
        self.same_within = tables.scale.tolerance * finer
        reach = self.players * (self.exponent + self.one)
        rounded = Scale(unit, max(self.same_within, RELATIVE_TOLERANCE * reach), exact=False)
        self.scale = Scale(unit).reaching(reach) if exact and tables.scale.exact else rounded
        if min(self.exponent, self.one - self.payoffs.max()) <= self.scale.tolerance:
            raise InputError(
                f"with an exponent of {float(exponent):g}, rounding would hide the least costs; "
                "give one near the number of players, and keep the payoffs further below 1"
            )

    def resting(self, profiles: Longs) -> Longs:
        return profiles * self.moods

    def profile(self, codes: Longs) -> Longs:
        return codes // self.moods

    def terms(self, codes: Longs, beta: float) -> Terms:
        before = self.profile(codes)[:, np.newaxis]
        content = [(codes[:, np.newaxis] >> player) & 1 == 0 for player in range(self.players)]
        picks = (self._picks(k, before, content[k], beta) for k in range(self.players))
        picked = reduce(Terms.joint, picks)
        played = picked.targets[..., np.newaxis]
        costs = picked.costs[..., np.newaxis]
        logs = picked.log_factors[..., np.newaxis]
        moods = np.arange(self.moods)
        for player, (actions, got) in enumerate(
            zip(self.tables.actions, self.payoffs, strict=True)
        ):
            stays = content[player][..., np.newaxis]
            stays = stays & (actions[played] == actions[before, np.newaxis])
            stays &= np.abs(got[played] - got[before, np.newaxis]) <= self.same_within
            shortfall = self.one - got[played]
            sours = (moods >> player) & 1 == 1
            costs = costs + np.where(stays, np.where(sours, np.inf, 0), ~sours * shortfall)
            logs = logs + np.where(sours & ~stays, _log_unless(shortfall, beta), 0)
        rows = len(codes), -1
        targets = played * self.moods + moods
        return Terms(targets.reshape(rows), costs.reshape(rows), logs.reshape(rows))

    def _picks(self, player: int, before: Longs, content: Bools, beta: float) -> Terms:
        """What the player may play, as its part of a profile."""
        options = self.tables.options[player][before[:, 0]]
        count = (options >= 0).sum(axis=1, keepdims=True)
        keeps = options == self.tables.actions[player][before]
        costs = np.where(options < 0, np.inf, (content & ~keeps) * self.exponent)
        log_keep = np.where(count > 1, _log_unless(np.array(self.exponent), beta), 0)
        log_content = np.where(keeps, log_keep, -np.log((count - 1).clip(1)))
        logs = np.where(content, log_content, -np.log(count))
        return Terms(options.clip(0) * self.tables.profiles.strides[player], costs, logs)

    def label(self, code: int) -> State:
        moods = tuple(_MOODS[(code >> player) & 1] for player in range(self.players))
        return self.tables.profiles[code // self.moods], moods

    def code(self, label: State) -> int | None:
        if not (isinstance(label, tuple) and len(label) == 2 and isinstance(label[1], tuple)):
            return None
        profile = self.tables.profiles.find(label[0])
        moods = label[1]
        if profile is None or len(moods) != self.players or not set(moods) <= set(_MOODS):
            return None
        return profile * self.moods + sum(_MOODS.index(mood) << k for k, mood in enumerate(moods))


def _log_unless(costs: Floats, beta: float) -> Floats:
    """The logarithm of 1 - eps**cost, for positive costs."""
    with np.errstate(divide="ignore"):
        return np.log(-np.expm1(-beta * costs))
