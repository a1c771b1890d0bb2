"""From a scenario's [game] or [chain] table to a call of the constructor that it names."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from equisel import games
from equisel.errors import InputError
from equisel.formatting import suggestion
from equisel.games.game import Game
from equisel.io.disk import naming, read_text
from equisel.io.reading import Reading
from equisel.io.text.labels import read_labels
from equisel.markov.chain import Chain
from equisel.markov.markov_chain import MarkovChain

_TAKE_CODE = ("from_function", "from_welfare")
_KEYS = {"A": "payoffs", "phi": "payoffs", "Q": "matrix"}
_TABLES = {"normal-form": None, "common-payoff": "common-payoff", "symmetric": "symmetric"}
"""The kinds of game that are nothing but their payoffs, and how a file of those is read."""


class Origin(NamedTuple):
    """Where a scenario finds the data files and the examples that it names."""

    folder: Path
    example: Callable[[str, dict[str, Any]], Any]


def game_kinds() -> list[str]:
    names = [name for name in vars(games)["__all__"] if name.islower() and name not in _TAKE_CODE]
    return [name.replace("_", "-") for name in names]


def build_game(table: dict[str, Any], origin: Origin) -> Any:
    table = dict(table)
    if "frozen" in table:
        actions = table.pop("frozen")
        game = build_whole_game(table, origin)
        with naming("frozen"):
            return game.frozen(actions)
    if "welfare" in table:
        objective = table.pop("welfare")
        game = build_whole_game(table, origin)
        with naming("welfare"):
            if not isinstance(objective, dict):
                raise InputError("give a table that describes a game, as [game] does")
            return game.with_welfare(build_whole_game(objective, origin))
    if "moves" in table and table.get("kind") != "constrained":
        table = {"kind": "constrained", "moves": table.pop("moves"), "game": table}
    if _names_file(table.get("payoffs")) and str(table.get("kind")) in _TABLES:
        kind = _TABLES[table.pop("kind")]
        table = {"kind": kind} | table.pop("payoffs") | table
    if "file" in table or "example" in table:
        subject = _open(table, origin, "symmetric")
        if not (isinstance(subject, Game) or hasattr(subject, "to_game")):
            raise InputError(f"{table.get('file') or table['example']} does not hold a game")
        return subject
    kind = _take_kind(table, game_kinds())
    return _call(getattr(games, kind.replace("-", "_")), kind, table, origin)


def build_whole_game(table: dict[str, Any], origin: Origin) -> Game:
    """Match results become the game of their means."""
    game = build_game(table, origin)
    return game if isinstance(game, Game) else game.to_game()


def build_chain(table: dict[str, Any], origin: Origin) -> Any:
    table = dict(table)
    for key in ("costs", "matrix"):
        if _names_file(table.get(key)):
            table = table.pop(key) | table
    if "file" in table or "example" in table:
        subject = _open(table, origin)
        if not isinstance(subject, Chain | MarkovChain):
            raise InputError('this is not a chain; add kind = "costs", "transitions" or "rates"')
        return subject
    kind = _take_kind(table, list(_CHAINS))
    if kind == "landscape" and "edges" in table:
        table["graph"] = table.pop("edges")
    if kind == "self-assembly":
        from equisel.process.assembly.chain import self_assembly

        return _call(self_assembly, kind, table, origin)
    return _call(_CHAINS[kind], kind, table, origin)


def _costs(costs: Any, states: Any = None) -> Chain:
    return Chain.from_costs(costs, states)


_CHAINS: dict[str, Any] = {
    "costs": _costs,
    "landscape": Chain.from_landscape,
    "transitions": MarkovChain,
    "rates": MarkovChain.from_rates,
    "self-assembly": None,
}


def _take_kind(table: dict[str, Any], kinds: list[str]) -> str:
    if "kind" not in table:
        raise InputError(f"give a file, an example or a kind: {', '.join(kinds)}")
    kind = str(table.pop("kind")).replace("_", "-")
    if kind.replace("-", "_") in _TAKE_CODE:
        raise InputError(f"{kind} takes Python code, and a file is never run as code")
    if kind not in kinds:
        raise InputError(f"unknown kind {kind!r:.40}; {suggestion(kind, kinds, 'kinds')}")
    return kind


def _call(build: Callable[..., Any], kind: str, table: dict[str, Any], origin: Origin) -> Any:
    """The keys are the constructor's arguments, but for those in `_KEYS`."""
    takes = {_KEYS.get(name, name): x for name, x in inspect.signature(build).parameters.items()}
    for key in table.keys() - takes:
        if key in ("title", "rules", "temperature", "eps", "horizon", "start"):
            raise InputError(f"{key} belongs at the top of the file, above the first [table]")
        raise InputError(f"{kind} has no key {key!r:.40}; {suggestion(key, list(takes), 'keys')}")
    for key, parameter in takes.items():
        if parameter.default is parameter.empty and key not in table:
            raise InputError(f"{kind} needs the key {key}")
    arguments = {}
    for key, value in table.items():
        with naming(key):
            arguments[takes[key].name] = _argument(key, value, origin)
    if kind == "network":
        arguments["weight"] = _weight(arguments.get("weight", "weight"))
    if isinstance(arguments.get("A"), Game) and "actions" in takes:
        arguments.setdefault("actions", arguments["A"].actions[0])
    try:
        return build(**arguments)
    except InputError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        raise InputError(f"a value of {kind} has the wrong type or shape ({error})") from error


