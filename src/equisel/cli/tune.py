"""``equisel tune``"""

from typing import Annotated

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.output import show


def tune(
    sources: options.Games,
    horizon: options.Horizon = None,
    rules: options.Rules = None,
    objective: Annotated[
        str, typer.Option(help="optimal: the chance of being at an optimum; welfare: its mean.")
    ] = "optimal",
    cooling: Annotated[bool, typer.Option("--cooling", help="Try cooling schedules too.")] = False,
    start: options.Start = None,
    seed: options.StudySeed = 0,
    patience: options.StudyPatience = 60,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Find the rule and temperature that do best by a deadline."""
    from equisel.simulation.cluster import connect

    game, scenario = opening.open_designs(sources, start)
    with es.patience(patience), connect(cluster) as executor:
        tuning = es.tune(
            game,
            rules or scenario.rules or None,
            horizon=scenario.horizon if horizon is None else horizon,
            objective=objective,
            cooling=cooling,
            seed=seed,
            threads=threads,
            executor=executor,
        )
    show(tuning, as_json)
