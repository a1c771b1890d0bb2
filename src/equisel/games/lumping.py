"""Lumping: players who are alike are counted, and not told apart.

A rule that treats like players alike makes a Markov chain on those counts, and that chain is exact
for all that does not tell them apart. So 300 drivers on three routes have 45,451 states, not 3^300.
"""

from functools import cached_property
from typing import Any

import numpy as np

from equisel.errors import InputError
from equisel.games.counts import CountPlay, Counts
from equisel.games.play import Play
from equisel.games.scores import score_state
from equisel.games.space import GameSpace
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.limits import require_memory
from equisel.numerics.ticks import Scale

_BATCH = 2**16
_PROBES = 16
# With more kinds than this, the counts are too many to list as well.
_MOST_KINDS = 64


class LikePlayers(Counts):
    """The counts of each kind, read as profiles. One stands for all its rearrangements.

    In the profile that is given for a state, like players take their actions in order.
    """

    def __init__(self, profiles: GameSpace, kinds: Longs) -> None:
        firsts = np.unique(kinds, return_index=True)[1].tolist()
        widths = [profiles.shape[player] for player in firsts]
        labels: list[Any] = [profiles.labels[player] for player in firsts]
        super().__init__(np.bincount(kinds).tolist(), widths, labels)
        self.profiles = profiles
        self.kinds = kinds
        self.members = np.argsort(kinds, kind="stable")

    def encode(self, state: State) -> Ints:
        """From a profile, or from counts as a population's are given."""
        if isinstance(state, tuple | list | np.ndarray) and len(state) != self.players:
            try:
                return super().encode(state)
            except InputError as error:
                raise InputError(f"{error}; or give every player's action") from None
        return self.counts(self.profiles.encode(state))

    def counts(self, profile: Ints) -> Ints:
        options = self.starts[self.kinds] + profile
        return np.bincount(options, minlength=len(self.shape)).astype(np.int32)

    def decode(self, vectors: Any) -> list[State]:
        counts = np.asarray(vectors)
        job = f"writing out {len(counts):,} states as profiles of {self.players:,} players"
        require_memory(32.0 * len(counts) * self.players, job, "ask for fewer states")
        actions = np.tile(np.arange(len(self.shape)) - self.first, len(counts))
        profiles = np.empty((len(counts), self.players), dtype=np.int32)
        profiles[:, self.members] = actions.repeat(counts.ravel()).reshape(profiles.shape)
        return self.profiles.decode(profiles)

    def format(self, state: State) -> str:
        """Such as "(120 on A, 180 on B)". Several kinds are named, with semicolons between them."""
        parts = np.split(self.encode(state), self.starts[1:-1])
        kinds = []
        for name, labels, counts in zip(self._names, self.labels, parts, strict=True):
            taken = (f"{counts[x]:,} on {labels.format(labels[x])}" for x in np.flatnonzero(counts))
            kinds.append(name + ", ".join(taken))
        return "(" + "; ".join(kinds) + ")"

    @cached_property
    def _names(self) -> list[str]:
        kinds = np.split(self.members, self.sizes.cumsum()[:-1])
        return [f"{_name(players)}: " for players in kinds] if len(kinds) > 1 else [""]

    def random_vector(self, generator: np.random.Generator) -> Ints:
        """The counts of a uniformly drawn profile."""
        return self.counts(self.profiles.random_vector(generator))

    def law(self, start: Any) -> Floats:
        return self._uniform.copy() if start is None else super().law(start)

    @cached_property
    def _uniform(self) -> Floats:
        """The law of the counts of a uniformly drawn profile."""
        from scipy.special import gammaln, softmax

        batches = np.array_split(np.arange(self.size), 1 + self.size // _BATCH)
        return softmax(np.concatenate([-gammaln(self.vectors(x) + 1).sum(axis=1) for x in batches]))


def _name(players: Longs) -> str:
    if players[-1] - players[0] >= len(players):
        return f"like player {players[0]}"
    return f"players {players[0]}-{players[-1]}" if len(players) > 1 else f"player {players[0]}"


class CountedPlay(CountPlay):
    """A run of `inner`, in which `members` keeps each kind's players sorted by their action."""

    inner: Play
    order: Longs
    """The players, kind by kind."""
    members: Longs
    """The players, mover by mover."""
    edges: Longs
    """By mover: where its players begin in `members`."""

    def reset(self) -> None:
        for mover in range(len(self.state)):
            self.edges[mover + 1] = self.edges[mover] + self.state[mover]
            for place in range(self.edges[mover], self.edges[mover + 1]):
                self.members[place] = self.order[place]
                self.inner.state[self.order[place]] = self.action(mover)
        self.inner.reset()

    def leader(self, mover: int) -> int:
        return self.members[self.edges[mover]]

    def payoff(self, mover: int, action: int) -> float:
        return self.inner.payoff(self.leader(mover), action)

    def leaver(self, mover: int) -> int:
        """Which of the mover's players makes its next move."""
        return 0

    def move(self, mover: int, action: int) -> None:
        group = as_int(mover)
        joined = self.mover_after(mover, action)
        place = self.edges[group] + self.leaver(group)
        player = self.members[place]
        self.state[group] -= 1
        self.state[joined] += 1
        # The gap that it leaves is handed on from group to group.
        while group != joined:
            up = as_int(group < joined)
            edge = self.edges[group + up] - up
            self.members[place] = self.members[edge]
            place = edge
            self.edges[group + up] += 1 - 2 * up
            group += 2 * up - 1
        self.members[place] = player
        self.inner.move(player, action)

    def welfare(self) -> float:
        return self.inner.welfare()

    def sums_payoffs(self) -> bool:
        return self.inner.sums_payoffs()

    def potential(self) -> float:
        return self.inner.potential()


def counted_fields(
    inner: Play, kinds: Longs
) -> tuple[Ints, Ints, int, Longs, Play, Longs, Longs, Longs]:
    """Those of a new `CountedPlay`. `kinds` numbers each player's kind from 0 up."""
    widths = inner.shape[np.unique(kinds, return_index=True)[1]]
    shape = np.repeat(widths, widths)
    first = np.repeat(widths.cumsum() - widths, widths)
    order = np.argsort(kinds, kind="stable")
    edges = np.zeros(len(shape) + 1, np.int64)
    return np.zeros_like(shape), shape, len(kinds), first, inner, order, order.copy(), edges


def common_kinds(*partitions: Longs | None) -> Longs | None:
    """Numbers from 0, in order of first player, for those who are alike in every partition."""
    if any(partition is None for partition in partitions):
        return None
    rows = np.column_stack(partitions)  # type: ignore[arg-type]
    _, firsts, kinds = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[kinds.ravel()]


def like_players(states: GameSpace, kinds: Longs | None) -> LikePlayers | None:
    """None if no two players are alike. Those whose actions have other names are not."""
    if kinds is None:
        return None
    names: dict[tuple[Any, ...], int] = {}
    named = states.map_labels(lambda labels: names.setdefault(tuple(labels), len(names)))
    kinds = common_kinds(kinds, np.array(named))
    assert kinds is not None
    is_few = kinds.max() < min(states.players - 1, _MOST_KINDS)
    return LikePlayers(states, kinds) if is_few else None


def has_one_welfare(states: LikePlayers, play: Play, scale: Scale) -> bool:
    """Whether swapping like players keeps the welfare, at some random profiles.

    A user's play promises only that they have equal gains.
    """
    generator = np.random.default_rng(0)
    for _ in range(_PROBES):
        profile = states.profiles.random_vector(generator)
        swapped = profile.copy()
        swapped[states.members] = profile[np.lexsort((profile, states.kinds))]
        one, other = (score_state(play, vector)[1] for vector in (profile, swapped))
        rounding = scale.tolerance + scale.relative_tolerance * abs(one)
        if abs(one - other) > states.players * rounding:
            return False
    return True
