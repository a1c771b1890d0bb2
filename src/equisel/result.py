"""What every result offers: plain text, JSON, a notebook view and a figure."""

import html
import json
import math
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
_PLAIN = {str, int, bool, type(None)}


class Drawable:
    def plot(
        self, kind: str | None = None, *, ax: "Axes | Sequence[Axes] | None" = None, **options: Any
    ) -> "Figure":
        """Draw it with Matplotlib.

        Once pyplot is imported, a new figure is one of pyplot's: ``plt.show()`` shows it, and
        ``plt.close()`` frees it. Before that, or in another thread, nothing else holds it.

        Parameters
        ----------
        kind : str, optional
            Picks a figure where there are several.
        ax : Axes or list of Axes, optional
            Draw there, and not in a new figure. A figure of several panels takes one for each.
        **options
            Those of the figure. A game takes `state`, and `moving`: the players to mark.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> es.example("stag-hunt").plot().savefig("payoffs.svg")
        """
        from equisel.plot import draw

        return draw(self, kind, ax, **options)


class Result(Drawable):
    """A subclass gives `__str__` and `to_dict`, and `to_pandas` where a table makes sense."""

    def __str__(self) -> str:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The result as plain Python values."""
        raise NotImplementedError

    def to_json(self) -> str:
        """One strict JSON document. Infinities are the strings "inf" and "-inf"; NaN is null."""
        document = {"format_version": FORMAT_VERSION, "kind": type(self).__name__}
        return json.dumps(strict(document | self.to_dict(), (), {}), allow_nan=False)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def strict(value: Any, path: tuple[Any, ...], types: dict[Any, None]) -> Any:
    """As strict JSON. `types` gains the paths at which JSON loses a type; None is every entry."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): strict(item, (*path, str(key)), types) for key, item in value.items()}
    if isinstance(value, list | tuple):
        if isinstance(value, tuple):
            types["tuple", *path] = None
        inner = (*path, None)
        kinds = set(map(type, value))
        # Long lists of labels or of finite numbers are most of a large result.
        if kinds <= _PLAIN or (kinds == {float} and math.isfinite(sum(value))):
            return value
        if kinds == {tuple} and set(map(type, chain.from_iterable(value))) <= _PLAIN:
            types["tuple", *inner] = None
            return value
        return [strict(item, inner, types) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        types["nan" if math.isnan(value) else "inf", *path] = None
        return None if math.isnan(value) else str(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)
