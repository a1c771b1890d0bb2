"""From a file or an example's name to what it describes."""

from pathlib import Path
from typing import Any

from equisel.io.catalogue import example_text
from equisel.io.disk import PathLike, naming, read_text
from equisel.io.scenario import Scenario, read_scenario


def load(path: PathLike) -> Any:
    with naming(path):
        text = read_text(Path(path))
        if Path(path).suffix == ".toml":
            return read_scenario(text).subject
        from equisel.io.nfg import read_nfg

        return read_nfg(text)[0]


def open_scenario(source: str, parameters: Any = None) -> Scenario:
    """What a command's GAME argument names: a file, or else an example."""
    if Path(source).suffix:
        return Scenario(load(source))
    return read_scenario(example_text(source))
