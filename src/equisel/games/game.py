"""A game, and what follows from its payoffs alone."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.formatting import format_label, plural
from equisel.games.deviations import DeviationTable
from equisel.games.equilibria import equilibrium_mask, improve
from equisel.games.four_cycles import sample_witness
from equisel.games.many_actions import MANY_ACTIONS
from equisel.games.play import Play
from equisel.games.potential import NoPotentialError, Witness, find_potential
from equisel.games.prices import price_of
from equisel.games.scores import score_state, score_states
from equisel.games.space import GameSpace
from equisel.games.structure import Objective, Structure
from equisel.games.users_class import KeepsItsData
from equisel.markov.states import State
from equisel.numerics.arrays import Bools, Floats, Ints, Longs, read_only
from equisel.numerics.limits import MOST_STATES, require_memory
from equisel.numerics.ticks import UNSETTLED, Scale, settle
from equisel.result import Drawable

_QUICK_SECONDS = 0.05
# Past this many states of counts, the methods that list nothing answer sooner.
_MOST_COUNTS = 2**22


@dataclass(frozen=True, eq=False, repr=False)
class Game(KeepsItsData, Drawable):
    """A game: its states, and what each player gets in them.

    Make one with `es.games` or `es.load`. A family of your own is a subclass that gives `play`.

    Parameters
    ----------
    states : Profiles
    scale : Scale, optional
        What a tick of payoff is worth. By default payoffs are plain floats.
    title : str, optional
    start : state, optional
        Where play starts unless a start is given. None is uniformly at random.

    Examples
    --------
    >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
    >>> hunt.shape, hunt.nash()
    ((2, 2), [(0, 0), (1, 1)])
    """

    states: GameSpace
    _: KW_ONLY
    scale: Scale = UNSETTLED
    title: str = ""
    start: State = None

    def play(self) -> Play:
        """A new run. Write its `state` and call its `reset` before anything else."""
        raise NotImplementedError

    def blank(self) -> tuple[Ints, Ints]:
        """The first two fields of a new `Play`: its state and its shape."""
        return np.zeros(len(self.shape), dtype=np.int32), self._shape

    def unconstrained(self) -> "Game":
        """The same game with every move allowed."""
        return self

    def settled(self) -> "Game":
        """The same game as exact analysis reads it: tabulated, if that is what settles its ties."""
        return self

    def player_kinds(self) -> Longs | None:
        """A number for each player, shared by those whose swapping changes no gain or welfare."""
        return self.play().interchangeable()

    @cached_property
    def lumped(self) -> "Game | None":
        """The same game with like players counted; None if none are alike, or moves are bound."""
        from equisel.games.lumped_game import lump

        return lump(self)

    def listable(self) -> "Game":
        """Itself or, if only its counts are few enough to list, the lumped game."""
        lumped = self.lumped if self.states.size > MOST_STATES else None
        return lumped if lumped is not None and lumped.states.size <= _MOST_COUNTS else self

    def payoff_seconds(self) -> float:
        """About how long one `Play.payoff` takes on a typical core. Budgets count work with it."""
        return 2e-8

    def welfare_seconds(self) -> float:
        """About how long one `Play.welfare` takes on a typical core."""
        return self.payoff_seconds() * (len(self.shape) if self.play().sums_payoffs() else 1)

    def structure(self, of: Objective) -> Structure | None:
        """The welfare or the potential as a sum of local terms, or None if it declares none."""
        return None

    def tick_range(self, of: Objective) -> tuple[float, float]:
        """Bounds in ticks on the welfare or the potential, found with no search."""
        structure = self.structure(of)
        return (-math.inf, math.inf) if structure is None else structure.extremes()

    def own_maximisers(self, of: Objective) -> tuple[Ints, bool] | None:
        """The vectors of maximisers that the family can find itself, and whether those are all."""
        return None

    def listing_seconds(self) -> float:
        """About how long it takes to score every state; inf past the limit on listing."""
        if self.states.size > MOST_STATES:
            return math.inf
        return self.states.size * len(self.shape) * self.payoff_seconds()

    def welfare_range(self) -> tuple[float, float]:
        """Proved bounds on every state's welfare: exact in a small game, infinite if unknown.

        Returns
        -------
        low, high : float

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.welfare_range()
        (3.0, 8.0)
        """
        if self.listing_seconds() <= _QUICK_SECONDS:
            welfares = self.welfares()
            return float(welfares.min()), float(welfares.max())
        low, high = self.tick_range("welfare")
        scale = self.welfare_scale
        slack = scale.tolerance * self.states.players
        return scale.value(low - slack) + 0.0, scale.value(high + slack) + 0.0

    def named(self, title: str, start: State = None) -> Self:
        """The same game with a title and a start of its own.

        Parameters
        ----------
        title : str
        start : state, optional
            None is uniformly at random.

        Returns
        -------
        Game

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.named("Stag hunt", (1, 1))
        <Stag hunt: 2 players, 4 states>
        """
        if start is not None:
            start = self.states.decode([self.states.encode(start)])[0]
        return replace(self, title=title, start=start)

    def with_welfare(self, objective: "Game | Callable[[Longs], float]") -> "Game":
        """The same game, judged by an objective apart from its players' payoffs.

        Parameters
        ----------
        objective : function or Game
            A function of the profile, as an array of action indices (in a population, of counts).
            Or a game on the same states, whose welfare is taken.

        Returns
        -------
        Game
            With the same payoffs, potential, moves and equilibria.

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]], actions=["Stag", "Hare"])
        >>> hunt.with_welfare(lambda profile: profile.sum()).optima()
        [('Hare', 'Hare')]
        """
        from equisel.games.objective_game import with_objective

        return with_objective(self, objective)

    def player_names(self) -> list[Hashable]:
        """The nodes, if the game is played on a graph; and else an empty list."""
        return []

    def frozen(self, actions: Mapping[int, Hashable]) -> "Game":
        """The same game, with some players stuck at one action, as failed agents are.

        Parameters
        ----------
        actions : mapping
            ``{player: action}``.

        Returns
        -------
        Game
            In it those players have no other action, so its optimum and its equilibria allow for
            them. They are still drawn to revise, which wastes the step.

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]], actions=["Stag", "Hare"])
        >>> hunt.frozen({0: "Stag"}).nash()
        [('Stag', 'Stag')]
        """
        from equisel.games.frozen import freeze

        return freeze(self, actions)

    @property
    def welfare_scale(self) -> Scale:
        """What a tick of welfare is worth. It differs from `scale` after `with_welfare`."""
        return self.scale

    def scale_of(self, of: Objective) -> Scale:
        """The scale of `structure(of)` and `tick_range(of)`."""
        return self.welfare_scale if of == "welfare" else self.scale

    @property
    def shape(self) -> tuple[int, ...]:
        """Each mover's number of actions."""
        return self.states.shape

    @property
    def actions(self) -> list[list[Any]]:
        """The labels of the actions of each player, or of each population."""
        return [list(labels) for labels in self.states.labels]

    @property
    def is_constrained(self) -> bool:
        """Whether some move is not allowed."""
        return self.unconstrained() is not self

    def allowed(self, player: int, action: Any) -> list[Any]:
        """The actions that the player may take after `action`, which is among them.

        Parameters
        ----------
        player : int
        action : label

        Returns
        -------
        list of labels

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.allowed(0, 1)
        [0, 1]
        """
        player = self.states.player(player)
        if self.states.is_lumped:
            return self.actions[self.states.sizes.cumsum().searchsorted(player, "right")]
        play = self.play()
        play.state[player] = self.states.action_index(player, action)
        options = [play.choice(player, option) for option in range(play.choices(player))]
        return self.states.labels[player].take(options)

    def payoffs(self, profile: State) -> tuple[float, ...]:
        """Each player's payoff; in a population, each action's (NaN where nobody plays it).

        Parameters
        ----------
        profile : state

        Returns
        -------
        tuple of float
            Laid out as a state is.

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.payoffs((0, 1))
        (0.0, 3.0)
        """
        return self.states.arrange(self.scale.value(self._score(profile)[0]).tolist())

    def welfare(self, profile: State) -> float:
        """The game's objective in one state: unless the game has its own, the sum of payoffs.

        Parameters
        ----------
        profile : state

        Returns
        -------
        float

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.welfare((0, 0))
        8.0
        """
        return self.welfare_scale.value(self._score(profile)[1])

    def potential(self, profile: State) -> float:
        """The exact potential. With none, raises `NoPotentialError`, which holds a witness.

        Parameters
        ----------
        profile : state

        Returns
        -------
        float
            A move changes it by what the mover gains.

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.potential((1, 1)) - hunt.potential((0, 0))
        2.0

        References
        ----------
        D. Monderer and L. S. Shapley, "Potential games", Games and Economic Behavior 14 (1996),
        124-143.
        """
        known = self._score(profile)[2]
        if not math.isnan(known):
            return self.scale.value(known)
        witness = self.potential_witness()
        if witness is not None:
            reason = witness.format(self.states)
            raise NoPotentialError(f"the game has no exact potential: {reason}", witness)
        ticks = self.potential_ticks()
        assert ticks is not None
        return self.deviations.scale.value(float(ticks[self.states.index(profile)]))

    def has_potential(self) -> bool:
        """Whether there is an exact potential. If the game gives none, it is searched for.

        Returns
        -------
        bool

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.has_potential()
        True
        """
        return self.potential_witness() is None

    def knows_potential(self) -> bool:
        """Whether the game gives an exact potential itself, so that none need be searched for."""
        some_state = self.states.random_vector(np.random.default_rng(0))
        return not math.isnan(score_state(self.play(), some_state)[2])

    def potential_witness(self) -> Witness | None:
        """Four moves that rule out an exact potential, or None where there is one."""
        if self.knows_potential():
            return None
        if self.states.size > MOST_STATES:
            sampled = sample_witness(self.unconstrained().play(), self.states, self.scale)
            if sampled is not None:
                return sampled[0]
        return self._found_potential if isinstance(self._found_potential, Witness) else None

    def potential_ticks(self) -> Floats | None:
        """The potential of every state, in ticks of `deviations.scale`, or None."""
        if self.potential_witness() is not None:
            return None
        plain = self.unconstrained().settled()
        given = plain._scores[1]
        if plain.scale != UNSETTLED and not math.isnan(given[0]):
            return given.copy()
        if isinstance(self._found_potential, Witness):
            return None
        return self._found_potential + np.nan_to_num(given[0]) / float(self.deviations.scale.unit)

    def objective_ticks(self, of: Objective) -> tuple[Floats, Scale]:
        """Every state's welfare, or its potential, which must exist; and their scale."""
        if of == "welfare":
            return read_only(self._welfare[0]), self._welfare[1]
        ticks = self.potential_ticks()
        assert ticks is not None
        plain = self.unconstrained().settled()
        scale = self.deviations.scale if plain.scale == UNSETTLED else plain.scale
        return ticks, scale.reaching(float(np.abs(ticks).max()))

    def nash(self, strict: bool = False) -> list[State]:
        """The pure Nash equilibria: against every action, whether or not moves are constrained.

        Parameters
        ----------
        strict : bool
            Whether every other move must lose.

        Returns
        -------
        list of states

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.nash()
        [(0, 0), (1, 1)]
        """
        return self.listable().states.take(np.flatnonzero(self.nash_mask(strict)))

    def nash_mask(self, strict: bool = False) -> Bools:
        """`nash`, as a flag for each state."""
        free = self.listable().unconstrained()
        if strict:
            return equilibrium_mask(free.deviations, free.quick_tables(), strict)
        return free._at_rest.copy()

    def is_nash(self, profile: State, strict: bool = False) -> bool:
        """Whether no player gains by any action. It lists nothing, so the game may have any size.

        Parameters
        ----------
        profile : state
        strict : bool
            Whether every other move must lose.

        Returns
        -------
        bool

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.is_nash((0, 1))
        False
        """
        return self.unconstrained().is_local_equilibrium(profile, strict)

    def is_local_equilibrium(self, profile: State, strict: bool = False) -> bool:
        """Whether no allowed move gains.

        Parameters
        ----------
        profile : state
        strict : bool
            Whether every other move must lose.

        Returns
        -------
        bool

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.is_local_equilibrium((1, 1), strict=True)
        True
        """
        sign, _ = improve(self.play(), self.scale, self.states.encode(profile))
        return sign < 0 if strict else sign <= 0

    def local_equilibria(self) -> list[State]:
        """The states in which no allowed move gains.

        Returns
        -------
        list of states

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.local_equilibria()
        [(0, 0), (1, 1)]
        """
        return self.listable().states.take(np.flatnonzero(self.local_mask()))

    def local_mask(self) -> Bools:
        """`local_equilibria`, as a flag for each state."""
        return self.listable()._at_rest.copy()

    def optima(self) -> list[State]:
        """The states of greatest welfare, by listing. For a large game, see `es.optimum`.

        Returns
        -------
        list of states

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.optima()
        [(0, 0)]
        """
        return self.listable().states.take(np.flatnonzero(self.optimum_mask()))

    def optimum_mask(self) -> Bools:
        """`optima`, as a flag for each state."""
        ticks, scale = self.listable()._welfare
        return ticks >= ticks.max() - scale.tolerance

    def welfares(self) -> Floats:
        """The welfare of every state, in order.

        Returns
        -------
        array

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.welfares().tolist()
        [8.0, 3.0, 3.0, 6.0]
        """
        ticks, scale = self.listable()._welfare
        return scale.value(ticks)

    def price_of_anarchy(self) -> float:
        """How many times worse than the optimum the worst pure equilibrium is.

        Returns
        -------
        float

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> round(hunt.price_of_anarchy(), 3)
        1.333
        """
        return float(self.price("anarchy"))

    def price_of_stability(self) -> float:
        """How many times worse than the optimum the best pure equilibrium is.

        Returns
        -------
        float

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.price_of_stability()
        1.0
        """
        return float(self.price("stability"))

    def price(self, name: Literal["anarchy", "stability"]) -> Fraction | float:
        """Either price, as a fraction where it is exact.

        Parameters
        ----------
        name : {"anarchy", "stability"}

        Returns
        -------
        Fraction or float

        Examples
        --------
        >>> hunt = es.games.symmetric([[4, 0], [3, 3]])
        >>> hunt.price("anarchy")
        Fraction(4, 3)
        """
        if name not in ("anarchy", "stability"):
            raise InputError(f"a price is that of 'anarchy' or 'stability', not {name!r:.40}")
        ticks, scale = self.listable()._welfare
        return price_of(name, ticks, scale, self.nash_mask())

    def payoff_ticks(self) -> tuple[Floats, Scale]:
        """The normal form: an array by player and then by profile, in ticks, and its scale."""
        if self.states.is_lumped:
            raise InputError("a population game has no normal form: its states are counts")
        deviations = self.deviations
        players = len(self.shape)
        require_memory(8.0 * players * self.states.size, "the normal form")
        return read_only(deviations.own_payoffs().reshape(players, *self.shape)), deviations.scale

    def quick_tables(self) -> Floats | None:
        """`payoff_ticks` where they can stand in for `deviations`, and are quicker to read."""
        players = len(self.shape)
        if self.states.is_lumped or self.is_constrained:
            return None
        if sum(self.shape) < MANY_ACTIONS * players:
            return None
        try:
            require_memory(8.0 * (players + 5) * self.states.size, "the normal form")
        except TooLargeError:
            return None
        return self.payoff_ticks()[0]

    @cached_property
    def deviations(self) -> DeviationTable:
        """Every allowed move in every state."""
        settled = self.settled()
        return DeviationTable(settled.play, self.states, settled.scale)

    @cached_property
    def _shape(self) -> Ints:
        return np.array(self.shape, dtype=np.int32)

    @cached_property
    def _at_rest(self) -> Bools:
        return equilibrium_mask(self.deviations, self.quick_tables())

    @cached_property
    def _found_potential(self) -> Floats | Witness:
        free = self.unconstrained()
        return find_potential(free.deviations, free.quick_tables())

    @cached_property
    def _scores(self) -> Floats:
        return score_states(self.play(), self.states)

    @cached_property
    def _welfare(self) -> tuple[Floats, Scale]:
        plain = self.unconstrained().settled()
        ticks = plain._scores[0]
        if plain.welfare_scale == UNSETTLED:
            return settle(ticks, "welfare values")
        return ticks, plain.welfare_scale.reaching(float(np.abs(ticks).max()))

    def _score(self, profile: State) -> tuple[Floats, float, float]:
        return score_state(self.play(), self.states.encode(profile))

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached analyses, which can dwarf the game."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def __repr__(self) -> str:
        players = plural(self.states.players, "player")
        states = plural(self.states.size, "state")
        return f"<{format_label(self.title) or type(self).__name__}: {players}, {states}>"
