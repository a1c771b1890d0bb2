"""Keeps a command from writing over a file that it reads, by whatever name it reaches either."""

import os
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from equisel.errors import InputError

PathLike = str | os.PathLike[str]


class _Files(NamedTuple):
    """The name that was given for each file, by its identity."""

    inputs: dict[Hashable, str]
    outputs: dict[Hashable, str]


_files: ContextVar[_Files | None] = ContextVar("files", default=None)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this, no file is both read and written. `io.disk` reports each that it touches."""
    token = _files.set(_Files({}, {}))
    try:
        yield
    finally:
        _files.reset(token)


def note_use(path: PathLike, writes: bool = False) -> None:
    if not (files := _files.get()):
        return
    identity = _identity(path)
    (files.outputs if writes else files.inputs)[identity] = os.fspath(path)
    if identity in files.inputs and identity in files.outputs:
        raise InputError(
            f"writing {files.outputs[identity]!r} would replace the input "
            f"{files.inputs[identity]!r}; name another file"
        )


def reserve_output(path: PathLike) -> None:
    """Call this once for each output before the work, so that a clash is refused at once."""
    files = _files.get()
    if files and _identity(path) in files.outputs:
        raise InputError(f"two outputs would go to {os.fspath(path)!r}; they need a file each")
    note_use(path, writes=True)


def _identity(path: PathLike) -> Hashable:
    # As `atomic_write` resolves it: a folder before ".." need not exist.
    real = os.path.realpath(path)
    try:
        status = Path(real).stat()
    except OSError:
        return real
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else real
