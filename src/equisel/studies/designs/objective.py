"""That several games have one objective, and the optimum which they then share."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from equisel.errors import InputError
from equisel.formatting import cut_short, format_label
from equisel.games.game import Game
from equisel.games.lumped_game import LumpedGame
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Ints
from equisel.numerics.budget import allowed_seconds
from equisel.optimisation.optimum import reachable
from equisel.rules.rule import Rule
from equisel.studies.comparing.zero_noise import selects_optima
from equisel.studies.setting import OPTIMUM_SHARE, PATIENCE, Setting, can_list, counted, starting_at
from equisel.studies.yardstick import Yardstick, welfare_ticks, yardstick_of

_RANDOM_STATES = 8
_UNIFORM_STATES = 4
# Two sums of the same terms, in different orders, differ by less than this share of the largest.
_ROUNDING = 1e-12
_ADVICE = "Give them one, with game.with_welfare(objective)"


def yardsticks(
    games: Mapping[str, Game], start: State, setting: Setting, with_stable: bool
) -> dict[str, Yardstick]:
    """One optimum serves all the designs that declare the same welfare, and reach as far.

    `with_stable` seeks all the optima at once, where they are the stable states of some design.
    """
    designs = _read_designs(games, setting.rules, start)
    leaders: dict[bytes, str] = {}
    leader_of = {name: leaders.setdefault(_problem(game), name) for name, game in designs.items()}
    seconds = OPTIMUM_SHARE * allowed_seconds(PATIENCE) / len(leaders)
    counting = {
        leader_of[x] for x in designs if with_stable and selects_optima(designs[x], setting.rules)
    }
    found = {
        x: yardstick_of(designs[x], seconds, setting.seed, x in counting) for x in leaders.values()
    }
    if len(found) > 1:
        (first, model), *others = designs.items()
        optima = [best.state for best in found.values()]
        for name, game in others:
            welfares = welfares_at(model, optima), welfares_at(game, optima)
            _require_equal(_format_pair(first, name), optima.__getitem__, *welfares)
    return {name: replace(found[leader_of[name]], game=game) for name, game in designs.items()}


def _read_designs(
    given: Mapping[str, Game], rules: Sequence[Rule], start: State
) -> dict[str, Game]:
    """The games at their common start. Every state is checked or, in a large game, some."""
    if not given:
        raise InputError("give at least one design, as {'name': game}")
    for name in given:
        if not isinstance(name, str):
            raise InputError(f"a design's name is text, not {name!r:.40}")
    designs = {name: starting_at(game, start) for name, game in given.items()}
    studied = {name: counted(game, rules) for name, game in designs.items()}
    (first, model), *others = designs.items()
    for name, game in others:
        pair = _format_pair(first, name)
        if not _have_same_states(model, game):
            raise InputError(f"{pair} differ in their players or actions, so share no objective")
        if model.start != game.start:
            raise InputError(f"{pair} start from different states; give one start for all")
        if _are_listed_alike(studied[first], studied[name]):
            welfares = studied[first].welfares(), studied[name].welfares()
            _require_equal(pair, studied[first].states.__getitem__, *welfares)
        else:
            _require_equal_at(pair, model, game, list(_probes(model)))
    return studied


def best_of(found: Iterable[Yardstick]) -> Yardstick:
    """Runs may have raised one design's yardstick above the others."""
    return max(found, key=lambda best: (best.value, best.proved))


def _problem(game: Game) -> bytes:
    """Equal for games whose optimum is found, and proved, by the same steps."""
    if can_list(game):
        return pickle.dumps(id(game))
    structure = game.structure("welfare")
    bounds = game.tick_range("welfare")
    return pickle.dumps((structure, bounds, game.welfare_scale.unit, reachable(game, game.start)))


def _have_same_states(one: Game, other: Game) -> bool:
    ours = one.states
    theirs = other.states
    if (type(ours), ours.players, ours.shape) != (type(theirs), theirs.players, theirs.shape):
        return False
    pairs = {(id(a), id(b)): (a, b) for a, b in zip(ours.labels, theirs.labels, strict=True)}
    return all(a is b or list(a) == list(b) for a, b in pairs.values())


def _are_listed_alike(one: Game, other: Game) -> bool:
    if isinstance(one, LumpedGame) and isinstance(other, LumpedGame):
        return np.array_equal(one.states.kinds, other.states.kinds)
    return can_list(one) and not isinstance(one, LumpedGame) and not isinstance(other, LumpedGame)


def _probes(game: Game) -> Iterator[Ints]:
    """Random states load every resource about evenly, so some lopsided ones follow."""
    generator = np.random.default_rng(0)
    for _ in range(_RANDOM_STATES):
        yield game.states.random_vector(generator)
    for action in range(min(_UNIFORM_STATES, max(game.shape))):
        profile = np.minimum(action, game.states.actions_by_player() - 1).astype(np.int32)
        yield game.states.locate(profile[np.newaxis])[0][0]


def welfares_at(game: Game, states: Iterable[State]) -> Floats:
    return game.welfare_scale.value(welfare_ticks(game, map(game.states.encode, states)))


def _format_pair(one: str, other: str) -> str:
    return f"the designs {one!r:.40} and {other!r:.40}"


def _require_equal_at(pair: str, one: Game, other: Game, vectors: list[Ints]) -> None:
    """Only a state that differs is decoded, which is slow with many players."""
    ours, theirs = (x.welfare_scale.value(welfare_ticks(x, vectors)) for x in (one, other))
    _require_equal(pair, lambda place: one.states.decode([vectors[place]])[0], ours, theirs)


def _require_equal(
    pair: str, state_at: Callable[[int], State], ours: Floats, theirs: Floats
) -> None:
    slack = _ROUNDING * np.maximum(np.abs(ours), np.median(np.abs(ours)))
    for place in np.flatnonzero(np.abs(ours - theirs) > slack)[:1].tolist():
        raise InputError(
            f"{pair} do not have one objective: at {cut_short(format_label(state_at(place)), 48)} "
            f"their welfares are {ours[place] + 0:.15g} and {theirs[place] + 0:.15g}. {_ADVICE}"
        )
