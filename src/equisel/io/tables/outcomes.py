"""What each seat got in each match, from the columns that say so."""

import re
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from equisel.errors import InputError
from equisel.io.tables.columns import SCORES, Columns, UnclearColumnsError, measure_of
from equisel.io.tables.table import Table, Words, plain_name
from equisel.io.text.labels import number_texts, read_labels
from equisel.io.text.numbers import is_number
from equisel.numerics.arrays import Floats, Longs

_DRAW = re.compile(r"(draw|tie|tied|drawn)( \(.*\))?", re.IGNORECASE)
_FLAGS = {"true": 1, "yes": 1, "false": 0, "no": 0, "": 0}
_VERDICTS = {
    **dict.fromkeys(("win", "won", "w", "true"), 1),
    **dict.fromkeys(("loss", "lose", "lost", "l", "false"), 0),
    **dict.fromkeys(("draw", "tie", "tied", "drawn", "d", "½"), Fraction(1, 2)),
}
_SCORE_LINE = re.compile(r"([\d./½]+) ?[-–:] ?([\d./½]+)")
_OUT_OF_RANGE = "win rates lie between 0 and 1; write a percentage with its sign, as 70%"
SHARE = "the first seat's share"
MIRRORED = "the first seat's own score, and in the mirror row the other's"


class Outcomes(NamedTuple):
    rows: Longs
    """The row of the table that each comes from."""
    agents: Longs
    counts: Floats
    payoffs: NDArray[Any]
    meaning: str = "what each got"

    def take(self, kept: Longs, payoffs: NDArray[Any], meaning: str) -> "Outcomes":
        return Outcomes(self.rows[kept], self.agents[kept], self.counts[kept], payoffs, meaning)


def read_outcomes(table: Table, columns: Columns, played: Outcomes, labels: list[Any]) -> Outcomes:
    """`played` comes with all but its payoffs."""
    seats = len(columns.seats)
    draws = columns.others.get("draw", [])
    if columns.form == "tallies":
        return _from_tallies(table, columns, played, draws)
    drawn = read_amounts(table.part(played.rows, draws), _FLAGS).sum(axis=1, keepdims=True)
    if columns.form == "first wins":
        found = played._replace(payoffs=np.tile([1.0, 0.0], (len(drawn), 1)), meaning=SHARE)
    elif columns.form == "single" and table.reading.kind != "common-payoff":
        found = _from_one_column(table, columns, played, labels, drawn > 0)
    else:
        payoffs = table.part(played.rows, columns.results).numbers(_VERDICTS if seats == 1 else {})
        found = played._replace(payoffs=np.broadcast_to(payoffs, played.agents.shape))
    if not drawn.any():
        return found
    is_rate = table.names[draws[0]].endswith("rate")
    if is_rate and found.meaning == SHARE:
        return found._replace(payoffs=found.payoffs + drawn * [0.5, -0.5])
    if is_rate and all(table.names[x].endswith("rate") for x in columns.results[:seats]):
        return found._replace(payoffs=found.payoffs + drawn / seats)
    if found.meaning not in (SHARE, "the winner") or is_rate or not np.isin(drawn, (0, 1)).all():
        raise UnclearColumnsError("cannot tell what the column of draws adds to these results")
    return found._replace(payoffs=np.where(drawn, 1 / seats, found.payoffs))


def read_amounts(cells: Table, words: Words) -> Floats:
    amounts = cells.numbers(words).astype(np.float64)
    for cell in np.flatnonzero(amounts < 0)[:1]:
        raise InputError(f"{cells.locate(cell)}: this cannot be negative")
    return amounts


