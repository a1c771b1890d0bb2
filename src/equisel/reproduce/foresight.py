"""The talk's reinforcement learning and replicator, with foresight."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import numpy as np

import equisel as es
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, shown, tentative


def topic() -> Topic:
    typewriter = es.example("typewriter-plus-one")
    cyclic = es.example("rock-paper-scissors")
    setting = (
        "Reinforcement needs positive payoffs, so 1 is added to the talk's two games. The talk "
        "prints no payoffs for rock-paper-scissors: here a win pays 1 and a loss costs 2."
    )
    starts = {0: [0.4, 0.3, 0.3], 1: [0.9, 0.05, 0.05]}
    paths = {gamma: es.foresight.replicator(cyclic, x, 45, gamma) for gamma, x in starts.items()}
    exhibits = (
        Exhibit("The typewriter game, plus 1.", es.foresight.dominance(typewriter).plot),
        Exhibit("Rock-paper-scissors.", es.foresight.interior(cyclic).plot),
        *(Exhibit(f"The replicator, at gamma = {gamma}.", p.plot) for gamma, p in paths.items()),
    )
    claims = (*_reinforcement(typewriter), *_dominance(), *_replicator(cyclic, paths))
    return Topic("Foresight", setting, claims, exhibits)


def _reinforcement(game: Any) -> Iterator[Claim]:
    step = es.example("typewriter").payoffs(("A", "A"))[0]
    after = (0.5 + step * (np.array([1, 0]) - 0.5)).tolist()
    yield Claim(
        "step",
        "Reinforcement",
        "With the step u / (t + 1), the propensities remain probabilities",
        True,
        min(after) >= 0,
        f"In the talk's own typewriter game, at t = 0, the payoff {shown(step)} of (A, A) takes "
        f"even propensities to {shown(after)}.",
        "A step above 1 overshoots. The clock must start at the largest payoff or later.",
        gist="The step size takes the propensities off the simplex",
    )
    for state, other in zip(game.nash(), "BA", strict=True):
        own = game.payoffs(state)[0]
        rival = game.payoffs((other, state[1]))[0]
        usual = es.foresight.rest_point(game, state, 0.01).threshold()
        yield Claim(
            f"threshold of {state[0]}",
            "Reinforcement",
            f"The foresight up to which {shown(state)} is stable: (u* - u' + 1) / u'",
            (own - rival + 1) / rival,
            es.foresight.rest_point(game, state, 1e-6).threshold(),
            "From the eigenvalues of the mean field, at exploration 1e-6. At 0.01 it is "
            f"{shown(usual)}.",
            tolerance=1e-3,
        )
    ends = [es.foresight.mean_field(game, ("B", "B"), 100, gamma).final[0] for gamma in (0, 4.5)]
    yield tentative(
        "selection",
        "Reinforcement",
        "Where the mean field goes from (B, B): without foresight, and between those thresholds",
        ["B", "A"],
        [game.actions[0][end.argmax()] for end in ends],
        f"At gamma = 0 and 4.5, the propensity for A ends at {shown([end[0] for end in ends])}.",
    )
    rule = es.rules.Reinforcement(foresight=2, step=1e-5, initial="uniform")
    run = es.simulate(game, rule, steps=50_000, seed=0, record="propensities")
    yield tentative(
        "mean field",
        "Reinforcement",
        "With small steps, play follows the mean field: the propensity for A at time 1/2",
        es.foresight.mean_field(game, [0.5, 0.5], 0.5, foresight=2).final[0][0],
        run.recorded["propensities"][0, -1, 0, 0],
        "One run with steps of 1e-5, from even propensities, at gamma = 2.",
        tolerance=0.02,
    )


def _dominance() -> Iterator[Claim]:
    """Whether the first convention is selected, in the games where it is risk dominant."""
    poorer, common, richer = (list[bool]() for _ in range(3))
    first = (0, 0)
    for (c, a), (b, d) in product(combinations(range(1, 7), 2), repeat=2):
        game = es.games.symmetric([[a, b], [c, d]])
        about = es.info(game)
        if about.risk_dominant == first:
            group = poorer if about.payoff_dominant != first else common if b == c else richer
            group.append(es.foresight.dominance(game).dominant == [first])
    where = "Foresight dominance"
    cases = "such games of two actions, with payoffs from 1 to 6"
    statement = "A convention that is risk dominant and not payoff dominant has it"
    yield always("risk alone", where, statement, poorer, cases)
    statement = "So has one that is both, if interests are identical"
    yield always("identical interests", where, statement, common, cases)
    hunt = es.foresight.dominance(es.example("stag-hunt-plus-one"))
    yield Claim(
        "both dominances",
        where,
        "Being both is enough in general",
        False,
        all(richer),
        f"It fails in {richer.count(False)} of the other {len(richer)} such games. In the stag "
        f"hunt, Stag has threshold {shown(hunt.thresholds['S', 'S'])} and Hare "
        f"{shown(hunt.thresholds['H', 'H'])}.",
    )


def _replicator(game: Any, paths: dict[int, Any]) -> Iterator[Claim]:
    gaps = [float(np.abs(np.asarray(path)[-100:] - 1 / 3).max()) for path in paths.values()]
    yield tentative(
        "stabilised",
        "Replicator",
        "Play converges to the mixed equilibrium: without foresight, and with it",
        [False, True],
        [gap < 1e-6 for gap in gaps],
        f"At gamma = 0 and 1, with rate 10, the last stretch of a path strays by {shown(gaps)}.",
    )
    roots = es.foresight.interior(game).plain_eigenvalues
    yield tentative(
        "window",
        "Replicator",
        "The two sides of the talk's inequality, as the ends of the range of gamma that does so",
        [float((roots.real / abs(roots) ** 2).max()), float(1 / roots.real.max())],
        list(es.foresight.window(game, 1e6) or ()),
        "They are max a / (a^2 + b^2) and 1 / max a, read for the eigenvalues a + ib without "
        "foresight. This is at a tracking rate of a million. Slower tracking narrows the range: "
        f"it is {_window(game, 10)} at rate 10, and {_window(game, 0.5)} at 1/2.",
        tolerance=1e-4,
    )


def _window(game: Any, rate: float) -> str:
    ends = es.foresight.window(game, rate)
    return " to ".join(map(shown, ends)) if ends else "empty"
