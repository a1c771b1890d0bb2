"""``equisel optimum``"""

from contextlib import nullcontext
from typing import Annotated

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.output import show


def optimum(
    source: options.Game,
    potential: Annotated[
        bool, typer.Option("--potential", help="Maximise the potential instead of the welfare.")
    ] = False,
    start: Annotated[
        str | None, options.state("Count only the states that this one can reach.")
    ] = None,
    patience: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="The work to do, on one core. Default: about 15."),
    ] = None,
    seed: Annotated[int, typer.Option(help="For the search, where nothing is proved.")] = 0,
    as_json: options.Json = False,
) -> None:
    """The state of greatest welfare in a game of any size, with a proved bound."""

    game = opening.open_game(source, start)[0]
    first = None if start is None else game.start
    with nullcontext() if patience is None else es.patience(patience):
        best = es.optimum(game, "potential" if potential else "welfare", start=first, seed=seed)
    show(best, as_json)
