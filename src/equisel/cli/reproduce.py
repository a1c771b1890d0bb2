"""``equisel reproduce``"""

from pathlib import Path
from typing import Annotated

import typer

from equisel.cli.options import JsonOption
from equisel.cli.output import show


def reproduce(
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a page with every claim, reason and figure."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Recompute the paper and the talk, beside their published values."""
    from equisel.io.disk import write_text
    from equisel.reproduce.reproduction import reproduce

    reproduction = reproduce()
    show(reproduction, as_json)
    if html is not None:
        from equisel.reproduce.page import html_page

        write_text(html, html_page(reproduction))
