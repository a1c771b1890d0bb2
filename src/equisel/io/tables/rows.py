"""Tables with one row for each profile, or for each match."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.families.table import normal_form
from equisel.games.game import Game
from equisel.io.nfg import MOST_PLAYERS
from equisel.io.tables.table import Table
from equisel.io.text.labels import FEWER_ACTIONS, looks_cut_short, number_labels, read_labels
from equisel.io.text.numbers import is_number
from equisel.numerics.limits import require_memory
from equisel.studies.ranking.matches import Matches

_PAYOFF = re.compile(r"\b(payoff|utility|profit|u ?\d)")
_COST = re.compile(r"\b(costs?|loss|penalty|regret|rank|years|delay|latency)\b")
_SCORE = re.compile(r"\b(score|reward|return|points|goals|wins|result|outcome|win ?rate)")
_SHARE = re.compile(r"\b(result|outcome|win|won)")
_COMMON = re.compile(r"welfare|potential|common")
_SEAT = re.compile(
    r"\b(player|agent|action|strategy|policy|team|model|home|away|white|black|row|col)"
)
_ASIDE = re.compile(
    r"((match|game|run|row) ?)?(id|number|no|index)|date|time|timestamp|seed|round|episode"
    r"|match|game|run|notes?|comments?|unnamed \d+|"
)
_DRAWS = ("draw", "tie", "tied", "drawn")
_VERDICTS = {
    **dict.fromkeys(("win", "won", "w", "1-0"), "1"),
    **dict.fromkeys(("loss", "lose", "lost", "l", "0-1"), "0"),
    **dict.fromkeys((*_DRAWS, "1/2-1/2", "½-½"), "1/2"),
}
_TALLY_NAMES = {"losses": "wins against"}
_SAMPLE = 20


def looks_like_rows(table: Table) -> bool:
    """Whether a column is named as a result is, or two columns hold nothing but names."""
    if len(table.cells) < 2 or table.cells.shape[1] < 2:
        return False
    if _result_columns(table.names[1:]) or "winner" in table.names:
        return True
    texts = [_is_text(column) for column in table.cells[1 : 1 + _SAMPLE].T]
    return sum(texts) > 1 and not all(texts)


def read_rows(table: Table, kind: str | None) -> Game | Matches:
    """A game where each profile has exactly one row, and else the matches."""
    top = int(not is_number(table.cells[0, -1]))
    if top == len(table.cells):
        raise InputError("the file has a header and no rows")
    names, rows = table.names if top else [""] * len(table.names), np.arange(top, len(table.cells))
    draws = [column for column, name in enumerate(names) if name in ("draws", "ties")]
    names = ["" if x in draws else _TALLY_NAMES.get(name, name) for x, name in enumerate(names)]
    seats, results = _columns(table, names, top)
    texts = np.array(table.labels(rows[:, None], seats), dtype=object).reshape(len(rows), -1)
    if len(results) > 1 and all("wins" in names[column].split() for column in results):
        played, payoffs = _from_tallies(table, rows, results, draws)
        texts, rows, kind = texts[played], rows[played], "matches"
    else:
        payoffs = _payoffs(table, names, rows, seats, results)
    actions, indices = zip(*(number_labels(seat.tolist()) for seat in texts.T), strict=True)
    shape, profiles = tuple(map(len, actions)), np.column_stack(indices)
    order = np.lexsort(indices[::-1])
    repeats = np.flatnonzero(~np.diff(profiles[order], axis=0).any(axis=1))
    if kind == "profiles" and len(repeats):
        first, second = (table.place(rows[row]) for row in order[repeats[0] :][:2])
        raise InputError(f"{second} repeats the profile of {first}")
    if kind != "matches" and not len(repeats) and len(rows) == math.prod(shape):
        if kind is None and FEWER_ACTIONS not in names[seats[0]]:
            _refuse_cut_short(table, actions)
        return normal_form(payoffs[order].T.reshape(len(seats), *shape), actions)
    labels, numbers = number_labels(texts.ravel().tolist())
    table.refuse_misspelling(labels, numbers, table.select(rows[:, None], seats)[1])
    numbers = numbers.reshape(texts.shape)
    # A payoff table that lacks a row must not pass for a league, in which the mirror image serves.
    is_table = any(_PAYOFF.search(names[column]) for column in results) and not len(repeats)
    apart = kind == "profiles" or (kind is None and is_table and not np.ptp(numbers, axis=1).all())
    headings = read_labels(table.cells[0, seats]) if top else []
    matches = Matches(
        np.array(labels, dtype=object)[numbers],
        payoffs,
        headings if len(set(headings)) == len(seats) else None,
        symmetric=False if apart else None,
    )
    return matches.to_game() if kind == "profiles" else matches


def _refuse_cut_short(table: Table, actions: tuple[list[Any], ...]) -> None:
    """A table that loses its last rows can still be a whole game, with fewer actions for one."""
    first, last = actions[0], actions[-1]
    if looks_cut_short(first, last):
        raise InputError(
            f"the rows end at line {table.lines[-1]}, before the first player has played "
            f"{last[len(first)]!r:.40}. Is the file cut short? If not, set kind=profiles"
        )


def _result_columns(names: list[str]) -> list[int]:
    for pattern in (_PAYOFF, _SCORE, _SHARE, _COMMON):
        found = [column for column, name in enumerate(names) if pattern.search(name)]
        if found:
            return found
    return []


def _is_text(cells: Iterable[str]) -> bool:
    return all(re.search(r"[^\W\d]", cell) and not is_number(cell) for cell in cells)


def _columns(table: Table, names: list[str], top: int) -> tuple[list[int], list[int]]:
    """The columns that name who or what played, and those that say how it went."""
    results = _result_columns(names)
    used = [x for x, name in enumerate(names) if not (top and _ASIDE.fullmatch(name))]
    if "winner" in names:
        used = [column for column in used if names[column] not in ("winner", "loser")]
        if "loser" in names and len(results) < 2:
            return [names.index("winner"), names.index("loser")], []
        results = results if len(results) > 1 else [names.index("winner")]
    if not results:
        results = used[len(used) // 2 :] if len(used) % 2 == 0 else []
        for column in filter(lambda column: _COST.search(names[column]), results):
            raise InputError(
                f"{table.place(0, column)}: players seek high payoffs, and would seek low "
                f"{table.cells[0, column]!r:.40}; negate these columns, and name them payoff"
            )
    elif len(results) > 2:
        # Beside scores for each seat there may be a summary, such as "result".
        results = [x for x in results if names[x] not in ("result", "outcome")]
    seats = [column for column in used if column not in results]
    if len(seats) != (len(results) if len(results) > 1 else 2):
        seats = [column for column in seats if _SEAT.search(names[column])] or seats
    if not seats or len(results) not in (1, len(seats)):
        raise InputError(
            f"{table.place(0)}: cannot tell which columns are the players and which their "
            "payoffs; name them as in player 1, player 2, payoff 1, payoff 2"
        )
    if len(seats) > MOST_PLAYERS:
        raise InputError(f"there are {len(seats):,} players, and the limit is {MOST_PLAYERS}")
    results = _in_seat_order(names, seats, results)
    numbers = [re.sub(r"\D", "", names[column])[:9] for column in seats]
    if len(results) == len(seats) and all(numbers):
        # Numbered players keep their numbers, whatever the order of the columns.
        order = np.argsort(list(map(int, numbers)), kind="stable")
        return [seats[seat] for seat in order], [results[seat] for seat in order]
    return seats, results


def _in_seat_order(names: list[str], seats: list[int], results: list[int]) -> list[int]:
    """Payoff columns follow the players' order, unless their names pair them otherwise."""

    def own_words(columns: list[int]) -> list[set[str]]:
        words = [set(re.findall(r"\d+|[^\W\d]+", names[column])) for column in columns]
        return [own - set.intersection(*words) for own in words]

    if len(results) != len(seats):
        return results
    tags = own_words(results)
    paired = [
        [x for x, tag in zip(results, tags, strict=True) if tag & own] for own in own_words(seats)
    ]
    order = [columns[0] for columns in paired if len(columns) == 1]
    return order if sorted(order) == results else results


