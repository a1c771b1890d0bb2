"""``equisel info``"""

from typing import Annotated

import typer

from equisel.cli.options import GameArgument, JsonOption
from equisel.cli.output import show


def info(
    source: GameArgument,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Enumerate the game even if that takes minutes.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """A game's potential, pure equilibria, risk and payoff dominance, and price of anarchy."""
    import equisel as es
    from equisel.cli.opening import open_game

    show(es.info(open_game(source)[0], exhaustive), as_json)
