"""Reading the arguments that games, and the functions that take a game, have in common."""

from collections.abc import Iterable, Mapping
from typing import Any

from equisel.errors import InputError
from equisel.games.game import Game


def require_game(game: Any) -> Game:
    if not isinstance(game, Game):
        raise InputError(f"{game!r:.60} is not a game; make one with es.games or es.load")
    return game


def is_list(given: Any) -> bool:
    """A mapping is none, since going through one would read its keys for its values."""
    is_single = isinstance(given, str | bytes | Mapping) or getattr(given, "ndim", 1) == 0
    return isinstance(given, Iterable) and not is_single


def by_number(given: Mapping[Any, Any], name: str, first: int = 0) -> list[Any]:
    """The values of a mapping whose keys count up from `first`. In a file, keys are text."""
    values = {str(key): value for key, value in given.items()}
    keys = list(map(str, range(first, first + len(given))))
    if values.keys() != set(keys):
        raise InputError(
            f"{name} may be a mapping only if its keys are {first}, {first + 1} and so on, "
            f"with none left out; these are {list(given)!r:.60}"
        )
    return [values[key] for key in keys]
