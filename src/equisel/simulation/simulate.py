"""Sample paths of any game and rule, or of any chain."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.schedules import Constant, Listed, Schedule, as_schedule
from equisel.markov.states import State
from equisel.rules.rule import Rule
from equisel.simulation.jobs import Interrupted
from equisel.simulation.models import Model, model_of
from equisel.simulation.plan import MOST_STEPS, Plan
from equisel.simulation.reachability import require_reachable
from equisel.simulation.recording import Recording
from equisel.simulation.runner import play_runs
from equisel.simulation.runs import Runs, going_on, join_runs
from equisel.simulation.stopping import read_until
from equisel.simulation.workers import map_jobs
from equisel.validation import Seed, noise_given, seed_of, whole_number

_BATCHES = 64
_CLUSTER_BATCHES = 512
_BATCH_STEPS = 2**18
# Shorter runs, or less work in all, end sooner than skipping would start to pay.
_SKIPPED_RUN = 2**16
_SKIPPED_WORK = 2**24


def simulate(
    game: Game | Chain | MarkovChain | Model,
    rule: Rule | str | None = None,
    T: ArrayLike | Schedule | None = None,
    steps: float | None = None,
    start: State = None,
    runs: int | None = None,
    seed: Seed = None,
    until: str | Mapping[str, object] | Iterable[State] | State = None,
    threads: int | None = None,
    executor: object = None,
    *,
    eps: float | None = None,
    record: str | Iterable[str] = (),
    times: int | ArrayLike = 101,
    skip: bool = True,
) -> Runs:
    """Play a rule on a game of any size, or follow a chain.

    Ctrl-C raises a KeyboardInterrupt whose `result` holds the finished runs.

    Parameters
    ----------
    game : Game, Chain or MarkovChain
    rule : Rule or str
        For a game only.
    T : float, Schedule or list
        A temperature, a schedule from `es.schedules`, or one temperature for each step. Left out
        for a `MarkovChain`, and for a rule that has none.
    steps : int, optional
        The most revision opportunities in a run. With `until` at a constant T it may be left out.
    start : state or Runs, optional
        By default the game's own, or else one drawn uniformly for each run. Given an earlier
        result, each of its runs goes on from its final state, in this game or a changed one.
    runs : int, optional
        One by default, or as many as go on.
    seed : int or numpy.random.Generator, optional
        The same seed gives the same result on any number of threads or workers.
    until : str, mapping or states, optional
        A run stops at "nash", "local" (no allowed move gains), "optimum", ``{"welfare": level}``,
        a share of adopters as ``{"share": 0.9, "action": label}``, or some states.
    threads : int, optional
        By default, one for each core.
    executor : Dask client or concurrent.futures.Executor, optional
        Where the runs go, in place of threads.
    eps : float, optional
        The noise as exp(-1/T), in place of `T`.
    record : str or list of str
        What to keep: "welfare", "potential", "states", "shares" (of the players on each action),
        "occupancy", or what the rule offers.
    times : int or list of int
        When to record: a list of steps, or how many to space evenly.
    skip : bool
        At a constant T, wasted steps and flicker inside traps are skipped, with exactly the law of
        plain stepping. False takes every step.

    Returns
    -------
    Runs

    Examples
    --------
    >>> game = es.example("sensor-coverage")
    >>> es.simulate(game, "log-linear", T=0.441, until="nash", runs=1000, seed=1).median_steps
    39 (95%: 37 to 41)
    """
    model = model_of(game, rule)
    plan = plan_runs(
        model, noise_given(T, eps), steps, start, runs, seed, until, record, times, skip
    )
    return play(plan, threads, executor)


def plan_runs(
    model: Model,
    T: Any,
    steps: float | None,
    start: State,
    runs: int | None,
    seed: Seed,
    until: Any = None,
    record: str | Iterable[str] = (),
    times: int | ArrayLike | None = 101,
    skip: bool = True,
) -> Plan:
    """The arguments of `simulate`, checked."""
    schedule = _read_schedule(T, model)
    starts = None
    leg = 0
    if isinstance(start, Runs):
        starts, leg = going_on(start, model)
        if runs not in (None, len(starts)):
            raise InputError(f"each of the {len(starts):,} earlier runs goes on; leave runs out")
        runs = len(starts)
        start = None
    elif start is None:
        start = model.start
    stopping = read_until(until, model, start)
    limit = _read_steps(steps, schedule, bool(stopping.name))
    runs = 1 if runs is None else whole_number(runs, "runs", 1)
    seed = seed_of(seed)
    steps = min(limit, MOST_STEPS)
    model.set_schedule(schedule, int(steps))
    recording = Recording(record, times, limit, runs, model, model.dynamics())
    worth_skipping = steps >= _SKIPPED_RUN and steps * runs >= _SKIPPED_WORK
    skips = bool(skip) and isinstance(schedule, Constant) and worth_skipping
    vector = None if start is None else model.space.encode(start)
    plan = Plan(model, schedule, steps, runs, seed, vector, stopping, recording, skips, starts, leg)
    if limit == math.inf:
        require_reachable(plan)
    return plan


def play(plan: Plan, threads: int | None, executor: Any) -> Runs:
    try:
        # Playing no runs compiles the driver here, since Ctrl-C cannot stop that in a thread.
        if executor is None:
            play_runs(plan, range(0))
        parts = map_jobs(play_runs, plan, _batches(plan, executor), threads, executor, "Simulating")
    except KeyboardInterrupt as stop:
        done = getattr(stop, "result", None)
        parts = [part for part in done if part is not None] if isinstance(done, list) else []
        finished = sum(len(part["steps"]) for part in parts)
        raise Interrupted(join_runs(plan, parts) if finished else None) from None
    finally:
        plan.forget()
    return join_runs(plan, parts)


def _read_schedule(T: Any, model: Model) -> Schedule:
    if not model.has_temperature:
        if T is not None:
            raise InputError(f"{model.title} takes no temperature; leave T out")
        return Constant(math.inf)
    if T is None:
        raise InputError(
            "give T: a temperature, or a schedule such as es.schedules.Geometric(2, 0.1)"
        )
    return as_schedule(T)


def _read_steps(steps: Any, schedule: Schedule, stops: bool) -> float:
    if steps is None and isinstance(schedule, Listed):
        steps = len(schedule.values)
    if steps is None or (isinstance(steps, float) and steps == math.inf):
        if not stops or not isinstance(schedule, Constant):
            raise InputError("give steps; only runs with `until` at a constant T can do without")
        return math.inf
    steps = whole_number(steps, "steps")
    most = MOST_STEPS if isinstance(schedule, Constant) else 2.0**53
    if steps > most:
        raise InputError(
            f"steps must be at most {most:.3g}" + " under a schedule" * (most < MOST_STEPS)
        )
    return float(steps)


def _batches(plan: Plan, executor: Any) -> list[range]:
    """Occupancy is summed batch by batch, so its batches are the same on any workers."""
    occupied = plan.recording.occupied
    most = _CLUSTER_BATCHES if executor else _BATCHES
    if occupied:
        most = min(_BATCHES, 2**28 // occupied)
    work = plan.runs * (plan.steps + plan.recording.length)
    count = int(min(plan.runs, most, max(2, work // _BATCH_STEPS)))
    ends = np.linspace(0, plan.runs, count + 1).astype(np.int64).tolist()
    return [range(*pair) for pair in pairwise(ends)]
