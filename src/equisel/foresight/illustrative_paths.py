"""Paths without and with foresight, at a foresight and from starts that show the difference."""

import math
from functools import partial
from typing import Any

import numpy as np

from equisel.foresight.inputs import foresighted, read_strategies
from equisel.foresight.reinforcement_field import mean_field
from equisel.foresight.replicator_dynamics import replicator
from equisel.foresight.selection import Dominance
from equisel.foresight.stabilisation import Interior
from equisel.foresight.trajectory import Trajectory
from equisel.games.game import Game
from equisel.numerics.arrays import Floats

_SAMPLES = 2001
_TRIALS = 12


def stays_by(path: Trajectory, profiles: list[Any]) -> bool:
    """Whether one of the profiles keeps most of every propensity in the last third of the path."""
    likeliest = [int(shares.argmax()) for shares in path.final]
    late = path.times >= path.times[-1] * 2 / 3
    held = (part[late, k].min() > 0.5 for part, k in zip(path.strategies, likeliest, strict=True))
    return all(held) and path.game.states.decode([likeliest])[0] in profiles


def replicator_paths(
    mixed: Interior, gamma: Any, starts: Any, time: float | None
) -> list[list[Trajectory]]:
    """Out from near the equilibrium with no foresight, and in from near the corners with it."""
    speed = float(np.abs(mixed.plain_eigenvalues).max())
    if gamma is None:
        low, high = mixed.window or (0, math.inf)
        gamma = math.sqrt(low * high) if high < math.inf else 1 / speed
        gamma = float(f"{gamma:.1g}") if high > 4 * low else gamma

    def towards(action: int, way: float) -> list[Floats]:
        return [(1 - way) * part + way * np.eye(len(part))[action] for part in mixed.strategies]

    near = [towards(0, 0.15)]
    far = [towards(action, 0.85) for action in range(min(3, mixed.game.shape[0]))]
    end = 30 / speed if time is None else time
    follow = partial(replicator, mixed.game, time=end, rate=mixed.rate, samples=_SAMPLES)
    return [
        [follow(start, foresight=each) for start in (spread if starts is None else starts)]
        for each, spread in [(0, near), (gamma, far)]
    ]


def reinforcement_paths(
    selection: Dominance, exploration: float, gamma: Any, starts: Any, time: float | None
) -> list[list[Trajectory]]:
    game = selection.game
    best = selection.equilibria[0]
    chosen = foresighted(game, selection.players)
    # Propensities move at the pace of the payoffs, and their averages at a pace of 1.
    pace = min(game.payoffs(best.profile))
    end = max(60 / min(1, pace) / max(1, pace / 10), 15) if time is None else time

    samples = int(_SAMPLES * np.clip(pace / 25, 1, 10))

    def follow(start: Any, foresight: Any) -> Trajectory:
        foresight = foresight * chosen if np.ndim(foresight) == 0 else foresight
        return mean_field(game, start, end, foresight, exploration, samples=samples)

    rivals = selection.equilibria[len(selection.dominant) :][: bool(selection.dominant)]
    uniform = np.repeat(1 / np.array(game.shape), game.shape)
    probes = [0.9 * read_strategies(game, rival.profile) + 0.1 * uniform for rival in rivals]
    if gamma is None:
        low, high = selection.window or (0, best.threshold)
        gamma = (low + high) / 2 if high < math.inf else low + 1
        # Just past its threshold, play only circles the runner-up. Look for enough foresight to
        # drive it off, and not so much that it leaves the dominant equilibrium too.
        top = best.escape if best.escape < math.inf else 3 * gamma
        trials = [float(f"{each:.3g}") for each in np.linspace(gamma, top, _TRIALS)]
        selecting = []
        for trial in trials if probes else []:
            if stays_by(follow(probes[0], trial), selection.dominant):
                selecting.append(trial)
            if selecting and (selecting[0] != trial or trial == trials[0]):
                break
        # The least that works can be slow, so the next is better if that works too.
        gamma = selecting[-1] if selecting else gamma
    if starts is None:
        starts = _spread_starts(game) + (probes if game.shape != (2, 2) else [])
    return [[follow(start, each) for start in starts] for each in (0, gamma)]


def _spread_starts(game: Game) -> list[Any]:
    if game.shape == (2, 2):
        grid = [(a, b) for a in (0.1, 0.35, 0.65, 0.9) for b in (0.15, 0.5, 0.85)]
        return [[np.array([share, 1 - share]) for share in pair] for pair in grid]
    generator = np.random.default_rng(0)
    count = 8 if game.states.size <= 1000 else 3
    return [[generator.dirichlet(np.ones(size)) for size in game.shape] for _ in range(count)]
