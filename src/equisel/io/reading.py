"""What a user can say about how a data file is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from equisel.errors import InputError

SETTINGS = ("kind", "decimal", "names", "weights")


@dataclass(frozen=True)
class Reading:
    kind: str | None = None
    decimal: str | None = None
    names: str | None = None
    weights: str | None = None
    hint: str | None = None
    """The kind to take where the file leaves it open. It comes from the job, not the user."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, "comma", "point"):
            raise InputError(f"decimal must be comma or point, not {self.decimal!r:.40}")
        if self.names not in (None, "exact"):
            raise InputError(f"names can only be set to exact, not {self.names!r:.40}")
        if self.weights not in (None, "ignore"):
            raise InputError(f"weights can only be set to ignore, not {self.weights!r:.40}")

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], hint: str | None = None) -> Self:
        for key in settings.keys() - SETTINGS:
            raise InputError(f"a file has no setting {key!r:.40}, only {', '.join(SETTINGS)}")
        return cls(**settings, hint=hint)
