"""All the states of greatest welfare or potential: some of them, and how many there are."""

from dataclasses import dataclass

import numpy as np

from equisel.games.arguments import require_game
from equisel.games.game import Game
from equisel.games.structure import Objective, require_objective
from equisel.markov.states import State
from equisel.optimisation.arrangements import arrangements, count_arrangements
from equisel.optimisation.attempt import Attempt
from equisel.optimisation.box import confine
from equisel.optimisation.optimum import Optimum, reachable
from equisel.optimisation.solve import solve


@dataclass(frozen=True, eq=False)
class Maximisers:
    """Unless `optimum.proved`, these are only the best states found."""

    optimum: Optimum
    states: list[State]
    """In state order: all of them up to 1,000, and fewer with many thousands of players."""
    count: int
    is_counted: bool
    """Whether `count` is their number. If not, at least that many have `optimum.value`."""


def maximisers(
    game: Game, of: Objective = "welfare", start: State = None, seed: int | None = 0
) -> Maximisers:
    """The arguments are those of `optimum`."""
    require_objective(of)
    attempt = solve(game, of, reachable(require_game(game), start), seed, counting=True)
    count = _least_count(attempt) if attempt.count is None else attempt.count
    vectors = sorted(attempt.best.values(), key=lambda vector: vector.astype(">i4").tobytes())
    best = Optimum.from_attempt(game, attempt)
    return Maximisers(best, game.states.decode(vectors), count, attempt.count is not None)


def _least_count(attempt: Attempt) -> int:
    """The states found, and those in which like players have swapped their actions."""
    structure = attempt.game.structure(attempt.of)
    if structure is None or structure.options.kinds is None or structure.options.sizes.max() == 1:
        return len(attempt.best)
    options = confine(structure, attempt.allowed)[0].options
    # np.unique makes a field of each column, which is slow for many thousands of options.
    distinct = {tuple(options.counts(vector).tolist()) for vector in attempt.best.values()}
    counts = np.array(sorted(distinct))
    for vector in arrangements(options, counts, attempt.most_kept):
        attempt.keep(vector)
    return sum(count_arrangements(options, row) for row in counts)