def _from_one_column(
    table: Table, columns: Columns, played: Outcomes, labels: list[Any], drawn: NDArray[np.bool_]
) -> Outcomes:
    """A winner, a score line, or one seat's number."""
    column = columns.results[0]
    results = table.part(played.rows, [column])
    texts, indices = number_texts(results.cells.ravel().tolist())
    lines = [_SCORE_LINE.fullmatch(text) for text in texts]
    name = table.names[column]
    if name == "winner" or not (any(lines) or any(map(is_number, texts))):
        won = _winners(table, columns, texts, indices, played.agents, labels) | drawn
        if won.any(axis=1).all():
            return played._replace(payoffs=won / won.sum(axis=1)[:, None], meaning="the winner")
        if name == "winner" or not _VERDICTS.keys() >= set(map(str.lower, texts)):
            row = played.rows[won.any(axis=1).argmin()]
            fault = f"the winner {table.cells[row, column]!r:.40} is not in this match, nor a draw"
            raise UnclearColumnsError(f"{table.place(row, column)}: {fault}")
    # A score line may follow the columns or put home first, and 0 or 1 may name the winning seat.
    is_away_first = columns.tags == ["home", "away"] and columns.seats[0] > columns.seats[1]
    names_seats = name in ("result", "outcome") and set(texts) == set(columns.tags) == {"0", "1"}
    if (names_seats or (is_away_first and any(lines))) and "seats" not in table.reading.columns:
        one, other = (table.as_setting(columns.seats[::step]) for step in (1, -1))
        fault = "a 1 is a win for" if names_seats else "the first number is that of"
        raise InputError(
            f"say which seat {fault}, by naming it first: set seats={one} or seats={other}"
        )
    if not columns.is_owned or len(columns.seats) != 2:
        raise UnclearColumnsError(f"cannot tell whose result {table.headings([column])} is")
    if any(lines):
        sides = [x.groups() if x else (text, "") for x, text in zip(lines, texts, strict=True)]
        once = played.rows[np.unique(indices, return_index=True)[1]]
        scores = table.part(once, [column]).halved(chain(*sides)).numbers(_VERDICTS)
        return played._replace(payoffs=scores[indices], meaning="both scores")
    own = results.numbers(_VERDICTS)
    kind = table.reading.kind
    is_score = kind == "symmetric" or re.fullmatch(f"{SCORES}|wins", measure_of(name))
    if kind == "zero-sum":
        return played._replace(payoffs=own * [1, -1], meaning="the first seat's zero-sum payoff")
    if (kind == "win-rates" or not is_score) and own.min() >= 0 and own.max() <= 1:
        return played._replace(payoffs=np.hstack([own, 1 - own]), meaning=SHARE)
    if kind == "win-rates":
        raise UnclearColumnsError(_OUT_OF_RANGE)
    there = np.lexsort(played.agents.T)
    back = np.lexsort(played.agents.T[::-1])
    is_own = "opponent" in columns.tags or "result" in table.reading.columns
    if not is_own or (played.agents[there] != played.agents[back, ::-1]).any():
        if name.endswith("rate"):
            raise InputError(_OUT_OF_RANGE)
        raise UnclearColumnsError("one column does not say what every player gets")
    firsts = there <= back
    return played.take(there[firsts], np.hstack([own[there], own[back]])[firsts], MIRRORED)


def _winners(
    table: Table, columns: Columns, texts: list[str], cells: Longs, agents: Longs, labels: list[Any]
) -> NDArray[np.bool_]:
    """Who won or drew each match: by the agents' names in every row, or else by the seats'."""
    number = {label: agent for agent, label in enumerate(labels)}
    named = [number.get(text, number.get(read_labels([text])[0], -1)) for text in texts]
    is_draw = np.array([[bool(_DRAW.fullmatch(text))] for text in texts])
    by_name = agents == np.array(named)[cells, None]
    by_name |= is_draw[cells] & ~by_name.any(axis=1, keepdims=True)
    letters = {"home": "hd", "away": "ad"}
    seats = zip(columns.seats, columns.tags, strict=True)
    keys = [{table.names[seat], tag, *letters.get(tag, "")} - {""} for seat, tag in seats]
    by_seat = np.array([[plain_name(text) in own for own in keys] for text in texts]) | is_draw
    return max(by_name, by_seat[cells], key=lambda won: won.any(axis=1).sum())


def _from_tallies(table: Table, columns: Columns, played: Outcomes, draws: list[int]) -> Outcomes:
    """Counts of wins and draws, or one flag for each, are that many matches."""
    seats = len(columns.seats)
    is_lone = len(columns.results) < seats
    if is_lone and (not columns.is_owned or seats > 2):
        raise UnclearColumnsError("cannot tell whose wins these are")
    wins = columns.results + columns.others["count"] if is_lone else columns.results
    counts = read_amounts(table.part(played.rows, wins + draws), _FLAGS)
    if is_lone:
        counts[:, 1] -= counts[:, 0] + counts[:, 2:].sum(axis=1)
    are_flags = counts.max() <= 1 and measure_of(table.names[wins[0]]) != "wins"
    wrong = ((counts < 0) | (counts % 1 != 0)).any(axis=1) | (are_flags & (counts.sum(axis=1) != 1))
    for row in played.rows[wrong][:1]:
        fault = "mark one outcome" if are_flags else "wins are whole, and no more than the matches"
        raise InputError(f"{table.place(row)}: {fault}")
    chosen, outcomes = counts.nonzero()
    shares = np.vstack([np.eye(seats), np.full((1, seats), 1 / seats)])[outcomes]
    found = played.take(chosen, shares, "counts of wins")
    return found._replace(counts=found.counts * counts[chosen, outcomes])
