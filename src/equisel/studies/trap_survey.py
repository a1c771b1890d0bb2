"""`traps`: where runs of a large game get caught."""

import math
from dataclasses import dataclass
from typing import Any

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_number, paragraph, plural
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.numerics.budget import allowed_seconds
from equisel.result import Result
from equisel.rules.names import parse_rule
from equisel.rules.rule import Rule
from equisel.studies.defaults import choose_horizon, choose_temperature
from equisel.studies.setting import format_start, starting_at
from equisel.studies.traps import TRAP_NOTE, Trap, find_traps
from equisel.studies.trials import Sample, Trials
from equisel.studies.yardstick import Yardstick, yardstick_of
from equisel.validation import Seed, seed_of, temperature_of, whole_number

_PATIENCE = 30.0
_RUNS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Traps(Result):
    """The result of `traps`. `traps` holds each `Trap`, the commonest first.

    Examples
    --------
    >>> game = es.games.common_payoff([[3, 0], [0, 2]])
    >>> (trap,) = es.traps(game, T=0.1, start=(1, 1)).traps
    >>> trap.state, trap.shortfall, trap.escape.high
    ((1, 1), 1.0, 2.0)
    """

    yardstick: Yardstick
    rule: Rule
    T: float
    horizon: int
    traps: tuple[Trap, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule.name,
            "temperature": self.T,
            "horizon": self.horizon,
            **self.yardstick.to_dict(),
            "traps": [trap.to_dict() for trap in self.traps],
        }

    def __str__(self) -> str:
        best = self.yardstick
        heading = (
            f"The traps that runs of {plural(self.horizon, 'step')} end in, from "
            f"{format_start(best.game)} at temperature {format_number(self.T)}. Shortfalls are "
            f"from {best.name}, {best.format_welfare(best.value)}."
        )
        points = [paragraph(trap.describe(best), "  - ") for trap in self.traps]
        none = "  None was found within the patience, or this rule's moves need listing."
        return "\n".join([paragraph(heading), *(points or [none]), "", paragraph(TRAP_NOTE)])


def traps(
    game: Game,
    rule: Rule | str = "log-linear",
    T: float | None = None,
    horizon: float | None = None,
    start: State = None,
    seed: Seed = 0,
    *,
    eps: float | None = None,
) -> Traps:
    """Find the traps that catch most runs, in a game of any size.

    For each it gives the loss of welfare, the depth, the mean time that it holds, and the players
    who must move. `patience` sets the work: 30 seconds of one core at most by default.

    Parameters
    ----------
    game : Game
    rule : Rule or str
        One without memory, and with one reviser.
    T, horizon, start, seed, eps
        As for `compare`.

    Returns
    -------
    Traps

    Examples
    --------
    >>> game = es.games.common_payoff([[3, 0], [0, 2]])
    >>> es.traps(game, T=0.1, start=(1, 1)).traps[0].escape.path
    [(1, 1), (..., ...), (0, 0)]
    """
    game = starting_at(game, start)
    rule = parse_rule(rule)
    is_given = T is not None or eps is not None
    temperature = temperature_of(T, eps) if is_given else choose_temperature(game, [rule], [None])
    if not 0 < temperature < math.inf:
        raise InputError("traps are judged at a temperature above zero and below infinity")
    seed = seed_of(seed)
    seconds = allowed_seconds(_PATIENCE)
    trials = Trials(yardstick_of(game, seconds / 2, seed), seconds / 4, seed)
    steps = choose_horizon(trials, [rule]) if horizon is None else horizon
    steps = whole_number(steps, "the horizon")
    sample = Sample(trials, rule, temperature, steps, None, trials.seconds / _RUNS).extend(_RUNS)
    if sample.missing:
        raise TooLargeError("runs of this horizon need more patience (es.patience, or --patience)")
    found = find_traps(sample, temperature, seconds / 4)
    return Traps(trials.yardstick, rule, temperature, steps, found)
