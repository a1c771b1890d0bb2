"""The two chains of alpha-rank, and their long-run law at any alpha.

Omidshafiei and others, "Alpha-Rank: Multi-Agent Evaluation by Evolution" (arXiv:1903.01373).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from equisel.errors import InputError
from equisel.games.families.table import TableGame, square_matrix, symmetric
from equisel.games.game import Game
from equisel.games.matches import Matches, Missing, numbered_seats
from equisel.games.noise import is_noisy
from equisel.games.profiles import Profiles
from equisel.io.disk import naming
from equisel.markov.chain import Chain
from equisel.markov.finite_noise.stationary import stationary
from equisel.markov.graph import CostGraph
from equisel.markov.states import LabelledStates, State, StateSpace
from equisel.markov.zero_noise.stability import stability
from equisel.numerics.arrays import Floats
from equisel.numerics.frames import is_frame
from equisel.numerics.jit import kernel
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import Scale, settle
from equisel.process.choice import Buffer, Choice, Menu
from equisel.rules.fixation import Fixation, FixationAcceptance

# Exponents past the first start to swamp the factors beside them, and past the second leave none.
_LARGE_EXPONENT = 1e5
_LARGEST_EXPONENT = 1e14
# exp(-x) is nothing in a float.
_NOTHING = 800


class EvenProposals(Choice):
    """Proposes every one-player change equally often, however many actions its player has."""

    inner: FixationAcceptance
    widest: int

    def law(self, menu: Menu, beta: float, buffer: Buffer) -> None:
        even = Menu(
            menu.gains, menu.count, menu.current, menu.best, menu.ties, self.widest, menu.shortfalls
        )
        self.inner.law(even, beta, buffer)


@dataclass(frozen=True)
class EvenFixation(Fixation):
    widest: int = 1

    def choice(self) -> Choice:
        return EvenProposals(FixationAcceptance(float(self.population)), self.widest)


class StrategyChain(Chain):
    """One population, on one strategy. A mutant r gains ``A[r][s] - A[s][r]`` on a resident s."""

    def __init__(
        self, labels: Iterable[State], matrix: Floats, scale: Scale, rule: Fixation
    ) -> None:
        self._states = LabelledStates(labels)
        self._rule = rule
        size = len(matrix)
        require_memory(64.0 * size**2, f"a chain on {size:,} strategies", "rank fewer of them")
        self._others = ~np.eye(size, dtype=np.bool_)
        self._gains = (matrix.T - matrix)[self._others]
        self._scale = rule.cost_scale(scale)
        self._gains[np.abs(self._gains) <= scale.tolerance] = 0

    @property
    def states(self) -> StateSpace:
        return self._states

    def build_graph(self) -> CostGraph:
        size = self._states.size
        starts = np.arange(size + 1) * (size - 1)
        targets = np.nonzero(self._others)[1]
        return CostGraph(starts, targets.astype(np.int32), self._terms(math.inf)[0], self._scale)

    def log_factors(self, temperature: float) -> tuple[Floats, Floats]:
        size = self._states.size
        beta = self._scale.beta(temperature)
        costs, factors = self._terms(beta)
        with np.errstate(over="ignore"):
            exponents = np.multiply(beta, costs, out=np.zeros_like(costs), where=costs > 0)
        # As under any acceptance rule, one proposal in `size` is to stay: no digit is lost here.
        leaving = (factors * np.exp(-exponents)).reshape(size, size - 1).sum(axis=1) / size
        return np.log(factors / size), np.log1p(-leaving)

    def _terms(self, beta: float) -> tuple[Floats, Floats]:
        costs, factors = np.empty((2, len(self._gains)))
        _accept(self._rule.choice(), self._gains, beta, costs, factors)
        return costs, factors


@kernel
def _accept(choice: Any, gains: Floats, beta: float, costs: Floats, factors: Floats) -> None:
    for move in range(len(gains)):
        costs[move], factors[move] = choice.acceptance(gains[move], beta)


class Contest:
    """A game or match results, with the choice of chain settled."""

    def __init__(
        self,
        given: object,
        population: int,
        on: str | None,
        symmetric: bool | None,
        missing: Missing | None,
    ) -> None:
        subject = _subject_of(given)
        if isinstance(subject, Game) and is_noisy(subject):
            raise InputError(
                "alpha-rank compares mean payoffs, so it would ignore this game's noise; "
                "rank the game without it, or rank the results of matches"
            )
        if on not in (None, "strategies", "profiles"):
            raise InputError(f"the chain is on 'strategies' or on 'profiles', not {on!r}")
        if isinstance(subject, Game) and symmetric:
            ticks, scale = subject.payoff_ticks()
            subject = Matches(list(subject.states), scale.value(ticks.reshape(len(ticks), -1).T))
        if isinstance(subject, Matches) and symmetric is not None:
            subject = subject.with_symmetry(symmetric)
        self.rule = Fixation(population=population)
        self.symmetric_pair = symmetric is not False and _is_symmetric_pair(subject)
        # How a game was given decides, never what its payoffs happen to be.
        one_pool = self.symmetric_pair and _seats_alike(subject)
        self.on = on or ("strategies" if one_pool else "profiles")
        if self.on == "strategies" and not self.symmetric_pair:
            raise InputError(
                "the chain on strategies needs a symmetric two-player game: the same actions, "
                "and the second player's payoffs the transpose of the first's. If the seats differ "
                "only by noise, symmetric=True (--symmetric) pools them"
            )
        if isinstance(subject, Matches):
            subject = subject.completed(self.on == "profiles", missing)
            self.agents = subject.agents
            seats = [] if subject.symmetric else list(subject.seats)
        else:
            self.agents = subject.actions
            seats = numbered_seats(len(subject.actions))
        self.subject: Game | Matches = subject
        self.seats = [] if one_pool or self.on == "strategies" or len(seats) == 1 else seats
        """The seats that are ranked apart: none where all are alike."""
        self.agents = self.agents[: len(self.seats) or 1]

    def chain(self) -> Chain:
        subject = self.subject
        if self.on == "profiles":
            return self._on_profiles(subject if isinstance(subject, Game) else subject.to_game())
        ticks, scale = subject.payoff_ticks() if isinstance(subject, Game) else subject.means()
        return self.chain_of(ticks, scale)

    def chain_of(self, tables: Floats, scale: Scale) -> Chain:
        """The chain under these payoffs, by seat and profile."""
        if self.on == "profiles":
            return self._on_profiles(TableGame(Profiles(tables.shape[1:]), tables, scale=scale))
        return StrategyChain(self.agents[0], tables[0], scale, self.rule)

    def _on_profiles(self, game: Game) -> Chain:
        rule = EvenFixation(population=self.rule.population, widest=max(game.shape))
        return rule.chain(game)


def _subject_of(given: object) -> Game | Matches:
    if isinstance(given, Game | Matches):
        return given
    if is_frame(given):
        from equisel.io.in_memory import read_frame
        from equisel.io.reading import Reading

        with naming("the table (es.convert takes its settings)"):
            return _subject_of(read_frame(given, Reading(hint="win-rates")))
    if not isinstance(given, list | tuple | np.ndarray) or settle(given)[0].ndim != 2:
        raise InputError(
            f"alpha-rank needs a game or match results, not {type(given).__name__}; one table of "
            "scores is es.games.symmetric(A, agents), and one for each seat "
            "es.games.normal_form([A, B])"
        )
    return symmetric(given)


def _seats_alike(subject: Game | Matches) -> bool:
    return isinstance(subject, Matches) or (isinstance(subject, TableGame) and subject.seats_alike)


def _is_symmetric_pair(subject: Game | Matches) -> bool:
    if isinstance(subject, Matches):
        return subject.symmetric and len(subject.seats) == 2
    pair = not subject.states.is_lumped and len(subject.shape) == 2
    if not pair or subject.actions[0] != subject.actions[1]:
        return False
    try:
        square_matrix(subject)
    except InputError:
        return False
    return not subject.is_constrained


class Law(NamedTuple):
    logs: Floats
    """The logarithm of each state's mass."""
    heights: Floats | None
    """In the limit, where a state's mass vanishes like ``exp(-alpha * height)``."""
    tolerance: float
    """Heights this close tie."""
    method: str


