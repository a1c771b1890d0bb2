"""``equisel info``"""

from typing import Annotated

import typer

import equisel as es
from equisel.cli import opening, options
from equisel.cli.output import show


def info(
    source: options.Game,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Enumerate the game even if that takes minutes.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """A game's potential, pure equilibria, risk and payoff dominance, and price of anarchy."""

    show(es.info(opening.open_game(source)[0], exhaustive), as_json)
