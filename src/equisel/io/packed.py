"""Files that are not plain text, each through its library. Nothing is ever unpickled."""

from __future__ import annotations

import gzip
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_label, format_some
from equisel.io import disk
from equisel.io.overwriting import note_use
from equisel.numerics.limits import require_memory

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import sparray

_CHUNK = 2**20
_MEMORY_PER_BYTE = 5


@contextmanager
def library_errors(name: str) -> Iterator[None]:
    """Libraries raise errors of every type on a damaged file. Each becomes one line."""
    try:
        yield
    except (InputError, TooLargeError, MemoryError):
        raise
    except ImportError:
        raise InputError(f'{name} files need a library; pip install "equisel[files]"') from None
    except Exception as error:
        cause = format_label(" ".join(str(error).split())[:200] or type(error).__name__)
        raise InputError(f"cannot be read as {name}: {cause}") from None


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """A temporary file with what a .gz file holds, under the name before that suffix."""
    with TemporaryDirectory() as folder:
        inner = Path(folder, "unpacked" + Path(path.stem).suffix)
        with _opening(path, "gzip"), gzip.open(path) as source, inner.open("wb") as target:
            while chunk := source.read(_CHUNK):
                _check_size(target.tell() + len(chunk))
                target.write(chunk)
        yield inner


def read_array(path: Path, name: str | None) -> NDArray[Any] | sparray:
    """The array in a .npy file, or one of those in a .npz file, which may be a sparse matrix."""
    from scipy.sparse import load_npz

    with _opening(path, "NumPy"):
        # Mapped, a .npy file cannot claim more memory than its own size.
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return np.array(loaded)
        with loaded:
            if name or not {"format", "data"} <= set(loaded.files):
                return loaded[_choose(loaded.files, name, "array")]
        matrix = load_npz(path)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        return matrix


def read_sheet(path: Path, name: str | None) -> str:
    """A workbook's sheet as CSV. Formulas are not run: they have the values that were saved."""
    import pandas as pd

    with _opening(path, "Excel"), pd.ExcelFile(path, engine="openpyxl") as book:
        sheet = _choose(book.sheet_names, name, "sheet")
        # One stray cell in a far corner makes a vast table of a small file.
        extent = book.book[sheet]
        _check_size(8 * (extent.max_row or 0) * (extent.max_column or 0))
        frame = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    # A cell such as #DIV/0! comes as NaN, and must not pass for an empty one.
    return frame.to_csv(header=False, index=False, lineterminator="\n", na_rep="#ERROR")


def read_parquet(path: Path) -> pd.DataFrame:
    with _opening(path, "Parquet"):
        from pyarrow import parquet

        about = parquet.read_metadata(path)
        stored = sum(about.row_group(x).total_byte_size for x in range(about.num_row_groups))
        _check_size(max(stored, 8 * about.num_rows * about.num_columns))
        # As a dictionary, a text that is repeated takes its room only once.
        return parquet.read_table(path, read_dictionary=about.schema.names).to_pandas()


@contextmanager
def _opening(path: Path, name: str) -> Iterator[None]:
    note_use(path)
    if not path.is_file():
        raise InputError("cannot be read: there is no such file")
    with library_errors(name):
        _check_size(path.stat().st_size)
        if zipfile.is_zipfile(path):
            # No member is ever unpacked past the size that it declares.
            with zipfile.ZipFile(path) as archive:
                _check_size(sum(member.file_size for member in archive.infolist()))
        yield


def _check_size(size: int) -> None:
    if size > disk.MOST_BYTES:
        raise TooLargeError(f"unpacked, the file is past the limit of {disk.MOST_BYTES:,} bytes")
    require_memory(_MEMORY_PER_BYTE * size, "reading it", "build it from arrays in Python")


def _choose(names: Sequence[str], given: str | None, setting: str) -> str:
    if given in names or (given is None and len(names) == 1):
        return given or names[0]
    # With nothing that a shell would change.
    plain = [re.sub(r"[^\w.-]+", "_", name) for name in names]
    if plain.count(str(given)) == 1:
        return names[plain.index(str(given))]
    options = format_some([f"{setting}={name}" for name in plain[:6]], len(names))
    raise InputError(f"say which {setting} to read, by one of {options}")
