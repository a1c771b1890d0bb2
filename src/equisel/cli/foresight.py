"""``equisel foresight``: the equilibria that foresight selects, and those that it stabilises."""

from pathlib import Path
from typing import Annotated

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.figures import check_figure, save_figure
from equisel.cli.output import show
from equisel.errors import InputError


def foresight(
    source: options.Game,
    exploration: Annotated[
        float, typer.Option(metavar="E", help="How often a reinforcing player picks at random.")
    ] = 0.01,
    players: Annotated[
        list[int] | None,
        typer.Option(
            "--player", metavar="N", help="Who reinforces with foresight, from 0. Default: all."
        ),
    ] = None,
    shift: Annotated[
        float, typer.Option(metavar="C", help="Add this to every payoff. It changes thresholds.")
    ] = 0,
    rate: Annotated[
        float, typer.Option(metavar="LAMBDA", help="How fast the replicator tracks a trend.")
    ] = 10,
    stability: Annotated[
        Path | None, options.file("Draw stability against gamma: .svg, .pdf or .png.")
    ] = None,
    paths: Annotated[Path | None, options.file("Draw paths with and without foresight.")] = None,
    gamma: Annotated[
        float | None,
        typer.Option(metavar="G", help="The foresight of those paths. Default: a telling one."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """The equilibria that foresight selects, and the foresight that stabilises a mixed one."""
    if gamma is not None and paths is None:
        raise InputError("--gamma needs --paths")
    for path in filter(None, [stability, paths]):
        check_figure(path)
    game = opening.open_game(source)[0]
    analysis = es.foresight.analyse(game, exploration, rate, players or None, shift)
    if stability:
        save_figure(analysis.plot("stability"), stability)
    if paths:
        save_figure(analysis.plot("paths", foresight=gamma), paths)
    show(analysis, as_json)