def _payoffs(
    table: Table, names: list[str], rows: Any, seats: list[int], results: list[int]
) -> Any:
    if not results:
        return np.tile([1.0, 0.0], (len(rows), 1))
    name = names[results[0]]
    if name == "winner":
        return _from_winners(table, rows, seats, results[0])
    texts, locate = table.select(rows[:, None], results)
    if len(results) == 1 and name in ("result", "outcome"):
        texts = [_VERDICTS.get(text.lower(), text) for text in texts]
    payoffs = table.numbers(texts, locate).reshape(len(rows), -1)
    if len(results) == len(seats):
        return payoffs
    if _COMMON.search(name):
        return np.repeat(payoffs, len(seats), axis=1)
    second = set(name.split()) & (set(names[seats[-1]].split()) - set(names[seats[0]].split()))
    if len(seats) == 2 and not _PAYOFF.search(name):
        share = payoffs.min() >= 0 and payoffs.max() <= 1
        if share or set(np.unique(payoffs)) <= {-1, 0, 1}:
            return np.hstack([payoffs, int(share) - payoffs][:: -1 if second else 1])
    raise InputError(
        f"{table.place(0, results[0])}: one column, {table.cells[0, results[0]]!r:.40}, does not "
        "say what every player gets; give each a column, or name it welfare if they share it"
    )


def _from_tallies(table: Table, rows: Any, wins: list[int], draws: list[int]) -> tuple[Any, Any]:
    """Counts of wins and draws are that many matches: the row of each, and its payoffs."""
    texts, locate = table.select(rows[:, None], wins + draws)
    counts = table.numbers(texts, locate, exact=False)
    wrong = np.flatnonzero((counts < 0) | (counts % 1 != 0))
    if len(wrong):
        raise InputError(
            f"{locate(int(wrong[0]))}: wins are counted in whole numbers, not "
            f"{texts[wrong[0]]:.40}; name the columns score if they are payoffs"
        )
    if not counts.any():
        raise InputError("no match was played")
    require_memory(150 * len(wins) * counts.sum(), "listing these matches", "give win rates")
    cells = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
    played, outcomes = np.divmod(cells, len(wins + draws))
    shares = np.vstack([np.eye(len(wins)), np.full((len(draws), len(wins)), 1 / len(wins))])
    return played, shares[outcomes]


def _from_winners(table: Table, rows: Any, seats: list[int], column: int) -> Any:
    """The winner, named itself or by its seat's column, gets 1. A draw shares that."""
    winners = np.array(table.labels(rows, column), dtype=object)[:, None]
    won = table.cells[np.ix_(rows, seats)] == winners
    won |= ~won.any(axis=1, keepdims=True) & (table.cells[0, seats] == winners)
    for row in np.flatnonzero(~won.any(axis=1)):
        if winners[row, 0].lower().partition(" ")[0] not in _DRAWS:
            raise InputError(
                f"{table.place(rows[row], column)}: the winner {winners[row, 0]!r:.40} is not "
                "in this match; name one who is, or write draw"
            )
        won[row] = True
    return won / won.sum(axis=1, keepdims=True)
