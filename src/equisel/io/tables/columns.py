"""What each column holds, in a table with one row for each profile or match."""

import re
from dataclasses import dataclass, field

from equisel.errors import InputError
from equisel.io.limits import check_players
from equisel.io.tables.table import Table
from equisel.io.text.numbers import is_number

PAYOFF = re.compile(r"\b(payoff|utility|profit|u(?= ?\d))")
SHARE = re.compile(r"\b(result|outcome|win|won)")
COMMON = re.compile(r"welfare|potential|common")
_SCORE = re.compile(r"\b(score|reward|return|points|goals|wins|result|outcome|win ?rate)")
_RATE = re.compile(r"result|outcome|win ?rate")
_COST = re.compile(r"\b(costs?|loss|penalty|regret|rank|years|delay|latency)\b")
SEAT = re.compile(
    r"\b(player|agent|opponent|action|strategy|policy|team|model|home|away|white|black|row|col"
    r"|p ?\d)"
)
_SECOND = re.compile(r"\b(opponent|opp|against|loser)\b")
_STATISTIC = re.compile(r"\b(std|stdev|stddev|stderr|sd|se|sem|var|variance|ci|min|max|count)\b")
_SUMMARY = re.compile(r"result|outcome|(total|sum)\b.*|.* (total|sum)|(social )?welfare|potential")
_MATCH_COUNT = re.compile(r"((n|num|total) )?(games|matches|episodes)( played)?|played|n|total")
_ASIDE = re.compile(
    r"((match|game|run|row) ?)?(id|number|no|index)|date|time|timestamp|seed|round|episode"
    r"|match|game|run|notes?|comments?|trial|replicate|repetition|iteration|unnamed \d+|"
)
_SAMPLE = 20


@dataclass(frozen=True)
class Columns:
    names: list[str]
    seats: list[int]
    """Those that name who or what played."""
    results: list[int]
    """Those that say how it went: one for each seat, one for all, or none if the first won."""
    draws: list[int] = field(default_factory=list)
    draw_rate: list[int] = field(default_factory=list)
    played: list[int] = field(default_factory=list)
    """Beside one column of wins, the number of matches."""
    guessed: bool = False
    """Whether no name says which are the results, so that the later half were taken."""


def names_results(table: Table) -> bool:
    """Whether a column is named as only the result of a game can be."""
    return any(PAYOFF.search(name) or name in ("winner", "welfare") for name in table.names)


def looks_like_rows(table: Table) -> bool:
    """Whether a column is named as a result is, or two columns hold nothing but names."""
    if len(table.cells) < 2 or table.cells.shape[1] < 2:
        return False
    if _named_results(table.names[1:]) or "winner" in table.names:
        return True
    texts = [_is_worded(table, column) for column in range(table.cells.shape[1])]
    return sum(texts) > 1 and not all(texts)


