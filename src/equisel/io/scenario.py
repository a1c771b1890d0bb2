"""A game or a chain, with the rules and settings to study it under."""

import tomllib
from dataclasses import dataclass
from typing import Any

from equisel import games
from equisel.markov.chain import Chain


@dataclass(frozen=True)
class Scenario:
    subject: Any
    """A Game, a Chain or a MarkovChain. A game carries the title and the start too."""
    title: str = ""
    description: str = ""
    rules: tuple[str, ...] = ()
    temperature: float | None = None
    horizon: float | None = None
    start: Any = None


def read_scenario(text: str) -> Scenario:
    document = tomllib.loads(text)
    title, start = document.get("title", ""), document.get("start")
    if "chain" in document:
        import networkx as nx

        table = document["chain"]
        subject = Chain.from_landscape(table["energy"], nx.Graph(map(tuple, table["edges"])))
    else:
        table = document["game"]
        build = getattr(games, table.pop("kind").replace("-", "_"))
        first = [table.pop("payoffs")] if "payoffs" in table else []
        subject = build(*first, **table).named(title, start)
        start = subject.start
    return Scenario(subject, title, document.get("description", ""), start=start)
