"""A game in which some players are stuck at one action, as failed or stubborn agents are.

A frozen player has that action and no other. Had it kept the rest, with its moves forbidden, then
random starts, optima and equilibria would all count states that cannot occur.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.games.lumping import common_kinds
from equisel.games.play import Play
from equisel.games.profiles import Profiles
from equisel.games.structure import Loads, Objective, Options, Structure
from equisel.games.wrapped import WrappedPlay
from equisel.games.wrapped_game import WrappedGame
from equisel.numerics.arrays import Ints, Longs

_FREE = -1


class FrozenPlay(WrappedPlay):
    """It has a state of its own, in which a frozen player's one action is number 0."""

    held: Ints
    """By player: its action in `inner`, if it is frozen."""

    def inner_action(self, mover: int, action: int) -> int:
        return action if self.held[mover] == _FREE else self.held[mover]

    def payoff(self, mover: int, action: int) -> float:
        return self.inner.payoff(mover, self.inner_action(mover, action))

    def move(self, mover: int, action: int) -> None:
        if self.held[mover] == _FREE:
            self.inner.move(mover, action)
            self.state[mover] = action

    def reset(self) -> None:
        for player in range(len(self.state)):
            self.inner.state[player] = self.inner_action(player, self.state[player])
        self.inner.reset()

    def interchangeable(self) -> Longs | None:
        return common_kinds(self.inner.interchangeable(), self.held.astype(np.int64))

    # Callers ask for the choices at an action by writing it to the state, with no reset.

    def choices(self, mover: int) -> int:
        if self.held[mover] != _FREE:
            return 1
        self.inner.state[mover] = self.state[mover]
        return self.inner.choices(mover)

    def choice(self, mover: int, option: int) -> int:
        if self.held[mover] != _FREE:
            return 0
        self.inner.state[mover] = self.state[mover]
        return self.inner.choice(mover, option)

    def most_choices(self, mover: int) -> int:
        return self.inner.most_choices(mover) if self.held[mover] == _FREE else 1


@dataclass(frozen=True, eq=False, repr=False)
class FrozenGame(WrappedGame):
    _held: Ints

    def play(self) -> Play:
        return FrozenPlay(*self.blank(), self.base.play(), self._held)

    def with_welfare(self, objective: Game | Callable[[Longs], float]) -> Game:
        # An objective of the whole game must see the action that a player is stuck at, and not 0.
        if isinstance(objective, Game) and objective.shape == self.shape != self.base.shape:
            return super().with_welfare(objective)
        return replace(self, base=self.base.with_welfare(objective))

    def settled(self) -> Game:
        # The whole of the base game may be too large to tabulate, though what is left is not.
        if self.base.listing_seconds() == np.inf:
            return self
        return super().settled()

    def player_kinds(self) -> Longs | None:
        return common_kinds(self.base.player_kinds(), self._held.astype(np.int64))

    def structure(self, of: Objective) -> Structure | None:
        whole = self.base.structure(of)
        if whole is None or whole.options.kinds is None or whole.is_well_mixed:
            return None
        # Each kind splits by the action at which its players are held, and keeps its order.
        keys = np.column_stack([whole.options.kinds, self._held])
        split, kinds = np.unique(keys, axis=0, return_inverse=True)
        options = Options.of(self.states, kinds.ravel())
        old_kind, held = split[options.kind].T
        actions = np.arange(len(options)) - options.starts[options.kind]
        old = whole.options.starts[old_kind] + np.where(held == _FREE, actions, held)

        pairs = whole.pairs
        if pairs is not None:
            one, other = np.searchsorted(split[:, 0], [pairs.one, pairs.other])
            pairs = replace(pairs, one=one, other=other, rows=whole.rows[old])
        loads = whole.loads
        if loads is not None:
            uses = loads.matrix(len(whole.options)).T.tocsr()[old].tocoo()
            amounts = None if loads.amounts is None else uses.data
            loads = Loads(
                uses.row.astype(np.int64), uses.col.astype(np.int64), loads.worth, amounts
            )
        unary = None if whole.unary is None else whole.unary[old]
        return Structure(options, unary, pairs, loads, whole.constant)


def freeze(game: Game, actions: Mapping[int, Hashable]) -> Game:
    states = game.states
    if states.is_lumped:
        raise InputError("a population's states are counts, so it has no players to freeze")
    if not isinstance(actions, Mapping):
        raise InputError(f"the frozen players are {{player: action}}, not {actions!r:.60}")
    held = np.full(states.players, _FREE, np.int32)
    labels = states.map_labels(list)
    for key, action in actions.items():
        player = states.player(key)
        if held[player] != _FREE:
            raise InputError(f"player {player} is frozen twice")
        held[player] = states.action_index(player, action)
        labels[player] = [labels[player][held[player]]]
    if not actions:
        return game
    left = Profiles(map(len, labels), labels)
    columns = states.share_columns
    if not columns.size:
        columns = np.tile(np.arange(max(states.shape), dtype=np.int32), (states.players, 1))
    # A frozen player still counts towards the share of its action.
    left.share_columns = columns.copy()
    left.share_columns[:, 0] = columns[np.arange(states.players), held.clip(0)]
    start = None
    if game.start is not None:
        start = left.decode([np.where(held == _FREE, states.encode(game.start), 0)])[0]
    return replace(FrozenGame.around(game, held, states=left), start=start)
