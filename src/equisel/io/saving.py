"""Games, chains and results, written in the format that a file's suffix names."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError
from equisel.games.families.table import is_common_payoff
from equisel.games.game import Game
from equisel.games.noise import is_noisy
from equisel.io.csv_out import write_csv
from equisel.io.disk import PathLike, atomic_write, write_text
from equisel.io.limits import MOST_PLAYERS
from equisel.io.nfg import nfg_text
from equisel.io.saved.documents import saved_text
from equisel.io.text.labels import FEWER_ACTIONS, looks_cut_short, read_labels
from equisel.io.text.numbers import format_exactly
from equisel.io.welfare import own_welfare
from equisel.markov.chain import Chain
from equisel.markov.markov_chain import MarkovChain
from equisel.markov.states import StateSpace
from equisel.numerics.arrays import rows_of
from equisel.numerics.limits import require_states
from equisel.result import Result

if TYPE_CHECKING:
    import pandas as pd

_SMALLEST_LOG = -708


def save(thing: Game | Chain | MarkovChain | Result, path: PathLike) -> None:
    """Write a file, atomically, that `load` opens again.

    Parameters
    ----------
    thing : Game, Chain, MarkovChain or result
        A game that a table cannot hold, with noise or constraints on moves, is refused.
    path : str or path
        Its suffix is the format: .nfg or .csv for a game, .json or .csv for a Chain, .csv or .mtx
        for a MarkovChain, and .json for a result. A result's table alone is saved as .csv.

    Examples
    --------
    >>> es.save(es.example("stag-hunt"), "hunt.nfg")
    >>> es.load("hunt.nfg").payoffs(("S", "H"))
    (0.0, 1.0)
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"save takes what to save and then a path, not {type(path).__name__}")
    suffix = Path(path).suffix.lower()
    suffixes = next((known for kind, known in _SUFFIXES if isinstance(thing, kind)), None)
    if suffixes is None:
        raise InputError(f"a {type(thing).__name__} is not a game, a chain or a result to save")
    if suffix not in suffixes or (
        isinstance(thing, Result) and suffix == ".csv" and not hasattr(thing, "to_pandas")
    ):
        others = " or ".join(known for known in suffixes if known != suffix)
        raise InputError(f"save this as {others}, not as {Path(path).name!r}")
    if isinstance(thing, Game):
        _check_game(thing)
    if isinstance(thing, MarkovChain):
        _check_range(thing)
        if thing.rate is not None and suffix != ".csv":
            raise InputError("save a chain of rates as .csv, which says that they are rates")
    if isinstance(thing, Game) and suffix == ".nfg":
        write_text(path, nfg_text(thing))
    elif isinstance(thing, Chain | Result) and suffix == ".json":
        write_text(path, saved_text(thing))
    elif isinstance(thing, MarkovChain) and suffix == ".mtx":
        from scipy.io import mmwrite

        with atomic_write(path, binary=True) as file:
            mmwrite(file, thing.to_sparse(), symmetry="general")
    else:
        write_csv(_table(thing), path)


_SUFFIXES = (
    (Game, (".nfg", ".csv")),
    (Chain, (".json", ".csv")),
    (MarkovChain, (".csv", ".mtx")),
    (Result, (".json", ".csv")),
)


def _check_game(game: Game) -> None:
    require_states(game.states.size, "saving this game", "describe it in a scenario file instead")
    if is_noisy(game):
        raise InputError("a payoff table holds no noise; describe this game in a scenario file")
    if game.is_constrained or len(game.shape) > MOST_PLAYERS:
        raise InputError(
            f"a payoff table holds no constraints on moves, and at most {MOST_PLAYERS} players; "
            "describe this game in a scenario file instead"
        )


def _check_range(chain: MarkovChain) -> None:
    if chain.log_moves.min(initial=0) < _SMALLEST_LOG:
        raise InputError(
            "some probabilities are below 1e-307, and a file would lose those moves; "
            "save the Chain instead, which holds their costs"
        )


def _table(thing: Any) -> "pd.DataFrame":
    import pandas as pd

    if isinstance(thing, Result):
        return thing.to_pandas()  # type: ignore[attr-defined]
    if isinstance(thing, Game):
        return pd.DataFrame(_profile_columns(thing))
    if isinstance(thing, MarkovChain):
        entries = (thing.to_sparse() if thing.rate is None else thing.to_rates()).tocoo()
        name = "probability" if thing.rate is None else "rate"
        return _move_table(thing.states, entries.row, entries.col, entries.data, name)
    starts, targets, costs, scale = thing.graph
    texts = format_exactly(costs, scale)
    frame = _move_table(thing.states, rows_of(starts), targets, texts, "cost")
    return frame if scale.exact else frame.assign(tie_tolerance=scale.value(scale.tolerance))


def _profile_columns(game: Game) -> dict[str, Any]:
    ticks, scale = game.payoff_ticks()
    profiles = np.indices(game.shape).reshape(len(ticks), -1)
    names = list(map(_names, game.states.labels))
    headings = [f"player {player}" for player in range(1, len(names) + 1)]
    first, last = (read_labels(str(name).strip() for name in names[end]) for end in (0, -1))
    if looks_cut_short(first, last):
        headings[0] += f" ({FEWER_ACTIONS})"
    columns = {
        heading: own[actions]
        for heading, own, actions in zip(headings, names, profiles, strict=True)
    }
    if is_common_payoff(game):
        return columns | {"welfare": format_exactly(ticks[0], scale).ravel()}
    for player, payoffs in enumerate(format_exactly(ticks, scale), 1):
        columns[f"payoff {player}"] = payoffs.ravel()
    if (welfare := own_welfare(game)) is not None:
        columns["welfare"] = welfare.ravel()
    return columns


def _move_table(states: StateSpace, sources: Any, targets: Any, values: Any, name: str) -> Any:
    """Where the moves alone would lose a state or their order, each state first stays put."""
    import pandas as pd

    names = _names(states)
    ends = np.column_stack([sources, targets]).ravel()
    seen, firsts = np.unique(ends, return_index=True)
    numbered = names.dtype.kind == "i"
    if len(seen) < states.size or not (numbered or (np.diff(firsts) > 0).all()):
        stays = np.full(states.size, "0").astype(values.dtype)
        moving = sources != targets
        everyone = np.arange(states.size)
        stays[sources[~moving]] = values[~moving]
        sources = np.r_[everyone, sources[moving]]
        targets = np.r_[everyone, targets[moving]]
        values = np.r_[stays, values[moving]]
    return pd.DataFrame({"from": names[sources], "to": names[targets], name: values})


def _names(states: StateSpace) -> Any:
    labels = list(states)
    if all(type(label) is int and abs(label) < 2**63 for label in labels):
        return np.array(labels)
    names = [label if isinstance(label, str) else states.format(label) for label in labels]
    if len({name.strip() for name in names} - {""}) < len(names):
        raise InputError("some labels are blank or alike once written, so CSV cannot hold them")
    return np.array(names, dtype=object)