def law_at(chain: Chain, alpha: float, population: int) -> Law:
    graph = chain.graph
    exponent = alpha * float(graph.scale.value(graph.costs.max(initial=0)))
    if alpha < math.inf and exponent <= _LARGE_EXPONENT:
        return _stationary(chain, alpha)
    limit = stability(chain)
    heights = np.asarray(limit.height)
    tolerance = float(limit.nesting.scale.value(limit.nesting.scale.tolerance))
    if alpha == math.inf:
        return Law(np.asarray(limit.distribution.log), heights, tolerance, "the limit")

    # Once every gap is worth more than a float can show, the stable states have their limiting
    # masses. Those are exact, while the finite chain has rounded its factors away.
    least_loss = float(graph.scale.value(graph.costs[graph.costs > 0].min()))
    if alpha * min(least_loss / (population - 1), limit.margin) < _NOTHING:
        return _stationary(chain, alpha)
    if exponent <= _LARGEST_EXPONENT:
        law = _stationary(chain, alpha)
    else:
        with np.errstate(over="ignore"):
            law = Law(-alpha * heights, heights, tolerance, "the limit")
    return law._replace(logs=np.where(heights == 0, np.asarray(limit.distribution.log), law.logs))


def _stationary(chain: Chain, alpha: float) -> Law:
    masses = stationary(chain.at(T=1 / alpha if alpha else math.inf))
    return Law(np.asarray(masses.log), None, 0.0, masses.method)
