"""Which players a cluster touches, and which other clusters one move could join to it."""

import numpy as np
from scipy.sparse import csr_array

from equisel.metastability.buffers import zeros
from equisel.metastability.clusters import Clusters
from equisel.metastability.interactions import neighbour_lists
from equisel.metastability.position import Position
from equisel.numerics.arrays import Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.record import Record

_BANDS = 16


class Touching(Record):
    """A cluster touches its players and their neighbours. It keeps a stack of clusters."""

    starts: Longs
    neighbours: Ints
    counts: Ints
    """By player: how many of the stacked clusters touch it."""
    near: Ints
    """The players whom cluster k of the stack touches are `near[ends[k]:ends[k + 1]]`."""
    ends: Longs
    resume: Longs
    """By height: room for the caller's place among the partners."""
    parts: Ints
    """By player: the result of `number_parts`."""
    found: Ints
    seen: Longs
    """By player: the `work` at which a pass last met it."""
    band_width: float
    heads: Ints
    """By band of energy and player: 1 plus its last entry in an enrolled cluster."""
    links: Ints
    """By entry: its cluster, and 1 plus the entry before it in that list."""
    partners: Ints
    listed: Longs
    """By cluster: the `work` at which a pass last met it."""
    height: Longs = zeros()
    work: Longs = zeros()
    most_work: Longs = zeros()

    def first(self) -> int:
        return self.ends[self.height[0] - 1]

    def end(self) -> int:
        return self.ends[self.height[0]]

    def new_pass(self) -> int:
        self.work[0] += 1
        return self.work[0]

    def add(self, clusters: Clusters, cluster: int) -> int:
        """Stack a cluster. Returns how many players the whole stack touches in common."""
        stamp = self.new_pass()
        end = self.end()
        self.height[0] += 1
        common = 0
        for entry in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            member = clusters.players[entry]
            self.work[0] += 1
            for edge in range(self.starts[member] - 1, self.starts[member + 1]):
                player = member if edge < self.starts[member] else self.neighbours[edge]
                if self.seen[player] != stamp:
                    self.seen[player] = stamp
                    self.counts[player] += 1
                    common += self.counts[player] == self.height[0]
                    self.near[end] = player
                    end += 1
        self.ends[self.height[0]] = end
        return common

    def remove(self) -> None:
        for place in range(self.first(), self.end()):
            self.counts[self.near[place]] -= 1
        self.height[0] -= 1

    def is_apart(self, clusters: Clusters, cluster: int) -> bool:
        self.work[0] += 1
        for entry in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            if self.counts[clusters.players[entry]] > 0:
                return False
        return True

    def band(self, energy: float) -> int:
        return as_int(min(max(energy / self.band_width, 0.0), _BANDS - 1.0))

    def floor_of(self, clusters: Clusters, place: int) -> float:
        """A bound on the energies of the partners from this place on, safe from rounding."""
        return (self.band(clusters.energies[self.partners[place]]) - 0.01) * self.band_width

    def enrol(self, clusters: Clusters, cluster: int) -> None:
        """Make it a possible partner of later clusters."""
        band = self.band(clusters.energies[cluster])
        for entry in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            player = clusters.players[entry]
            self.links[entry, 0] = cluster
            self.links[entry, 1] = self.heads[band, player]
            self.heads[band, player] = entry + 1

    def find_partners(self, clusters: Clusters, spare: float) -> int:
        """List, band by band, the enrolled clusters with less energy than `spare` that are just
        two edges from the stacked one. Returns how many."""
        stamp = self.new_pass()
        ring = 0
        for place in range(self.end()):
            self.work[0] += 1
            for edge in range(self.starts[self.near[place]], self.starts[self.near[place] + 1]):
                player = self.neighbours[edge]
                if self.counts[player] == 0 and self.seen[player] != stamp:
                    self.seen[player] = stamp
                    self.found[ring] = player
                    ring += 1
        count = 0
        for band in range(self.band(spare) + 1):
            for place in range(ring):
                entry = self.heads[band, self.found[place]] - 1
                while entry >= 0:
                    cluster = as_int(self.links[entry, 0])
                    entry = self.links[entry, 1] - 1
                    if self.listed[cluster] != stamp:
                        self.listed[cluster] = stamp
                        self.partners[count] = cluster
                        is_low = clusters.energies[cluster] < spare
                        count += is_low and self.is_apart(clusters, cluster)
        return count

    def number_parts(self, position: Position, leaver: int) -> int:
        """Number the clusters of the position without `leaver`. Returns how many."""
        for place in range(position.size[0]):
            self.parts[position.changed[place]] = -1
        count = 0
        for place in range(position.size[0]):
            self.work[0] += 1
            seed = position.changed[place]
            if seed == leaver or self.parts[seed] >= 0:
                continue
            self.parts[seed] = count
            self.found[0] = seed
            waiting = 1
            while waiting > 0:
                waiting -= 1
                member = self.found[waiting]
                for edge in range(self.starts[member], self.starts[member + 1]):
                    player = as_int(self.neighbours[edge])
                    if player != leaver and position.is_changed(player) and self.parts[player] < 0:
                        self.parts[player] = count
                        self.found[waiting] = player
                        waiting += 1
            count += 1
        return count


def new_touching(graph: csr_array | None, clusters: Clusters, ceiling: float) -> Touching:
    """With no graph it stays empty, for a search that is not local."""
    starts, neighbours = neighbour_lists(graph)
    players = len(starts)
    counts, parts, found = np.zeros((3, players), np.int32)
    ends, resume, seen = np.zeros((3, players + 1), np.int64)
    # Stacked clusters share no player, so no edge is used twice.
    near = np.empty(players + len(neighbours), np.int32)
    heads = np.zeros((_BANDS, players), np.int32)
    links = np.empty((len(clusters.players), 2), np.int32)
    partners = np.empty(len(clusters.energies) + 1, np.int32)
    listed = np.zeros(len(clusters.energies), np.int64)
    stack = counts, near, ends, resume, parts, found, seen
    return Touching(starts, neighbours, *stack, ceiling / _BANDS, heads, links, partners, listed)
