"""The talk's potential games, routing and sudoku, and log-linear learning on them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import equisel as es
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, shown, tentative
from equisel.reproduce.probes import LOGIT, deviations, is_gibbs, stable


def topic() -> Topic:
    roads = es.example("congestion")
    puzzle = es.example("sudoku")
    runs = es.simulate(puzzle, LOGIT, 0.4, 10**7, runs=10, seed=0, until={"welfare": 0})
    solved = tentative(
        "sudoku solved",
        "Log-linear learning",
        "It finds the sudoku's solution, which maximises the potential",
        True,
        bool(runs.stopped.all()),
        f"At T = 0.4, the median run of ten takes {np.median(runs.steps):,.0f} steps.",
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
    slopes = {("s", "a"): 1, ("b", "t"): 1}
    tolls = {("a", "t"): 7, ("s", "b"): 7}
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
        why="The talk adds up the same terms as congestion, so they are costs. A payoff is minus a "
        "cost, and the potential is minus that sum.",
        gist="The potential has the wrong sign",
    )
    selected = game.welfare(stable(game, LOGIT)[0])
    best = game.welfare(game.optima()[0])
    yield tentative(
        "routing objective",
        "Routing",
        "The potential is not the total congestion",
        True,
        selected != best,
        f"Its maximiser has a total cost of {shown(-selected)}, and the least is {shown(-best)}.",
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
