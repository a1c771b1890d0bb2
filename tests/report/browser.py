"""Opens a page in headless Chromium, and looks at it as a reader would."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

PHONE, DESK = 375, 1100
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on PATH")

_FAULTS = """() => {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const svg of document.querySelectorAll("figure > svg")) {
    const frame = svg.getBoundingClientRect();
    const zoom = frame.width / svg.viewBox.baseVal.width;
    const labels = [...svg.querySelectorAll("text")].filter(label => label.textContent.trim());
    const boxes = labels.map(label => label.getBoundingClientRect());
    labels.forEach((label, k) => {
      const box = boxes[k], text = label.textContent;
      const size = parseFloat(getComputedStyle(label).fontSize) * zoom;
      if (size < 8) faults.push(`too small: ${text}`);
      if (box.left < frame.left - 1 || box.right > frame.right + 1 ||
          box.top < frame.top - 2 || box.bottom > frame.bottom + 2) faults.push(`cut off: ${text}`);
      boxes.slice(0, k).forEach((other, j) => {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        // A box is taller than its letters.
        if (across > 1 && down > size / 4)
          faults.push(`overlap: ${text} and ${labels[j].textContent}`);
      });
    });
  }
  return faults;
}"""


@contextmanager
def opened(path):
    """The page, and the list of everything else that it has asked for."""
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(offline=True, bypass_csp=True)
        yield page, go_to(page, path)
        browser.close()


def go_to(page, path):
    """Returns everything else that the page asks for."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    return [url for url in requests[1:] if not url.startswith("data:")]


def layout_faults(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate(_FAULTS)
