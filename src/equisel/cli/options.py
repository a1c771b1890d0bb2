"""The arguments that several commands take."""

from typing import Annotated, Any

import typer


def file(purpose: str) -> Any:
    return typer.Option(metavar="FILE", help=purpose)


def state(purpose: str, *names: str) -> Any:
    return typer.Option(*names, metavar="STATE", help=purpose)


def rule(purpose: str) -> Any:
    return typer.Option("--rule", metavar="RULE", help=purpose)


def temperature(purpose: str, metavar: str = "T") -> Any:
    return typer.Option("--temperature", "-T", metavar=metavar, help=purpose)


Game = Annotated[
    str,
    typer.Argument(metavar="GAME", help="A file, or an example's name (see: equisel examples)."),
]
Games = Annotated[
    list[str],
    typer.Argument(
        metavar="GAME...",
        help="A file, or an example's name (see: equisel examples). Several are rival designs.",
    ),
]
Rule = Annotated[
    str | None, rule("Such as log-linear (the default), metropolis or best-reply:revision=all.")
]
Rules = Annotated[
    list[str] | None,
    rule("Such as best-reply:revision=all; repeat for more. Default: log-linear, metropolis."),
]
Temperature = Annotated[float | None, temperature("The noise, in units of payoff.")]
Eps = Annotated[
    float | None, typer.Option(metavar="RATE", help="The noise as exp(-1/T), in place of T.")
]
Horizon = Annotated[
    float | None, typer.Option(metavar="STEPS", help="The number of steps that play lasts.")
]
Start = Annotated[
    str | None,
    typer.Option(
        metavar="STATE",
        help="Actions such as S,H or 0110, or 'random'. Default: the game's own, else random.",
    ),
]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same result.")]
StudySeed = Annotated[int, typer.Option(help="For the figures that need simulation.")]
Threads = Annotated[
    int | None, typer.Option(metavar="N", help="How many threads. Default: one for each core.")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
]
StudyPatience = Annotated[
    float,
    typer.Option("--patience", metavar="SECONDS", help="The work to do, in seconds of one core."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Patience = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="The work to do on a game too large to list."),
]
