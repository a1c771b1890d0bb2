"""Results that read as one tidy table."""

from typing import TYPE_CHECKING, Any

from equisel.result import Result

if TYPE_CHECKING:
    import pandas as pd


class Tabular(Result):
    """A result whose table is a list of flat rows."""

    def rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_pandas(self) -> "pd.DataFrame":
        """`rows` as a table."""
        import pandas as pd

        return pd.DataFrame(self.rows())
