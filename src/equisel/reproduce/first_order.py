"""The paper's Section VI-A: free moves, and the time to a Nash equilibrium."""

from collections.abc import Iterator

import numpy as np

import equisel as es
from equisel.games.game import Game
from equisel.reproduce.claims import Claim, Topic, always, shown, tentative
from equisel.reproduce.probes import BOTH, LOGIT, METROPOLIS, costs, random_games


def topic() -> Topic:
    games = random_games()
    setting = "The same random games. Times are exact, at zero noise unless another is stated."
    claims = (*_paths(games), *_times(games), _information())
    return Topic("The time to an equilibrium", setting, claims)


def _paths(games: list[Game]) -> Iterator[Claim]:
    tied = es.games.common_payoff([[1, 1], [0, 2]])
    yield Claim(
        "ties",
        "Eq. 24",
        "Neighbours of equal potential can be merged, so ties may be assumed away",
        True,
        tied.is_nash((0, 0)) == tied.is_nash((0, 1)),
        "With common payoff [[1, 1], [0, 2]], (0, 0) and (0, 1) tie. The Nash equilibria are "
        f"{shown(tied.nash())}.",
        "The merged state would be an equilibrium and not be one, so the time to Nash changes. "
        "Ties have to be kept.",
        gist="Tied neighbours cannot be merged",
    )
    yield always(
        "free paths",
        "Proposition 6.1",
        "Under either rule, free moves lead from every state to an equilibrium",
        (all(one.k0 < np.inf for one in es.first_order(game).approaches) for game in games),
        "games",
    )
    free = [[costs(es.chain(game, rule)) == 0 for rule in BOTH] for game in games]
    yield always(
        "free moves",
        "Proposition 6.2",
        "What is free under log-linear is free under Metropolis",
        ((logit <= metropolis).all() for logit, metropolis in free),
        "games",
        detail=f"Metropolis has more free moves in {sum((a < b).any() for a, b in free)} of them.",
    )


def _times(games: list[Game]) -> Iterator[Claim]:
    games = [*games, es.games.common_payoff([[8, 0, 1], [2, 7, 3], [4, 5, 6]])]
    results = list(map(es.first_order, games))
    example = es.first_order(es.example("three-sensors")).approaches
    yield always(
        "bound",
        "Theorem 6.1",
        "The mean time to an equilibrium is at most k0 / Gamma^k0",
        (np.max(one.times) <= one.bound for result in results for one in result.approaches),
        "pairs of a game and a rule",
        detail="It is loose. For the three sensors, log-linear and Metropolis have the bounds "
        f"{shown([one.bound for one in example])}, and from s0 the means "
        f"{shown([one.time for one in example])}.",
    )
    leads = [
        (np.asarray(result[METROPOLIS].times) - np.asarray(result[LOGIT].times))[~game.nash_mask()]
        for game, result in zip(games, results, strict=True)
    ]
    yield always(
        "condition",
        "Theorem 6.2",
        "With enough actions (Eq. 31), log-linear reaches an equilibrium sooner from every start",
        ((lead > 0).all() for lead, result in zip(leads, results, strict=True) if result.condition),
        f"of {len(games)} games, the ones that meet the condition",
        detail="Eq. 31 is read with lengths in moves, and over the starts that are no equilibrium.",
    )


def _information() -> Claim:
    game = es.example("three-radii")
    logit, metropolis = (
        np.asarray(es.hitting_time(es.chain(game, rule).at(0.2), game.optima())) for rule in BOTH
    )
    return tentative(
        "information",
        "Section I",
        "Metropolis can reach the maximiser sooner, though its players know less",
        True,
        bool((metropolis < logit).any()),
        "For five sensors with three radii each, at T = 0.2, it does from "
        f"{(metropolis < logit).sum()} of the {len(logit)} starts.",
    )
