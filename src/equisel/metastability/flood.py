"""The search that proves a barrier under a Gibbs rule, one connected change at a time.

The *energy* of a state is how far its potential lies below the origin's. Join two players if they
interact. The players who have left their action at the origin then fall into connected *clusters*,
and the state's energy is the sum of the energies that its clusters would have alone.

Call a cluster *found below h* if it follows, by these steps, from the origin. Take one player, and
any clusters found below h that touch that player but not each other. Let the player move. If the
energy of those clusters together is below h before and after, the clusters that result are found.

**Lemma.** If no cluster found below h has negative energy, then every path from the origin whose
energy stays below h passes only through states that are made of clusters found below h.

*Proof.* By induction along the path. A move changes only the clusters that touch the mover. The
others were found, so their energies are not negative, and those that touch the mover have no more
energy together than the whole state has, before or after. So the clusters that result are found.

None of those states is better than the origin, so the depth is at least h. So is the barrier to a
target that is one cluster and is not found. The lemma holds for any graph with more edges too. With
all edges, a cluster is a whole state, and the search is the plain one, which is exact.

For example, on a torus of 10,000 players where a lone change has energy 8, the plain search meets
50 million pairs of them at 16. This one meets only the 40,000 pairs that one move can join.
"""

import math

from equisel.metastability.buffers import zeros
from equisel.metastability.clusters import Clusters
from equisel.metastability.heap import Heap
from equisel.metastability.position import Position
from equisel.metastability.touching import Touching
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.jit import scalar_kernel
from equisel.numerics.record import Record

PAUSED, FULL, DRAINED = -1, -2, -3


