"""Which samples make which actions best replies."""

from typing import NamedTuple

import numpy as np

from equisel.errors import TooLargeError
from equisel.formatting import format_count
from equisel.games.counts import all_counts
from equisel.numerics.arrays import Bools, Ints, Longs
from equisel.numerics.record import Record
from equisel.process.player_tables import PlayerTables

_MOST_ENTRIES = 2**25
_MOST_PROFILES = 2**10


class Need(NamedTuple):
    """`action` is a best reply to the sample of any row of `counts`, if that much has been played.

    Actions are numbered through all the players, and so are the columns.
    """

    player: int
    action: int
    counts: Ints


class ReplyTable(Record):
    """Whether some sample of a history makes an action a best reply: whether it is *free*.

    A history's *cell* is its count of each profile of the others but the last, cut off at the
    largest `sample`. The table holds the least count of that last one which frees the action.
    """

    sample: int
    actions: Longs
    """By profile and player."""
    faced: Longs
    """By profile and player: the number of the others' profile."""
    kinds: Longs
    """By player: how many profiles the others have."""
    firsts: Longs
    """By player, its last action and its next: where the cells start, or -1 if not allowed."""
    least: Ints

    def cell(self, player: int, counts: Longs) -> int:
        cell = 0
        for kind in range(self.kinds[player] - 1):
            cell = cell * (self.sample + 1) + min(counts[player, kind], self.sample)
        return cell

    def is_free(self, player: int, last: int, action: int, cell: int, counts: Longs) -> bool:
        first = self.firsts[player, last, action]
        held = counts[player, self.kinds[player] - 1]
        return first >= 0 and self.least[first + cell] <= min(held, self.sample)


def require_few_profiles(tables: PlayerTables) -> None:
    if tables.profiles.size > _MOST_PROFILES:
        raise TooLargeError(
            f"bounds on adaptive play take at most {_MOST_PROFILES:,} profiles, "
            f"not {format_count(tables.profiles.size)}"
        )


def list_replies(tables: PlayerTables, sizes: list[int]) -> tuple[ReplyTable, list[Need]]:
    """`sizes` are those of each player's sample."""
    sample = max(sizes)
    shape = np.array(tables.profiles.shape)
    actions = tables.actions.T.astype(np.int64)
    slots = shape.cumsum() - shape
    kinds = tables.profiles.size // shape
    menus = [_menus(tables, player) for player in range(len(shape))]
    _require_room(menus, kinds, sample)
    faced = np.empty_like(actions)
    firsts = np.full((len(shape), *[shape.max()] * 2), -1)
    parts: list[Ints] = []
    needs = []
    for player, stride in enumerate(tables.profiles.strides):
        others = np.flatnonzero(actions[:, player] == 0)
        against = np.add.outer(others, stride * np.arange(shape[player]))
        faced[against, player] = np.arange(len(others))[:, np.newaxis]
        samples = all_counts(sizes[player], len(others))
        tolerance = tables.tie_tolerance(sizes[player])
        totals = samples @ tables.payoffs[player][against]
        holds = np.zeros((len(others), shape.sum()), dtype=np.int32)
        np.put_along_axis(holds, np.delete(actions[others] + slots, player, axis=1), 1, axis=1)
        for menu, lasts in menus[player].items():
            best = totals >= totals[:, menu].max(axis=1, keepdims=True) - tolerance
            for action in menu:
                firsts[player, lasts, action] = sum(map(len, parts))
                parts.append(_least_last(samples, best[:, action], sample))
                counts = samples[best[:, action]] @ holds
                # A reply that depends on the last action needs that action to have been played.
                own = np.eye(shape.sum(), dtype=np.int32)[slots[player] + np.array(lasts)]
                variants = [counts] if len(lasts) == shape[player] else [counts + k for k in own]
                needs += [Need(player, slots[player] + action, k) for k in variants if len(k)]
    actions = np.ascontiguousarray(actions)
    faced = np.ascontiguousarray(faced)
    return ReplyTable(sample, actions, faced, kinds, firsts, np.concatenate(parts)), needs


def _menus(tables: PlayerTables, player: int) -> dict[tuple[int, ...], list[int]]:
    """Each set of allowed actions, and the last actions that have it."""
    rows = np.unique(np.column_stack([tables.actions[player], tables.options[player]]), axis=0)
    if len(rows) > tables.profiles.shape[player]:
        raise TooLargeError(
            "bounds on adaptive play need the moves of a player not to depend on the others"
        )
    menus: dict[tuple[int, ...], list[int]] = {}
    for last, *options in rows.tolist():
        menus.setdefault(tuple(sorted(set(options) - {-1})), []).append(last)
    return menus


def _require_room(menus: list[dict[tuple[int, ...], list[int]]], kinds: Longs, sample: int) -> None:
    entries = sum(
        sum(map(len, own)) * (sample + 1) ** (count - 1)
        for own, count in zip(menus, kinds.tolist(), strict=True)
    )
    if entries > _MOST_ENTRIES:
        raise TooLargeError(
            f"bounds on adaptive play need a table of {format_count(entries)} best replies, "
            f"and the limit is {format_count(_MOST_ENTRIES)}"
        )


def _least_last(samples: Ints, chosen: Bools, sample: int) -> Ints:
    least = np.full((1, *[sample + 1] * (samples.shape[1] - 1)), sample + 1, dtype=np.int32)
    least[np.zeros(chosen.sum(), dtype=int), *samples[chosen, :-1].T] = samples[chosen, -1]
    for axis in range(1, least.ndim):
        np.minimum.accumulate(least, axis=axis, out=least)
    return least.ravel()
