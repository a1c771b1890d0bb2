"""The role of each column, from a setting or from the column's whole name.

Under ``date, away team, home team, home score, away score`` the date is an aside, the seats have
the *tags* "away" and "home", and each score belongs to the seat with its tag.
"""

import re
from itertools import chain
from typing import Literal, NamedTuple

from equisel.errors import InputError
from equisel.io.limits import check_players
from equisel.io.tables.table import Table

Form = Literal["payoffs", "tallies", "common", "single", "first wins"]
_SEAT = "player|agent|team|model|bot|strategy|policy|action|p"
_SIDES = ("home away", "white black", "left right", "row column", "row col", "winner loser")
_SIDE_TAGS = ("opponent", *" ".join(_SIDES[:-1]).split())
PAYOFFS = "payoff|utility|profit|gain"
SCORES = f"{PAYOFFS}|score|reward|return|points|goals"
_WINS = "wins|win|won|winner"
_MEASURE = rf"win ?rate|{SCORES}|{_WINS}|result|outcome|u(?= \d)"
_SYNONYMS = {
    "losses": "wins against",
    "loss rate": "win rate against",
    "ft": "result",
    "potential": "welfare",
}
_COST = re.compile(r"\b(costs?|loss(?! rate)|penalty|regret|rank|years|delay|latency)\b")
_STATISTIC = re.compile(rf"(\w+ )?(elo|rating)( \w+)?|({_MEASURE}) (std|sd|se|var|ci)")
MATCH = re.compile("(match|game|episode|interaction)( id| index| number)?")
_ROLES = {
    "count": "count|n|(n |num )?(games|matches|episodes)|played",
    "weight": "weight",
    "draw": "draws?|ties?|(is|winner) (draw|tie)|(draw|tie) rate",
}


class UnclearColumnsError(InputError):
    """The names and the settings leave a role open."""


class Columns(NamedTuple):
    seats: list[int]
    tags: list[str]
    form: Form
    results: list[int]
    """In the order of the seats, where each has one."""
    is_owned: bool
    """Whether a single column of results is known to be the first seat's."""
    others: dict[str, list[int]]
    """Those of count, weight, draw and match, and of a welfare beside the payoffs."""
    unknown: list[int]
    """Those that might change the answer, and have no role."""


def tag_of(name: str) -> str:
    return re.sub(rf"^({_SEAT})( name)?( |$)| ({_SEAT}|name|fewer actions)$|\Bteam$", "", name)


def is_seat(name: str) -> bool:
    tag = tag_of(name)
    return tag in _SIDE_TAGS or (tag != name and bool(re.fullmatch(r"\d*|[a-z]", tag)))


def measure_of(name: str) -> str:
    """The word that makes a column a result, such as "score", or else nothing."""
    name = _SYNONYMS.get(name, name)
    found = re.search(rf"^({SCORES})\b|\b({SCORES})$|^welfare$", name)
    found = found or re.search(rf"^({_MEASURE})\b|\b({_MEASURE})$", name)
    is_other = _STATISTIC.fullmatch(name) or re.fullmatch(_ROLES["draw"], name)
    return found[0] if found and not is_other else ""


def _result_tag(name: str) -> str | None:
    """That of the seat which a result is named after; None if its name is a plain measure."""
    name = _SYNONYMS.get(name, name)
    rest = re.sub(f"^{measure_of(name)}( |$)| {measure_of(name)}$", "", name, count=1)
    return tag_of(rest) if measure_of(name) and rest not in ("", "for") else None


