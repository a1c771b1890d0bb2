"""``equisel info``."""

from typing import Annotated

import typer

from equisel.cli.options import GameArgument, JsonOption, open_game
from equisel.cli.output import show

_Exhaustive = Annotated[
    bool, typer.Option("--exhaustive", help="Enumerate the game even if that takes minutes.")
]


def info(source: GameArgument, exhaustive: _Exhaustive = False, json: JsonOption = False) -> None:
    """A game's potential, pure equilibria, risk and payoff dominance, and price of anarchy."""
    from equisel.studies.info import info as study

    game, _ = open_game(source)
    show(study(game, exhaustive), json)
