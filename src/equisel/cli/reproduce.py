"""``equisel reproduce``"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from equisel.cli import options
from equisel.cli.output import show


def reproduce(
    html: Annotated[
        Path | None, options.file("Also write a page with every claim, reason and figure.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Recompute the paper and the talk, beside their published values."""
    from equisel.io.disk import atomic_write
    from equisel.reproduce.reproduction import reproduce

    # The page is opened first, so that a bad path is refused before the work.
    with nullcontext() if html is None else atomic_write(html) as page:
        reproduction = reproduce()
        show(reproduction, as_json)
        if page is not None:
            from equisel.reproduce.page import html_page

            page.write(html_page(reproduction))
