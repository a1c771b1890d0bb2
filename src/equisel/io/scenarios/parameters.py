"""A scenario's named parameters. A value "$name" is replaced whole; nothing is ever evaluated."""

import re
from collections.abc import Mapping
from typing import Any

from equisel.errors import InputError
from equisel.formatting import suggestion

_REFERENCE = re.compile(r"\$([A-Za-z_]\w*)")
_LITERAL = ("format_version", "title", "description", "parameters")


def substitute(document: dict[str, Any], given: Mapping[str, Any] | None) -> dict[str, Any]:
    """The document with each reference replaced."""
    declared = document.get("parameters", {})
    used = set()
    if not isinstance(declared, dict):
        raise InputError("parameters must be a table: [parameters], then lines such as size = 10")

    def known(name: str) -> str:
        if name not in declared:
            hint = suggestion(name, list(declared), "parameters")
            raise InputError(
                f"there is no parameter named {name!r:.40}; "
                + (hint if declared else "declare it in a scenario file's [parameters] table")
            )
        return name

    def replaced(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: replaced(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(replaced, value))
        if not isinstance(value, str) or "$" not in value:
            return value
        if found := _REFERENCE.fullmatch(value):
            used.add(known(found[1]))
            return values[found[1]]
        if not declared.keys().isdisjoint(_REFERENCE.findall(value)):
            raise InputError(f"{value!r:.40} is not evaluated; a parameter must be a whole value")
        return value

    values = declared | {known(name): _plain(value) for name, value in (given or {}).items()}
    result = {key: value if key in _LITERAL else replaced(value) for key, value in document.items()}
    for name in declared.keys() - used:
        raise InputError(f'the parameter {name!r:.40} is never used; write "${name:.40}" for it')
    return result


def _plain(value: Any) -> Any:
    """A sweep gives NumPy floats, even for a size."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return (
        int(value) if isinstance(value, float) and value % 1 == 0 and abs(value) < 2**53 else value
    )
