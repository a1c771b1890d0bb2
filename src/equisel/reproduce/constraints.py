"""The talk's players who cannot move freely, or cannot see what a move would pay."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import equisel as es
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, shown, tentative
from equisel.reproduce.probes import LOGIT, deviations, stable

_BINARY = "binary-log-linear"
_BEST = ("D", "L")
_RIVAL = ("U", "R")


def topic() -> Topic:
    game = es.example("constrained")
    field = es.example("sensor-allocation")
    setting = (
        "In the talk's 2x3 game, the column player cannot step between L and R. The talk gives no "
        "field for its mobile sensors, so two of them share a 3x3 grid with a blocked centre."
    )
    exhibits = (
        Exhibit("Constrained log-linear learning.", es.stability(es.chain(game, LOGIT)).plot),
        Exhibit("Its binary form.", es.stability(es.chain(game, _BINARY)).plot),
        Exhibit("The sensors, when stable.", partial(field.plot, state=stable(field, _BINARY)[0])),
    )
    claims = (*_constrained(game), *_payoff_based(game.unconstrained()), *_allocation(field))
    return Topic("Constrained and payoff-based learning", setting, claims, exhibits)


def _constrained(game: Any) -> Iterator[Claim]:
    limited, binary = (es.stability(es.chain(game, rule)) for rule in (LOGIT, _BINARY))
    free = es.stability(es.chain(game.unconstrained(), LOGIT))
    yield Claim(
        "constrained",
        "Constrained moves",
        "The potential's maximiser, and the stable state of log-linear learning",
        [_BEST, _RIVAL],
        [*game.optima(), *limited.stable],
    )
    for key, limit, published in (("with", limited, [18, 10]), ("without", free, [9, 10])):
        yield Claim(
            f"resistances {key} constraints",
            "Constrained moves",
            f"Resistances from (U, R) to (D, L) and back, {key} the constraints",
            published,
            [limit.resistance(_RIVAL, _BEST), limit.resistance(_BEST, _RIVAL)],
        )
    yield Claim(
        "binary",
        "Binary log-linear",
        "The stable state, and the resistance from (U, M) to (U, L)",
        [_BEST, 0],
        [*binary.stable, binary.resistance(("U", "M"), ("U", "L"))],
    )


def _payoff_based(game: Any) -> Iterator[Claim]:
    safe = es.rules.PayoffBased()
    hunt = es.games.symmetric([[4, 0], [3, 3]], list("SH"))
    yield tentative(
        "payoff-based, rare",
        "Payoff-based",
        "Only the maximiser is stable in the 2x3 game, if experiments are rare enough",
        game.optima(),
        stable(game, safe),
        f"They have chance exp(-m/T), with m = {shown(safe.exponent_for(game))}. Here a player who "
        "does not experiment takes what it gets as its baseline payoff; the talk has no such case.",
    )
    yield tentative(
        "payoff-based, any rate",
        "Payoff-based",
        "Only the maximiser is stable, when experiments are less rare",
        [max(hunt.states, key=hunt.potential)],
        stable(hunt, es.rules.PayoffBased(1)),
        "This is the symmetric game [[4, 0], [3, 3]], at m = 1. At "
        f"m = {shown(safe.exponent_for(hunt))} the stable state is {shown(stable(hunt, safe))}.",
        "The talk does not say how their rate is tied to T. It must vanish fast enough, or "
        "players who experiment together mislead each other.",
    )


def _allocation(game: Any) -> Iterator[Claim]:
    expected = {state: (game.reward * game.coverage(state)).sum() for state in game.states}
    yield always(
        "allocation potential",
        "Sensor allocation",
        "Sensors can be paid so that the expected reward is the potential",
        (
            np.isclose(gain, expected[y] - expected[x])
            for gain, x, y in deviations(game, game.states)
        ),
        "moves",
        detail="Each is paid what it adds.",
    )
    local = sorted(set(map(game.welfare, game.local_equilibria())))
    yield Claim(
        "allocation",
        "Sensor allocation",
        "Constrained binary log-linear learning selects the greatest expected reward",
        [float(max(expected.values()))],
        sorted(set(map(game.welfare, stable(game, _BINARY)))),
        f"Without noise, the sensors can come to rest at any of {shown(local)}.",
    )