def _weight(weight: Any) -> str | None:
    """TOML has no None, so `weight = false` ignores the weights."""
    if weight not in (False, "weight"):
        raise InputError(f"weight can only be false, which ignores the weights, not {weight!r:.40}")
    return weight or None


def _argument(key: str, value: Any, origin: Origin) -> Any:
    if key == "graph":
        return _graph(value, origin)
    if key in ("game", "payoffs") and isinstance(value, dict):
        return build_whole_game(value, origin)
    if _names_file(value):
        return _numbers(key, value, origin)
    return value if key == "moves" else _with_whole_keys(value)


def _graph(value: Any, origin: Origin) -> Any:
    from equisel.io.scenarios.shapes import listed_graph, shaped_graph

    if _names_file(value):
        return _open(value | {"kind": "network"}, origin)
    if not isinstance(value, dict | list):
        raise InputError(
            'give edges, a shape such as { kind = "ring", size = 8 }, or { file = ... }'
        )
    return shaped_graph(value) if isinstance(value, dict) else listed_graph(value)


def _numbers(key: str, table: dict[str, Any], origin: Origin) -> Any:
    """A file of plain numbers. One column is a list, and for energies a mapping by row label."""
    from equisel.io.tables.finding import read_table
    from equisel.io.tables.matrix import find_matrix

    path, reading = _locate(table, origin)
    with naming(path):
        entries, labels, _ = find_matrix(read_table(read_text(path), reading))
        values = entries.numbers()
    if key == "energy" and values.shape[1] == 1 and labels:
        return dict(zip(labels, values[:, 0].tolist(), strict=True))
    return values[:, 0] if values.shape[1] == 1 else values


def _open(table: dict[str, Any], origin: Origin, hint: str | None = None) -> Any:
    if "example" in table:
        return origin.example(table["example"], _without(table, "example"))
    from equisel.io.formats import read_file

    return read_file(*_locate(table, origin, hint)).subject


def _without(table: dict[str, Any], key: str) -> dict[str, Any]:
    return {other: value for other, value in table.items() if other != key}


def _locate(table: dict[str, Any], origin: Origin, hint: str | None = None) -> tuple[Path, Reading]:
    name = table["file"]
    if not isinstance(name, str) or "\0" in name or name.lower().endswith(".toml"):
        raise InputError(f"file must name a data file, not {name!r:.60}")
    return origin.folder / name, Reading.from_settings(_without(table, "file"), hint)


def _names_file(value: Any) -> bool:
    return isinstance(value, dict) and "file" in value


def _with_whole_keys(value: Any) -> Any:
    """TOML's keys are always text, even where they name states that are numbers elsewhere."""
    if not isinstance(value, dict):
        return value
    return dict(zip(read_labels(value), map(_with_whole_keys, value.values()), strict=True))
