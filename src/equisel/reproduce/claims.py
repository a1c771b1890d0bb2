"""A published value beside a recomputed one, and the verdict that follows from the two."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any

from equisel.formatting import format_count, format_label, format_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VERDICTS = AGREES, DIFFERS, WRONG = "agrees", "differs", "source wrong"


@dataclass(frozen=True)
class Claim:
    key: str
    where: str
    statement: str
    published: Any
    recomputed: Any
    detail: str = ""
    """How the value was found, or the figures behind it."""
    why: str = ""
    """The cause of a mismatch. It is shown only if there is one."""
    assumed: bool = False
    """The test rests on something that the source leaves open, so a mismatch refutes nothing."""
    tolerance: float = 0
    gist: str = ""
    """`why` in a few words, for a list of errors."""

    @property
    def verdict(self) -> str:
        if _same(self.published, self.recomputed, self.tolerance):
            return AGREES
        return DIFFERS if self.assumed else WRONG

    @property
    def explanation(self) -> str:
        return "" if self.verdict == AGREES else self.why

    @property
    def headline(self) -> str:
        return self.gist if self.gist and self.verdict != AGREES else self.statement

    def to_dict(self) -> dict[str, Any]:
        shown = asdict(self) | {"why": self.explanation, "verdict": self.verdict}
        return {name: value for name, value in shown.items() if name != "gist"}


tentative = partial(Claim, assumed=True)
"""A claim whose test rests on an assumption of ours."""


@dataclass(frozen=True)
class Exhibit:
    """A figure, drawn only when a page is made."""

    caption: str
    draw: Callable[[], "Figure"]


@dataclass(frozen=True)
class Topic:
    title: str
    setting: str
    claims: tuple[Claim, ...]
    exhibits: tuple[Exhibit, ...] = ()


def always(
    key: str, where: str, statement: str, outcomes: Iterable[Any], cases: str, **more: Any
) -> Claim:
    """A general statement, tried on each of many `cases`. With none to try it is not confirmed."""
    held = [bool(outcome) for outcome in outcomes]
    found = "always" if held and all(held) else f"in {sum(held):,} of {len(held):,}"
    detail = f"Tried on {format_count(len(held))} {cases}. {more.pop('detail', '')}"
    return Claim(key, where, statement, "always", found, detail.strip(), **more)


def shown(value: Any) -> str:
    """A tuple is one state, and a list is several values."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return format_number(value, 4)
    if isinstance(value, list):
        return ", ".join(map(shown, value)) or "none"
    return format_label(value)


def _same(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        pairs = zip(one, other, strict=False)
        return len(one) == len(other) and all(_same(a, b, tolerance) for a, b in pairs)
    if isinstance(one, Real) and isinstance(other, Real):
        return math.isclose(one, other, abs_tol=tolerance)
    return bool(one == other)
