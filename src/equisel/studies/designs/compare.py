"""Several designs side by side, each under several rules."""

import math
from dataclasses import replace

from equisel.numerics.budget import allowed_seconds, patience
from equisel.studies.comparing.compare import compare_rules
from equisel.studies.comparing.result import Comparison
from equisel.studies.defaults import choose_horizon
from equisel.studies.designs.evidence import Design
from equisel.studies.designs.objective import best_of, welfares_at
from equisel.studies.designs.prices import prices_of
from equisel.studies.designs.result import DesignComparison
from equisel.studies.setting import PATIENCE, SIMULATION_SHARE, Setting
from equisel.studies.trials import Trials
from equisel.studies.yardstick import Yardstick

_PRICES_SHARE = 1 / 20


def compare_designs(
    known: dict[str, Yardstick], setting: Setting, T: float | None, horizon: int | None, brief: bool
) -> DesignComparison:
    """The optimum has taken its usual share of the budget, and the designs divide the rest."""
    each = allowed_seconds(PATIENCE) / len(known)
    trials = (Trials(best, SIMULATION_SHARE * each, setting.seed) for best in known.values())
    steps = min(choose_horizon(x, setting.rules) for x in trials) if horizon is None else horizon

    def compare_at(best: Yardstick, T: float | None) -> Comparison:
        with patience(each):
            return compare_rules(best, setting, T, steps, brief)

    comparisons = {name: compare_at(best, T) for name, best in known.items()}
    coldest = min(comparison.T for comparison in comparisons.values())
    for name, own in comparisons.items():
        # No design is to lose by more noise than was chosen for its rival. One that had to be
        # simulated has tried other temperatures already.
        if own.exact and coldest < own.T:
            colder = compare_at(known[name], coldest)
            if colder.exact and _best_welfare(colder) > _best_welfare(own):
                comparisons[name] = replace(colder, T_was_chosen=True)
    best = best_of([comparison.yardstick for comparison in comparisons.values()])
    designs = (_design(*named, best, _PRICES_SHARE * each) for named in comparisons.items())
    return DesignComparison(best, setting.seed, tuple(designs), steps, horizon is None)


def _best_welfare(comparison: Comparison) -> float:
    welfares = (outcome.welfare_at_horizon for outcome in comparison.outcomes)
    return max((welfare.value for welfare in welfares if welfare), default=-math.inf)


def _design(name: str, comparison: Comparison, best: Yardstick, seconds: float) -> Design:
    game = comparison.game
    welfares = []
    starts = []
    for outcome in comparison.outcomes:
        stable = outcome.stable or []
        values = welfares_at(game, stable)
        welfares.append((float(values.min()), float(values.max())) if stable else None)
        starts += [stable[values.argmax()], stable[values.argmin()]] if stable else []
    own = comparison.yardstick
    if not own.restricted:
        own = own.raised_to(best.value, game.states.encode(best.state))
    anarchy, stability = prices_of(own, dict.fromkeys(starts), seconds, comparison.seed)
    return Design(
        **vars(comparison),
        name=name,
        price_of_anarchy=anarchy,
        price_of_stability=stability,
        stable_welfares=tuple(welfares),
    )
