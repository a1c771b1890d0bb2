"""What all learning rules share."""

import re
from collections.abc import Hashable
from dataclasses import MISSING, dataclass, fields
from typing import ClassVar

from numpy.typing import ArrayLike

from equisel.errors import InputError
from equisel.games.game import Game
from equisel.markov.chain import Chain
from equisel.numerics.arrays import Floats
from equisel.numerics.ticks import Scale
from equisel.process.choice import Choice
from equisel.process.dynamics import Dynamics
from equisel.rules.agents import Actions, Agent, Seat, choice_law, read_payoffs
from equisel.validation import Seed, temperature_of


class NoChainError(InputError):
    """This game and rule have no exact analysis. Studies simulate them instead."""


@dataclass(frozen=True)
class Rule:
    """The base of all rules. A subclass is a frozen dataclass of its settings.

    It gives `dynamics`, and can then be simulated, compared and tuned. If it gives `chain` too, it
    is solved exactly. `RevisionRule` and `ImitationRule` derive both from one law.

    Attributes
    ----------
    counts_mistakes : bool
        Whether a cost is a number of mistakes, rather than payoff forgone.
    has_temperature : bool
        False for a rule that takes no T.

    Examples
    --------
    >>> es.rules.BestReply(revision="all").name
    'best-reply:revision=all'
    """

    counts_mistakes: ClassVar[bool] = False
    has_temperature: ClassVar[bool] = True

    def dynamics(self, game: Game) -> Dynamics:
        """A new run on a game.

        Parameters
        ----------
        game : Game
            One that makes no sense for the rule raises `InputError`.

        Returns
        -------
        Dynamics
        """
        raise NotImplementedError

    def chain(self, game: Game) -> Chain:
        """The rule's Markov chain on a game, which `es.chain` calls for.

        Parameters
        ----------
        game : Game

        Returns
        -------
        Chain
            On ``game.states``, or on full states that are read by profile.
        """
        raise NoChainError(
            f"{self.name} has no finite chain, so it has no exact analysis; simulate it"
        )

    def agent(
        self,
        actions: Actions,
        T: float | None = None,
        *,
        eps: float | None = None,
        start: Hashable = None,
        seed: Seed = None,
    ) -> Agent:
        """One player under this rule, for a simulator or a robot of your own to call.

        Agents follow the law of `simulate`. Where one player revises at a time, draw it and call
        only that agent; otherwise call all of them with the payoffs of the same profile.

        Parameters
        ----------
        actions : int or list
            Their number, or their labels.
        T, eps : float
            The noise, as one or the other.
        start : action, optional
            Uniformly random by default.
        seed : int or numpy.random.Generator, optional
            Give each agent a number of its own, or all of them one generator.

        Returns
        -------
        Agent

        Examples
        --------
        >>> agent = es.rules.Metropolis().agent(2, T=0, start=1)
        >>> agent.step([0, 5])
        1
        """
        if not self.has_temperature and (T, eps) != (None, None):
            raise InputError(f"{self.family()} takes no temperature; leave T out")
        temperature = temperature_of(T, eps) if self.has_temperature else None
        return self.new_agent(Seat(actions, temperature, start, seed))

    def probabilities(
        self,
        payoffs: ArrayLike,
        current: int,
        T: float | None = None,
        *,
        eps: float | None = None,
        widest: int | None = None,
    ) -> Floats:
        """One reviser's law over its actions, for use in another program.

        Parameters
        ----------
        payoffs : list of float
            What each action that it may take would pay, with the others staying as they are.
        current : int
            The place of its present action among them.
        T, eps : float
            The noise, as one or the other.
        widest : int, optional
            Where moves are constrained, the most actions that it ever has to choose from. Rules
            that try one action propose each with probability ``1 / widest``.

        Returns
        -------
        array
            The chance of each action, given that this player revises.

        Examples
        --------
        >>> es.rules.Metropolis().probabilities([3, 1, 0], current=1, T=0).round(3).tolist()
        [0.333, 0.667, 0.0]
        """
        temperature = temperature_of(T, eps)
        return choice_law(self.own_choice(), read_payoffs(payoffs), current, temperature, widest)

    def own_choice(self) -> Choice:
        """How a reviser chooses, if its own payoffs now are all that it weighs."""
        has_agent = type(self).new_agent is not Rule.new_agent
        raise InputError(
            f"under {self.family()}, what a player's actions would pay now does not decide its next"
            + "; use `agent`, which keeps what the player remembers" * has_agent
        )

    def new_agent(self, seat: Seat) -> Agent:
        """`agent`, from its checked arguments. A rule that has agents overrides this."""
        raise InputError(
            f"{self.family()} has no agent, since its players need more than their own payoffs now"
        )

    def remark(self, game: Game, temperature: float | None = None) -> str:
        """What a reader of any result should also be told, if anything."""
        return ""

    def is_anonymous(self) -> bool:
        """Whether it goes by gains alone and treats players alike, so that they can be counted."""
        return False

    def selects_maximisers(self, is_free: bool) -> bool:
        """Whether the stable states of an exact potential game are the potential's maximisers.

        Every move can be undone. `is_free` is whether a player can also take, in one step, any
        action that it could ever reach. A subclass that chooses otherwise must not inherit a yes.
        """
        return False

    def cost_scale(self, payoff_scale: Scale) -> Scale:
        """What a tick of cost is worth, given what a tick of payoff is."""
        return Scale() if self.counts_mistakes else payoff_scale

    @classmethod
    def family(cls) -> str:
        """The name without its settings, such as ``best-reply``."""
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", cls.__name__).lower()

    @property
    def name(self) -> str:
        """The rule as the command line spells it, such as ``best-reply:revision=all``."""
        settings = [
            f"{field.name}={_format(getattr(self, field.name))}"
            for field in fields(self)
            if field.default is MISSING or getattr(self, field.name) != field.default
        ]
        return self.family() + (":" if settings else "") + ",".join(settings)


def _format(setting: object) -> str:
    return "/".join(map(str, setting)) if isinstance(setting, tuple) else str(setting)
