"""Alpha-rank: agents ranked by the share of time that they hold a population."""

from __future__ import annotations

import math
from collections.abc import Hashable
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from equisel.errors import InputError
from equisel.formatting import (
    format_label,
    format_log,
    format_number,
    format_some,
    format_table,
    paragraph,
    plural,
)
from equisel.games.game import Game
from equisel.games.matches import Matches, Missing
from equisel.markov.chain import Chain
from equisel.markov.values import StateValues
from equisel.studies.ranking.chain import Contest, law_at
from equisel.studies.ranking.intervals import Bootstrap, with_intervals
from equisel.studies.ranking.standings import Standing, standings
from equisel.validation import Seed, seed_of, whole_number

if TYPE_CHECKING:
    import pandas as pd

_AGENTS_SHOWN = 20
_PROFILES_SHOWN = 5


def alpharank(
    game: Game | Matches | ArrayLike | pd.DataFrame,
    alpha: float = math.inf,
    population: int = 50,
    *,
    on: Literal["strategies", "profiles"] | None = None,
    symmetric: bool | None = None,
    missing: Missing | None = None,
    bootstrap: int = 0,
    confidence: float = 0.95,
    seed: Seed = None,
) -> Ranking:
    """Rank the agents of a game, or of match results, by alpha-rank.

    Parameters
    ----------
    game : Game, Matches, square array or DataFrame
        A DataFrame is a square table of scores or a log of matches, as `convert` reads it.
    alpha : float
        The intensity of selection, from 0 to ``math.inf``, which is the true limit.
    population : int
        The size of each evolving population.
    on : {"strategies", "profiles"}, optional
        The states of the chain. The default is "strategies" for a game made by `games.symmetric`,
        a square table or two pooled seats, and else "profiles", whatever the payoffs.
    symmetric : bool, optional
        Whether the seats are interchangeable, so that their results are pooled. See `Matches`.
    missing : {"drop", "model"}, optional
        Where some pairings were never played, keep the largest complete set of agents that is
        found, or fill the gaps from a fitted model. By default such results are refused.
    bootstrap : int
        With match results, the number of resamples from which to give intervals.
    confidence : float
        The level of those intervals.
    seed : int or Generator, optional
        For the resamples.

    Returns
    -------
    Ranking
        Its `ranks()` and `scores()` are by agent, and its `notes` say what was done.

    Examples
    --------
    >>> matches = es.Matches([("x", "y"), ("y", "z")], [(3, 1), (2, 1)])
    >>> es.alpharank(matches, missing="model").ranks()
    {'x': 1, 'y': 2, 'z': 3}

    References
    ----------
    Omidshafiei and others, "Alpha-Rank: Multi-Agent Evaluation by Evolution", arXiv:1903.01373.
    """
    alpha = checked_alpha(alpha)
    contest = Contest(game, population, on, symmetric, missing)
    settings = None
    if whole_number(bootstrap, "bootstrap, a number of resamples,"):
        settings = _bootstrap(contest, int(bootstrap), confidence, seed)
    return Ranking(contest, contest.chain(), alpha, settings)


def checked_alpha(alpha: object) -> float:
    if not (isinstance(alpha, Real) and float(alpha) >= 0):
        raise InputError(f"alpha must be a number from 0 to infinity, not {alpha!r:.60}")
    return float(alpha)


def _bootstrap(contest: Contest, resamples: int, confidence: float, seed: Seed) -> Bootstrap:
    if not (isinstance(confidence, Real) and 0 < confidence < 1):
        raise InputError(f"confidence must lie between 0 and 1, not {confidence!r}")
    matches = contest.subject if isinstance(contest.subject, Matches) else None
    if matches is not None and matches.is_modelled:
        raise InputError(
            "no resample shows how wrong a model is about pairings that were never played; "
            "for intervals, use missing=drop"
        )
    if matches is None or matches.repeats(self_play=contest.on == "profiles").max(initial=0) < 2:
        raise InputError(
            "a bootstrap needs match results with repeats, one row for each match: "
            "a table of means does not show how noisy they are"
        )
    if matches.is_constant:
        raise InputError(
            "every agent got the same payoff in every match, so these results do not show "
            "how far a payoff can vary, and a bootstrap needs that"
        )
    fewest = int(2 / (1 - confidence))
    whole_number(resamples, f"for {confidence:.4g} confidence, bootstrap", fewest)
    return Bootstrap(resamples, float(confidence), seed_of(seed))


