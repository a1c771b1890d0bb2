import itertools
import math

import numpy as np
import pytest

import equisel as es
from tests.games.definitions import assert_same_game

TALK = ".......5. 4..18.... ..76.39.. ..69.832. .5.....7. .834.75.. ..53.61.. ....12..6 .3......."


def repeats(grid, row, column):
    side = math.isqrt(len(grid))
    box = grid[row // side * side :, column // side * side :][:side, :side]
    return sum(
        int((unit == grid[row, column]).sum()) - 1 for unit in (grid[row], grid.T[column], box)
    )


def half_of_all_repeats(grid):
    return sum(repeats(grid, *cell) for cell in np.ndindex(grid.shape)) / 2


@pytest.mark.parametrize(
    "puzzle", ["..34 .412 2143 43.1", "12.. 3412 2143 ..21", "1.3. .41. 2143 4321"]
)
def test_a_blank_pays_for_the_repeats_of_its_digit(puzzle):
    game = es.games.sudoku(puzzle)
    blanks = np.argwhere(game.puzzle == 0)
    assert_same_game(
        game,
        lambda i, x: -repeats(game.grid(x), *blanks[i]),
        lambda x: -sum(repeats(game.grid(x), *cell) for cell in blanks),
        lambda x: -half_of_all_repeats(game.grid(x)),
    )


def test_the_potential_is_minus_half_the_sum_over_all_cells():
    game = es.example("sudoku")
    assert np.array_equal(game.puzzle, es.games.sudoku(TALK).puzzle)
    for digits in np.random.default_rng(0).integers(1, 10, (5, 53)).tolist():
        assert game.potential(digits) == -half_of_all_repeats(game.grid(digits))


@pytest.mark.parametrize("T", [0.25, 0.4])
def test_log_linear_learning_solves_the_talks_puzzle(T):
    game = es.example("sudoku")
    runs = es.simulate(game, "log-linear", T, 10**8, seed=0, until={"welfare": 0}, skip=False)
    grid = game.grid(runs.final_states[0])
    assert half_of_all_repeats(grid) == 0
    assert grid[0].tolist() == [3, 6, 8, 7, 2, 9, 4, 5, 1]
    assert game.optima() == [runs.final_states[0]]


def test_best_replies_get_stuck():
    game = es.example("sudoku")
    # At no noise, log-linear learning takes a best reply.
    runs = es.simulate(game, "log-linear", 0, 20_000, runs=10, seed=0, until="nash", skip=False)
    assert all(game.is_nash(x) and game.welfare(x) < 0 for x in runs.final_states)


@pytest.mark.parametrize("row", ["1,.,_,0", [1, None, "", 0.0], "1.|..", np.array([1, 0, 0, 0])])
def test_every_way_to_write_a_blank(row):
    assert es.games.sudoku([row, *["...."] * 3]).puzzle[0].tolist() == [1, 0, 0, 0]


def test_an_empty_small_grid_has_288_solutions():
    game = es.games.sudoku(np.zeros((4, 4), dtype=int))
    solutions = game.optima()
    assert len(set(solutions)) == 288
    assert all(half_of_all_repeats(game.grid(x)) == 0 for x in solutions)


def test_a_puzzle_with_no_solution_has_optima_all_the_same():
    game = es.games.sudoku("12.4 ..32 2143 4.21")
    least = max(map(game.welfare, itertools.product(*game.actions)))
    assert least < 0
    assert {game.welfare(x) for x in game.optima()} == {least}


@pytest.mark.parametrize(
    ("puzzle", "cause"),
    [
        ("123", "this has 3"),
        ("5" + "." * 15, "1 to 4"),
        ("1... .1.. .... ....", "digit 1 twice in box 1"),
        ("1234 3412 2143 4321", "no blank"),
        ([[0] * 8] * 2, "rows"),
        (np.array(7), "text or rows"),
    ],
)
def test_a_bad_puzzle_is_refused_with_the_cause(puzzle, cause):
    with pytest.raises(es.InputError, match=cause):
        es.games.sudoku(puzzle)
