"""Edges as graph programs print them, rewritten as plain columns."""

import re
from functools import cache

from equisel.io.graphs.edges import MEANINGS, suited

_ATTRIBUTES = re.compile(r"[ \t,]\{(?:'[^{}\n]*)?\}[ \t]*$", re.MULTILINE)
_NUMERIC_KEY = re.compile(r"[{ ]'(\w+)': (?!['\"]|True|False)")
_ARROW = re.compile(r" (?:->|→) ")


def as_columns(text: str, kind: str | None) -> tuple[str, str | None]:
    """The text, and the kind: as given, or else as the name of the edges' attribute says."""
    if "{" in text:
        text, kind = _without_attributes(text, kind)
    if "," not in text:
        text = _ARROW.sub(" ", text)
    if text[:1] in "#%":
        # SNAP and KONECT need no space after the mark that begins a comment.
        text = re.sub(r"^[#%]", "# ", text, flags=re.MULTILINE)
    return text, kind


def _without_attributes(text: str, kind: str | None) -> tuple[str, str | None]:
    """NetworkX writes ``0 1 {}`` or ``0 1 {'weight': 3}``."""
    keys = list(dict.fromkeys(_NUMERIC_KEY.findall(text)))
    key = (suited(keys, kind) or (keys if len(keys) == 1 else [""]))[0]
    value = re.compile(rf"'{key}': (?:np\.\w+\()?([^,)}}]+)")

    @cache
    def column(attributes: str) -> str:
        if found := value.search(attributes):
            return attributes[0] + found[1]
        # In NetworkX an edge with no weight weighs 1, and that is no default for a cost.
        return attributes[0] + "1" if key == "weight" and kind == "network" else ""

    return _ATTRIBUTES.sub(lambda found: column(found[0]), text), kind or MEANINGS.get(key)
