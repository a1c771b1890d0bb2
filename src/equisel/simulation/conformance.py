"""The test that ties a game, a rule's sampler, its matrix and its costs together."""

import copy
from typing import Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import plural
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.markov_chain import MarkovChain
from equisel.numerics.arrays import Floats, row_keys
from equisel.process.dynamics import Dynamics
from equisel.rules.game_chain import chain as chain_of
from equisel.rules.rule import Rule
from equisel.simulation.code_checks import check_code
from equisel.simulation.game_checks import ConformanceError, check_game
from equisel.simulation.models import GameModel, MatrixModel, Model, model_of
from equisel.simulation.simulate import simulate
from equisel.validation import Seed, seed_of

__all__ = ["ConformanceError", "check_conformance", "misfit"]

_MOST_STATES = 2**15
_STARTS = 4
_RUNS = 10_000
_STEPS = (1, 6)
_PATH = 200
_FALSE_ALARM = 1e-8


def check_conformance(
    game: Game | Chain | MarkovChain,
    rule: Rule | str | None = None,
    *,
    seed: Seed = 0,
    leaps: bool = True,
) -> list[str]:
    """Test that a game, a rule's sampler, its matrix and its costs all agree.

    The game's running totals are held against `reset`, and its potential, `situation` keys and
    `influenced` movers against its payoffs. A user's own code is also run as plain Python, for bad
    indices, costs and factors. Where there is a chain of up to 32,768 profiles, its rows must sum
    to 1, its costs be the slopes of its log probabilities, and the sampler follow it. A fault
    raises `ConformanceError`; chance alone does so less than once in a million.

    Parameters
    ----------
    game : Game, Chain or MarkovChain
    rule : Rule or str
        For a game only.
    seed : int or numpy.random.Generator
    leaps : bool
        Whether to test the rejection-free sampler too, which skips wasted steps.

    Returns
    -------
    list of str
        The names of the checks that applied.

    Examples
    --------
    >>> "sampler" in es.check_conformance(es.example("stag-hunt"), "log-linear", leaps=False)
    True
    """
    model = model_of(game, rule)
    seed = seed_of(seed)
    generator = np.random.default_rng(seed)
    passed = []
    chain = None if isinstance(game, Game) else game
    if isinstance(model, GameModel):
        check_code(model.game, model.rule, np.random.default_rng(seed))
        passed = check_game(model.game, generator)
        chain = _small_chain(model)
    temperature = None
    if model.has_temperature:
        temperature = (
            _typical_cost(chain) if isinstance(chain, Chain) else float(model.cost_scale.unit)
        )
    if isinstance(chain, Chain):
        passed += _check_chain(chain, temperature or 1.0)
    passed += _check_runs(model, temperature, seed)
    if chain is not None:
        P = chain.at(temperature) if isinstance(chain, Chain) else chain
        passed.append(_check_sampler("sampler", model, P, temperature, generator))
        if leaps and model.dynamics().rejection_free() is not None:
            jumper = jumping_model(model)
            passed.append(_check_sampler("leaps", jumper, P, temperature, generator))
    return passed


def misfit(counts: Any, chances: Any) -> float:
    """The chance of counts so far from a law, judged both cell by cell and all together."""
    from scipy.special import bdtr, bdtrc, chdtrc

    counts = np.asarray(counts)
    chances = np.clip(chances, 0, 1)
    total = int(counts.sum())
    tails = np.minimum(bdtr(counts, total, chances), bdtrc(counts - 1, total, chances))
    cellwise = 2 * np.count_nonzero(chances) * float(tails.min())
    # Rare cells would spoil the chi-squared limit, and are judged above.
    common = total * chances >= 20
    seen = counts[common]
    expected = total * chances[common]
    overall = chdtrc(len(seen), ((seen - expected) ** 2 / expected).sum()) if len(seen) else 1
    return min(1.0, 2 * cellwise, 2 * float(overall))


def _small_chain(model: GameModel) -> Chain | None:
    if model.game.states.size > _MOST_STATES or not model.has_temperature:
        return None
    try:
        chain = chain_of(model.game, model.rule)
    except InputError:
        return None
    try:
        return chain if chain.graph else None
    except TooLargeError:
        return None


def _typical_cost(chain: Chain) -> float:
    costs = chain.graph.costs[chain.graph.costs > 0]
    return chain.graph.scale.value(float(np.median(costs))) if len(costs) else 1.0


