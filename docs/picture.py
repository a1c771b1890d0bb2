"""Takes the README's picture, from the checkout: ``python -m docs.picture``. Needs Chromium."""

import tempfile
from pathlib import Path

import equisel as es
from tests.report.browser import DESK, opened

# The picture keeps the verdict, the main table and the first two figures.
LEFT_OUT = ".scroll ~ .scroll, .note, h2 + .columns figure:nth-child(3), h2 ~ h2, h2 ~ h2 ~ *"

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "report.html")
    path.write_text(es.html_report(es.compare(es.example("sensor-coverage"))), encoding="utf-8")
    with opened(path) as (page, _):
        page.set_viewport_size({"width": DESK, "height": 300})
        page.add_style_tag(content=LEFT_OUT + "{ display: none !important }")
        page.screenshot(path=Path(__file__).with_name("report.png"), full_page=True)
