"""Settings to paste, for a table whose columns are unclear.

This is the only place that guesses. A guess is tried and shown to the user, and never acted on.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

from equisel.errors import InputError
from equisel.games.matches import Matches
from equisel.io.tables.columns import MATCH, is_seat, measure_of
from equisel.io.tables.rows import read_rows
from equisel.io.tables.table import Table
from equisel.io.text.numbers import is_number

_KINDS = (None, "win-rates", "zero-sum")
_NO_RESULT = re.compile(r"\b(lost|loser|conceded|allowed|draws|ties)\b")
_MOST_TRIES = 25
_SAMPLE = 2000


def propose(table: Table) -> str:
    given = table.reading
    for kind, guess in product(_KINDS, islice(_guesses(table), _MOST_TRIES)):
        if kind and not guess["seats"] and not any(map(is_seat, table.names)):
            continue  # With a kind and no seats, the table would be read as a matrix.
        columns = {role: table.as_setting(own) for role, own in guess.items() if own}
        settings = {**given.settings(), **columns, "ignore": "rest", "kind": kind or given.kind}
        trial = given.from_settings(settings | {"names": "exact"})
        with suppress(InputError):
            subject = read_rows(replace(table, reading=trial))
            if isinstance(subject, Matches) and subject.count_missing(not subject.symmetric):
                settings.setdefault("missing", "drop")
            if not trial.notes[-1].startswith("left out"):
                del settings["ignore"]
            pasted = ",".join(f"{name}={value}" for name, value in settings.items() if value)
            return f"Is this right? {'; '.join(trial.notes)}. If so, set {pasted}"
    return "Name the columns, as in seats=A+B,result=C,ignore=D, or by count=, weight= and draw="


def _guesses(table: Table) -> Iterator[dict[str, list[int]]]:
    given = table.given
    names = table.names
    pools = [set(column) - {""} for column in table.cells[1:_SAMPLE].T]
    plain = [column for column in table.free if not table.is_aside(column)]
    numeric = [column for column in plain if all(map(is_number, pools[column]))]
    worded = [column for column in plain if column not in numeric]
    groups: dict[str, list[int]] = {}
    for column in plain:
        groups.setdefault(measure_of(names[column]), []).append(column)
    unnamed = groups.pop("", [])
    named = [column for column in plain if is_seat(names[column])]
    alike = [[x, y] for x, y in combinations(worded, 2) if pools[x] & pools[y]]
    seatings = [[], *alike[:1], named, unnamed[: max(2, len(plain) // 2)], unnamed]
    if "welfare" in groups and len(groups) == 1:
        seatings.insert(0, [x for x in table.free if names[x] and x not in groups["welfare"]])
    for key in (x for x in table.free if MATCH.fullmatch(names[x]) and "score" in groups):
        yield {"match": [key], "seats": named[:1], "result": groups["score"][:1]}
    for seats in [given["seats"]] if "seats" in given else seatings:
        rest = [column for column in numeric if column not in seats]
        results = [[], *(x[: len(seats) or 2] for x in sorted(groups.values(), key=len)[::-1])]
        if seats:
            results += [*([x] for x in worded if x not in seats), rest[: len(seats)], rest[:1]]
        for result in [given["result"]] if "result" in given else results:
            if "result" in given or not any(_NO_RESULT.search(names[x]) for x in result):
                yield {"seats": seats, "result": result}
