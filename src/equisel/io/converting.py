"""DataFrames, and other libraries' games and chains. None of those libraries is imported."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError
from equisel.games.families.table import normal_form
from equisel.games.game import Game
from equisel.io.formats import report
from equisel.io.in_memory import read_frame, read_numeric
from equisel.io.nfg import read_nfg
from equisel.io.reading import ColumnNames, Reading
from equisel.io.text.labels import as_state, distinct_labels
from equisel.markov.given_graphs import Edges
from equisel.markov.markov_chain import MarkovChain
from equisel.numerics.frames import is_frame
from equisel.numerics.limits import require_memory

if TYPE_CHECKING:
    import networkx as nx

    from equisel.games.matches import Matches
    from equisel.markov.chain import Chain


def convert(
    thing: object, kind: str | None = None, **settings: ColumnNames
) -> Game | Matches | Chain | MarkovChain | nx.Graph:
    """A game, a chain or match results, from a DataFrame, an array or another library's object.

    Parameters
    ----------
    thing : object
        A DataFrame or an array, which is read as `load` reads the same table in a file; a game
        of Nashpy, QuantEcon or pygambit; a one-shot game of OpenSpiel; or a Markov chain of
        QuantEcon or deeptime, one step of which is the model's lag time.
    kind, **settings
        For a DataFrame or an array, as for `load`.

    Returns
    -------
    Game, Matches, Chain, MarkovChain or NetworkX graph

    Examples
    --------
    >>> import pandas as pd
    >>> log = pd.DataFrame({"red": ["x", "y"], "blue": ["y", "x"], "margin": [3, -1]})
    >>> es.convert(log, "zero-sum", seats=["red", "blue"], result="margin")
    <2 matches: 2 agents, 2 interchangeable seats>
    """
    reading = Reading.from_settings({**settings, "kind": kind})
    if is_frame(thing) or isinstance(thing, np.ndarray):
        if is_frame(thing):
            subject = read_frame(thing, reading)
        else:
            subject = read_numeric(np.asarray(thing), reading)
        report("the table", subject, reading)
        return subject.to_networkx() if isinstance(subject, Edges) else subject
    for ancestor in type(thing).__mro__:
        if build := _PEERS.get((ancestor.__module__.partition(".")[0], ancestor.__name__)):
            if reading != Reading():
                raise InputError("another library's game or chain takes no settings")
            return build(thing)
    raise InputError(
        "convert takes a DataFrame, an array, or a game or chain of Nashpy, QuantEcon, pygambit, "
        f"OpenSpiel or deeptime, not {type(thing).__name__}; es.load opens files"
    )


def _from_open_spiel(game: Any) -> Game:
    if hasattr(game, "row_utilities"):
        tables = [game.row_utilities(), game.col_utilities()]
        namers = game.row_action_name, game.col_action_name
        names = [list(map(x, range(size))) for x, size in zip(namers, tables[0].shape, strict=True)]
        return normal_form(tables, list(map(distinct_labels, names)))
    start = game.new_initial_state()
    if not start.is_simultaneous_node() or game.max_game_length() != 1:
        raise InputError("this is no one-shot game; pyspiel.extensive_to_tensor_game makes one")
    legal = [start.legal_actions(player) for player in range(game.num_players())]
    shape = tuple(map(len, legal))
    require_memory(
        8.0 * len(shape) * math.prod(shape), "the normal form", "use games.from_function"
    )
    payoffs = np.empty((*shape, len(shape)))
    for profile in np.ndindex(shape):
        state = start.clone()
        state.apply_actions([own[action] for own, action in zip(legal, profile, strict=True)])
        if not state.is_terminal():
            raise InputError("this game has chance moves; give the table of its mean payoffs")
        payoffs[profile] = state.returns()
    names = [[start.action_to_string(player, x) for x in own] for player, own in enumerate(legal)]
    return normal_form(np.moveaxis(payoffs, -1, 0), list(map(distinct_labels, names)))


def _from_quantecon_chain(chain: Any) -> MarkovChain:
    values = chain.state_values
    return MarkovChain(chain.P, None if values is None else map(as_state, values.tolist()))


def _from_deeptime(model: Any) -> MarkovChain:
    counts = model.count_model
    return MarkovChain(model.transition_matrix, None if counts is None else counts.state_symbols)


_PEERS: dict[tuple[str, str], Callable[[Any], Game | MarkovChain]] = {
    ("nashpy", "Game"): lambda game: normal_form(np.array(game.payoff_matrices)),
    ("quantecon", "NormalFormGame"): lambda game: normal_form(
        np.moveaxis(game.payoff_profile_array, -1, 0)
    ),
    ("quantecon", "MarkovChain"): _from_quantecon_chain,
    ("pygambit", "Game"): lambda game: read_nfg(game.to_nfg()),
    ("pyspiel", "Game"): _from_open_spiel,
    ("deeptime", "MarkovStateModel"): _from_deeptime,
}
