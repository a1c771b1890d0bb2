"""The traps that runs of a large game end in: what each costs, how deep it is, and the way out."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.estimate import Estimate
from equisel.formatting import format_label, format_number, plural
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.metastability.escape import Escape, escape, format_players
from equisel.metastability.passage_time import passage_time
from equisel.numerics.arrays import Ints
from equisel.numerics.budget import patience
from equisel.progress import task
from equisel.rules.rule import Rule
from equisel.simulation.plan import MOST_STEPS
from equisel.simulation.simulate import simulate
from equisel.studies.results import plain_fields
from equisel.studies.trials import Sample, Trials, round_steps
from equisel.studies.yardstick import Yardstick

_MOST_RUNS, _MOST_TRAPS = 12, 2
_SETTLING_ROUNDS = 30
# What a shallow way out takes to find, and the most that it may.
_GLANCE_SECONDS, _PLAYER_SECONDS, _GLANCE_PATIENCE = 0.005, 5e-6, 0.05
_NAMED_PLAYERS = 4
# A trap this many temperatures deep is left only by a rare event.
_RARE = 20
_SOLVED_STATES = 2**16
_LEAST_GAIN = 1e-6
TRAP_NOTE = (
    "A run's trap is where it comes to by taking every way out that is no deeper than the "
    "temperature. A trap's depth is that of its easiest way to a better state, so a trap that "
    "holds play briefly may lie inside a deeper one."
)


@dataclass(frozen=True, eq=False)
class Trap:
    """A state that play cannot improve on without first doing worse by more than the temperature.

    Attributes
    ----------
    state : tuple
    welfare, shortfall : float
        The shortfall is from the best welfare known.
    runs, among : int
        Of `among` runs that were followed down, `runs` came to a trap of this welfare.
    escape : Escape
        Bounds on its depth, and the way to a better state.
    holds : Estimate or None
        The mean steps to a better state, where they are exact or the trap is very deep.
    median_hold : Estimate or None
        Otherwise, from runs that start in it: the median steps to a greater welfare.
    """

    state: State
    welfare: float
    shortfall: float
    runs: int
    among: int
    escape: Escape
    holds: Estimate | None
    median_hold: Estimate | None

    def describe(self, best: Yardstick) -> str:
        """In a few sentences."""
        way = self.escape
        costs = f"{format_number(self.shortfall)} short" if self.shortfall else "no shortfall"
        words = [f"Welfare {best.format_welfare(self.welfare)} ({costs}), in {self.runs} of"]
        words.append(f"{plural(self.among, 'run')}.")
        if self.shortfall and (difference := format_difference(best, self.state)):
            words.append(f"{difference[0].upper()}{difference[1:]}.")
        words.append(way.summary())
        if self.holds is not None:
            words.append(f"The mean steps to a better state are {self.holds.format(3, 2)}.")
        if self.median_hold is not None:
            steps = self.median_hold.format(3, 2)
            words.append(f"The median steps from it to a greater welfare are {steps}.")
        if way.movers:
            who = format_players(best.game, way.movers, _NAMED_PLAYERS)
            words.append(f"The way out moves {who}.")
        return " ".join(words)

    def to_dict(self) -> dict[str, Any]:
        """The trap as plain Python values."""
        way = plain_fields(self.escape, "low", "high", "steps", "movers")
        names = "state", "welfare", "shortfall", "runs", "among", "holds", "median_hold"
        return plain_fields(self, *names) | {"escape": way}


def format_difference(best: Yardstick, state: State) -> str:
    """A long state by how it differs from the best one; empty where states are counts."""
    states = best.game.states
    if states.is_lumped:
        return ""
    players = np.flatnonzero(states.encode(state) != states.encode(best.state)).tolist()
    if len(players) > _NAMED_PLAYERS:
        return f"it differs from a best state in {plural(len(players), 'player')}"
    changes = (
        f"{format_players(best.game, [player], 1)} on {format_label(state[player])}, "
        f"not {format_label(best.state[player])}"
        for player in players
    )
    return f"it is a best state but for {'; '.join(changes)}" if players else ""


def find_traps(sample: Sample, T: float, seconds: float) -> tuple[Trap, ...]:
    """The commonest traps below the states in which runs ended.

    There are none if the rule has no such, or if one look for a way out would spend the budget.
    """
    rule = sample.rule
    best = sample.trials.yardstick
    seed = sample.trials.seed
    game = best.game
    is_affordable = _PLAYER_SECONDS * game.states.players <= seconds / 3
    if not (rule.has_temperature and 0 < T < math.inf and is_affordable):
        return ()
    by_welfare: dict[float, list[State]] = {}
    with task("Finding traps"), suppress(InputError, TooLargeError):
        chain = rule.chain(game)
        # This refuses a rule whose moves cannot be had without listing.
        chain.moves()
        finals = sample.final[sample.finished][:_MOST_RUNS]
        settled = (_settle(game, rule, vector, seed) for vector in finals)
        for state in _descend(chain, settled, T, game.states.players, seconds / 3):
            by_welfare.setdefault(game.welfare(state), []).append(state)
    welfares = [welfare for welfare, states in by_welfare.items() for _ in states]
    middle = float(np.median(welfares)) if welfares else 0.0
    ranked = sorted(by_welfare, key=lambda x: (-len(by_welfare[x]), abs(x - middle)))
    traps = []
    for welfare in ranked[:_MOST_TRAPS]:
        states = by_welfare[welfare]
        share = seconds / (3 * _MOST_TRAPS)
        with patience(share):
            way = escape(chain, states[0])
            holds = _mean_hold(chain, way, T, seed)
        is_open = holds is None and way.low < math.inf and best.value > welfare
        median = _median_hold(best, rule, T, states[0], share, seed) if is_open else None
        shortfall = best.shortfall(Estimate(welfare)).value
        counts = len(states), len(welfares)
        traps.append(Trap(states[0], welfare, shortfall, *counts, way, holds, median))
    return tuple(traps)


def _settle(game: Game, rule: Rule, vector: Ints, seed: int) -> State:
    """Play without noise takes the free moves far sooner than a search would."""
    (state,) = game.states.decode([vector])
    steps = _SETTLING_ROUNDS * round_steps(game, rule)
    return simulate(game, rule, 0, steps, state, seed=seed, threads=1).final_states[0]


def _descend(
    chain: Chain, states: Iterator[State], T: float, players: int, seconds: float
) -> Iterator[State]:
    """From each state, take every way out that is no deeper than `T`, while the budget lasts."""
    for state in states:
        while True:
            with patience(_GLANCE_PATIENCE):
                way = escape(chain, state)
            is_quick = way.proved and way.high < math.inf
            seconds -= _PLAYER_SECONDS * players
            seconds -= _GLANCE_SECONDS if is_quick else _GLANCE_PATIENCE
            if way.high > T or seconds < 0:
                break
            state = way.path[-1]
        if way.low > T:
            yield state
        if seconds < 0:
            return


def _mean_hold(chain: Chain, way: Escape, T: float, seed: int) -> Estimate | None:
    """Only where leaving is a rare event has the estimate been measured to cover."""
    if way.high < math.inf and (way.low >= _RARE * T or chain.states.size <= _SOLVED_STATES):
        with suppress(InputError, TooLargeError):
            return passage_time(chain, way.state, None, T, seed)
    return None


def _median_hold(
    best: Yardstick, rule: Rule, T: float, state: State, seconds: float, seed: int
) -> Estimate:
    game = best.game.named(best.game.title, state)
    welfare = game.welfare(state)
    scale = game.welfare_scale
    step = scale.value(1.0) if scale.exact else _LEAST_GAIN * (best.value - welfare)
    trials = Trials(replace(best, game=game), seconds, seed)
    goal = {"welfare": welfare + step}
    runs = trials.run(rule, T, MOST_STEPS, _MOST_RUNS, seed, goal, seconds / _MOST_RUNS)
    return runs.median_steps