def find_columns(table: Table) -> Columns:
    names = table.names
    given = table.given
    free = table.free
    others = {x: own for x, own in given.items() if x in (*_ROLES, "match")}
    scored = {_result_tag(x) for x in names if re.fullmatch(SCORES, measure_of(x))} - {""}
    seats = given.get("seats") or [x for x in free if is_seat(names[x]) or names[x] in scored]
    pair = [x for x in free if tag_of(names[x]) in ("winner", "loser")]
    seats = seats or pair * (len(pair) == 2)
    for role, pattern in _ROLES.items():
        for column in (x for x in free if x not in seats and re.fullmatch(pattern, names[x])):
            others.setdefault(role, [column])
    welfare = [x for x in free if names[x] == "welfare" and "result" not in given]
    if welfare and any(re.fullmatch(PAYOFFS, measure_of(x)) for x in names):
        others["welfare"] = welfare[:1]
    free = [x for x in free if x not in chain(seats, *others.values())]
    named = [column for column in free if measure_of(names[column])]
    results = given.get("result") or named
    is_common = [measure_of(names[column]) for column in results] == ["welfare"]
    asides = [x for x in free if table.is_aside(x) or _STATISTIC.fullmatch(names[x])]
    unknown = [column for column in free if column not in asides + named]
    for column in results or unknown:
        if _COST.search(names[column]):
            raise InputError(f"players would seek low {names[column]!r:.40}; negate it, as payoff")
    # Where names give at most one seat, the columns with no other role are the seats.
    fits = is_common or len(seats + unknown) <= max(2, len(results))
    if "seats" not in given and len(seats) < 2 and fits:
        seats = sorted(seats + unknown)
    keys = [column for column in asides if MATCH.fullmatch(names[column])]
    if len(seats) == len(keys) == 1 and not is_common:
        others.setdefault("match", keys)
    # Beside a left and a right, a model x and a model y are the same two seats again.
    has_sides = "seats" not in given and any(tag_of(names[x]) in _SIDE_TAGS for x in seats)
    if not seats or len(seats) > (1 if "match" in others else 2 if has_sides else len(seats)):
        raise UnclearColumnsError("cannot tell which columns name the players")
    check_players(len(seats))
    order = seats if "seats" in given else _in_order(names, seats)
    seats = order or seats
    tags = [tag_of(names[seat]) for seat in seats]
    owners = {column: _owner(names[column], tags, bool(order)) for column in results}
    form: Form = "common"
    if not is_common:
        form, results = _arrange(names, tags, owners, "result" in given, "count" in others)
    if len(results) > len(seats):
        others["draw"] = [results.pop()]
    if "result" not in given:
        unknown += named
    if is_common and not given.keys() & {"seats", "ignore"}:
        # Any number of players can share a welfare, and one may be called run or seed.
        unknown += [column for column in asides if names[column]]
    unknown = [x for x in unknown if x not in seats + results and not table.ignores_rest]
    owner = owners[results[0]] if len(results) == 1 else 0
    step = -1 if owner == 1 and len(seats) == 2 else 1
    return Columns(seats[::step], tags[::step], form, results, owner is not None, others, unknown)


def _in_order(names: list[str], seats: list[int]) -> list[int]:
    """Home comes before away, 1 before 2 and a before b. Empty, if the names give no order."""
    tags = [tag_of(names[seat]) for seat in seats]
    for step in (1, -1):
        if " ".join(tags[::step]) in _SIDES or tags[::step][1:] in ([], ["opponent"]):
            return seats[::step]
    keys = [re.sub(r"^(\w+ )?(?=\d+$)", "", tag).zfill(20) for tag in tags]
    is_counted = all(map(str.isdecimal, keys)) or {len(tag) for tag in tags} == {1}
    ranked = sorted(zip(keys, seats, strict=True))
    return [seat for _, seat in ranked] if is_counted and len(set(keys)) == len(keys) else []


def _owner(name: str, tags: list[str], is_ordered: bool) -> int | None:
    """The seat that a result is named after. A plain result is the first seat's."""
    tag = _result_tag(name)
    if tag is None or (tag == "against" and len(tags) == 2):
        return int(tag == "against") if is_ordered else None
    last_words = [own.rpartition(" ")[2] for own in tags]
    counted = [str(x + 1) for x, _ in enumerate(tags) if not re.search(r"\d", "".join(tags))]
    return next((x.index(tag) for x in (tags, last_words, counted) if x.count(tag) == 1), None)


def _arrange(
    names: list[str], tags: list[str], owners: dict[int, int | None], is_set: bool, has_count: bool
) -> tuple[Form, list[int]]:
    """The form of the results, and their columns in the order of the seats."""
    results = [x for x in owners if is_set or owners[x] is not None or not _result_tag(names[x])]
    measures = {measure_of(names[column]) for column in results}
    are_wins = all(re.fullmatch(_WINS, measure) for measure in measures)
    # A lone score beside the winner may be written from either side.
    if tags == ["winner", "loser"] and len(results) < 2 and not is_set:
        return "first wins", []
    if len(results) == 1 < len(tags):
        return "tallies" if measures == {"wins"} and has_count else "single", results
    seats = [owners[column] for column in results]
    if len(measures) == 1 and len(seats) == len(tags) and set(seats) == set(range(len(tags))):
        results = [results[seats.index(seat)] for seat in range(len(tags))]
    elif not is_set or len(results) - len(tags) not in (0, 1):
        raise UnclearColumnsError("cannot tell which columns say what each player got")
    return "tallies" if (are_wins and tags[1:]) or len(results) > len(tags) else "payoffs", results
