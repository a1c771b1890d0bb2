"""``equisel rank``"""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.figures import check_figure, save_figure
from equisel.cli.ranges import RANGE_HELP, parse_values
from equisel.cli.tables import check_csv, csv_option, deliver
from equisel.errors import InputError


def rank(
    source: Annotated[
        str,
        typer.Argument(metavar="RESULTS", help="A CSV of match results, a game or an example."),
    ],
    alpha: Annotated[
        list[str] | None,
        typer.Option(
            "--alpha",
            metavar="ALPHA",
            help=f"The intensity of selection: a number, {RANGE_HELP}. Default: inf, the limit.",
        ),
    ] = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Try every alpha that matters, up to the limit.")
    ] = False,
    population: Annotated[int, typer.Option(metavar="M", help="The size of a population.")] = 50,
    on: Annotated[
        str | None,
        typer.Option(
            metavar="CHAIN", help="strategies (the default for two pooled seats) or profiles."
        ),
    ] = None,
    symmetric: Annotated[
        bool | None,
        typer.Option("--symmetric/--asymmetric", help="Whether the seats are interchangeable."),
    ] = None,
    missing: Annotated[
        str | None,
        typer.Option(metavar="HOW", help="For pairings never played: drop (some agents) or model."),
    ] = None,
    bootstrap: Annotated[
        int, typer.Option(metavar="N", help="Give intervals, from N resamples of the matches.")
    ] = 0,
    confidence: Annotated[float, typer.Option(help="The level of those intervals.")] = 0.95,
    seed: options.Seed = None,
    csv: Annotated[str | None, csv_option("the agents' table")] = None,
    plot: Annotated[Path | None, options.file("Save a figure, as SVG, PDF or PNG.")] = None,
    as_json: options.Json = False,
) -> None:
    """Rank agents by alpha-rank, from match results or a game."""
    alphas = parse_values(alpha) if alpha else None
    several = sweep or len(alphas or ()) > 1
    if several and bootstrap:
        raise InputError("intervals are for one alpha at a time: leave out --bootstrap or the rest")
    check_csv(csv, as_json)
    if plot is not None:
        check_figure(plot)
    subject = opening.open_scenario(source, ranking=True).subject
    if not isinstance(subject, es.games.Game | es.Matches):
        raise InputError(
            f"{source} is a chain, and this command needs a game or match results; "
            "use equisel stable or simulate"
        )
    more: Any = {"population": population, "on": on, "symmetric": symmetric, "missing": missing}
    result: Any
    if several:
        result = es.alpharank_sweep(subject, alphas, **more)
    else:
        more |= {"bootstrap": bootstrap, "confidence": confidence, "seed": seed}
        result = es.alpharank(subject, alphas[0] if alphas else math.inf, **more)
    if plot is not None:
        save_figure(result.plot(), plot)
    deliver(result, result.to_pandas if several else result.agents, csv, as_json)
