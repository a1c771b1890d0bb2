"""The arguments that several commands take."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from equisel.errors import InputError

if TYPE_CHECKING:
    from equisel.games.game import Game
    from equisel.io.scenario import Scenario
    from equisel.markov.states import StateSpace

GameArgument = Annotated[
    str,
    typer.Argument(metavar="GAME", help="A file, or an example's name (see: equisel examples)."),
]
RuleOption = Annotated[
    str | None,
    typer.Option(
        "--rule",
        metavar="RULE",
        help="Such as log-linear (the default), metropolis or best-reply:revision=all.",
    ),
]
RulesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--rule",
        metavar="RULE",
        help="Such as best-reply:revision=all; repeat for more. Default: log-linear, metropolis.",
    ),
]
TemperatureOption = Annotated[
    float | None,
    typer.Option("--temperature", "-T", metavar="T", help="The noise, in units of payoff."),
]
HorizonOption = Annotated[
    float | None, typer.Option(metavar="STEPS", help="The number of steps that play lasts.")
]
StartOption = Annotated[
    str | None,
    typer.Option(
        metavar="STATE",
        help="Actions such as S,H or 0110, or 'random'. Default: the game's own, else random.",
    ),
]
SeedOption = Annotated[int | None, typer.Option(help="The same seed gives the same result.")]
StudySeedOption = Annotated[int, typer.Option(help="For the figures that need simulation.")]
ThreadsOption = Annotated[
    int | None, typer.Option(metavar="N", help="How many threads. Default: one for each core.")
]
ClusterOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def open_game(
    source: str, start: str | None = None, parameters: dict[str, Any] | None = None
) -> tuple["Game", "Scenario"]:
    """The game that GAME names, set to begin at `start`, and the settings that came with it."""
    from equisel.games.game import Game
    from equisel.io.loading import open_scenario
    from equisel.markov.chain import Chain

    scenario = open_scenario(source, parameters)
    game = scenario.subject
    if not isinstance(game, Game):
        others = "stable, cycles or simulate" if isinstance(game, Chain) else "stable or simulate"
        raise InputError(f"{source} is a chain, and this command needs a game; use {others}")
    if start is not None:
        game = game.named(game.title, parse_state(start, game.states))
    return game, scenario


def parse_state(text: str, states: "StateSpace") -> Any:
    """A state as it is printed or typed: ``(S, H)``, ``S,H``, ``0110``. ``random`` is None."""
    from equisel.games.counts import Counts
    from equisel.games.space import GameSpace
    from equisel.numerics.spelling import plural, spell_some

    states = states.projection.profiles if states.projection else states
    if text in states:
        return text
    if text.strip().lower() == "random":
        return None
    if not isinstance(states, GameSpace):
        if text.isdecimal() and int(text) in states:
            return int(text)
        typed = _squeezed(text)
        spelled = [state for state in states if _squeezed(states.spell(state)) == typed]
        return spelled[0] if spelled else states[states.index(text)]

    words = _split(text.strip(), len(states.shape))
    if len(words) != len(states.shape):
        entries = plural(len(states.shape), "entry", "entries")
        raise InputError(f"a state of this game has {entries}, and {text!r} has {len(words)}")
    if isinstance(states, Counts):
        counts = tuple(int(word) if word.isdecimal() else word for word in words)
        return states.decode([states.encode(counts)])[0]
    state = []
    for player, (word, labels) in enumerate(zip(words, states.labels, strict=True)):
        named = {_squeezed(labels.spell(label)): label for label in labels}
        if word not in labels and _squeezed(word) not in named:
            known = spell_some(map(labels.spell, labels[:8]), labels.size)
            raise InputError(f"player {player} has no action {word!r}, only {known}")
        state.append(word if word in labels else named[_squeezed(word)])
    return tuple(state)


def _squeezed(text: str) -> str:
    return text.replace(" ", "").removeprefix("(").removesuffix(")").removesuffix(",")


def _split(text: str, entries: int) -> list[str]:
    """At the commas outside brackets or, with none, at spaces or between characters."""
    for inner in (text, text[1:-1]) if text[:1] + text[-1:] in ("()", "[]") else (text,):
        words = [word.strip() for word in re.split(r",(?![^()]*\))", inner)]
        if len(words) == entries and (entries > 1 or inner is not text or text[:1] != "("):
            return words
    if len(words) > 1:
        return words
    return inner.split() if " " in inner else list(inner) if len(inner) == entries else words
