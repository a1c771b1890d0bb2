"""`compare` and `tune`, for one game or for several designs of it."""

from collections.abc import Mapping
from concurrent.futures import Executor

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.rules.names import Rules
from equisel.studies.comparing.compare import compare_rules
from equisel.studies.comparing.result import Comparison
from equisel.studies.designs.compare import compare_designs
from equisel.studies.designs.objective import yardsticks
from equisel.studies.designs.result import DesignComparison
from equisel.studies.designs.tune import DesignTuning, tune_designs
from equisel.studies.setting import read_setting
from equisel.studies.tuning.candidate import Goal
from equisel.studies.tuning.result import Tuning
from equisel.studies.tuning.tune import tune_rules
from equisel.validation import Seed, temperature_of, whole_number


def compare(
    game: Game | Mapping[str, Game],
    rules: Rules = None,
    T: float | None = None,
    horizon: float | None = None,
    start: State = None,
    seed: Seed = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    eps: float | None = None,
    brief: bool = False,
) -> Comparison | DesignComparison:
    """Find where play ends up under each rule, by which path, and how long that takes.

    Figures are exact where the game can be listed. Otherwise they are estimates, measured against
    the game's `optimum`, and `patience` sets the work: 60 seconds of one core by default.

    Parameters
    ----------
    game : Game, or mapping of names to games
        Several games are *designs*: payoffs for the same players and actions, with one welfare.
    rules : rule, name, or list of them, optional
        Log-linear and Metropolis by default.
    T : float, optional
        The temperature. By default a low one is chosen, and stated.
    horizon : int, optional
        Adds figures for this number of steps. Designs are ranked by the welfare then.
    start : state or "random", optional
        The game's own start by default, or else random.
    seed : int or numpy.random.Generator
        For the figures that need simulation.
    threads : int, optional
        One for each core by default.
    executor : Dask client or Executor, optional
        Where to simulate, in place of threads.
    eps : float, optional
        The noise as exp(-1/T), in place of `T`.
    brief : bool
        For one of many comparisons: simulate a fifteenth as much, choose no horizon, and try no
        other temperature.

    Returns
    -------
    Comparison or DesignComparison
        By rule; or for designs by name, and then by rule. They share the optimum and the budget.

    Examples
    --------
    >>> game = es.games.common_payoff([[3, 2, 5], [4, 1, 0]])
    >>> comparison = es.compare(game, ["log-linear", "metropolis"], T=0.1, start=(0, 1))
    >>> [outcome.time_to_optimum for outcome in comparison.outcomes]
    [4.00009, 66086]
    """
    setting = read_setting(rules, seed, threads, executor)
    T = None if T is None and eps is None else temperature_of(T, eps)
    steps = None if horizon is None else whole_number(horizon, "the horizon")
    if isinstance(game, Mapping):
        return compare_designs(yardsticks(game, start, setting, True), setting, T, steps, brief)
    return compare_rules(yardsticks({"": game}, start, setting, True)[""], setting, T, steps, brief)


def tune(
    game: Game | Mapping[str, Game],
    rules: Rules = None,
    horizon: float | None = None,
    start: State = None,
    objective: str = "optimal",
    cooling: bool = False,
    seed: Seed = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Tuning | DesignTuning:
    """Find the rule and the temperature that do best by a deadline.

    The search is exact where the game can be listed. Otherwise it is by simulation, confirmed on
    fresh runs, and `patience` sets its work: 60 seconds of one core by default.

    Parameters
    ----------
    game : Game, or mapping of names to games
        Several games are *designs*: payoffs for the same players and actions, with one welfare.
    rules : rule, name, or list of them, optional
        Log-linear and Metropolis by default.
    horizon : int
        The number of steps that play lasts.
    start : state or "random", optional
        The game's own start by default, or else random.
    objective : {"optimal", "welfare"}
        The chance of being at an optimum at the horizon, or the mean welfare then.
    cooling : bool
        Whether geometric schedules compete too, so that `best.T` may be one.
    seed : int or numpy.random.Generator
    threads : int, optional
        One for each core by default.
    executor : Dask client or Executor, optional
        Where to simulate, in place of threads.

    Returns
    -------
    Tuning or DesignTuning

    Examples
    --------
    >>> trapped = es.games.common_payoff([[10, 0], [0, 8]])
    >>> best = es.tune(trapped, horizon=200, start=(1, 1)).best
    >>> best.rule.name, round(best.T, 1)
    ('log-linear', 2...)
    """
    setting = read_setting(rules, seed, threads, executor)
    if horizon is None:
        raise InputError("tuning needs a horizon: the number of steps that play lasts")
    if objective not in ("optimal", "welfare"):
        raise InputError(f"the objective must be 'optimal' or 'welfare', not {objective!r}")
    goal = Goal(whole_number(horizon, "the horizon", 1), objective, cooling)
    if isinstance(game, Mapping):
        return tune_designs(yardsticks(game, start, setting, False), setting, goal)
    return tune_rules(yardsticks({"": game}, start, setting, False)[""], setting, goal)
