"""Stable states past listing, where the rule makes them the potential's maximisers."""

from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import TooLargeError
from equisel.formatting import cut_short, format_count, paragraph
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.markov.states import State
from equisel.markov.zero_noise.unlisted import UnlistedStability
from equisel.optimisation.maximisers import Maximisers, maximisers
from equisel.optimisation.optimum import MORE_PATIENCE, WIDEST_STATE
from equisel.optimisation.reach import Reach, reach
from equisel.process.played_chain import ChainRule, PlayedChain

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 4


def selects_maximisers(game: Game, rule: ChainRule, start: State = None) -> bool:
    """Whether the stable states are the potential's maximisers among those that `start` can reach.

    With no start, every state must be able to reach every other. The answer takes no search, so
    one result of `maximisers` can serve several rules.
    """
    moves = _reversible_moves(game, start)
    return moves is not None and rule.selects_maximisers(moves.is_free) and game.knows_potential()


def _reversible_moves(game: Game, start: State) -> Reach | None:
    vector = np.zeros(len(game.shape), np.int32) if start is None else game.states.encode(start)
    moves = reach(game, vector)
    return moves if moves.is_symmetric and (start is not None or moves.allowed is None) else None


def stable_maximisers(game: Game, rule: ChainRule, start: State = None) -> Maximisers | None:
    """The stochastically stable states from `start`, or None unless `selects_maximisers`."""
    return maximisers(game, "potential", start) if selects_maximisers(game, rule, start) else None


def past_listing(chain: PlayedChain, refusal: TooLargeError) -> "StableMaximisers":
    """The stable states from the game's own start, or else the reason why listing was refused."""
    game = chain.game
    if (found := stable_maximisers(game, chain.rule, game.start)) is not None:
        return StableMaximisers(chain, found)
    if _reversible_moves(game, game.start) and game.knows_potential():
        raise TooLargeError(
            f"{refusal}. No listing is needed under a rule whose stable states are those of "
            "greatest potential: here metropolis is one, and this rule is not known to be"
        ) from None
    raise refusal


class StableMaximisers(UnlistedStability):
    """The stable states of a chain too large to list.

    Attributes
    ----------
    stable : list
        All of them up to 1,000, and fewer with many thousands of players.
    count : int
        Their number if `is_counted`, and otherwise a number that they reach at least.
    is_counted : bool
    proved : bool
        If not, `stable` holds only the states of greatest potential that a search found.
    optimum : Optimum
        The greatest potential, and its bound.
    """

    def __init__(self, chain: Chain, found: Maximisers) -> None:
        self.chain = chain
        self._stable = found.states
        self.count = found.count
        self.is_counted = found.is_counted
        self.optimum = found.optimum
        self.proved = found.optimum.proved

    @property
    def stable(self) -> list[State]:
        return self._stable

    @property
    def decided(self) -> bool:
        return self.proved and self.is_counted

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each of `stable`."""
        import pandas as pd

        return pd.DataFrame({"state": self.stable, "proved": self.proved})

    def to_dict(self) -> dict[str, Any]:
        return {
            "stable": self.stable,
            "count": self.count if self.count < 2**53 else format_count(self.count),
            "is_counted": self.is_counted,
            "proved": self.proved,
            "optimum": self.optimum.to_dict(),
        }

    def __str__(self) -> str:
        number = "at least " * (not self.is_counted) + format_count(self.count)
        heading = f"Stochastically stable: {number} state{'s' * (self.count > 1)}"
        advice = ""
        if not self.proved:
            heading = "The stochastically stable states are not known. The best found"
            advice = f" {MORE_PATIENCE} settle it."
        elif not self.is_counted:
            advice = " Whether more states tie with these is not known."
        as_text = self.chain.states.format
        shown = self.stable[: _SHOWN if self.proved else 1]
        lines = [
            f"{heading}:",
            *(f"  {cut_short(as_text(state), WIDEST_STATE)}" for state in shown),
        ]
        if self.proved and self.count > len(shown):
            lines.append(f"  and {format_count(self.count - len(shown))} more")
        reason = (
            "The chain is too large to list, but under this rule its stable states are those of "
            f"greatest potential. {self.optimum.summary()}{advice}"
        )
        return "\n".join([*lines, "", paragraph(reason)])