class Ranking(StateValues):
    """`r[x]` is the mass of a state, as `stationary` gives it, and `standings` are by agent."""

    def __init__(
        self, contest: Contest, chain: Chain, alpha: float, bootstrap: Bootstrap | None = None
    ) -> None:
        law = law_at(chain, alpha, contest.rule.population)
        super().__init__(chain.states, logs=law.logs, name="mass", method=law.method)
        self.alpha = alpha
        self.population = contest.rule.population
        self.on = contest.on
        self.seats = tuple(contest.seats)
        self.bootstrap = bootstrap
        found = standings(contest, chain.states, law)
        if bootstrap is not None:
            found = with_intervals(found, contest, alpha, bootstrap)
        place = {seat: place for place, seat in enumerate(self.seats or [None])}
        self.standings = tuple(sorted(found, key=lambda row: (place[row.seat], row.rank)))
        self.notes = tuple(_notes(contest, chain, bootstrap))

    def ranks(self, seat: str | int | None = None) -> dict[Hashable, int]:
        """{agent: rank}, best first. Where seats differ, name one or give its number."""
        return {row.agent: row.rank for row in self.of_seat(seat)}

    def scores(self, seat: str | int | None = None) -> dict[Hashable, float]:
        """{agent: share of time}, best first."""
        return {row.agent: row.score for row in self.of_seat(seat)}

    def of_seat(self, seat: str | int | None = None) -> list[Standing]:
        if not self.seats:
            return list(self.standings)
        if isinstance(seat, Integral) and int(seat) in range(len(self.seats)):
            seat = self.seats[int(seat)]
        if seat not in self.seats:
            known = format_some(map(repr, self.seats[:6]), len(self.seats))
            raise InputError(f"each seat has its own ranking: give one of {known}, or its number")
        return [row for row in self.standings if row.seat == seat]

    def rows(self) -> list[dict[str, Any]]:
        """The standings as plain dicts, without the fields that do not apply."""
        return [
            {name: value for name, value in vars(row).items() if value is not None}
            for row in self.standings
        ]

    def agents(self) -> pd.DataFrame:
        """The standings as a table. `to_pandas` is by state."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def to_dict(self) -> dict[str, Any]:
        return {
            "alpha": self.alpha,
            "population": self.population,
            "on": self.on,
            "bootstrap": self.bootstrap and self.bootstrap._asdict(),
            "notes": list(self.notes),
            "agents": self.rows(),
        } | super().to_dict()

    def __str__(self) -> str:
        where = f"at alpha = {format_number(self.alpha)}"
        where = "in the limit of large alpha" if self.alpha == math.inf else where
        parts = [f"Alpha-rank {where}, population {self.population:,}, on {self.on}"]
        parts += [self._format_seat(seat) for seat in self.seats or [None]]
        if self.on == "profiles":
            parts.append(self._format_profiles())
        notes = ["A score is the long-run share of time in which an agent is played."]
        if any(row.height for row in self.standings):
            notes.append("A score vanishes like exp(-alpha * height), so a lower height is better.")
        return "\n\n".join([*parts, "\n".join(map(paragraph, [*notes, *self.notes]))])

    def _format_seat(self, seat: str | None) -> str:
        found = self.of_seat(seat)
        with_heights = any(row.height for row in self.standings)
        table = [["rank", "agent", "score", *["height"] * with_heights]]
        if self.bootstrap:
            table[0] += [f"{100 * self.bootstrap.confidence:.4g}% interval", "ranks", "first"]
        for row in found[:_AGENTS_SHOWN]:
            table.append([str(row.rank), format_label(row.agent), format_log(row.log_score, 4)])
            table[-1] += [format_number(row.height or 0, 4)] * with_heights + _format_intervals(row)
        hidden = len(found) - _AGENTS_SHOWN
        return format_seat(seat, table) + f"\n  and {plural(hidden, 'more agent')}" * (hidden > 0)

    def _format_profiles(self) -> str:
        logs = np.asarray(self.log)
        played = int((logs > -np.inf).sum())
        top = np.argsort(-logs.round(9), kind="stable")[: min(played, _PROFILES_SHOWN)]
        labels = map(self.states.format, self.states.take(top))
        rows = [(label, format_log(log, 4)) for label, log in zip(labels, logs[top], strict=True)]
        return f"Most played, of {plural(played, 'profile')} with any mass\n{format_table(rows)}"


def format_seat(seat: str | None, table: list[list[str]]) -> str:
    return ("" if seat is None else f"{format_label(seat)}\n") + format_table(table, left=2)


def _format_intervals(row: Standing) -> list[str]:
    if row.score_low is None or row.score_high is None:
        return []
    ranks = " to ".join(map(str, dict.fromkeys([row.rank_best, row.rank_worst])))
    return [f"{row.score_low:.3f} to {row.score_high:.3f}", ranks, f"{row.first:.0%}"]


def _notes(contest: Contest, chain: Chain, bootstrap: Bootstrap | None) -> list[str]:
    notes: list[str] = []
    subject = contest.subject
    if isinstance(subject, Matches):
        seats = "pooled; symmetric=False (--asymmetric) keeps them apart"
        seats = seats if subject.symmetric else "kept apart"
        notes.append(f"From {plural(len(subject), 'match', 'matches')}, with the seats {seats}.")
        notes += subject.notes
    alike = all(set(pool) == set(contest.agents[0]) for pool in contest.agents)
    if isinstance(subject, Matches) and alike and len(contest.seats) == 2:
        notes.append("If the seats differ only by noise, symmetric=True (--symmetric) pools them.")
    if contest.symmetric_pair:
        one = contest.on == "strategies"
        other = "profiles" if one else "strategies"
        this, that = ("one population", "two") if one else ("two populations", "one")
        notes.append(f"This chain has {this}; on='{other}' (--on {other}) has {that}.")
        if one and chain.states.size > 1 and not chain.graph.costs.any():
            notes.append("No agent outscores another when they meet, so this chain ties them all.")
    if bootstrap is not None:
        notes.append(
            f"Intervals are estimates from {plural(bootstrap.resamples, 'resample')} "
            f"(seed {bootstrap.seed}); 'first' is the share of them in which the agent led."
        )
    return notes
