"""The talk's first part: conventions, potentials and log-linear learning."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import equisel as es
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, spell
from equisel.reproduce.probes import LOGIT, deviations, is_gibbs, stable

_MEMORY, _SAMPLE = 24, 8


def conventions() -> Topic:
    games = {name: es.example(name) for name in ("typewriter", "stag-hunt")}
    setting = f"Under adaptive play, each player samples {_SAMPLE} of the last {_MEMORY} profiles."
    exhibits = tuple(Exhibit(f"{game.title}.", game.plot) for game in games.values())
    return Topic("Conventions", setting, (*_adaptive_play(games), _trees()), exhibits)


def _adaptive_play(games: dict[str, Any]) -> Iterator[Claim]:
    rule = es.rules.AdaptivePlay(_MEMORY, _SAMPLE)
    for name, game in games.items():
        one, other = game.nash()
        best, worst = sorted(map(game.welfare, (one, other)), reverse=True)
        yield Claim(
            f"prices, {name}",
            "Efficiency",
            f"{game.title}: the prices of anarchy and of stability, by the talk's formulas",
            [max(map(game.welfare, game.states)) / welfare for welfare in (worst, best)],
            [game.price_of_anarchy(), game.price_of_stability()],
        )
        limit = es.stability(es.chain(game, rule))
        yield Claim(
            f"adaptive play, {name}",
            "Adaptive play",
            f"{game.title}: the risk-dominant convention is the stable one",
            [es.info(game).risk_dominant],
            limit.stable,
            f"It takes {spell(limit.resistance(one, other))} mistakes to leave {spell(one)}, and "
            f"{spell(limit.resistance(other, one))} to return. The payoff-dominant convention is "
            f"{spell(es.info(game).payoff_dominant)}.",
            assumed=True,
        )
    game = es.games.symmetric([[6, 0, 0], [5, 7, 5], [0, 5, 8]], list("ABC"))
    yield Claim(
        "adaptive play, three actions",
        "Adaptive play",
        "The same with three conventions",
        [es.info(game).risk_dominant],
        stable(game, rule),
        "The payoffs are [[6, 0, 0], [5, 7, 5], [0, 5, 8]].",
        "The result is for two actions, as in the talk's examples. With more, mistakes "
        "with a third action can tip play from one convention to another.",
        assumed=True,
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


def potentials() -> Topic:
    roads, puzzle = es.example("congestion"), es.example("sudoku")
    runs = es.simulate(puzzle, LOGIT, 0.4, 10**7, runs=10, seed=0, until={"welfare": 0})
    solved = Claim(
        "sudoku solved",
        "Log-linear learning",
        "It finds the sudoku's solution, which maximises the potential",
        True,
        bool(runs.stopped.all()),
        f"At T = 0.4, the median run of ten takes {np.median(runs.steps):,.0f} steps.",
        assumed=True,
    )
    setting = (
        "The talk's potential need only rise when the mover gains. The Gibbs law needs an exact "
        "one, which rises by as much. The roads are Braess's network, with six drivers."
    )
    exhibits = (
        Exhibit("Routing, at a stable state.", partial(roads.plot, state=stable(roads, LOGIT)[0])),
        Exhibit(
            "The talk's puzzle, after a run.", partial(puzzle.plot, state=runs.final_states[0])
        ),
    )
    return Topic("Potential games", setting, (*_routing(roads), *_sudoku(puzzle), solved), exhibits)


def _routing(game: Any) -> Iterator[Claim]:
    # The talk's sum, for roads that cost their load, 7 and nothing.
    slopes, tolls = {("s", "a"): 1, ("b", "t"): 1}, {("a", "t"): 7, ("s", "b"): 7}
    printed = {
        state: sum(
            slopes.get(road, 0) * k + tolls.get(road, 0)
            for road, load in game.loads(state).items()
            for k in range(1, load + 1)
        )
        for state in game.states
    }
    moves = [
        (gain, printed[y] - printed[x]) for gain, x, y in deviations(game, game.states) if gain
    ]
    yield always(
        "routing potential",
        "Routing",
        "Each road's costs, summed up to its load, rise when the mover gains",
        (gain * rise > 0 for gain, rise in moves),
        "moves that change the mover's payoff",
        detail=f"The sum falls by just the gain in {sum(g == -r for g, r in moves):,} of them.",
        why="A payoff is minus a cost, so the potential is minus that sum.",
        gist="The potential has the wrong sign",
    )
    selected, best = game.welfare(stable(game, LOGIT)[0]), game.welfare(game.optima()[0])
    yield Claim(
        "routing objective",
        "Routing",
        "The potential is not the total congestion",
        True,
        selected != best,
        f"Its maximiser has a total cost of {spell(-selected)}, and the least is {spell(-best)}.",
        assumed=True,
    )
    highest = max(map(game.potential, game.states))
    maximisers = [state for state in game.states if game.potential(state) == highest]
    yield Claim(
        "Blume",
        "Log-linear learning",
        "On these roads it has the Gibbs law, and the stable states are the potential's maximisers",
        [True, True],
        [is_gibbs(game, LOGIT), stable(game, LOGIT) == maximisers],
    )


def _sudoku(game: Any) -> Iterator[Claim]:
    def repeats(state: Any) -> int:
        """The talk's count, summed over all 81 cells."""
        grid = game.grid(state)
        units = np.vstack([grid, grid.T, grid.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)])
        return int((units[:, :, None] == units[:, None]).sum() - units.size)

    generator = np.random.default_rng(0)
    states = game.states.decode([game.states.random_vector(generator) for _ in range(2)])
    moves = list(deviations(game, states))
    yield always(
        "sudoku, all cells",
        "Sudoku",
        "The repeats, summed over all 81 cells, fall when the mover's own do",
        (np.sign(repeats(x) - repeats(y)) == np.sign(gain) for gain, x, y in moves),
        "moves",
        detail="The sum falls by twice the gain in "
        f"{sum(repeats(x) - repeats(y) == 2 * gain for gain, x, y in moves)} of them, so the exact "
        "potential is minus half of it.",
    )
    yield always(
        "sudoku, blank cells",
        "Sudoku",
        "The same, summed over the blank cells, who are the only ones to move",
        (np.sign(game.welfare(y) - game.welfare(x)) == np.sign(gain) for gain, x, y in moves),
        "moves",
        why="A clash of two blank cells then counts twice, and one with a given digit once. The "
        "givens must count as players.",
        assumed=True,
    )
