"""Rules as people type them: ``log-linear``, ``adaptive-play:memory=4,sample=2``."""

from collections.abc import Sequence
from dataclasses import MISSING, fields
from typing import Any

from equisel import rules
from equisel.errors import InputError
from equisel.formatting import suggestion
from equisel.parsing import parse_number
from equisel.rules.rule import Rule

# Only the class that is asked for is imported.
_CLASSES = {
    "log-linear": "LogLinear",
    "metropolis": "Metropolis",
    "binary-log-linear": "BinaryLogLinear",
    "neighbourhood-logit": "NeighbourhoodLogit",
    "best-reply": "BestReply",
    "fermi": "Fermi",
    "moran": "Moran",
    "imitate-best": "ImitateBest",
    "adaptive-play": "AdaptivePlay",
    "payoff-based": "PayoffBased",
    "marden-young-pao": "MardenYoungPao",
    "reinforcement": "Reinforcement",
    "fixation": "Fixation",
}
# In these settings a slash divides.
_FRACTIONS = ("rate", "exponent", "intensity")
DEFAULT_RULES = ("log-linear", "metropolis")
Rules = Rule | str | Sequence[Rule | str] | None


def parse_rule(given: str | Rule) -> Rule:
    """The rule of a name, as the command line spells it.

    Parameters
    ----------
    given : str or Rule
        Settings follow a colon. One for each player is written with slashes: ``clocks=1/1/5``.

    Returns
    -------
    Rule

    Examples
    --------
    >>> es.rules.parse_rule("best-reply:ties=stay") == es.rules.BestReply(ties="stay")
    True
    """
    if isinstance(given, Rule):
        return given
    if isinstance(given, type) and issubclass(given, Rule):
        raise InputError(f"{given.__name__} is a class; call it, as in {given.__name__}()")
    if not isinstance(given, str):
        raise InputError(f"{given!r:.60} is not a rule; give one such as es.rules.LogLinear()")
    family, _, written = given.partition(":")
    family = family.strip().lower().replace("_", "-")
    if family not in _CLASSES:
        raise InputError(f"unknown rule {family!r}; {suggestion(family, list(_CLASSES), 'rules')}")
    cls = getattr(rules, _CLASSES[family])
    known = {field.name: field.default for field in fields(cls)}
    settings = {}
    for setting in filter(None, written.split(",")):
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or name not in known:
            takes = ", ".join(f"{name}=..." for name in known) or "none"
            raise InputError(f"{setting!r} is not a setting of {family}, which takes {takes}")
        by_player = "/" in value and name not in _FRACTIONS
        settings[name] = (
            tuple(map(parse_number, value.split("/"))) if by_player else parse_number(value)
        )
    needed = [name for name, default in known.items() if default is MISSING]
    if not set(needed) <= set(settings):
        example = ",".join(f"{name}=..." for name in needed)
        raise InputError(f"{family} needs settings, as in {family}:{example}")
    return cls(**settings)


def parse_rules(given: Any) -> tuple[Rule, ...]:
    """One rule or several, each a rule or its name. None is log-linear and Metropolis."""
    if given is None:
        given = DEFAULT_RULES
    several = isinstance(given, list | tuple)
    parsed = list(map(parse_rule, given if several else [given]))
    if not parsed:
        raise InputError("give at least one rule")
    try:
        return tuple(dict.fromkeys(parsed))
    except TypeError as error:
        raise InputError(
            f"a rule's settings must be hashable: give a list or an array as a tuple ({error})"
        ) from None


def place_of(rule: Rule | str | int, among: Sequence[Rule]) -> int:
    """Where a rule is among those of a result. A number is a place already."""
    if isinstance(rule, int):
        return rule
    if (wanted := parse_rule(rule)) not in among:
        names = ", ".join(other.name for other in among)
        raise InputError(f"{wanted.name} was not compared; the rules were {names}")
    return among.index(wanted)
