"""From a file or an example's name to what it describes."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from equisel import games
from equisel.errors import InputError
from equisel.formatting import format_label, suggestion
from equisel.games.game import Game
from equisel.games.matches import Matches
from equisel.io.catalogue import FOLDER, example_document, example_names
from equisel.io.disk import PathLike, naming, read_text
from equisel.io.reading import LOG, ColumnNames, Reading
from equisel.io.scenario import Scenario, build_scenario
from equisel.markov.given_graphs import Edges
from equisel.result import Result

if TYPE_CHECKING:
    import networkx as nx

    from equisel.markov.chain import Chain
    from equisel.markov.markov_chain import MarkovChain

_WITH_SETTINGS = re.compile(r"(.+?):(\w+=.*)", re.DOTALL)


def load(
    path: PathLike,
    kind: str | None = None,
    *,
    game: Game | ArrayLike | PathLike | None = None,
    parameters: Mapping[str, object] | None = None,
    **settings: ColumnNames,
) -> Game | Matches | Chain | MarkovChain | nx.Graph | Result:
    """What a file holds: a game, a chain, match results, a network or a saved result.

    Where a file could mean two things it is refused, and the message gives the settings to add.
    The logger "equisel.io" gets one line on how it was read.

    Parameters
    ----------
    path : str or path
        Settings may follow a colon, as on the command line: ``"log.csv:seats=a+b,result=c"``.
    kind : str, optional
        What the numbers are: "symmetric", "common-payoff", "zero-sum", "bimatrix", "profiles",
        "matches", "win-rates", "transitions", "rates", "costs", "landscape" or "network".
    game : Game, matrix, path or example's name, optional
        A symmetric game, to be played on the network in the file.
    parameters : mapping, optional
        Other values for the parameters that a scenario file declares.
    **settings
        `seats`, `result`, `count`, `weight`, `draw`, `match`, `ends` and `ignore` name columns.
        The others are ``missing="drop"`` or ``"model"``, ``rows="rescale"``, ``decimal="comma"``
        or ``"point"``, ``names="exact"``, ``weights="ignore"``, `labels`, `sheet` and `array`.
        A road network takes `trips` and ``tolls="marginal"``.

    Returns
    -------
    Game, Matches, Chain, MarkovChain, NetworkX graph or saved result
        For a scenario with designs, a dict of games by name.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("log.csv").write_text("red,blue,result\\nx,y,2-1\\ny,x,0-0\\n")
    >>> es.alpharank(es.load("log.csv", seats=["red", "blue"])).ranks()
    {'x': 1, 'y': 2}
    """
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"load takes the path of a file, not {path!r:.60}; see es.convert")
    name, typed = _split(os.fspath(path))
    given = {key: x for key, x in dict(settings, kind=kind, game=game).items() if x is not None}
    subject = _open_file(Path(name), typed, given, parameters).subject
    return subject.to_networkx() if isinstance(subject, Edges) else subject


def open_scenario(
    source: PathLike, parameters: Mapping[str, Any] | None = None, ranking: bool = False
) -> Scenario:
    """What a command's GAME argument names: a file, or else an example.

    Settings follow a colon, as in ``m.csv:kind=costs``; a scenario's settings are its parameters.
    Match results become the game of their means, unless they are wanted for `ranking`.
    """
    scenario = _open(os.fspath(source), parameters, "win-rates" if ranking else None)
    subject = scenario.subject
    with naming(source):
        if isinstance(subject, Edges):
            raise InputError(
                "this is a network, and a game must be played on it; "
                "add one to the name, as in FILE:game=stag-hunt"
                + ". For a chain, set kind=costs, kind=transitions or kind=rates"
                * (subject.values is not None)
            )
        if isinstance(subject, Result):
            raise InputError("this is a saved result, not a game or a chain; es.load opens it")
        if isinstance(subject, Matches) and not ranking:
            subject = subject.completed(self_play=True)
            for note in subject.notes:
                LOG.warning("%s", note)
            return replace(scenario, subject=subject.to_game().named(scenario.title))
    return scenario


def _open(source: str, parameters: Mapping[str, Any] | None, hint: str | None) -> Scenario:
    name, settings = _split(source)
    if not _is_file(name) and re.fullmatch(r"[^./\\]*", name):
        if name not in example_names():
            hint = suggestion(name, example_names(), "examples")
            raise InputError(f"there is no file or example named {name!r:.80}; {hint}")
        with naming(name):
            return build_scenario(example_document(name), FOLDER, _values(settings, parameters))
    return _open_file(Path(name), settings, {}, parameters, hint)


def _open_file(
    path: Path,
    typed: dict[str, str],
    given: dict[str, Any],
    parameters: Mapping[str, Any] | None,
    hint: str | None = None,
) -> Scenario:
    """`typed` settings followed the file's name, and those `given` as arguments come first."""
    if path.suffix.lower() == ".toml":
        from equisel.io.scenarios.schema import check_document, parse_document

        with naming(path):
            if given:
                raise InputError("a scenario file takes parameters, and no other setting")
            document = parse_document(read_text(path))
            return build_scenario(document, path.parent, _values(typed, parameters), check_document)
    settings = typed | given
    game: Any = settings.pop("game", None)
    reading = Reading.from_settings(settings, hint)
    if parameters:
        raise InputError(f"{format_label(path)}: only a scenario file (.toml) has parameters")
    from equisel.io.formats import read_file

    if game is None:
        return Scenario(*read_file(path, reading))
    if reading.kind not in (None, "network"):
        raise InputError(f"a game is played on a network, and not on kind={reading.kind}")
    edges, title = read_file(path, replace(reading, kind="network"))
    if isinstance(game, str | os.PathLike):
        game = _open(os.fspath(game), None, "symmetric").subject
    with naming(path):
        return Scenario(games.network(game, edges).named(title), title)


def _is_file(name: str) -> bool:
    # Unlike Path.is_file, this does not raise for a name too long to be a file's.
    return os.path.isfile(name)  # noqa: PTH113


def _split(source: str) -> tuple[str, dict[str, str]]:
    """A name, and the settings that follow its colon."""
    found = None if _is_file(source) else _WITH_SETTINGS.fullmatch(source)
    if found is None:
        return source, {}
    pairs = (setting.partition("=") for setting in re.split(r",\s*(?=\w+=)", found[2]))
    return found[1], {name: value.strip() for name, _, value in pairs}


def _values(settings: dict[str, str], parameters: Mapping[str, Any] | None) -> dict[str, Any]:
    """Numbers and lists are spelled as in JSON, and anything else, such as 1/3, stays text."""
    values: dict[str, Any] = {}
    for name, text in settings.items():
        try:
            values[name] = json.loads(text)
        except (ValueError, RecursionError):
            values[name] = text
    return values | dict(parameters or {})
