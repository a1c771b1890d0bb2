"""Constrained moves (the talk): the actions that a player may take next depend on its last."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.arguments import require_game
from equisel.games.game import Game
from equisel.games.play import Play, widths
from equisel.games.space import GameSpace
from equisel.games.wrapped import WrappedPlay
from equisel.games.wrapped_game import WrappedGame
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.record import Record


class Moves(Record):
    """The allowed next actions: a row for each action. Players may share their rows."""

    first_row: Longs
    """By player, or -1 for one that has no rows."""
    starts: Longs
    """By row. An empty row sets no constraint."""
    targets: Ints
    widest: Longs
    """By player."""

    def span(self, player: int, action: int) -> tuple[int, int]:
        """Where the row starts, and its length."""
        if self.first_row[player] < 0:
            return 0, 0
        row = self.first_row[player] + action
        return self.starts[row], self.starts[row + 1] - self.starts[row]


class ConstrainedPlay(WrappedPlay):
    moves: Moves

    def choices(self, mover: int) -> int:
        count = self.moves.span(mover, self.state[mover])[1]
        return count if count else self.inner.choices(mover)

    def choice(self, mover: int, option: int) -> int:
        first, count = self.moves.span(mover, self.state[mover])
        return self.moves.targets[first + option] if count else self.inner.choice(mover, option)

    def most_choices(self, mover: int) -> int:
        return self.moves.widest[mover]

    def interchangeable(self) -> Longs | None:
        kinds = self.inner.interchangeable()
        if kinds is None:
            return None
        ranks = np.unique(kinds, return_inverse=True)[1]
        return ranks * len(self.moves.starts) + self.moves.first_row


class KeyedConstrainedPlay(ConstrainedPlay):
    """Players whom the inner game gives one key may differ in their moves, so the rows join it."""

    largest_key: int

    def situation(self, mover: int) -> int:
        key = self.inner.situation(mover)
        if key < 0 or key > self.largest_key:
            return -1
        return key * len(self.moves.starts) + self.moves.first_row[mover] + 1


def constrain(play: Play, moves: Moves) -> Play:
    if type(play).situation is Play.situation:
        return ConstrainedPlay(play.state, play.shape, play, moves)
    largest_key = 2**63 // len(moves.starts) - 1
    return KeyedConstrainedPlay(play.state, play.shape, play, moves, largest_key)


@dataclass(frozen=True, eq=False, repr=False)
class ConstrainedGame(WrappedGame):
    _moves: Moves

    def play(self) -> Play:
        return constrain(self.base.play(), self._moves)

    def unconstrained(self) -> Game:
        return self.base.unconstrained()

    def optima(self) -> list[Any]:
        return self.base.optima()


def constrained(game: Game, moves: Mapping[Any, Mapping[Any, Iterable[Any]]]) -> Game:
    """The same game, where the actions that a player may take next depend on its last.

    Parameters
    ----------
    game : Game
    moves : mapping
        ``moves[player][action]`` lists the actions allowed after that action. Staying is always
        allowed. Players and actions that are left out keep the moves they had.

    Returns
    -------
    Game

    Examples
    --------
    >>> free = es.games.common_payoff([1, 0, 2])
    >>> game = es.games.constrained(free, {0: {0: [1], 2: [1]}})
    >>> game.nash(), game.local_equilibria()
    ([(2,)], [(0,), (2,)])
    """
    require_game(game)
    if game.states.is_lumped:
        raise InputError("a population's states are counts, so it has no players to constrain")
    if not isinstance(moves, Mapping) or not all(isinstance(x, Mapping) for x in moves.values()):
        raise InputError("moves must be {player: {action: [allowed next actions]}}")

    play = game.play()
    first_row = np.full(len(game.shape), -1, dtype=np.int64)
    widest = widths(play).astype(np.int64)
    lengths = [np.zeros(1, dtype=np.int64)]
    targets = []
    row_count = 0
    first_row_of: dict[Any, int] = {}
    for key, given in moves.items():
        player = game.states.player(key)
        if first_row[player] >= 0:
            raise InputError(f"the moves of player {player} are given twice")
        rows = _rows(game.states, player, given)
        if game.is_constrained:
            for action in range(game.shape[player]):
                play.state[player] = action
                before = {int(play.choice(player, k)) for k in range(play.choices(player))}
                rows[action] = before & rows.get(action, before)
        if len(rows) == game.shape[player]:
            widest[player] = max(map(len, rows.values()))
        alike = game.shape[player], frozenset((k, frozenset(row)) for k, row in rows.items())
        first_row[player] = first_row_of.setdefault(alike, row_count)
        if first_row[player] == row_count:
            lengths.append(np.zeros(game.shape[player], dtype=np.int64))
            lengths[-1][list(rows)] = [len(row) for row in rows.values()]
            targets += [target for action in sorted(rows) for target in sorted(rows[action])]
            row_count += game.shape[player]
    table = Moves(first_row, np.concatenate(lengths).cumsum(), np.array(targets, np.int32), widest)
    return ConstrainedGame.around(game, table)


def _rows(states: GameSpace, player: int, given: Mapping[Any, Any]) -> dict[int, set[int]]:
    labels = states.labels[player]
    rows = {}
    spelled: dict[str, int] = {}
    for key, allowed in given.items():
        # The keys of a file's tables are text, whatever the labels are.
        if isinstance(key, str) and labels.find(key) is None and not spelled:
            spelled = {labels.format(label): index for index, label in enumerate(labels)}
        as_text = labels.find(key) is None and key in spelled
        action = spelled[key] if as_text else states.action_index(player, key)
        if isinstance(allowed, str) or not isinstance(allowed, Iterable):
            raise InputError(
                f"player {player} needs a list of the actions allowed after {key!r:.40}, "
                f"not {allowed!r:.40}"
            )
        rows[action] = {action, *(states.action_index(player, label) for label in allowed)}
    return rows
