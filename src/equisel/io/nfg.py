"""Gambit's strategic game format, as "Game representation formats" in its manual describes it.

A file names the players and counts or names their strategies. It then lists either every payoff,
or some outcomes and the outcome of every profile. The first player's strategy changes fastest.
"""

import math
import re
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from equisel.errors import InputError
from equisel.formatting import format_label, plural
from equisel.games.families.table import common_payoff, is_common_payoff, normal_form
from equisel.games.game import Game
from equisel.io.disk import line_at
from equisel.io.limits import check_players
from equisel.io.text.labels import distinct_labels
from equisel.io.text.numbers import format_exactly, read_floats, read_numbers
from equisel.io.welfare import own_welfare
from equisel.numerics.limits import require_memory

_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'[\s,]*+({_QUOTED}|[{{}}"]|[^\s,{{}}"]+|)', re.DOTALL)
_OUTCOME = re.compile(rf'[\s,]*+\{{\s*+{_QUOTED}([^{{}}"]*+)\}}', re.DOTALL)
_WORD = re.compile(r"[^\s,]+")
# Gambit misreads a backslash. In a label, 16.7 takes only printable ASCII and single inner spaces.
_UNFIT_IN_TITLE = r"[\\\x00-\x1f]"
_UNFIT_IN_LABEL = r"[^ -~]|\\|\A | \Z|(?<= ) "
_ENCODED = "The title and the labels are percent-encoded."
_COMMON = "The welfare is the common payoff."
_WELFARE = "The welfare of each profile, in the order of the payoffs: "


