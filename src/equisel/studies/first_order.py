"""The first-order analysis: how fast free moves alone lead to a Nash equilibrium.

This is section VI-A of Jaleel and Shamma, "Path to Stochastic Stability", at zero noise and with
lengths counted in moves.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError
from equisel.formatting import (
    format_label,
    format_log,
    format_number,
    format_table,
    paragraph,
    plural,
)
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.finite_noise.passage import hitting_time
from equisel.markov.states import State
from equisel.markov.values import StateValues
from equisel.markov.zero_noise.free_paths import FreePaths, free_paths
from equisel.numerics.logs import exp_or_inf
from equisel.result import Result
from equisel.rules.game_chain import chain
from equisel.rules.log_linear import LogLinear
from equisel.rules.metropolis import Metropolis
from equisel.rules.names import Rules, parse_rules, place_of
from equisel.rules.rule import Rule
from equisel.studies.results import plain_fields
from equisel.studies.setting import starting_at
from equisel.studies.side_by_side import side_by_side

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Approach:
    """One rule's way to the Nash equilibria, without noise."""

    rule: Rule
    shortest: StateValues
    """The fewest free moves from each state."""
    longest: StateValues
    """The most; infinite where free moves can loop, or stop short of an equilibrium."""
    times: StateValues
    """The exact mean steps from each state."""
    time: float
    """The same from the start."""
    k0: float
    """The largest of `shortest`."""
    gamma: float
    """The least prefactor of any move."""

    @property
    def log_bound(self) -> float:
        if self.k0 in (0, math.inf):
            return math.inf if self.k0 else -math.inf
        return math.log(self.k0) - self.k0 * math.log(self.gamma)

    @property
    def bound(self) -> float:
        """Theorem 6.1: from any start, the mean time is at most ``k0 / gamma**k0``."""
        return exp_or_inf(self.log_bound)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule.name,
            "time": self.time,
            "worst_time": float(np.max(self.times)),
            "k0": self.k0,
            "longest": float(np.max(self.longest)),
            **plain_fields(self, "gamma", "bound", "log_bound"),
        }


@dataclass(frozen=True, eq=False, repr=False)
class FirstOrder(Result):
    """`result[rule]` is that rule's `Approach`; a rule's name or position serves as well.

    Examples
    --------
    >>> round(es.first_order(es.example("three-sensors"))["metropolis"].bound)
    72
    """

    approaches: tuple[Approach, ...]
    start: str
    """The start, in words."""
    fewest_actions: int
    ratio: float | None
    """The right side of Eq. 31, or None where its terms are undefined."""
    undefined: str
    """Why they are undefined, if they are."""

    @property
    def condition(self) -> bool | None:
        """Whether Theorem 6.2 shows log-linear to be faster than Metropolis from every start."""
        return None if self.ratio is None else self.fewest_actions > self.ratio

    def __getitem__(self, rule: Rule | str | int) -> Approach:
        return self.approaches[place_of(rule, [approach.rule for approach in self.approaches])]

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([approach.to_dict() for approach in self.approaches]).set_index("rule")

    def to_dict(self) -> dict[str, Any]:
        return {
            "unit": "steps",
            "start": self.start,
            "rules": [approach.to_dict() for approach in self.approaches],
            **plain_fields(self, "fewest_actions", "ratio", "condition"),
            "undefined": self.undefined or None,
        }

    def __str__(self) -> str:
        columns = [approach.to_dict() for approach in self.approaches]
        captions = {
            "time": f"mean steps from {self.start}",
            "worst_time": "mean steps from the worst start",
            "log_bound": "bound on those (Theorem 6.1)",
            "k0": "moves needed, at most",
            "longest": "moves possible, at most",
        }
        rows = [["", *(format_label(column["rule"]) for column in columns)]]
        for key, caption in captions.items():
            as_text = format_log if key == "log_bound" else format_number
            rows.append([caption, *(as_text(column[key]) for column in columns)])
        verdict = paragraph(self._verdict())
        return f"To a Nash equilibrium, without noise:\n{format_table(rows)}\n{verdict}"

    def _verdict(self) -> str:
        if self.ratio is None:
            return f"The terms of Theorem 6.2 are undefined: {self.undefined}."
        facts = (
            f"its ratio is {format_number(self.ratio)}, and every player has at least "
            f"{plural(self.fewest_actions, 'action')}"
        )
        if self.condition:
            return f"Theorem 6.2 shows log-linear to be faster from every start: {facts}."
        return f"Theorem 6.2 does not say which rule is faster: {facts}."


def first_order(game: Game, rules: Rules = None, start: State = None) -> FirstOrder:
    """Paths and exact times to the Nash equilibria at zero noise, with Theorems 6.1 and 6.2.

    Parameters
    ----------
    game : Game
    rules : rule, name, or list of them, optional
        Log-linear and Metropolis by default.
    start : state or "random", optional
        The game's own start by default, or else random.

    Returns
    -------
    FirstOrder

    References
    ----------
    H. Jaleel and J. S. Shamma, "Path to Stochastic Stability", section VI-A.

    Examples
    --------
    >>> result = es.first_order(es.example("three-sensors"))
    >>> [round(approach.time, 6) for approach in result.approaches]
    [3.5, 7.0]
    """
    game = starting_at(game, start)
    chains = {rule: chain(game, rule) for rule in parse_rules(rules)}
    nash = game.nash_mask()
    if not nash.any():
        raise InputError("the game has no pure Nash equilibrium, so there is no time to reach one")
    found = side_by_side(
        lambda rule: _approach(rule, chains[rule], nash, game.start),
        list(chains),
        chains.values(),
        "Following free moves",
    )
    approaches = tuple(approach for approach, _ in found)
    paths = {approach.rule: free for approach, free in found}
    undefined = _why_undefined(game, chains)
    ratio = None if undefined else _ratio(paths[LogLinear()], paths[Metropolis()])
    words = "a random start" if game.start is None else game.states.format(game.start)
    return FirstOrder(approaches, words, min(game.shape), ratio, undefined)


def _approach(rule: Rule, played: Chain, nash: Any, start: Any) -> tuple[Approach, FreePaths]:
    paths = free_paths(played.graph, played.states.mask(nash))
    times = hitting_time(played.at(T=0), nash)
    approach = Approach(
        rule,
        StateValues(played.states, values=paths.shortest, name="shortest free path", unit="moves"),
        StateValues(played.states, values=paths.longest, name="longest free path", unit="moves"),
        times,
        time=math.exp(times.log_mean(start)),
        k0=float(paths.shortest.max()),
        gamma=math.exp(played.log_factors(0.0)[0].min(initial=0)),
    )
    return approach, paths


def _why_undefined(game: Game, chains: dict[Rule, Chain]) -> str:
    if LogLinear() not in chains or Metropolis() not in chains:
        return "it compares log-linear with Metropolis"
    if game.states.is_lumped or game.is_constrained:
        return "it is about single players who may take any action"
    if not game.has_potential():
        return "the game has no exact potential"
    # Metropolis makes one direction of each move free, and both only at a tie.
    costs = chains[Metropolis()].graph.costs
    if 2 * np.count_nonzero(costs) < len(costs):
        return "some neighbouring profiles tie"
    return ""


def _ratio(logit: FreePaths, metropolis: FreePaths) -> float:
    """With no ties a best reply is unique, so the paper's Z_max is 1."""
    away = metropolis.shortest > 0
    above = logit.longest[away] * metropolis.most_options[away]
    below = metropolis.shortest[away] * logit.fewest_options[away]
    return float((above / below).max(initial=0))
