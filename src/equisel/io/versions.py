"""Scenario files, saved results and checkpoints say which version of their format they follow."""

from typing import Any

from equisel.errors import InputError
from equisel.result import FORMAT_VERSION


def check_version(found: Any, noun: str) -> None:
    if type(found) is not int or found < 1:
        said = "has none" if found is None else f"has {found!r:.40}"
        raise InputError(f"a {noun} needs format_version = {FORMAT_VERSION}, and this one {said}")
    if found > FORMAT_VERSION:
        raise InputError(
            f"this {noun} has format version {found}, and this equisel reads only up to version "
            f"{FORMAT_VERSION}; upgrade equisel"
        )
