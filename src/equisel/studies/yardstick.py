"""What play is measured against: the way from the welfare at its start to the best within reach."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from equisel.estimate import Estimate
from equisel.formatting import format_number
from equisel.games.game import Game
from equisel.games.scores import score_state
from equisel.markov.chain import Chain
from equisel.markov.finite_noise.evolution import distribution
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.schedules import Temperatures
from equisel.markov.states import State
from equisel.numerics.arrays import Bools, Floats, Ints
from equisel.numerics.budget import patience
from equisel.numerics.ticks import RELATIVE_TOLERANCE
from equisel.optimisation.maximisers import Maximisers, maximisers
from equisel.optimisation.optimum import optimum, reachable
from equisel.optimisation.reach import allowed_mask, reach
from equisel.simulation.intervals import Bounds
from equisel.studies.setting import can_list

_RANDOM_STARTS = 32
UNDERFLOW = 1e-250
"""A chance below this may have lost terms that were past the range of floats."""


@dataclass(frozen=True, eq=False)
class Yardstick:
    game: Game
    state: State
    """The best that is known, of those that the game's moves can reach from its start."""
    value: float
    bound: float
    """No state within reach has more welfare."""
    proved: bool
    maximisers: Maximisers | None = None
    """All the best states, where those were sought too."""

    @cached_property
    def restricted(self) -> bool:
        """Whether constraints keep some states out of reach from the start."""
        return reachable(self.game, self.game.start) is not None

    @property
    def name(self) -> str:
        if not self.proved:
            return "the best welfare found"
        return "the best state in reach" if self.restricted else "the optimum"

    @cached_property
    def mask(self) -> Bools:
        """The best states within reach, in a game that can be listed."""
        if not self.restricted:
            return self.game.optimum_mask()
        return self.has_come(_welfares_in_reach(self.game), 1.0)

    @cached_property
    def start_welfare(self) -> float:
        """For a random start, the mean: over a fixed sample of states if they are too many."""
        game = self.game
        if game.start is not None:
            return game.welfare(game.start)
        if can_list(game):
            return float(game.states.law(None) @ game.welfares())
        generator = np.random.default_rng(0)
        vectors = (game.states.random_vector(generator) for _ in range(_RANDOM_STARTS))
        return game.welfare_scale.value(float(welfare_ticks(game, vectors).mean()))

    @cached_property
    def bounds(self) -> Bounds:
        """On the welfare of any state that play can be in."""
        least, most = self.game.welfare_range()
        return least, max(self.value, min(most, self.bound))

    @property
    def way(self) -> float:
        """How much welfare there is to gain."""
        return max(self.value - self.start_welfare, 0.0)

    @cached_property
    def depends_on_start(self) -> bool:
        """Whether the start is random, and constraints keep some states out of reach of some."""
        game = self.game
        if game.start is not None:
            return False
        corners = np.zeros(len(game.shape), np.int32), np.array(game.shape, np.int32) - 1
        return any(reach(game, corner).allowed is not None for corner in corners)

    def format_welfare(self, welfare: float, digits: int = 9) -> str:
        return format_number(self.game.welfare_scale.rounded(welfare), digits)

    def summary(self, digits: int = 9, proof: str = " (proved)") -> str:
        """The best welfare, and what is known of it."""
        welfare = self.format_welfare(self.value, digits)
        if self.proved:
            subject = "Constraints keep some states out of reach. The best state in reach"
            return f"{subject if self.restricted else 'The optimum'} has welfare {welfare}{proof}."
        low = self.format_welfare(self.value)
        high = self.format_welfare(self.bound)
        where = f"at least {low}" if self.bound == math.inf else f"from {low} to {high}"
        if low == high:
            where = f"within about {format_about(self.bound - self.value)} of that"
        return f"The best welfare found is {welfare}, and the optimum is {where}."

    def to_dict(self) -> dict[str, Any]:
        return {"best_welfare": self.value, "best_is_optimum": self.proved}

    def tiny_chance_at(
        self, chain: Chain | MarkovChain, steps: int, T: Temperatures | None = None
    ) -> Estimate:
        """The exact chance of being at a best state after `steps`, by its logarithm."""
        logs = np.asarray(distribution(chain, self.game.start, steps, T).log)
        return Estimate.from_log(float(np.logaddexp.reduce(logs[self.mask])))

    def level(self, share: float) -> float:
        """The welfare that is this share of the way."""
        return self.value - (1 - share) * self.way

    def has_come(self, welfare: Floats, share: float) -> Bools:
        """Which welfares are at least this share of the way, allowing for rounding."""
        level = self.level(share)
        return welfare >= level - self._slack(level)

    def shortfall(self, welfare: Estimate) -> Estimate:
        """How far a welfare is below the best."""
        low, high = welfare.ends
        gaps = [self.value - end for end in (welfare.value, high, low)]
        value, low, high = (0.0 if abs(gap) <= self._slack(self.value) else gap for gap in gaps)
        if welfare.exact:
            return Estimate(value)
        return replace(welfare, value=value, low=low, high=high)

    def raised_to(self, welfare: float, vector: Ints) -> "Yardstick":
        """Itself, unless a run has met this better state."""
        if not welfare > self.value + self._slack(self.value):
            return self
        (state,) = self.game.states.decode([vector])
        proved = welfare >= self.bound - self._slack(welfare)
        return Yardstick(self.game, state, float(welfare), self.bound, bool(proved))

    def _slack(self, level: float) -> float:
        scale = self.game.welfare_scale
        rounding = scale.value(scale.tolerance) + 2 * RELATIVE_TOLERANCE * abs(level)
        return min(rounding, scale.value(0.25)) if scale.exact else rounding


@dataclass(frozen=True, eq=False, repr=False)
class Measured:
    """Findings about play that are measured against a yardstick."""

    yardstick: Yardstick
    seed: int

    @property
    def game(self) -> Game:
        return self.yardstick.game

    @property
    def best_welfare(self) -> float:
        """The optimum within reach of the start or, where that is not proved, the best found."""
        return self.yardstick.value


def format_about(number: float) -> str:
    return format_number(float(f"{number:.3g}"), 9)


def yardstick_of(game: Game, seconds: float, seed: int, counting: bool = False) -> Yardstick:
    """For a game that cannot be listed, `seconds` is the budget, and `counting` seeks all ties."""
    if can_list(game):
        welfares = _welfares_in_reach(game)
        best = float(welfares.max())
        return Yardstick(game, game.states[int(welfares.argmax())], best, best, True)
    with patience(seconds):
        top = maximisers(game, "welfare", game.start, seed) if counting else None
        found = top.optimum if top else optimum(game, start=game.start, seed=seed)
    return Yardstick(game, found.state, found.value, found.bound, found.proved, top)


def welfare_ticks(game: Game, vectors: Iterable[Ints]) -> Floats:
    play = game.play()
    return np.array([score_state(play, vector)[1] for vector in vectors])


def _welfares_in_reach(game: Game) -> Floats:
    return np.where(allowed_mask(game, reachable(game, game.start)), game.welfares(), -np.inf)
