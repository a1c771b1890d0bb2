"""Stochastic stability: where play spends its time as the noise vanishes."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, singledispatch
from typing import TYPE_CHECKING, Any

import numpy as np

from equisel.errors import InputError, TooLargeError
from equisel.markov.chain import Chain, require_chain
from equisel.markov.contraction.arborescence import least_cost_tree
from equisel.markov.contraction.nesting import Nesting
from equisel.markov.graph import CostGraph
from equisel.markov.states import State, States
from equisel.markov.values import StateValues
from equisel.markov.zero_noise import ellison
from equisel.markov.zero_noise.certificate import Certificate
from equisel.markov.zero_noise.class_tree import ClassTree, class_tree
from equisel.markov.zero_noise.explanation import explain, runners_up, summarise
from equisel.markov.zero_noise.masses import log_limiting_masses
from equisel.markov.zero_noise.paths import cheapest_path
from equisel.markov.zero_noise.reading import read_space, read_states
from equisel.numerics.arrays import Bools, Floats, Ints, Longs
from equisel.result import Result

if TYPE_CHECKING:
    import pandas as pd

_MOST_STATES_SOLVED = 2**12


@singledispatch
def stability(chain: Chain) -> "Stability":
    """Where play spends its time as the noise vanishes, and why.

    Parameters
    ----------
    chain : Chain
        With one closed class. If it is too large to list, a theorem or bounds may still serve: for
        potential games, adaptive play and self-assembly.

    Returns
    -------
    Stability

    References
    ----------
    Freidlin and Wentzell (1984), "Random Perturbations of Dynamical Systems", chapter 6.

    Young (1993), "The evolution of conventions", Econometrica 61, 57-84.

    Examples
    --------
    >>> s = es.stability(es.example("nine-states"))
    >>> s.stable, s.runner_up, s.margin
    (['i'], ['d'], 4.0)
    """
    return Stability(require_chain(chain, "stability"))


class Stability(Result):
    """The stochastically stable states of a chain, with potentials, trees and radii.

    For a rule with memory, states are read and asked for by the profile being played.

    Parameters
    ----------
    chain : Chain
        It is listed in full. `stability` avoids that where it is too large.

    Attributes
    ----------
    is_listed : bool
        False where a theorem or bounds gave the stable states. A member that they do not give then
        lists the chain, or raises TooLargeError and says why it cannot.

    Examples
    --------
    >>> s = es.stability(es.example("nine-states"))
    >>> s.potential["i"], s.height["d"], s.distribution["i"]
    (9.0, 4.0, 1.0)
    """

    is_listed = True

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.nesting = chain.nesting

    @property
    def decided(self) -> bool:
        """Whether the stable set is proved, and known in full."""
        return True

    @property
    def stable(self) -> list[State]:
        """The states of least stochastic potential, in state order."""
        return self._read(self.stable_indices)

    @property
    def full_stable(self) -> list[State]:
        """As full states, for a rule with memory."""
        indices = self.stable_indices
        return self.chain.states.take(indices)

    @property
    def stable_indices(self) -> Longs:
        """Where the stable states are in `chain.states`."""
        return self.nesting.stable

    @property
    def classes(self) -> list[list[State]]:
        """The recurrent classes of noiseless play."""
        nesting = self.nesting
        return [self._read(nesting.inside(cycle)) for cycle in nesting.classes]

    @property
    def full_classes(self) -> list[list[State]]:
        """As full states, for a rule with memory."""
        nesting = self.nesting
        return [self.chain.states.take(np.sort(nesting.inside(cycle))) for cycle in nesting.classes]

    @cached_property
    def potential(self) -> StateValues:
        """The least cost of a tree into each state; infinite where there is no such tree."""
        return self._values(
            self.nesting.height + self.nesting.least_tree_cost, "stochastic potential"
        )

    @cached_property
    def height(self) -> StateValues:
        """The stochastic potential less the least: a state's mass is of order ``eps**height``."""
        return self._values(self.nesting.height, "height")

    def _read(self, indices: Longs | Ints) -> list[State]:
        return read_states(self.chain.states, indices)

    def _values(self, ticks: Floats, name: str) -> StateValues:
        values = self.nesting.scale.value(ticks)
        return StateValues(self.chain.states, values=values, name=name, reading="least")

    @cached_property
    def distribution(self) -> StateValues:
        """The limit of the stationary law."""
        logs = log_limiting_masses(self.chain, self.nesting)
        return StateValues(self.chain.states, logs=logs, name="limiting mass", reading="sum")

    @property
    def margin(self) -> float:
        """How far the runner-up is from being stable; infinite where there is none."""
        return float(
            self.nesting.scale.value(
                self.nesting.height[self.runner_up_indices].min(initial=np.inf)
            )
        )

    @property
    def runner_up(self) -> list[State]:
        """The states of least positive height."""
        return self._read(self.runner_up_indices)

    @property
    def runner_up_indices(self) -> Longs:
        """Where those are in `chain.states`."""
        return runners_up(self.chain, self.nesting)

    def resistance(self, x: States, y: States) -> float:
        """The least cost of a path from x to y.

        Parameters
        ----------
        x, y : state, or list of states
            A list, such as a class, stands for whichever of its states is cheapest.

        Returns
        -------
        float

        Examples
        --------
        >>> s = es.stability(es.example("nine-states"))
        >>> s.resistance("d", "i")
        6.0
        """
        return float(self.nesting.scale.value(self._route(x, y)[0]))

    def resistance_fraction(self, x: States, y: States) -> Fraction | None:
        """`resistance`, exactly.

        Parameters
        ----------
        x, y : state, or list of states

        Returns
        -------
        Fraction or None
            None where it is infinite, or the costs are rounded.

        Examples
        --------
        >>> chain = es.Chain.from_costs({"a": {"b": "2/3"}, "b": {"a": 1}})
        >>> es.stability(chain).resistance_fraction("a", "b")
        Fraction(2, 3)
        """
        return self.nesting.scale.fraction(self._route(x, y)[0])

    def potential_fraction(self, x: State) -> Fraction | None:
        """``potential[x]``, exactly.

        Parameters
        ----------
        x : state

        Returns
        -------
        Fraction or None
            None where it is infinite, or the costs are rounded.

        Examples
        --------
        >>> chain = es.Chain.from_costs({"a": {"b": "2/3"}, "b": {"a": 1}})
        >>> es.stability(chain).potential_fraction("b")
        Fraction(2, 3)
        """
        nesting = self.nesting
        height = nesting.height[self.chain.states.mask([x])].min(initial=np.inf)
        return nesting.scale.fraction(height + nesting.least_tree_cost)

    def path(self, x: States, y: States, full: bool = False) -> list[State]:
        """A path that costs ``resistance(x, y)``.

        Parameters
        ----------
        x, y : state, or list of states
            A list, such as a class, stands for whichever of its states is cheapest.
        full : bool
            Give full states, for a rule with memory.

        Returns
        -------
        list
            Empty where there is no path.

        Examples
        --------
        >>> s = es.stability(es.example("nine-states"))
        >>> s.path("g", "i")
        ['g', 'h', 'i']
        """
        indices = np.array(self._route(x, y)[1], dtype=np.int64)
        states = self.chain.states
        if full or states.projection is None:
            return states.take(indices)
        return read_space(states).take(states.projection.profile_of[indices])

    def _route(self, x: States, y: States) -> tuple[float, list[int]]:
        ends = np.zeros((2, self.nesting.size), dtype=np.bool_)
        states = self.chain.states
        for mask, given in zip(ends, (x, y), strict=True):
            mask[[states.index(state) for state in states.listed(given)]] = True
        if not ends.any(axis=1).all():
            raise InputError("a path needs a state at each end, and one list is empty")
        return cheapest_path(self.chain.graph, *ends)

    def tree(self, x: State) -> dict[State, State]:
        """A least-cost tree into x (an arborescence). It costs ``potential[x]``.

        Parameters
        ----------
        x : state

        Returns
        -------
        dict
            The successor of every other full state.

        Examples
        --------
        >>> s = es.stability(es.example("nine-states"))
        >>> s.tree("i")["g"]
        'h'
        """
        nesting = self.nesting
        successors = least_cost_tree(nesting, self._lowest(self.chain.states.mask([x]), x))
        labels = list(self.chain.states)
        return {
            labels[k]: labels[after] for k, after in enumerate(successors.tolist()) if after >= 0
        }

    def _lowest(self, among: Bools, x: State) -> int:
        """The root for x: the first state of least height among those that stand for it."""
        heights = np.where(among, self.nesting.height, np.inf)
        if heights.min() == np.inf:
            raise InputError(
                f"no tree leads into {x!r:.80}: even with noise, play leaves it for good"
            )
        return int(heights.argmin())

    def class_tree(self, x: State | None = None) -> ClassTree:
        """A least-cost tree on the recurrent classes, to print or to draw with TikZ.

        Parameters
        ----------
        x : state, optional
            A state of the class at the root. By default that is the first stable class.

        Returns
        -------
        ClassTree

        Examples
        --------
        >>> es.stability(es.example("nine-states")).class_tree("d").potential
        Fraction(13, 1)
        """
        nesting = self.nesting
        among = nesting.covered(nesting.classes)
        if x is not None:
            among &= self.chain.states.mask([x])
        if not among.any():
            raise InputError(f"{x!r:.80} is in no recurrent class; `classes` lists them")
        around = nesting.around(self._lowest(among, x))
        return class_tree(self.chain, int(np.isin(nesting.classes, around).argmax()))

    def certificate(self) -> Certificate:
        """A proof of the stable set, which a short script can check without equisel.

        It needs exact costs, and a chain that can be listed.

        Returns
        -------
        Certificate

        Examples
        --------
        >>> es.save(es.stability(es.example("nine-states")).certificate(), "proof.json")
        """
        return Certificate(self.chain, self.nesting)

    def radius(self, states: States) -> float:
        """The least cost of going from a union of classes to where play may not freely return.

        Parameters
        ----------
        states : states
            A union of recurrent classes.

        Returns
        -------
        float

        Examples
        --------
        >>> s = es.stability(es.example("nine-states"))
        >>> s.radius(["i"])
        9.0
        """
        return self._measure(ellison.radius, states)

    def coradius(self, states: States) -> float:
        """The largest, over all states, of the least cost of reaching a union of classes.

        Parameters
        ----------
        states : states
            A union of recurrent classes.

        Returns
        -------
        float

        Examples
        --------
        >>> s = es.stability(es.example("nine-states"))
        >>> s.coradius(["i"])
        9.0
        """
        return self._measure(ellison.coradius, states)

    def modified_coradius(self, states: States) -> float:
        """The coradius, with the radii of the classes passed on the way taken off each path.

        Parameters
        ----------
        states : states
            A union of recurrent classes.

        Returns
        -------
        float

        References
        ----------
        Ellison (2000), "Basins of attraction, long-run stochastic stability, and the speed of
        step-by-step evolution", Review of Economic Studies 67, 17-45.

        Examples
        --------
        >>> s = es.stability(es.example("nine-states"))
        >>> s.modified_coradius(["i"])
        6.0
        """
        return self._measure(ellison.modified_coradius, states)

    def _measure(
        self, measure: Callable[[CostGraph, Nesting, Bools], float], states: States
    ) -> float:
        chosen = self._union_of_classes(states)
        ticks = measure(self.chain.graph, self.nesting, chosen)
        return float(self.nesting.scale.value(ticks))

    def _union_of_classes(self, states: States) -> Bools:
        nesting = self.nesting
        space = self.chain.states
        asked = space.mask(states)
        chosen = nesting.count(~asked)[nesting.classes] == 0
        stray = asked & ~nesting.covered(nesting.classes[chosen])
        if space.projection is not None:
            profile_of = space.projection.profile_of
            stray &= ~np.isin(profile_of, profile_of[asked & ~stray])
        if stray.any():
            first = read_states(space, np.flatnonzero(stray)[:1])[0]
            raise InputError(
                "radii are defined for unions of recurrent classes, and the states given hold no "
                f"whole class with {first!r:.80} in it; `classes` lists them"
            )
        if not chosen.any():
            raise InputError("the set of states is empty")
        return chosen

    def to_pandas(self) -> "pd.DataFrame":
        """The potential and height of each state, and whether it is stable."""
        table = self.potential.to_pandas()
        table["height"] = np.asarray(self.height)
        table["stable"] = np.asarray(self.height) == 0
        return table

    def to_dict(self) -> dict[str, Any]:
        return summarise(self.chain, self._quick_masses(), self.potential)

    def __str__(self) -> str:
        return explain(self.chain, self._quick_masses())

    def _quick_masses(self) -> Floats | None:
        """The limiting masses, unless they would take much longer than the result did."""
        nesting = self.nesting
        if len(nesting.inside(nesting.around(nesting.stable)[0])) > _MOST_STATES_SOLVED:
            return None
        try:
            return np.asarray(self.distribution)
        except TooLargeError:
            return None
