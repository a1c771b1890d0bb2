"""A game or a chain, with the rules and settings to study it under."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, overload

from equisel.errors import InputError
from equisel.formatting import suggestion
from equisel.games.game import Game
from equisel.io.catalogue import FOLDER, example_document
from equisel.io.disk import naming
from equisel.io.scenarios.parameters import substitute
from equisel.io.scenarios.subjects import Origin, build_chain, build_game, build_whole_game
from equisel.io.text.labels import as_state
from equisel.markov.chain import Chain
from equisel.validation import noise_given

ChainExample = Literal["nine-states", "self-assembly"]


@dataclass(frozen=True)
class Scenario:
    subject: Any
    """A Game, a Chain, a MarkovChain, or games by name. A game has the title and start too."""
    title: str = ""
    rules: tuple[str, ...] = ()
    temperature: float | None = None
    horizon: float | None = None
    start: Any = None


@overload
def example(  # type: ignore[overload-overlap]
    name: ChainExample, parameters: Mapping[str, object] | None = None
) -> Chain: ...
@overload
def example(name: str, parameters: Mapping[str, object] | None = None) -> Game: ...
def example(name: str, parameters: Mapping[str, object] | None = None) -> Game | Chain:
    """The game or chain of a named example. ``equisel examples`` lists them.

    Parameters
    ----------
    name : str
        Such as "stag-hunt".
    parameters : mapping, optional
        Other values for the parameters that the example declares.

    Returns
    -------
    Game or Chain
        A game carries the example's title and start.

    Examples
    --------
    >>> es.example("stag-hunt").nash()
    [('S', 'S'), ('H', 'H')]
    """
    return build_scenario(example_document(name), FOLDER, parameters).subject


def build_scenario(
    document: dict[str, Any],
    folder: Path,
    parameters: Mapping[str, Any] | None = None,
    check: Callable[[dict[str, Any]], None] | None = None,
) -> Scenario:
    """Data files are found from `folder`. The parameter `design` picks one of several designs."""
    parameters = dict(parameters or {})
    picked = parameters.pop("design", None) if "designs" in document else None
    document = substitute(document, parameters)
    if check is not None:
        check(document)
    title = document.get("title", "")
    start = document.get("start")
    rules = document.get("rules", ())
    if rules:
        from equisel.rules.names import parse_rules

        with naming("rules"):
            parse_rules(rules)
    origin = Origin(folder, example)
    subject: Any
    if "designs" in document:
        designs = _designs(document, origin, picked)
        subject = designs if picked is None else designs[str(picked)]
        start = None if picked is None else subject.start
    else:
        part, build = ("game", build_game) if "game" in document else ("chain", build_chain)
        with naming(f"[{part}]"):
            subject = build(document[part], origin)
        subject, start = _started(subject, title, start)
    title = subject.title if isinstance(subject, Game) else title
    temperature = noise_given(document.get("temperature"), document.get("eps"))
    return Scenario(subject, title, tuple(rules), temperature, document.get("horizon"), start)


def _designs(document: dict[str, Any], origin: Origin, picked: object) -> dict[str, Game]:
    """Each is the [game], with its own keys in place of those there."""
    tables = document["designs"]
    if picked is not None and str(picked) not in tables:
        hint = suggestion(picked, list(tables), "designs")
        raise InputError(f"there is no design named {picked!r:.40}; {hint}")
    designs = {}
    for name in tables if picked is None else [str(picked)]:
        with naming(f"[designs.{name}]"):
            game = build_whole_game(document.get("game", {}) | tables[name], origin)
            designs[name] = _started(game, document.get("title", ""), document.get("start"))[0]
    if not designs:
        raise InputError("[designs] is empty; add tables such as [designs.marginal]")
    return designs


def _started(subject: Any, title: str, start: Any) -> tuple[Any, Any]:
    """The subject, which as a game takes the title and the start; and that start as a state."""
    with naming("start"):
        if isinstance(subject, Game):
            start = subject.start if start is None else None if start == "random" else start
            subject = subject.named(title or subject.title, as_state(start))
            return subject, subject.start
        if start is None:
            return subject, None
        if not hasattr(subject, "states"):
            raise InputError("match results have no start")
        return subject, subject.states[subject.states.index(as_state(start))]
