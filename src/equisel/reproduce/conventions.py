"""The talk's coordination games: adaptive play, and the resistance trees that explain it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import equisel as es
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, shown, tentative
from equisel.reproduce.probes import stable

_MEMORY = 24
_SAMPLE = 8


def topic() -> Topic:
    games = {name: es.example(name) for name in ("typewriter", "stag-hunt")}
    anarchy = " and ".join(shown(game.price_of_anarchy()) for game in games.values())
    stability = " and ".join(shown(game.price_of_stability()) for game in games.values())
    setting = (
        f"The talk's two games have prices of anarchy {anarchy}, and of stability {stability}. In "
        "both, risk and payoff dominance coincide, so a third is added in which they part. Under "
        f"adaptive play, each player samples {_SAMPLE} of the last {_MEMORY} profiles."
    )
    games["safe hare"] = es.games.symmetric([[4, 0], [3, 3]], list("SH")).named("A safer hare")
    exhibits = tuple(Exhibit(f"{game.title}.", game.plot) for game in games.values())
    return Topic("Conventions", setting, (*_adaptive_play(games), _trees()), exhibits)


def _adaptive_play(games: dict[str, Any]) -> Iterator[Claim]:
    rule = es.rules.AdaptivePlay(_MEMORY, _SAMPLE)
    for name, game in games.items():
        one, other = game.nash()
        limit = es.stability(es.chain(game, rule))
        yield tentative(
            f"adaptive play, {name}",
            "Adaptive play",
            f"{game.title}: the risk-dominant convention is the stable one",
            [es.info(game).risk_dominant],
            limit.stable,
            f"It takes {shown(limit.resistance(one, other))} mistakes to leave {shown(one)}, and "
            f"{shown(limit.resistance(other, one))} to return. The payoff-dominant convention is "
            f"{shown(es.info(game).payoff_dominant)}.",
        )
    game = es.example("adaptive-play")
    yield tentative(
        "adaptive play, three actions",
        "Adaptive play",
        "The same with three conventions",
        [es.info(game).risk_dominant],
        stable(game, rule),
        "The payoffs are [[6, 0, 0], [5, 7, 5], [0, 5, 8]].",
        "The result is for two actions, as in the talk's examples. With more, mistakes "
        "with a third action can tip play from one convention to another.",
    )


def _trees() -> Claim:
    def selects(chain: es.Chain) -> bool:
        potential = np.asarray(es.stability(chain).potential)
        lasting = np.asarray(es.stationary(chain.at(eps=1e-30))) > 1e-15
        return bool((lasting == (potential == potential.min())).all())

    tables = np.random.default_rng(0).integers(0, 6, (30, 6, 6))
    return always(
        "trees",
        "Resistance trees",
        "The states that keep their mass are those of least stochastic potential",
        map(selects, map(es.Chain.from_costs, tables)),
        "random chains, against the stationary law at eps = 1e-30",
    )