def _check_chain(chain: Chain, typical: float) -> list[str]:
    states = chain.states
    costs = chain.graph.costs
    scale = chain.graph.scale
    for temperature in (0.0, typical / 50, typical, typical * 5):
        P = chain.at(temperature)
        sums = np.exp(P.log_stay) + np.bincount(P.sources(), np.exp(P.log_moves), P.size)
        for x in np.flatnonzero(~(np.abs(sums - 1) < 1e-9))[:1]:
            raise ConformanceError(
                f"rows: at T = {temperature:g}, the row of {states.format_indices([x])} "
                f"sums to {sums[x]:.12g}"
            )
    # Once the factors have settled, halving T moves each log probability by its cost alone.
    limits = chain.log_factors(0.0)[0]
    cold = typical
    for _ in range(20):
        cold /= 8
        factors = chain.log_factors(cold)[0]
        colder = chain.log_factors(cold / 2)[0]
        with np.errstate(invalid="ignore"):
            wrong = ~(np.abs(colder - factors) + np.abs(colder - limits) < 1e-6) | ~(costs >= 0)
        if not wrong.any():
            return ["rows", "costs"]
    move = int(wrong.argmax())
    source, target = chain.graph.ends(move)
    raise ConformanceError(
        f"costs: the move from {states.format_indices([source])} to "
        f"{states.format_indices([target])} is said to cost {scale.value(costs[move]):g}, "
        "which is not the slope of its log probability as T falls to 0"
    )


def _check_runs(model: Model, temperature: float | None, seed: int) -> list[str]:
    """Runs must not depend on those before them, nor change the profile unannounced."""
    tallies = model.states is not None and model.states.size <= _MOST_STATES
    record = ["states", "occupancy"] if tallies else ["states"]
    settings: Any = {
        "T": temperature,
        "steps": _PATH,
        "seed": seed,
        "threads": 1,
        "times": _PATH + 1,
    }
    runs, more = (simulate(model, runs=count, record=record, **settings) for count in (4, 6))
    # Batches are cut elsewhere for six runs, so some run follows another than it did.
    paths = runs.recorded["states"]
    if not np.array_equal(paths, more.recorded["states"][:4]):
        raise ConformanceError(
            "fresh runs: a run depends on the one before; `reset` must forget it"
        )
    if not tallies:
        return ["fresh runs"]
    assert model.states is not None
    visits = _count(model, model.states, paths[:, :-1].reshape(4 * _PATH, -1))
    if not np.allclose(visits / visits.sum(), np.asarray(runs.occupancy.full)):
        raise ConformanceError("announced moves: `step` changed the profile and returned False")
    return ["fresh runs", "announced moves"]


def _check_sampler(
    name: str, model: Model, P: MarkovChain, T: float | None, generator: np.random.Generator
) -> str:
    matrix = P.to_sparse().T
    projection = None if isinstance(model, MatrixModel) else P.states.projection
    states = projection.profiles if projection else P.states
    for start in _starts(model, states, generator):
        for steps in _STEPS:
            law: Any = P.states.law(start)
            for _ in range(steps):
                law = matrix @ law
            law = np.bincount(projection.profile_of, law, states.size) if projection else law
            seed = int(generator.integers(2**32))
            runs = simulate(model, None, T, steps, start, _RUNS, seed, threads=1)
            counts = _count(model, states, runs.final.reshape(_RUNS, -1))
            if misfit(counts, law) < _FALSE_ALARM:
                spread = np.sqrt(_RUNS * law + 1e-9)
                worst = int(np.argmax(np.abs(counts - _RUNS * law) / spread))
                raise ConformanceError(
                    f"{name}: {plural(steps, 'step')} from {states.format(start)} led to "
                    f"{states.format_indices([worst])} in {counts[worst]:,} of {_RUNS:,} runs, "
                    f"where the matrix expects {_RUNS * law[worst]:,.1f}"
                    + (f" (T = {T:g})" if T else "")
                )
    return name


def _starts(model: Model, states: Any, generator: np.random.Generator) -> list[Any]:
    if isinstance(model, GameModel):
        return model.space.decode([model.space.random_vector(generator) for _ in range(_STARTS)])
    return states.take(generator.permutation(states.size)[:_STARTS])


def _count(model: Model, states: Any, vectors: Any) -> Floats:
    _, firsts, repeats = np.unique(row_keys(vectors), return_index=True, return_counts=True)
    counts = np.zeros(states.size, np.int64)
    np.add.at(
        counts, [states.index(state) for state in model.space.decode(vectors[firsts])], repeats
    )
    return counts


def jumping_model(model: Model) -> Model:
    """The same model, made to jump from its first step on."""

    class Jumping(type(model)):  # type: ignore[misc]
        def dynamics(self) -> Dynamics:
            return super().dynamics().rejection_free()[0]

    jumper = copy.copy(model)
    jumper.__class__ = Jumping
    return jumper
