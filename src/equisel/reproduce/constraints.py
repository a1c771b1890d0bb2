"""The talk's players who cannot move freely, or cannot see what a move would pay."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import equisel as es
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, spell
from equisel.reproduce.probes import LOGIT, deviations, is_gibbs, stable

_BINARY, _BEST, _RIVAL = "binary-log-linear", ("D", "L"), ("U", "R")


def topic() -> Topic:
    game, field = es.example("constrained"), es.example("sensor-allocation")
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
    yield Claim(
        "binary law",
        "Binary log-linear",
        "The stationary law is still the Gibbs law",
        False,
        is_gibbs(game, _BINARY),
        why="The talk does not say how the trial action is drawn. Here each allowed action has "
        "the same chance from every state, and the player otherwise stays. That keeps the law.",
        assumed=True,
    )


def _payoff_based(game: Any) -> Iterator[Claim]:
    safe, trio = es.rules.PayoffBased(), _by_ones([4, 0, 2, 3])
    yield Claim(
        "payoff-based, rare",
        "Payoff-based",
        "Only the maximiser is stable in the 2x3 game, if experiments are rare enough",
        game.optima(),
        stable(game, safe),
        f"They have chance exp(-m/T), with m = {spell(safe.exponent_for(game))}. A player who does "
        "not experiment takes what it gets as its baseline payoff.",
        assumed=True,
    )
    yield Claim(
        "payoff-based, any rate",
        "Payoff-based",
        "Only the maximiser is stable, with no condition on the rate of experiments",
        trio.optima(),
        stable(trio, es.rules.PayoffBased(2)),
        "Three players all get 4, 0, 2 or 3, by the number who play 1. This is at m = 2; at m = 4 "
        f"the stable state is {spell(stable(trio, es.rules.PayoffBased(4)))}.",
        "Players who experiment together mislead each other. The rate must vanish fast enough "
        "with T, and the talk leaves that out.",
        gist="The theorem needs a condition on the rate of experiments",
    )


def _by_ones(payoffs: list[int]) -> Any:
    return es.games.common_payoff(np.array(payoffs)[np.indices((2, 2, 2)).sum(axis=0)])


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
        f"Without noise, the sensors can come to rest at any of {spell(local)}.",
    )