class _Tokens:
    """`next` is the token at `start`, and is empty at the end of the file."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.seek(0)

    def seek(self, position: int) -> None:
        found = _TOKEN.match(self.text, position)
        assert found is not None
        self.next = found[1]
        self.start, self._end = found.span(1)

    def take(self, pattern: str, meaning: str) -> str:
        token = self.next
        if not re.fullmatch(pattern, token, re.DOTALL):
            found = {"": "the file ends", '"': "a quotation mark is never closed"}
            raise self.error(f"expected {meaning}, but {found.get(token, f'found {token!r:.40}')}")
        self.seek(self._end)
        return token

    def quoted(self, meaning: str) -> str:
        return re.sub(r'\\(["\\])', r"\1", self.take(_QUOTED, f"{meaning} in quotes")[1:-1])

    def names(self, meaning: str) -> list[str]:
        self.take("{", f"{{ before {meaning}")
        names = [self.quoted(meaning)]
        while self.next != "}":
            names.append(self.quoted(f"}} or more of {meaning}"))
        self.take("}", "}")
        return names

    def rest(self, count: int, noun: str, profiles: int) -> list[str]:
        """The remaining words, counted before anything of the declared size is allocated."""
        words = self.text[self.start :].replace(",", " ").split()
        if len(words) != count:
            read_floats(words, self.locate)
            place = self.locate(min(count, len(words) - 1))
            raise InputError(
                f"{place}: a game of {plural(profiles, 'profile')} needs {plural(count, noun)}, "
                f"but the file {'has' if len(words) > count else 'ends after'} {len(words):,}"
            )
        return words

    def locate(self, word: int) -> str:
        found = next(islice(_WORD.finditer(self.text, self.start), max(word, 0), None), None)
        return f"line {line_at(self.text, found.start() if found else len(self.text.rstrip()))}"

    def error(self, message: str) -> InputError:
        position = min(self.start, len(self.text.rstrip()))
        return InputError(f"line {line_at(self.text, position)}: {message}")


def read_nfg(text: str) -> Game:
    tokens = _Tokens(text)
    if tokens.next == "EFG":
        raise tokens.error("this is a game tree; have Gambit export its strategic form as .nfg")
    tokens.take("NFG", "NFG, which begins a Gambit file")
    tokens.take("1", "version 1")
    tokens.take("[RD]", "R or D")
    title = tokens.quoted("the title")
    players = len(tokens.names("the players' names"))
    check_players(players)
    shape, actions = _read_strategies(tokens, players)
    comment = tokens.quoted("the comment") if tokens.next[:1] == '"' else ""
    comment, has_welfare, welfare = comment.partition(_WELFARE)
    is_common = comment.endswith(_COMMON)
    if comment.removesuffix(_COMMON).rstrip() == _ENCODED:
        title = unquote(title)
        actions = actions and [list(map(unquote, labels)) for labels in actions]
    profiles = math.prod(shape)
    if tokens.next == "{":
        payoffs = _read_outcomes(tokens, players, profiles)
    else:
        payoffs = read_numbers(tokens.rest(players * profiles, "payoff", profiles), tokens.locate)
    tables = payoffs.reshape(*shape[::-1], players).T
    if is_common and not (tables == tables[0]).all():
        raise InputError(f"the comment says {_COMMON!r}, but the players' payoffs differ")
    game = common_payoff(tables[0], actions) if is_common else normal_form(tables, actions)
    if has_welfare:
        values = read_numbers(welfare.split(), lambda _: "the comment")
        if len(values) != profiles:
            raise InputError(f"the comment must give the welfare of {plural(profiles, 'profile')}")
        game = game.with_welfare(common_payoff(values.reshape(shape[::-1]).T))
    return game.named(title)


def _read_strategies(tokens: _Tokens, players: int) -> tuple[list[int], Any]:
    tokens.take("{", "{ before the strategies")
    owners = [f"player {player + 1}'s strategies" for player in range(players)]
    if tokens.next == "{":
        actions: Any = [distinct_labels(tokens.names(owner)) for owner in owners]
        shape = list(map(len, actions))
    else:
        actions = None
        shape = [int(tokens.take("0*[1-9][0-9]{0,29}", f"the number of {x}")) for x in owners]
    tokens.take("}", f"}} after the strategies of {plural(players, 'player')}")
    return shape, actions


def _read_outcomes(tokens: _Tokens, players: int, profiles: int) -> Any:
    tokens.take("{", "{")
    # Outcome 0 is the null outcome, which pays nothing.
    words = ["0"] * players
    position = tokens.start
    ends = [position]

    def locate(word: int) -> str:
        return f"line {line_at(tokens.text, ends[word // players])}"

    while found := _OUTCOME.match(tokens.text, position):
        payoffs = found[1].replace(",", " ").split()
        position = found.end()
        ends.append(position)
        if len(payoffs) != players:
            raise InputError(
                f"{locate(len(words))}: outcome {len(ends) - 1} has "
                f"{plural(len(payoffs), 'payoff')} for {plural(players, 'player')}"
            )
        words += payoffs
    tokens.seek(position)
    tokens.take("}", '} or a whole outcome, such as { "name" 1, 2 }')
    outcomes = read_numbers(words, locate).reshape(-1, players)
    chosen = read_floats(tokens.rest(profiles, "outcome number", profiles), tokens.locate)
    wrong = np.flatnonzero((chosen < 0) | (chosen >= len(outcomes)) | (chosen % 1 != 0))
    if len(wrong):
        raise InputError(
            f"{tokens.locate(int(wrong[0]))}: there is no outcome {chosen[wrong[0]]:g}; "
            f"the file lists {len(outcomes) - 1:,}"
        )
    require_memory(32.0 * players * profiles, "the payoff table", "use games.from_function")
    return outcomes[chosen.astype(np.int64)]


def nfg_text(game: Game) -> str:
    """The payoff version, with a line for each profile."""
    ticks, scale = game.payoff_ticks()
    players = _braced([f"Player {player + 1}" for player in range(len(ticks))])
    title = game.title
    is_numbered = game.actions == [list(range(count)) for count in game.shape]
    actions = [] if is_numbered else [list(map(_as_text, labels)) for labels in game.actions]
    notes = [_COMMON] if is_common_payoff(game) else []
    if (welfare := own_welfare(game)) is not None:
        notes.append(_WELFARE + " ".join(welfare.T.flat))
    if re.search(_UNFIT_IN_TITLE, title) or any(
        re.search(_UNFIT_IN_LABEL, label) for labels in actions for label in labels
    ):
        notes.insert(0, _ENCODED)
        title = _encode(title, _UNFIT_IN_TITLE)
        actions = [[_encode(label, _UNFIT_IN_LABEL) for label in labels] for labels in actions]
    comment = _quote(" ".join(notes)) + "\n" if notes else ""
    strategies = " ".join(map(str, game.shape) if is_numbered else map(_braced, actions))
    rows = format_exactly(ticks, scale).T.reshape(-1, len(ticks)).T.tolist()
    # Gambit refuses a plus sign in an exponent.
    body = "\n".join(map(" ".join, zip(*rows, strict=True))).replace("e+", "e")
    return f"NFG 1 R {_quote(title)}\n{players}\n{{ {strategies} }}\n{comment}\n{body}\n"


def _as_text(label: Any) -> str:
    return label if isinstance(label, str) else format_label(label)


def _encode(text: str, unfit: str) -> str:
    try:
        return re.sub(f"%|{unfit}", lambda found: quote(found[0]), text)
    except UnicodeEncodeError:
        raise InputError(f"{text!a:.60} is not text that a file can hold") from None


def _braced(labels: list[str]) -> str:
    return "{ " + " ".join(map(_quote, labels)) + " }"


def _quote(text: str) -> str:
    return '"' + text.replace('"', r"\"") + '"'
