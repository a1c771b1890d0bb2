"""Several learning rules on one game, side by side."""

from dataclasses import replace

from equisel.games.game import Game
from equisel.numerics.budget import allowed_seconds, patience
from equisel.progress import task
from equisel.studies.comparing.outcome import Outcome
from equisel.studies.comparing.result import Comparison
from equisel.studies.comparing.sampling import RuleRuns, Wanted, make_runs
from equisel.studies.comparing.simulated import with_estimates
from equisel.studies.comparing.solved import with_solved_figures
from equisel.studies.comparing.zero_noise import (
    potential_maximisers,
    with_maximisers,
    with_zero_noise,
)
from equisel.studies.defaults import choose_horizon, choose_temperature
from equisel.studies.setting import (
    OPTIMUM_SHARE,
    PATIENCE,
    SIMULATION_SHARE,
    Setting,
    can_list,
    listed_chain,
)
from equisel.studies.side_by_side import side_by_side
from equisel.studies.traps import find_traps
from equisel.studies.trials import Trials
from equisel.studies.yardstick import Yardstick

_BRIEF_SHARE = 1 / 15
_TRAP_SHARE = 1 / 8
# For each exact figure. Few take that long, and those of a game too large to list take none.
_SOLVE_SHARE = 1 / 3


def compare_rules(
    yardstick: Yardstick, setting: Setting, T: float | None, horizon: int | None, brief: bool
) -> Comparison:
    """`compare` for the yardstick's game."""
    game = yardstick.game
    rules = setting.rules
    seed = setting.seed
    seconds = allowed_seconds(PATIENCE)
    chains = [listed_chain(game, rule) for rule in rules]
    temperature = choose_temperature(game, rules, chains) if T is None else T
    top = potential_maximisers(yardstick, setting, OPTIMUM_SHARE * seconds)

    def solve(outcome: Outcome) -> Outcome:
        outcome = with_solved_figures(outcome, yardstick, temperature, horizon)
        return with_maximisers(with_zero_noise(outcome, game), game, top)

    outcomes = list(map(Outcome, rules, chains))
    with patience(_SOLVE_SHARE * seconds):
        outcomes = side_by_side(solve, outcomes, chains, "Solving", setting.threads)
    budget = SIMULATION_SHARE * seconds * (_BRIEF_SHARE if brief else 1)
    advise = not (brief or can_list(game))
    with task("Comparing by simulation", budget) as advance:
        trials = Trials(yardstick, budget, seed, setting.threads, setting.executor, advance)
        steps = choose_horizon(trials, rules) if advise and horizon is None else horizon
        made = make_runs(trials, rules, temperature, _wanted(game, outcomes, steps, advise))

    def finish(solved: Outcome, runs: RuleRuns) -> Outcome:
        outcome = with_estimates(solved, runs)
        if advise and runs.horizon is not None:
            traps = find_traps(runs.horizon, temperature, _TRAP_SHARE * seconds / len(rules))
            outcome = replace(outcome, large_traps=traps)
        remark = outcome.rule.remark(game, temperature)
        return replace(outcome, notes=(*outcome.notes, remark)) if remark else outcome

    return Comparison(
        yardstick=trials.yardstick,
        outcomes=tuple(map(finish, outcomes, made)),
        T=temperature,
        T_was_chosen=T is None,
        horizon=steps,
        horizon_was_chosen=steps != horizon,
        seed=seed,
        patience=seconds,
    )


def _wanted(game: Game, outcomes: list[Outcome], horizon: int | None, advise: bool) -> Wanted:
    """What one rule lacks is estimated for all, so that like is compared with like."""
    listed = can_list(game)
    equilibria = []
    if any(x.time_to_nash is None for x in outcomes) and (not listed or game.nash_mask().any()):
        equilibria.append("nash")
    lacks_rest = game.is_constrained and any(x.time_to_rest is None for x in outcomes)
    if lacks_rest and (not listed or game.local_mask().any()):
        equilibria.append("local")
    if all(x.welfare_at_horizon is not None for x in outcomes):
        horizon = None
    shares: tuple[float, ...] = ()
    if horizon is not None or any(x.time_to_optimum is None for x in outcomes):
        shares = (1.0,) if listed else (0.9, 0.99, 1.0)
    return Wanted(horizon, tuple(equilibria), shares, advise)
