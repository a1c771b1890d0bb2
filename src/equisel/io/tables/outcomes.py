"""What each seat got in each row: from payoffs, a share, a winner's name or a count of wins."""

from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.io.tables.columns import COMMON, PAYOFF, SEAT, SHARE, Columns
from equisel.io.tables.table import Table
from equisel.numerics.arrays import Bools, Longs
from equisel.numerics.limits import require_memory

_DRAWS = ("draw", "tie", "tied", "drawn")
_VERDICTS = {
    **dict.fromkeys(("win", "won", "w", "1-0", "true"), "1"),
    **dict.fromkeys(("loss", "lose", "lost", "l", "0-1", "false"), "0"),
    **dict.fromkeys((*_DRAWS, "d", "1/2-1/2", "½-½"), "1/2"),
}


def counts_wins(columns: Columns) -> bool:
    """Whether a row stands for as many matches as it counts."""
    wins = ["wins" in columns.names[column].split() for column in columns.results]
    return all(wins) and len(wins + columns.played) == len(columns.seats) > 1


def read_payoffs(table: Table, columns: Columns, rows: Longs) -> Any:
    seats, results = columns.seats, columns.results
    if not results:
        return np.tile([1.0, 0.0], (len(rows), 1))
    name = columns.names[results[0]]
    if name == "winner":
        return _from_winners(table, rows, seats, results[0])
    texts, locate = table.select(rows[:, None], results)
    if len(results) == 1 and SHARE.search(name):
        verdicts = {text: _VERDICTS.get(text.lower(), text) for text in set(texts)}
        texts = list(map(verdicts.__getitem__, texts))
    payoffs = table.numbers(texts, locate).reshape(len(rows), -1)
    if len(results) == len(seats):
        return payoffs
    if COMMON.search(name):
        return np.repeat(payoffs, len(seats), axis=1)
    if len(seats) == 2 and not PAYOFF.search(name):
        if "rate" in name and columns.draw_rate:
            payoffs = payoffs + table.numbers(*table.select(rows, columns.draw_rate))[:, None] / 2
        share = payoffs.min() >= 0 and payoffs.max() <= 1
        if share or set(np.unique(payoffs)) <= {-1, 0, 1}:
            return _whose_first(columns, np.hstack([payoffs, int(share) - payoffs]))
    raise InputError(
        f"{table.place(0, results[0])}: one column, {table.cells[0, results[0]]!r:.40}, does not "
        "say what every player gets; give each a column, or name it welfare if they share it"
    )


def _whose_first(columns: Columns, pairs: Any) -> Any:
    """A lone result is the first seat's, unless it is named after the second."""
    result, first, second = (set(columns.names[x].split()) for x in columns.results + columns.seats)
    is_second = result & (second - first) and result.isdisjoint(["vs", "against", "over"])
    return pairs[:, ::-1] if is_second else pairs


def read_tallies(table: Table, columns: Columns, rows: Longs) -> tuple[Longs, Any]:
    """Counts of wins and draws are that many matches: the row of each, and its payoffs."""
    seats, draws = len(columns.seats), columns.draws
    texts, locate = table.select(rows[:, None], columns.results + columns.played + draws)
    counts = table.numbers(texts, locate, exact=False)
    wrong = np.flatnonzero((counts < 0) | (counts % 1 != 0))
    if len(wrong):
        raise InputError(
            f"{locate(int(wrong[0]))}: wins are counted in whole numbers, not "
            f"{texts[wrong[0]]:.40}; name the columns score if they are payoffs"
        )
    counts = counts.reshape(len(rows), -1)
    if columns.played:
        counts[:, 1] -= counts[:, 0] + counts[:, 2:].sum(axis=1)
        if counts.min() < 0:
            place = table.place(rows[counts[:, 1].argmin()])
            raise InputError(f"{place}: there are more wins and draws than matches")
        counts[:, :2] = _whose_first(columns, counts[:, :2])
    if not counts.any():
        raise InputError("no match was played")
    require_memory(150 * seats * counts.sum(), "listing these matches", "give win rates")
    cells = np.repeat(np.arange(counts.size), counts.ravel().astype(np.int64))
    played, outcomes = np.divmod(cells, counts.shape[1])
    shares = np.vstack([np.eye(seats), np.full((len(draws), seats), 1 / seats)])
    return played, shares[outcomes]


def _from_winners(table: Table, rows: Longs, seats: list[int], column: int) -> Any:
    """The winner, named itself or by its seat's column, gets 1. A draw shares that."""
    winners = np.array(table.labels(rows, column), dtype=object)[:, None]
    agents = table.cells[rows[:, None], seats]
    won = agents == winners
    won |= ~won.any(axis=1, keepdims=True) & (table.cells[0, seats] == winners)
    if len(seats) > 2 and not all(SEAT.search(table.names[seat]) for seat in seats):
        _refuse_bystander(table, seats, agents, won.any(axis=0))
    for row in np.flatnonzero(~won.any(axis=1)):
        if winners[row, 0].lower().partition(" ")[0] not in _DRAWS:
            raise InputError(
                f"{table.place(rows[row], column)}: the winner {winners[row, 0]!r:.40} is not "
                "in this match; name one who is, or write draw"
            )
        won[row] = True
    return won / won.sum(axis=1, keepdims=True)


def _refuse_bystander(table: Table, seats: list[int], agents: Any, wins: Bools) -> None:
    """A column such as the map played on would silently make a game of one more player."""
    winning = set(agents[:, wins].flat)
    for seat in np.flatnonzero(~wins).tolist():
        if winning and winning.isdisjoint(agents[:, seat]):
            raise InputError(
                f"{table.place(0, seats[seat])}: {table.cells[0, seats[seat]]!r:.40} never wins, "
                "and may be no seat; name the seats player 1, player 2 and so on"
            )
