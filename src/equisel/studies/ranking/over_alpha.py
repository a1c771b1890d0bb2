"""Alpha-rank over a range of alpha: does the ranking hold?"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from equisel.errors import InputError
from equisel.formatting import (
    format_label,
    format_log,
    format_number,
    format_some,
    paragraph,
)
from equisel.games.game import Game
from equisel.games.matches import Matches, Missing
from equisel.markov.chain import Chain
from equisel.studies.ranking.alpharank import Ranking, checked_alpha, format_seat
from equisel.studies.ranking.chain import Contest
from equisel.studies.results import Series
from equisel.studies.side_by_side import in_turn

if TYPE_CHECKING:
    import pandas as pd

_STEPS = (1, 2, 5)
_SHOWN = 6


def alpharank_sweep(
    game: Game | Matches | ArrayLike | pd.DataFrame,
    alphas: Iterable[float] | None = None,
    population: int = 50,
    *,
    on: Literal["strategies", "profiles"] | None = None,
    symmetric: bool | None = None,
    missing: Missing | None = None,
) -> Rankings:
    """`alpharank` at several intensities of selection, to see whether a ranking holds.

    Parameters
    ----------
    game : Game, Matches, square array or DataFrame
    alphas : list of float, optional
        By default they run from where selection hardly acts to where the least loss counts in
        full, and end with the limit.
    population, on, symmetric, missing
        As for `alpharank`.

    Returns
    -------
    Rankings
        A ranking for each alpha, in rising order.

    Examples
    --------
    >>> rankings = es.alpharank_sweep([[0, 1], [-1, 0]], [0, 0.1, 1])
    >>> rankings.holds_from
    0.1
    """
    contest = Contest(game, population, on, symmetric, missing)
    chain = contest.chain()
    if alphas is None:
        alphas = _whole_range(chain, contest.rule.population)
    if isinstance(alphas, str) or not isinstance(alphas, Iterable):
        raise InputError(f"alphas must be a list of numbers, not {alphas!r}")
    chosen = sorted(set(map(checked_alpha, alphas)))
    if not chosen:
        raise InputError("give at least one alpha")
    return Rankings(in_turn(partial(Ranking, contest, chain), chosen, "Ranking"))


def _whole_range(chain: Chain, population: int) -> list[float]:
    costs = chain.graph.scale.value(chain.graph.costs[chain.graph.costs > 0])
    if not len(costs):
        return [1.0, math.inf]
    low = 0.1 / costs.max()
    high = 10 * (population - 1) / costs.min()
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = _STEPS if len(powers) <= 10 else _STEPS[:1]
    alphas = (float(f"{step}e{power}") for power in powers for step in steps)
    return [*(alpha for alpha in alphas if low / 2 <= alpha <= 2 * high), math.inf]


class Rankings(Series[Ranking]):
    """A sequence of rankings, by rising alpha."""

    @property
    def alphas(self) -> list[float]:
        return [ranking.alpha for ranking in self]

    @property
    def holds_from(self) -> float:
        """The least alpha tried from which on every lead of the last ranking holds."""
        for ranking, later in zip(self[-2::-1], self[::-1], strict=False):
            if not _agrees(ranking, self[-1]):
                return later.alpha
        return self[0].alpha

    def rows(self) -> list[dict[str, Any]]:
        """One for each alpha and agent."""
        return [{"alpha": ranking.alpha} | row for ranking in self for row in ranking.rows()]

    def to_dict(self) -> dict[str, Any]:
        last = self[-1]
        about = {"population": last.population, "on": last.on, "notes": list(last.notes)}
        return about | {"alphas": self.alphas, "holds_from": self.holds_from, "agents": self.rows()}

    def __str__(self) -> str:
        last = self[-1]
        parts = [f"Alpha-rank scores by alpha, population {last.population:,}, on {last.on}"]
        parts += [self._format_seat(seat) for seat in last.seats or [None]]
        notes = list(last.notes)
        if len(self) > 1:
            end = f"at alpha = {format_number(last.alpha)}"
            end = "in the limit" if last.alpha == math.inf else end
            first = format_number(self.holds_from)
            verdict = f"Every lead {end} holds at each alpha from {first} on."
            if self.holds_from == last.alpha:
                verdict = f"Some lead {end} does not yet hold at {format_number(self[-2].alpha)}."
            notes.insert(0, verdict)
        return "\n\n".join([*parts, "\n".join(map(paragraph, notes))]).rstrip()

    def _format_seat(self, seat: str | None) -> str:
        order = list(self[-1].ranks(seat))
        table = [["alpha", "first", *map(format_label, order[:_SHOWN])]]
        for ranking in self:
            rows = {row.agent: row for row in ranking.of_seat(seat)}
            leaders = [format_label(agent) for agent, row in rows.items() if row.rank == 1]
            table.append([format_number(ranking.alpha), format_some(leaders[:2], len(leaders))])
            table[-1] += [format_log(rows[agent].log_score, 3) for agent in order[:_SHOWN]]
        rest = f"\n  (the first {_SHOWN} of {len(order):,} agents)" * (len(order) > _SHOWN)
        return format_seat(seat, table) + rest


def _agrees(ranking: Ranking, last: Ranking) -> bool:
    """Whether every lead in `last` is a lead in `ranking`."""
    for seat in last.seats or [None]:
        ranks = ranking.ranks(seat)
        final = last.ranks(seat)
        # Within a tie, the agent least favoured by `last` goes first, so a lost lead shows.
        order = sorted(final, key=lambda agent: (ranks[agent], -final[agent]))
        if [final[agent] for agent in order] != list(final.values()):
            return False
    return True