def find_columns(table: Table, headed: bool) -> Columns:
    names = table.names if headed else [""] * len(table.names)
    draws = [column for column, name in enumerate(names) if name in ("draws", "ties")]
    draw_rate = [x for x, name in enumerate(names) if name in ("draw rate", "tie rate")][:1]
    names = ["wins against" if name == "losses" else name for name in names]
    used = [x for x, name in enumerate(names) if not (headed and _ASIDE.fullmatch(name))]
    # A player may be called "utility", and then has a column such as "payoff utility".
    tags = {name.partition(" ")[2] for name in names}
    named = [x for x in _named_results(names) if not (names[x] in tags and _is_worded(table, x))]
    others = [column for column in used if column not in named + draws + draw_rate]
    results = _one_measure(names, named, others)
    if "winner" in names:
        others = [column for column in others if names[column] not in ("winner", "loser")]
        if "loser" in names and len(results) < 2:
            return Columns(names, [names.index("winner"), names.index("loser")], [])
        if "loser" in names and any("winner" in names[column] for column in results):
            others = [names.index("winner"), names.index("loser")]
        results = results if len(results) > 1 else [names.index("winner")]
    guessed = not results
    if guessed and len(others) % 2 == 0 and not (headed and _has_second_side(table)):
        others, results = others[: len(others) // 2], others[len(others) // 2 :]
    _refuse_costs(table, names, [x for x in results if guessed or COMMON.search(names[x])])
    is_tally = len(results) == 1 and len(others) > 2 and "wins" in names[results[0]].split()
    played = [x for x in others if is_tally and _MATCH_COUNT.fullmatch(names[x])][:1]
    seats = _seats(table, names, [x for x in others if x not in played], results)
    unlike = len({_measure(names[x]) for x in results}) > 1 and not _paired(names, seats, results)
    if not seats or len(results) not in (1, len(seats)) or unlike:
        raise InputError(
            f"{table.place(0)}: cannot tell which columns are the players and which their "
            "payoffs; name them as in player 1, player 2, payoff 1, payoff 2"
        )
    check_players(len(seats))
    seats, results = _in_order(names, seats, results)
    return Columns(names, seats, results, draws, draw_rate, played, guessed)


def _named_results(names: list[str]) -> list[int]:
    # With nothing else but a welfare, u1 and u2 are control inputs and not utilities.
    if any(map(COMMON.search, names)) and all(
        COMMON.search(name) or re.fullmatch(r"u \d+|", name) for name in names
    ):
        return [column for column, name in enumerate(names) if COMMON.search(name)]
    for pattern in (PAYOFF, _SCORE, SHARE, COMMON):
        if found := [column for column, name in enumerate(names) if pattern.search(name)]:
            return found
    return []


def _measure(name: str) -> str:
    """The word that makes a column a result, such as "score"."""
    found = PAYOFF.search(name) or _SCORE.search(name) or COMMON.search(name)
    return found[0] if found else ""


def _one_measure(names: list[str], results: list[int], others: list[int]) -> list[int]:
    """Without what stands beside the results, and must not pass for another seat's."""
    seat_names = {names[column] for column in others}
    plain = [x for x in results if seat_names.issuperset(_STATISTIC.findall(names[x]))]
    results = plain or results
    if len(results) > 2:
        results = [x for x in results if not _SUMMARY.fullmatch(names[x])] or results
    measures = [_measure(names[column]) for column in results]
    rates = [x for x, measure in zip(results, measures, strict=True) if _RATE.fullmatch(measure)]
    if len(rates) != 1:
        return results
    # A lone win rate or result serves, unless each seat has a column of some other measure.
    return rates if len(set(measures)) == len(measures) else [x for x in results if x not in rates]


def _seats(table: Table, names: list[str], others: list[int], results: list[int]) -> list[int]:
    """Where more columns are left than there are seats, their names and their cells tell."""
    wanted = len(results) if len(results) > 1 else 2
    if len(others) == wanted or not results:
        return others
    named = [column for column in others if SEAT.search(names[column])]
    worded = [column for column in others if _is_worded(table, column)]
    if len(results) == 1 and COMMON.search(names[results[0]]):
        # Any number of players can share a welfare, so no column that tells rows apart is left out.
        profiles = set(map(tuple, table.cells[1:, named].tolist()))
        return named if len(named) > 1 and len(profiles) == len(table.cells) - 1 else others
    if len(results) == 1 and named:
        named = _with_same_agents(table, named, others)
    choices = [named, [column for column in named if column in worded]]
    if not PAYOFF.search(names[results[0]]):
        # In a log of matches, other numbers are ratings, lengths and the like.
        choices.append(worded)
    choices.append([column for column in others if not _SUMMARY.fullmatch(names[column])])
    fitting = [x for x in choices if len(x) == wanted] + [x for x in choices if len(x) > wanted]
    return fitting[0] if fitting else others


def _with_same_agents(table: Table, named: list[int], others: list[int]) -> list[int]:
    """A column of the same agents is a seat too, whatever it is called."""
    cells = table.cells[1:]
    agents = set(cells[:, named].flat)
    pools = {column: set(cells[:, column]) for column in others}
    alike = [x for x, pool in pools.items() if pool <= agents and 2 * len(pool) > len(agents)]
    return sorted({*named, *alike})


def _in_order(
    names: list[str], seats: list[int], results: list[int]
) -> tuple[list[int], list[int]]:
    """Results follow the seats' order, unless their names say otherwise."""
    paired = _paired(names, seats, results)
    results = paired or sorted(results, key=lambda column: bool(_SECOND.search(names[column])))
    numbers = [re.sub(r"\D", "", names[column])[:9] for column in seats]
    if len(results) == len(seats) and all(numbers):
        # Numbered players keep their numbers, whatever the order of the columns.
        order = sorted(range(len(seats)), key=lambda seat: int(numbers[seat]))
        seats, results = [seats[seat] for seat in order], [results[seat] for seat in order]
    return seats, results


def _paired(names: list[str], seats: list[int], results: list[int]) -> list[int]:
    """The result of each seat, where their names pair them."""

    def own_words(columns: list[int]) -> list[set[str]]:
        words = [set(re.findall(r"\d+|[^\W\d]+", names[column])) for column in columns]
        return [own - set.intersection(*words) for own in words]

    if len(results) != len(seats):
        return []
    tags = own_words(results)
    fitting = [
        [x for x, tag in zip(results, tags, strict=True) if tag & own] for own in own_words(seats)
    ]
    order = [columns[0] if len(columns) == 1 else -1 for columns in fitting]
    left = set(results) - set(order)
    if order.count(-1) == len(left) == 1:
        order[order.index(-1)] = left.pop()
    return order if sorted(order) == sorted(results) else []


def _has_second_side(table: Table) -> bool:
    """Whether labels run down a column with no heading, as where two matrices lie side by side."""
    inner = range(1, table.cells.shape[1] - 1)
    return any(not table.cells[0, column] and _is_worded(table, column) for column in inner)


def _refuse_costs(table: Table, names: list[str], results: list[int]) -> None:
    for column in results:
        if _COST.search(names[column]):
            raise InputError(
                f"{table.place(0, column)}: players seek high payoffs, and would seek low "
                f"{table.cells[0, column]!r:.40}; negate these columns, and name them payoff"
            )


def _is_worded(table: Table, column: int) -> bool:
    cells = table.cells[1 : 1 + _SAMPLE, column]
    return all(re.search(r"[^\W\d]", cell) and not is_number(cell) for cell in cells)
