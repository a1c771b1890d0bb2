"""What a user can say about how a data file is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from equisel.errors import InputError

GAME_KINDS = (
    "symmetric",
    "common-payoff",
    "zero-sum",
    "bimatrix",
    "profiles",
    "matches",
    "win-rates",
)
GRAPH_KINDS = ("transitions", "costs", "network")
_CHOICES = {
    "decimal": ("comma", "point"),
    "names": ("exact",),
    "weights": ("ignore",),
    "labels": ("top", "side", "both", "none"),
}
SETTINGS = ("kind", *_CHOICES)


@dataclass(frozen=True)
class Reading:
    kind: str | None = None
    decimal: str | None = None
    names: str | None = None
    weights: str | None = None
    labels: str | None = None
    hint: str | None = None
    """The kind to take where the file leaves it open. It comes from the job, not the user."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} must be {' or '.join(choices)}, not {value!r:.40}")

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], hint: str | None = None) -> Self:
        for key in settings.keys() - SETTINGS:
            raise InputError(f"a file has no setting {key!r:.40}, only {', '.join(SETTINGS)}")
        return cls(**settings, hint=hint)
