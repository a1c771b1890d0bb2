"""Tables with one row for each profile, for each match, or for each player in a match."""

import math
import re
from itertools import chain
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.families.table import common_payoff, normal_form
from equisel.games.game import Game
from equisel.games.matches import Matches
from equisel.io.tables.columns import MATCH, PAYOFFS, Columns, UnclearColumnsError, find_columns
from equisel.io.tables.outcomes import MIRRORED, Outcomes, read_amounts, read_outcomes
from equisel.io.tables.table import Table
from equisel.io.text.labels import FEWER_ACTIONS, looks_cut_short, read_labels
from equisel.io.text.numbers import is_number


def read_rows(table: Table) -> Game | Matches:
    """A game where each profile has exactly one row, and else the matches."""
    columns = find_columns(table)
    used = [*columns.seats, *columns.results, *chain(*columns.others.values())]
    # Rows that may pair up with others, as the players of one match do, are never merged.
    is_paired = len(columns.results) == 1 and is_number(table.cells[-1, columns.results[0]])
    rows, repeats = table.distinct_rows([] if is_paired or "match" in columns.others else used)
    labels, agents = table.part(rows, columns.seats).labels()
    played = Outcomes(rows, agents, repeats.astype(float), np.empty(0))
    found = read_outcomes(table, columns, played, labels)
    game = _as_game(table, columns, found)
    if game is None and "welfare" in columns.others:
        raise UnclearColumnsError("a welfare beside the payoffs needs one row for each profile")
    # Where every profile has its one row of payoffs, no other column can change the game.
    if columns.unknown and (game is None or columns.form not in ("payoffs", "common")):
        raise UnclearColumnsError(f"{table.headings(columns.unknown)} could change the answer")
    if game is None and table.reading.kind == "profiles":
        raise InputError("each profile needs exactly one row; for means, set kind=matches")
    if game is None and len(columns.seats) == 1 and "match" not in columns.others:
        raise UnclearColumnsError("cannot tell who played whom")
    table.note({"seats": columns.seats, found.meaning: columns.results, **columns.others})
    if game is not None:
        return game
    table.refuse_misspelling(labels, agents, rows, repeats)
    return _as_matches(table, columns, found, labels)


def _as_game(table: Table, columns: Columns, found: Outcomes) -> Game | None:
    kind = table.reading.kind
    is_counted = columns.others.keys() - {"welfare"} or found.counts.max() > 1
    if kind == "matches" or is_counted or columns.form == "tallies" or found.meaning == MIRRORED:
        return None
    actions, indices = zip(
        *(table.part(found.rows, [x]).labels() for x in columns.seats), strict=True
    )
    shape = tuple(map(len, actions))
    if len(found.rows) != math.prod(shape):
        return None
    places = np.ravel_multi_index(indices, shape).ravel()
    if np.bincount(places).max() > 1:
        return None
    is_whole = kind or FEWER_ACTIONS in table.names[columns.seats[0]]
    if not is_whole and looks_cut_short(actions[0], actions[-1]):
        raise InputError(
            f"the rows end at line {table.lines[-1]}, before the first player has played "
            f"{actions[-1][shape[0]]!r:.40}. Is the file cut short? If not, set kind=profiles"
        )
    tables = found.payoffs[np.argsort(places)].T.reshape(len(shape), *shape)
    is_common = columns.form == "common" or kind == "common-payoff"
    game = common_payoff(tables[0], actions) if is_common else normal_form(tables, actions)
    if "welfare" not in columns.others:
        return game
    welfare = table.part(found.rows, columns.others["welfare"]).numbers()
    return game.with_welfare(common_payoff(welfare[np.argsort(places)].reshape(shape)))


