"""What `info` returns, and how it reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.formatting import (
    cut_short,
    format_count,
    format_label,
    format_number,
    format_some,
    format_table,
    paragraph,
    plural,
)
from equisel.games.dominance import has_risk_dominance
from equisel.games.game import Game
from equisel.games.lumped_game import LumpedGame
from equisel.games.potential import Witness
from equisel.games.space import GameSpace
from equisel.markov.states import State
from equisel.numerics.arrays import Floats, Ints, read_only
from equisel.optimisation.optimum import Optimum
from equisel.result import Result
from equisel.studies.results import plain_fields

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 8
_SAVED = 10_000
_WIDEST = 72
_POTENTIALS = {
    "exact": "exact",
    "weighted": "weighted",
    "ordinal": "ordinal, but neither exact nor weighted",
    "ordinal or weighted": "ordinal, and not exact; whether there is a weighted one is not known",
    "none": "none, not even an ordinal one",
    "not exact": "not exact; whether there is a weighted or an ordinal one is not known",
    "unknown": "not known; a search at random found nothing against an exact one",
}


class Listing(Sequence[State]):
    """States, those of greatest welfare first. There can be millions, so they are held packed."""

    def __init__(self, states: GameSpace, vectors: Ints, welfare: Floats) -> None:
        best_first = np.argsort(-welfare, kind="stable")
        self._states = states
        self.vectors = read_only(vectors[best_first])
        self.welfare = read_only(welfare[best_first])

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._states.decode([self.vectors[index]])[0]
        return self._states.decode(self.vectors[index]) if len(self.vectors[index]) else []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self[:] == list(other)

    def to_dict(self) -> dict[str, Any]:
        welfare = self.welfare[:_SAVED].tolist()
        return {"count": len(self), "states": self[:_SAVED], "welfare": welfare}

    def __repr__(self) -> str:
        return f"[{format_some(map(repr, self[:_SHOWN]), len(self))}]"


@dataclass(frozen=True, eq=False, repr=False)
class Info(Result):
    """The result of `info`: what the payoffs say before any rule is chosen.

    Examples
    --------
    >>> es.info(es.example("stag-hunt")).nash
    [('S', 'S'), ('H', 'H')]
    """

    game: Game
    enumerated: bool
    """If not, the equilibria are only those that a search found."""
    potential: str
    """One of exact, weighted, ordinal and none; or, if not enumerated, "not exact" or unknown.

    Where several kinds of players were counted, it may be "ordinal or weighted"."""
    witness: Witness | None
    """A closed walk that rules out an exact potential or, where there is none, an ordinal one."""
    weights: tuple[Fraction | float, ...] | None
    nash: Listing
    strict: Listing
    optima: Listing | None
    """None unless all of them are known."""
    optimum: Optimum | None = None
    """The best state and its bound, where the game was not enumerated."""
    local: Listing | None = None
    """The equilibria against allowed moves, where moves are constrained."""
    payoff_dominant: State | None = None
    risk_dominant: State | None = None
    anarchy: Fraction | float | str = "the price of anarchy is not known"
    stability: Fraction | float | str = "the price of stability is not known"
    """Each price, or the reason why there is none."""

    @property
    def price_of_anarchy(self) -> float | None:
        return None if isinstance(self.anarchy, str) else float(self.anarchy)

    @property
    def price_of_stability(self) -> float | None:
        return None if isinstance(self.stability, str) else float(self.stability)

    def __str__(self) -> str:
        parts = [self._heading(), self._potential(), self._equilibria(), self._verdicts()]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def to_dict(self) -> dict[str, Any]:
        """Each list of states is cut at 10,000, and comes with its full count."""
        size = self.game.states.size
        return {
            "title": self.game.title,
            "players": self.game.states.players,
            "states": size if size < 2**53 else format_count(size),
            "enumerated": self.enumerated,
            "potential": self.potential,
            "weights": self.weights and list(map(float, self.weights)),
            "witness": self.witness and self.witness._asdict(),
            **plain_fields(self, "nash", "strict", "local", "optima", "optimum"),
            **plain_fields(self, "payoff_dominant", "risk_dominant"),
            **plain_fields(self, "price_of_anarchy", "price_of_stability"),
        }

    def to_pandas(self) -> "pd.DataFrame":
        """The pure Nash equilibria, one a row."""
        import pandas as pd

        states = self.nash[:]
        strict = set(self.strict[:])
        optima = set(self.optima[:] if self.optima else ())
        columns = {
            "state": states,
            "welfare": self.nash.welfare,
            "strict": [state in strict for state in states],
        }
        known = {"optimal": [state in optima for state in states]} if optima else {}
        return pd.DataFrame(columns | known)

    def _heading(self) -> list[str]:
        game = self.game
        counts = sorted(set(self.game.shape))
        span = f"{counts[0]:,} to " * (len(counts) > 1) + plural(counts[-1], "action")
        players = plural(game.states.players, "player")
        states = plural(game.states.size, "state")
        lines = [f"{format_label(game.title) or 'A game'}: {players}, {span} each, {states}"]
        if isinstance(game, LumpedGame):
            lines.append("Like players are counted together, and not told apart.")
        elif game.states.is_lumped:
            actions = game.states.arrange([label for own in game.actions for label in own])
            lines.append(f"A state counts the players on {format_label(actions)}.")
        if not self.enumerated:
            lines.append("That is too many to enumerate, so some answers come from a search.")
        return lines

    def _potential(self) -> list[str]:
        lines = [f"Potential: {_POTENTIALS[self.potential]}"]
        if self.weights:
            lines[0] += ", with weights " + ", ".join(map(_format_ratio, self.weights))
        elif self.witness:
            cycle = self.witness.cycle
            gain = format_number(self.witness.gain)
            harmless = "No mover loses, and they" if self.potential == "none" else "The movers"
            lines.append(f"  {harmless} gain {gain} in all, around these {len(cycle)} moves:")
            lines += [f"    {line}" for line in self._walk(cycle)]
        return lines

    def _walk(self, cycle: tuple[State, ...]) -> list[str]:
        steps = list(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
        line = " -> ".join(map(self.game.states.format, (*cycle, cycle[0])))
        if len(line) <= 96 or self.game.states.is_lumped:
            return [line]
        moves = [
            f"player {player}: {format_label(old)} -> {format_label(new)}"
            for here, there in steps
            for player, (old, new) in enumerate(zip(here, there, strict=True))
            if old != new
        ]
        rest = [f"and {len(moves) - _SHOWN:,} more"] * (len(moves) > _SHOWN)
        return [f"from {self._format(cycle[0])}", *moves[:_SHOWN], *rest]

    def _equilibria(self) -> list[str]:
        what = "Pure Nash equilibria" + ("" if self.enumerated else " found by best replies")
        if not self.nash:
            lines = [f"{what}: none"]
        else:
            lines = [f"{what}: {len(self.nash):,}, of which {len(self.strict):,} strict"]
            shown = zip(self.nash[:_SHOWN], self.nash.welfare, strict=False)
            rows = [(self._format(state), format_number(welfare)) for state, welfare in shown]
            header, *table = format_table([("state", "welfare"), *rows]).splitlines()
            lines += [header, *(f"{line}  {self._marks(row)}" for row, line in enumerate(table))]
            if len(self.nash) > _SHOWN:
                rest = len(self.nash) - _SHOWN
                worst = format_number(self.nash.welfare[-1])
                lines.append(f"  and {rest:,} more, down to welfare {worst}")
        if self.local is not None:
            worst = (
                f", down to welfare {format_number(self.local.welfare[-1])}" if self.local else ""
            )
            lines.append(f"Equilibria against allowed moves only: {len(self.local):,}{worst}")
        return [line.rstrip() for line in lines]

    def _marks(self, row: int) -> str:
        kinds = {"strict": self.strict, "optimal": self.optima}
        marks = [
            name
            for name, states in kinds.items()
            if states and (states.vectors == self.nash.vectors[row]).all(axis=1).any()
        ]
        if self.optimum and not self.optima and self.nash.welfare[row] >= self.optimum.bound:
            marks.append("optimal")
        return ", ".join(marks)

    def _verdicts(self) -> list[str]:
        lines = []
        if self.optima:
            shown = [self._format(state) for state in self.optima[:3]]
            where = format_some(shown[: 3 if len(shown[0]) < 25 else 1], len(self.optima))
            lines.append(f"Optimum: welfare {format_number(self.optima.welfare[0])}, at {where}")
        elif self.optimum:
            lines += [paragraph(self.optimum.summary()), f"  at {self._format(self.optimum.state)}"]
        if not self.enumerated:
            return lines
        if len(self.nash) > 1:
            lines.append(f"Payoff dominant: {self._format(self.payoff_dominant)}")
        if len(self.strict) > 1 and has_risk_dominance(self.game):
            pairwise = " (pair by pair)" if len(self.strict) > 2 else ""
            lines.append(f"Risk dominant{pairwise}: {self._format(self.risk_dominant)}")
        for name, price in (("anarchy", self.anarchy), ("stability", self.stability)):
            if isinstance(price, str):
                lines.append(price[0].upper() + price[1:])
            else:
                decimal = f" = {float(price):.4g}" if "/" in _format_ratio(price) else ""
                lines.append(f"Price of {name}: {_format_ratio(price)}{decimal}")
        return lines

    def _format(self, state: State | None) -> str:
        return "none" if state is None else cut_short(self.game.states.format(state), _WIDEST)


def _format_ratio(ratio: Fraction | float) -> str:
    short = isinstance(ratio, Fraction) and len(str(ratio)) <= 12
    return str(ratio) if short else format_number(float(ratio))
