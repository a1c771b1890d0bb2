"""The named examples, which are scenario files inside the package."""

import difflib
from pathlib import Path
from typing import Any

from equisel.errors import InputError
from equisel.io.scenario import read_scenario

_FOLDER = Path(__file__).with_name("examples")


def example_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def example_text(name: str) -> str:
    names = example_names()
    if name not in names:
        close = difflib.get_close_matches(str(name), names, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the examples are {', '.join(names)}"
        raise InputError(f"there is no example named {name!r}; {hint}")
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


def example(name: str) -> Any:
    """The game or chain of a named example. ``equisel examples`` lists them."""
    return read_scenario(example_text(name)).subject