def _as_matches(table: Table, columns: Columns, found: Outcomes, labels: list[Any]) -> Matches:
    others = columns.others
    counts = found.counts
    weights = np.ones(len(counts))
    if "weight" in others:
        weights = read_amounts(table.part(found.rows, others["weight"]), {})[:, 0]
    if "count" in others and not (columns.form == "tallies" and len(columns.results) == 1):
        amounts = read_amounts(table.part(found.rows, others["count"]), {})[:, 0]
        is_plain = table.names[others["count"][0]] == "count" or "count" in table.reading.columns
        if columns.form == "tallies" and not is_plain:
            raise UnclearColumnsError("the matches are counted twice, in all and by outcome")
        # A win rate of a half is no sign that every match was drawn.
        is_rate = any(table.names[x].endswith("rate") for x in columns.results)
        are_alike = np.isin(found.payoffs, (0, 1) if is_rate else (0, 0.5, 1)).all()
        if are_alike or (is_plain and columns.form != "single" and not is_rate):
            counts = counts * amounts
        else:
            # A mean of so many matches does not show how they varied, so it is one observation.
            weights = weights * amounts
    symmetric = None
    if "match" in others or found.meaning == MIRRORED:
        if others.keys() - {"match"}:
            raise UnclearColumnsError("with a row for each player, matches take no count or weight")
        found = _grouped(table, found, others["match"]) if others else found
        counts = weights = found.counts
        symmetric = True
    elif table.reading.kind != "matches" and _is_payoff_table(table, columns, found):
        symmetric = False
    elif "opponent" in columns.tags:
        _refuse_both_sides(table, columns)
    seats = read_labels(table.cells[0, columns.seats])
    agents = np.array(labels, dtype=object)[found.agents]
    names = seats if len(set(seats)) == agents.shape[1] else None
    sizes = {"counts": counts, "weights": weights}
    return Matches(agents, found.payoffs, names, symmetric, **sizes, missing=table.reading.missing)


def _is_payoff_table(table: Table, columns: Columns, found: Outcomes) -> bool:
    """One that lacks a row must not pass for a league, in which the mirror image serves."""
    has_payoffs = any(re.search(rf"\b({PAYOFFS}|u)\b", table.names[x]) for x in columns.results)
    is_once = has_payoffs and len(np.unique(found.agents, axis=0)) == found.counts.sum()
    return bool(is_once and not np.ptp(found.agents, axis=1).all())


def _unasked_asides(table: Table) -> list[int]:
    return [x for x in table.free if not table.ignores_rest and table.is_aside(x)]


def _refuse_both_sides(table: Table, columns: Columns) -> None:
    """A match that is listed once by each of its players must not count as two."""
    for key in (x for x in _unasked_asides(table) if MATCH.fullmatch(table.names[x])):
        sides = set(map(tuple, table.cells[1:, [key, *columns.seats]].tolist()))
        if all(x != y and (match, y, x) in sides for match, x, y in sides):
            key_name, seat, result = (
                table.as_setting([x]) for x in (key, columns.seats[0], columns.results[0])
            )
            raise InputError(
                f"each match may be listed from both sides. If not, set ignore={key_name}; "
                f"if so, set match={key_name},seats={seat},result={result},ignore=rest"
            )


def _grouped(table: Table, found: Outcomes, keys: list[int]) -> Outcomes:
    """The rows of each match, side by side."""
    parts = table.part(found.rows, keys).labels()[1]
    matches = np.unique(parts, axis=0, return_inverse=True)[1] if keys[1:] else parts[:, 0]
    sizes = np.bincount(matches)
    seats = max(2, int(np.bincount(sizes).argmax()))
    for row in found.rows[sizes[matches] != seats][:1]:
        raise UnclearColumnsError(f"{table.place(row)}: this match needs {seats} rows")
    order = np.argsort(matches, kind="stable").reshape(-1, seats)
    # Matches that are numbered afresh in each season would merge into one with more seats.
    for aside in _unasked_asides(table) if seats > 2 else ():
        cells = table.cells[found.rows[order], aside]
        if 1 < len(set(cells[0])) <= seats // 2:
            fault = f"{table.headings([aside])} differs within a match"
            raise InputError(
                f"{fault}. If that means nothing, set ignore={table.as_setting([aside])}; "
                f"else set match={table.as_setting([aside, *keys])}"
            )
    found = found._replace(agents=found.agents[order, 0], payoffs=found.payoffs[order, 0])
    return found._replace(rows=found.rows[order[:, 0]], counts=np.ones(len(order)))
