"""What the results of several studies share: a tidy table, and plain values for JSON."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from equisel.result import Result

if TYPE_CHECKING:
    import pandas as pd

_Item = TypeVar("_Item")


class Tabular(Result):
    """A result whose table is a list of flat rows."""

    def rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_pandas(self) -> "pd.DataFrame":
        """`rows` as a table."""
        import pandas as pd

        return pd.DataFrame(self.rows())


class Series(Tabular, Sequence[_Item]):
    """A result that is a sequence too."""

    def __init__(self, items: Iterable[_Item]) -> None:
        self._items = tuple(items)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)


def plain_fields(thing: object, *names: str) -> dict[str, Any]:
    """These attributes by name. One that has a `to_dict` gives that."""
    values = {name: getattr(thing, name) for name in names}
    return {name: x.to_dict() if hasattr(x, "to_dict") else x for name, x in values.items()}
