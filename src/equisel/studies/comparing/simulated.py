"""The figures of a comparison that could not be solved for, estimated by simulation."""

from collections import Counter
from typing import Any

import numpy as np

from equisel.errors import TooLargeError
from equisel.simulation.estimate import mean_of, proportion_of
from equisel.studies.comparing.outcome import MOST_LISTED, FirstEquilibrium
from equisel.studies.comparing.solved import Figures
from equisel.studies.measure import Measure
from equisel.studies.setting import can_list
from equisel.studies.trials import Trials, at_level


def simulated_figures(
    trials: Trials, temperature: float, horizon: int | None, best: float, known: Figures
) -> Figures:
    """The `known` figures of `Outcome`, and estimates of the rest. `best` is the goal."""
    game = trials.game
    figures: Figures = {}
    may_rest = not can_list(game) or game.nash_mask().any()
    if may_rest and not {"time_to_nash", "first_equilibria"} <= set(known):
        figures |= _to_nash(trials, temperature)
    if "time_to_optimum" not in known:
        figures["time_to_optimum"] = trials.time_to(temperature, best)
    if horizon is not None and "welfare_at_horizon" not in known:
        try:
            figures |= _at_horizon(trials, temperature, horizon, best)
        except TooLargeError as refusal:
            note = f"Nothing is given at the horizon: {refusal}."
            known = known | {"notes": (*known.get("notes", ()), note)}
    return figures | known


def _to_nash(trials: Trials, temperature: float) -> Figures:
    runs = trials.run_until(temperature, "nash")
    figures: dict[str, Any] = {"time_to_nash": Measure.of(runs.mean_steps)}
    arrived = np.flatnonzero(runs.stopped)
    if len(arrived) < 2:
        return figures
    states = trials.game.states.decode(runs.final[arrived])
    welfares = dict(zip(states, runs.welfare[arrived].tolist(), strict=True))
    return figures | {
        "first_equilibria": tuple(
            FirstEquilibrium(
                state, Measure.of(proportion_of(count, len(runs.steps))), welfares[state]
            )
            for state, count in Counter(states).most_common(MOST_LISTED)
        ),
        "first_welfare": Measure.of(mean_of(runs.welfare[arrived])),
        "first_welfare_spread": float(runs.welfare[arrived].std(ddof=1)),
    }


def _at_horizon(trials: Trials, temperature: float, horizon: int, best: float) -> Figures:
    # These are what the user asked for, so they get more runs.
    count = max(trials.runs_of(horizon), min(200, trials.runs_of(horizon / 10)))
    runs = trials.run(temperature, horizon, count)
    there = at_level(trials.game, runs.welfare, best)
    reached = trials.run(temperature, horizon, count, until={"welfare": best}).stopped_share
    return {
        "optimum_by_horizon": Measure.of(reached),
        "optimum_at_horizon": Measure.of(proportion_of(int(there.sum()), len(there))),
        "welfare_at_horizon": Measure.of(runs.mean_welfare),
    }
