"""A store of the states that a search has found, each as its changes from the origin."""

import math

import numpy as np

from equisel.metastability.buffers import zeros
from equisel.metastability.position import Position
from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.record import Record

BYTES_EACH = 260
"""For each cluster that there is room for, here and in the search."""
_CHANGES_EACH = 10


class Clusters(Record):
    """Cluster c changes `players[starts[c]:starts[c + 1]]` to `actions` in the same places."""

    starts: Longs
    players: Ints
    actions: Ints
    energies: Floats
    digests: Longs
    slots: Ints
    """A hash table of each cluster's number plus 1."""
    altitudes: Floats
    """The least energy to pass through in a last step to the cluster, as far as is known."""
    is_done: Bools
    is_goal: Bools
    source_spans: Ints
    """By cluster: where `sources` lists those from which that step is made."""
    sources: Ints
    count: Longs = zeros()
    source_count: Longs = zeros()

    def slot(self, position: Position, player: int, action: int) -> int:
        """Where the state after a move is in the table, or else where it would go."""
        digest = position.digest_after(player, action)
        mask = len(self.slots) - 1
        slot = digest & mask
        while self.slots[slot] > 0:
            cluster = as_int(self.slots[slot] - 1)
            if self.digests[cluster] == digest and self.equals(cluster, position, player, action):
                break
            slot = (slot + 1) & mask
        return slot

    def equals(self, cluster: int, position: Position, player: int, action: int) -> bool:
        # A proof cannot rest on a hash.
        for entry in range(self.starts[cluster], self.starts[cluster + 1]):
            other = as_int(self.players[entry])
            if self.actions[entry] != (action if other == player else position.action(other)):
                return False
        size = self.starts[cluster + 1] - self.starts[cluster]
        return size == position.size_after(player, action)

    def has_room(self, changes: int, sources: int) -> bool:
        return (
            self.count[0] < len(self.energies)
            and self.starts[self.count[0]] + changes <= len(self.players)
            and self.source_count[0] + sources <= len(self.sources)
        )

    def add(self, slot: int, position: Position, player: int, action: int) -> int:
        """Keep the state after a move, which has no altitude yet."""
        cluster = self.count[0]
        entry = self.starts[cluster]
        for place in range(position.size[0]):
            other = as_int(position.changed[place])
            if other != player:
                self.players[entry] = other
                self.actions[entry] = position.action(other)
                entry += 1
        if action != position.origin[player]:
            self.players[entry] = player
            self.actions[entry] = action
            entry += 1
        self.starts[cluster + 1] = entry
        self.energies[cluster] = position.energy_after(player, action)
        self.digests[cluster] = position.digest_after(player, action)
        self.altitudes[cluster] = math.inf
        self.slots[slot] = cluster + 1
        self.count[0] += 1
        return cluster

    def set_sources(self, cluster: int, sources: Longs, count: int) -> None:
        self.source_spans[cluster, 0] = self.source_count[0]
        for place in range(count):
            self.sources[self.source_count[0]] = sources[place]
            self.source_count[0] += 1
        self.source_spans[cluster, 1] = self.source_count[0]

    def apply(self, cluster: int, position: Position) -> None:
        for entry in range(self.starts[cluster], self.starts[cluster + 1]):
            position.move(as_int(self.players[entry]), as_int(self.actions[entry]))

    def remove(self, cluster: int, position: Position) -> None:
        for entry in range(self.starts[cluster], self.starts[cluster + 1]):
            position.undo(as_int(self.players[entry]))

    # These are called in Python only.

    def changes(self, cluster: int) -> dict[int, int]:
        entries = slice(self.starts[cluster], self.starts[cluster + 1])
        players = self.players[entries].tolist()
        return dict(zip(players, self.actions[entries].tolist(), strict=True))

    def sources_of(self, cluster: int) -> list[int]:
        return self.sources[slice(*self.source_spans[cluster])].tolist()

    def steps_to(self, cluster: int, origin: Ints) -> Ints | None:
        """The moves from the origin, or None where clusters joined or split on the way."""
        steps = []
        while cluster != 0:
            after = self.changes(cluster)
            cluster = self.sources_of(cluster)[0]
            player, *others = {
                player for player, _ in self.changes(cluster).items() ^ after.items()
            }
            if others:
                return None
            steps.append((player, after.get(player, origin[player])))
        return np.array(steps[::-1], np.int32)

    def players_behind(self, clusters: list[int]) -> list[int]:
        """The players of these clusters, and of all that they were derived from, in that order."""
        derivation = list(clusters)
        met = set(clusters)
        for cluster in derivation:
            new = set(self.sources_of(cluster)) - met
            met |= new
            derivation.extend(new)
        return list(dict.fromkeys(player for found in derivation for player in self.changes(found)))


def new_clusters(room: int, changes: int) -> Clusters:
    """`room` is a power of 2. There is room for `changes` more than the usual number."""
    players, actions = np.empty((2, _CHANGES_EACH * room + changes), np.int32)
    return Clusters(
        starts=np.zeros(room + 1, np.int64),
        players=players,
        actions=actions,
        energies=np.empty(room),
        digests=np.empty(room, np.int64),
        slots=np.zeros(2 * room, np.int32),
        altitudes=np.empty(room),
        is_done=np.zeros(room, np.bool_),
        is_goal=np.zeros(room, np.bool_),
        source_spans=np.zeros((room, 2), np.int32),
        sources=np.empty(3 * room, np.int32),
    )
