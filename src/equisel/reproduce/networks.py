"""The talk's network formation game."""

from functools import partial
from itertools import combinations
from typing import Any

import networkx as nx

import equisel as es
from equisel.reproduce.claims import Claim, Exhibit, Topic, always, shown


def topic() -> Topic:
    game: Any = es.games.network_formation(4, link_cost=0.5, shift=1)
    links = {state: game.links(state) for state in game.states}
    critical = [
        state
        for state, own in links.items()
        if _connects(own) and not any(map(_connects, combinations(own, len(own) - 1)))
    ]
    wheels = [state for state in critical if len(links[state]) == len(game.shape)]
    where = "Network formation"
    selection = es.foresight.dominance(game)
    claims = (
        always(
            "Nash networks",
            where,
            "A network is Nash just if it is connected and has no link to spare",
            game.nash_mask() == game.states.mask(critical),
            "networks",
            detail=f"Of them, {len(game.nash())} are Nash.",
        ),
        Claim(
            "efficient",
            where,
            "The wheels are the only efficient networks",
            True,
            game.optima() == wheels,
            f"There are {len(wheels)} wheels.",
        ),
        Claim(
            "wheel",
            where,
            "The wheels are foresight dominant",
            True,
            sorted(selection.dominant) == sorted(wheels),
            f"They alone are stable for gamma in ({shown(list(selection.window or ()))}). Of the "
            f"equilibria, {len(game.nash(strict=True))} are strict; the threshold of any other is "
            "only formal.",
        ),
    )
    worst = min(game.nash(), key=game.welfare)
    exhibits = (
        Exhibit("A wheel.", partial(game.plot, state=wheels[0])),
        Exhibit("A Nash network of least welfare.", partial(game.plot, state=worst)),
    )
    return Topic(where, "Four players pay 1/2 for each link, and get 1 on top.", claims, exhibits)


def _connects(links: Any, players: int = 4) -> bool:
    graph = nx.DiGraph(list(links))
    return len(graph) == players and nx.is_strongly_connected(graph)
