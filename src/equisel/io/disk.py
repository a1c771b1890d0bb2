"""The one way that text is read from a file, and the one way that a file is written."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_label
from equisel.io.overwriting import PathLike, note_use
from equisel.numerics.limits import require_memory

MOST_BYTES = 10**9
_MEMORY_PER_BYTE = 20
"""Split into cells, each a Python string, a file takes about this many times its size."""


def read_text(path: Path) -> str:
    """A UTF-8 file, with or without a byte-order mark, and with any line ends."""
    note_use(path)
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError("this is a folder or a device, not a file")
        if size > MOST_BYTES:
            raise TooLargeError(f"the file has {size:,} bytes, and the limit is {MOST_BYTES:,}")
        require_memory(_MEMORY_PER_BYTE * size, "reading it", "build it from arrays in Python")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise _not_text(error.object.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise _not_text(line_at(text, text.index("\0")))
    if not text.strip():
        raise InputError("the file is empty")
    return text


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _not_text(line: int) -> InputError:
    return InputError(
        f'line {line} is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, "CSV UTF-8")'
    )


@contextmanager
def naming(source: Any) -> Iterator[None]:
    """Puts the name of the file, or of the part of it, before each message about it."""
    try:
        yield
    except (InputError, TooLargeError) as error:
        error.args = (f"{format_label(source)}: {error}",)
        raise


@contextmanager
def atomic_write(path: PathLike, binary: bool = False) -> Iterator[IO[Any]]:
    """An open file that becomes `path` when the block ends. On an error, `path` is untouched."""
    mode, text = ("b", {}) if binary else ("", {"encoding": "utf-8", "newline": ""})
    note_use(path, writes=True)
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe, or a device such as /dev/null, must be written to and never replaced.
            with Path(path).open("w" + mode, **text) as file:  # type: ignore[call-overload]
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.part")
        try:
            with draft.open("x" + mode, **text) as file:  # type: ignore[call-overload]
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {format_label(path)}: {error.strerror}") from None
    except UnicodeEncodeError as error:
        found = error.object[error.start : error.end]
        raise InputError(f"cannot write {format_label(path)}: {found!a} is not text") from None


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text)
