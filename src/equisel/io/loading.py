"""From a file or an example's name to what it describes."""

from equisel.io.catalogue import example_text
from equisel.io.scenario import Scenario, read_scenario


def open_scenario(source: str) -> Scenario:
    """What a command's GAME argument names: a file, or else an example."""
    return read_scenario(example_text(source))
