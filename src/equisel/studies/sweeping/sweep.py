"""A grid over parameters, rules and temperatures, into one tidy table."""

import copy
import itertools
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, nullcontext
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_count, format_label
from equisel.games.game import Game
from equisel.markov.states import State
from equisel.numerics.budget import allowed_seconds, patience
from equisel.rules.names import Rules, parse_rules
from equisel.rules.rule import Rule
from equisel.simulation.workers import map_jobs
from equisel.studies.choosing import compare
from equisel.studies.comparing.outcome import MEASURES
from equisel.studies.setting import starting_at
from equisel.studies.side_by_side import in_turn
from equisel.studies.sweeping.checkpoint import open_checkpoint
from equisel.studies.sweeping.fingerprint import digest_of
from equisel.studies.sweeping.table import Sweep
from equisel.validation import Seed, seed_of, temperature_of, whole_number

MOST_CELLS = 10**6
_COLUMNS = {"rule", "temperature", "horizon", "stable", "stable_count", "critical_depth", "error"}
_COLUMNS |= {form.format(x) for x in MEASURES for form in ("{}", "{}_low", "{}_high", "log_{}")}


class _Cell(NamedTuple):
    point: int
    """Which of the parameters' combinations, and so which game."""
    rule: Rule
    T: float | None


def sweep(
    game: Game | Callable[..., Game],
    rules: Rules = None,
    T: float | Iterable[float] | None = None,
    parameters: Mapping[str, Iterable[Any]] | None = None,
    *,
    eps: float | Iterable[float] | None = None,
    horizon: float | None = None,
    start: State = None,
    seed: Seed = 0,
    checkpoint: "str | os.PathLike[str] | None" = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Sweep:
    """What `compare` finds, for every combination of `parameters`, `rules` and temperatures `T`.

    A cell that is refused gets an `error`, and the others go on.

    Parameters
    ----------
    game : Game or function
        With `parameters`, a function that takes them by name and returns a game.
    rules : rule, name or list of them, optional
        As in `compare`.
    T : float or list of float, optional
    parameters : mapping, optional
        The values of each, such as ``{"cost": [1, 2, 3]}``.
    eps : float or list of float, optional
        The noise as exp(-1/T), in place of `T`.
    horizon, start : optional
        As in `compare`.
    seed : int or numpy.random.Generator
        Every cell uses the same.
    checkpoint : path, optional
        Each cell is saved to this file as it finishes. The same call then runs only the rest.
    threads : int, optional
    executor : optional
        A Dask client or any executor, to run the cells in place of threads.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> def hunt(prize):
    ...     return es.games.symmetric([[prize, 0], [3, 3]])
    >>> table = es.sweep(hunt, "log-linear", T=1, parameters={"prize": [4, 8]})
    >>> [(row["prize"], row["stable_count"]) for row in table.rows()]
    [(4, 1), (8, 1)]
    """
    rules = parse_rules(rules)
    if eps is not None:
        T = [temperature_of(T, value) for value in _values(eps, "eps")]
    temperatures = [None] if T is None else [*map(temperature_of, _values(T, "T"))]
    axes = _axes(game, parameters)
    count = len(rules) * len(temperatures) * math.prod(map(len, axes.values()))
    if count > MOST_CELLS:
        raise TooLargeError(
            f"this sweep has {format_count(count)} cells, and the limit is {MOST_CELLS:,}; "
            "use fewer values, or split it"
        )
    points = [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]
    # All are built first, so that a bad value is named before any time is spent.
    games = in_turn(partial(_game_at, game, start), points, "Building games")
    cells = [_Cell(*cell) for cell in itertools.product(range(len(points)), rules, temperatures)]
    horizon = None if horizon is None else whole_number(horizon, "the horizon")
    seed = seed_of(seed)
    allowed = allowed_seconds(default=0)

    with ExitStack() as stack:
        saved = None
        rows = {}
        if checkpoint is not None:
            plan = {
                "rules": [rule.name for rule in rules],
                "temperatures": temperatures,
                "parameters": {name: list(map(_identity, axes[name])) for name in axes},
                "horizon": horizon,
                "seed": seed,
                "patience": allowed,
                "the rules' code or settings": digest_of(rules),
            }
            saved = stack.enter_context(open_checkpoint(checkpoint, plan, games))
            rows = saved.rows()
        left = [number for number in range(count) if number not in rows]
        refusals = []

        def keep(position: int, row: Any) -> None:
            if isinstance(row, Exception):
                refusals.append(row)
                cell = cells[left[position]]
                row = {"rule": cell.rule.name, "temperature": cell.T, "error": str(row)}
            elif saved is not None:
                saved.save(left[position], row)
            rows[left[position]] = row

        jobs = [cells[number] for number in left]
        shared = games, horizon, seed, allowed
        map_jobs(_run_cell, shared, jobs, threads, executor, "Sweeping", done=keep)
    if len(refusals) == count:
        raise refusals[0]
    table = [points[cell.point] | rows[number] for number, cell in enumerate(cells)]
    return Sweep(table, tuple(axes), seed, resumed=count - len(left))


def _run_cell(shared: tuple[list[Game], int | None, int, float], cell: _Cell) -> Any:
    games, horizon, seed, allowed = shared
    # A copy shares the payoffs but not the cached analyses, so no finished cell holds memory.
    game = copy.copy(games[cell.point])
    try:
        # A thread or a worker does not inherit the caller's patience.
        with patience(allowed) if allowed else nullcontext():
            found = compare(
                game, [cell.rule], T=cell.T, horizon=horizon, seed=seed, threads=1, brief=True
            )
        row = found.rows()[0]
    except (InputError, TooLargeError) as refusal:
        return refusal.with_traceback(None)
    # As a checkpoint will give it back, so that a resumed sweep equals an unbroken one.
    return json.loads(json.dumps(row, default=_plain))


def _axes(game: Any, parameters: Any) -> dict[str, list[Any]]:
    if parameters is not None and not isinstance(parameters, Mapping):
        raise InputError("parameters must map names to values, as in {'cost': [1, 2, 3]}")
    if parameters and not callable(game):
        raise InputError("with parameters, give a function that takes them and returns a game")
    axes = {str(name): _values(values, repr(name)) for name, values in (parameters or {}).items()}
    for name in axes:
        if name in _COLUMNS:
            raise InputError(
                f"a parameter cannot be named {name!r}: a column of the table has that name"
            )
    return axes


def _values(given: Any, name: str) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(map(_plain, itertools.islice(given, MOST_CELLS + 1) if several else [given]))
    if not values:
        raise InputError(f"{name} needs at least one value")
    return values


def _game_at(game: Game | Callable[..., Game], start: State, point: dict[str, Any]) -> Game:
    try:
        return starting_at(game(**point) if callable(game) else game, start)
    except (InputError, TooLargeError) as error:
        values = ", ".join(f"{name}={format_label(point[name]):.40}" for name in point)
        raise type(error)(f"with {values}: {error}" if point else str(error)) from error


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _identity(value: Any) -> str:
    """An object's text may hold its address; the fingerprint of its game stands in for it."""
    return str(value) if isinstance(value, str | Real) else type(value).__name__