class Flood(Record):
    """Takes up the clusters in order of altitude, and keeps none at or above `ceiling`."""

    position: Position
    clusters: Clusters
    queue: Heap
    touching: Touching
    movers: Ints
    """Who may move from the origin and, if the search is not local, from any state."""
    is_local: bool
    better: float
    """An energy below this ends the search."""
    ceiling: float
    joined: Longs
    """The clusters that the position is made of."""
    marks: Longs
    """By player: scratch."""
    ways_out: Longs
    """By player: a cluster that changes it and ended the search, which then went on; or 0."""
    least_refused: Floats
    level: Floats = zeros(1, float)
    """The greatest altitude taken up, which is the h of the lemma."""
    tries: Longs = zeros()
    overflowed: Longs = zeros()

    def is_out(self) -> bool:
        """Whether the position has half of such a cluster's changes, and so tells little new."""
        clusters = self.clusters
        for place in range(self.position.size[0]):
            way = self.ways_out[self.position.changed[place]]
            shared = 0
            for entry in range(clusters.starts[way], clusters.starts[way + 1]):
                shared += self.position.action(clusters.players[entry]) == clusters.actions[entry]
            if way > 0 and 2 * shared >= clusters.starts[way + 1] - clusters.starts[way]:
                return True
        return False

    def load(self, cluster: int) -> None:
        clusters = self.clusters
        position = self.position
        self.tries[0] += 1
        for entry in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            self.marks[clusters.players[entry]] = self.tries[0]
        for place in range(position.size[0] - 1, -1, -1):
            if self.marks[position.changed[place]] != self.tries[0]:
                position.undo(as_int(position.changed[place]))
        clusters.apply(cluster, position)
        # Rounding would build up over millions of moves.
        position.energy[0] = clusters.energies[cluster]

    def keep(self, slot: int, player: int, action: int, altitude: float, sources: int) -> None:
        clusters = self.clusters
        cluster = as_int(clusters.slots[slot] - 1)
        if cluster >= 0 and (clusters.is_done[cluster] or clusters.altitudes[cluster] <= altitude):
            return
        if self.queue.is_full() or not clusters.has_room(self.position.size[0] + 1, sources):
            self.overflowed[0] = 1
            return
        if cluster < 0:
            cluster = clusters.add(slot, self.position, player, action)
        clusters.altitudes[cluster] = altitude
        clusters.set_sources(cluster, self.joined, sources)
        self.queue.push(altitude, cluster)

    def try_player(self, player: int, sources: int, floor: float) -> bool:
        """Keep what its moves lead to. False if its return to the origin splits the cluster."""
        position = self.position
        is_whole = True
        for option in range(position.play.choices(player)):
            action = as_int(position.play.choice(player, option))
            if action == position.action(player):
                continue
            self.tries[0] += 1
            altitude = max(floor, position.energy_after(player, action))
            if altitude >= self.ceiling:
                self.least_refused[0] = min(self.least_refused[0], altitude)
                continue
            slot = self.clusters.slot(position, player, action)
            leaves = self.is_local and action == position.origin[player]
            if leaves and self.clusters.slots[slot] == 0:
                is_whole = self.touching.number_parts(position, player) == 1
            if is_whole or not leaves:
                self.keep(slot, player, action, altitude, sources)
        return is_whole

    def split(self, cluster: int, leaver: int) -> None:
        """Keep each of the clusters that remain once `leaver` has left."""
        position = self.position
        altitude = position.energy_after(leaver, as_int(position.origin[leaver]))
        for part in range(self.touching.number_parts(position, leaver)):
            for place in range(position.size[0] - 1, -1, -1):
                if self.touching.parts[position.changed[place]] != part:
                    position.undo(as_int(position.changed[place]))
            action = position.action(leaver)
            self.keep(self.clusters.slot(position, leaver, action), leaver, action, altitude, 1)
            self.load(cluster)

    def expand(self, cluster: int) -> None:
        """Try every move that touches the cluster, with every set of partners that it touches."""
        touching = self.touching
        clusters = self.clusters
        self.load(cluster)
        self.joined[0] = cluster
        if cluster == 0 or not self.is_local:
            for player in self.movers:
                self.try_player(as_int(player), as_int(1), -math.inf)
            return
        if self.is_out():
            return
        touching.add(clusters, cluster)
        for place in range(touching.first(), touching.end()):
            player = as_int(touching.near[place])
            if not self.try_player(player, as_int(1), -math.inf):
                self.split(cluster, player)
        self.join(touching.find_partners(clusters, self.ceiling - self.position.energy[0]))
        touching.remove()
        touching.enrol(clusters, cluster)

    def join(self, partners: int) -> None:
        """A depth-first walk through the sets of partners that are apart, and touch one player."""
        touching = self.touching
        clusters = self.clusters
        position = self.position
        depth = as_int(1)
        place = as_int(0)
        while place < partners or depth > 1:
            spare = self.ceiling - position.energy[0]
            if place == partners or touching.floor_of(clusters, place) >= spare:
                if depth == 1:
                    return
                depth -= 1
                clusters.remove(self.joined[depth], position)
                place = touching.resume[depth]
                touching.remove()
                continue
            partner = as_int(touching.partners[place])
            place += 1
            if clusters.energies[partner] >= spare or not touching.is_apart(clusters, partner):
                continue
            if touching.add(clusters, partner) == 0:
                touching.remove()
                continue
            clusters.apply(partner, position)
            self.joined[depth] = partner
            touching.resume[depth] = place
            depth += 1
            for near in range(touching.first(), touching.end()):
                player = as_int(touching.near[near])
                if touching.counts[player] == depth:
                    self.try_player(player, depth, position.energy[0])
            if touching.work[0] > touching.most_work[0]:
                self.overflowed[0] = 1
                partners = place = 0


@scalar_kernel
def begin(flood: Flood, goals: Ints) -> None:
    """Cluster 0 is the origin. The goals follow, and wait for an altitude."""
    position = flood.position
    clusters = flood.clusters
    for goal in range(-1, len(goals)):
        position.go_to(position.origin)
        position.energy[0] = 0.0
        if goal >= 0:
            position.go_to(goals[goal])
        slot = clusters.slot(position, as_int(0), position.action(0))
        if clusters.slots[slot] == 0:
            clusters.add(slot, position, as_int(0), position.action(0))
        clusters.is_goal[clusters.slots[slot] - 1] = goal >= 0
    clusters.altitudes[0] = 0.0
    flood.queue.push(0.0, as_int(0))


@scalar_kernel
def advance(flood: Flood, tries: int) -> int:
    """Search on for about this many tries. Returns a cluster that ends the search, or why not."""
    clusters = flood.clusters
    until = flood.tries[0] + flood.touching.work[0] + tries
    while flood.queue.size[0] > 0:
        if flood.tries[0] + flood.touching.work[0] > until:
            return PAUSED
        altitude, cluster = flood.queue.pop()
        if clusters.is_done[cluster]:
            continue
        clusters.is_done[cluster] = True
        flood.level[0] = max(flood.level[0], altitude)
        if clusters.is_goal[cluster] or clusters.energies[cluster] < flood.better:
            return cluster
        flood.expand(cluster)
        if flood.overflowed[0]:
            return FULL
    return DRAINED
