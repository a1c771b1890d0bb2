"""Numbers, states and tables as people read them."""

import difflib
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

_WIDTH = 88
_LOG_LONG = math.log(1e7)


def format_number(value: float, digits: int = 6) -> str:
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def format_within(value: float, error: float) -> str:
    """To six digits, or to as many as an absolute `error` leaves."""
    if error and math.isfinite(value):
        value = round(value, -math.ceil(math.log10(error)))
    return format_number(value)


def format_log(log_value: float, digits: int = 6) -> str:
    """The number whose natural logarithm is given, however far outside the range of floats."""
    if -700 < log_value < _LOG_LONG or not math.isfinite(log_value):
        return format_number(math.exp(log_value), max(digits, 1))
    # A large logarithm fixes fewer digits of the number.
    digits = min(digits, 13 - int(math.log10(abs(log_value))))
    power = log_value / math.log(10)
    if digits < 1:
        return f"10^{format_number(power, 13)}"
    mantissa = float(f"{10 ** (power % 1):.{digits}g}")
    carried = mantissa >= 10
    return f"{1 if carried else mantissa:.{digits}g}e{math.floor(power) + carried}"


def format_count(count: int) -> str:
    return f"{count:,}" if count < 10**15 else format_log(math.log(count), 3)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{format_count(count)} {noun if count == 1 else nouns or noun + 's'}"


def format_label(label: Any) -> str:
    """A user's label on one line, with nothing in it that a terminal would act on."""
    if isinstance(label, tuple):
        return "(" + ", ".join(map(format_label, label)) + ")"
    text = str(label)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def format_some(items: Iterable[str], total: int, separator: str = ", ") -> str:
    """The items shown, and how many of `total` are left out."""
    shown = list(items)
    rest = f" and {format_count(total - len(shown))} more" if total > len(shown) else ""
    return separator.join(shown) + rest


def paragraph(text: str, bullet: str = "") -> str:
    """Wrapped for a terminal. No word is split, since it may be a state or a rule's name."""
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
        break_long_words=False,
    )


def format_table(rows: Sequence[Sequence[str]], left: int = 1, indent: str = "  ") -> str:
    """Aligned columns: the first `left` to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            cell.ljust(width) if column < left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )
    return "\n".join((indent + line).rstrip() for line in lines)


def cut_short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def format_fitting(items: Sequence[str], total: int, width: int) -> str | None:
    """`format_some` of as many of the items as fit in `width` characters; None if not one does."""
    spellings = (format_some(items[:shown], total) for shown in range(len(items), 0, -1))
    return next((text for text in spellings if len(text) <= width), None)


def suggestion(given: Any, known: list[str], nouns: str) -> str:
    """What to say of a name that is none of the known ones."""
    close = difflib.get_close_matches(str(given), known, n=1)
    return f"did you mean {close[0]}?" if close else f"the {nouns} are {', '.join(known)}"
