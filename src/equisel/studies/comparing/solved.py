"""The figures of a comparison, computed exactly on a rule's chain."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from equisel.errors import TooLargeError
from equisel.estimate import Estimate
from equisel.games.game import Game
from equisel.markov.finite_noise.evolution import expectations, hitting_curve, hitting_probability
from equisel.markov.finite_noise.passage import first_passage, hitting_time
from equisel.markov.finite_noise.stationary import stationary
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import State
from equisel.numerics.arrays import Bools
from equisel.studies.comparing.outcome import MOST_LISTED, FirstEquilibrium, Outcome
from equisel.studies.yardstick import UNDERFLOW, Yardstick


def with_solved_figures(
    outcome: Outcome, yardstick: Yardstick, temperature: float, horizon: int | None
) -> Outcome:
    """With each figure that can be solved for within the patience."""
    if outcome.chain is None:
        return outcome
    try:
        P = outcome.chain.at(temperature)
    except TooLargeError:
        return outcome
    game = yardstick.game
    best = yardstick.mask
    solves: list[Callable[[Outcome], Outcome]] = [
        lambda x: replace(x, time_to_optimum=mean_time(P, best, game.start)),
        lambda x: replace(x, long_run_at_optimum=_long_run_share(P, game.start, best)),
    ]
    if game.nash_mask().any():
        solves.append(lambda x: _with_first_equilibria(x, P, game))
    if game.is_constrained and (resting := game.local_mask()).any():
        solves.append(lambda x: replace(x, time_to_rest=mean_time(P, resting, game.start)))
    if horizon is not None:
        solves.append(lambda x: _with_horizon(x, P, yardstick, horizon))
    outcome = replace(outcome, played=P)
    for solve in solves:
        with suppress(TooLargeError):
            outcome = solve(outcome)
    return outcome


def mean_time(P: MarkovChain, targets: Bools, start: State) -> Estimate:
    return Estimate.from_log(hitting_time(P, targets).log_mean(start))


def _long_run_share(P: MarkovChain, start: State, chosen: Bools) -> Estimate:
    logs = np.asarray(stationary(P, P.states.law(start)).log)
    return Estimate.from_log(float(np.logaddexp.reduce(logs[chosen]) - np.logaddexp.reduce(logs)))


def _with_first_equilibria(outcome: Outcome, P: MarkovChain, game: Game) -> Outcome:
    hit, log_time = first_passage(P, game.nash_mask(), game.start)
    outcome = replace(outcome, time_to_nash=Estimate.from_log(log_time))
    logs = np.asarray(hit.log)
    reached = np.flatnonzero(logs > -np.inf)
    if not reached.size:
        return outcome
    reached = reached[np.argsort(-logs[reached].round(10), kind="stable")]
    logs = logs[reached]
    welfares = game.welfares()[reached]
    weights = np.exp(logs - logs[0])
    mean = float(np.average(welfares, weights=weights))
    firsts = zip(game.states.take(reached[:MOST_LISTED]), logs, welfares, strict=False)
    return replace(
        outcome,
        first_equilibria=tuple(
            FirstEquilibrium(state, Estimate.from_log(float(log)), float(welfare))
            for state, log, welfare in firsts
        ),
        unlisted_first_chance=float(np.exp(logs[MOST_LISTED:]).sum()),
        first_welfare=Estimate(mean),
        first_welfare_spread=math.sqrt(np.average((welfares - mean) ** 2, weights=weights)),
    )


def _with_horizon(outcome: Outcome, P: MarkovChain, yardstick: Yardstick, horizon: int) -> Outcome:
    game = yardstick.game
    best = yardstick.mask
    ((there, welfare),) = expectations(P, game.start, [horizon], [best, game.welfares()]).tolist()
    (reached,) = hitting_curve(P, best, game.start, [horizon]).tolist()
    at = Estimate(there) if there > UNDERFLOW else yardstick.tiny_chance_at(P, horizon)
    by = Estimate(reached)
    if reached <= UNDERFLOW:
        by = Estimate.from_log(hitting_probability(P, best, horizon).full.log_mean(game.start))
    return replace(
        outcome, optimum_by_horizon=by, optimum_at_horizon=at, welfare_at_horizon=Estimate(welfare)
    )
