"""A user's function, behind a pointer, so that cached kernels can call any.

Nothing can be raised out of a compiled one. A call that fails gives NaN, and is then made again
through Python, where an error has its message and its traceback.
"""

import ctypes
import math
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils, serialize
from numba.core.errors import NumbaError
from numba.extending import intrinsic, is_jitted, overload

from equisel.errors import InputError
from equisel.games.space import GameSpace
from equisel.numerics.arrays import Floats, Ints, Longs
from equisel.numerics.intrinsics import as_int
from equisel.numerics.outside_data import frozen, frozen_but_for_logs
from equisel.numerics.record import Record
from equisel.numerics.ticks import LARGEST

_Pointer = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64, ctypes.c_void_p)
_SIGNATURE = types.float64(types.int64, types.voidptr)
_READ_ONLY = types.Array(types.int64, 1, "C", readonly=True)
_PROBES = 8
# Sums on several threads may differ in their last digits.
_SAME = 1e-13
_NOT_COMPILED = _Pointer(lambda player, profile: math.nan)
_RANDOM = (
    "a game's function must not be random. For payoffs that are seen with noise, leave the noise "
    "out and use es.games.noisy(game, sigma)"
)
_CHANGED = "it is random, or its data have changed since the game was built; build the game again"


class _Handle(int):
    """The address of a Python function, which it keeps alive."""

    function: Callable[[int], float]


def _call_python(handle: _Handle, player: int) -> float:
    return handle.function(player)


@overload(_call_python)
def _call_python_from_a_kernel(handle, player):  # type: ignore[no-untyped-def]
    return lambda handle, player: _call_object(handle, player)


@intrinsic
def _call_object(_: Any, handle: Any, player: Any) -> Any:
    """Unlike a ctypes callback, this lets every exception through, Ctrl-C included."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        number = python.long_from_longlong(arguments[1])
        function = builder.inttoptr(arguments[0], python.pyobj)
        returned = python.call_function_objargs(function, [number])
        python.decref(number)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, returned)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        value = python.float_as_double(returned)
        python.decref(returned)
        python.gil_release(lock)
        return value

    return types.float64(types.intp, types.int64), generate


class Call(Record):
    """The function, on a profile of its own."""

    is_compiled: bool
    pointer: Any
    handle: _Handle
    profile: Longs

    def follow(self, state: Ints) -> None:
        for entry in range(len(state)):
            self.profile[entry] = state[entry]

    def value_if(self, player: int, action: int) -> float:
        """With the player on `action` for this call only."""
        own = self.profile[player]
        self.profile[player] = action
        value = self.value(as_int(player))
        self.profile[player] = own
        return value

    def value(self, player: int) -> float:
        if self.is_compiled:
            value = self.pointer(player, self.profile.ctypes)
            if abs(value) <= LARGEST:
                return value
        return _call_python(self.handle, player)


class UserFunction:
    """`function(player, profile)`, or `function(profile)` if it is not `by_player`.

    It runs on a copy of its data. In case it reads more than can be copied, such as a file, its
    values at a few profiles are kept, and it is held to them.
    """

    def __init__(self, function: Callable[..., Any], states: GameSpace, by_player: bool) -> None:
        self._function = function
        self._players = len(states.shape)
        self._by_player = by_player
        if not callable(function):
            raise InputError(f"{self._format()} must be a function, not {function!r:.60}")
        generator = np.random.default_rng(0)
        self._probes = [
            (int(generator.integers(self._players)), states.random_vector(generator))
            for _ in range(_PROBES)
        ]
        # A compiled function reads no file, and need not be compiled before it is used.
        if is_jitted(function):
            self._function = frozen(function)
        else:
            self._function = frozen_but_for_logs(function, self._try_out)

    def call(self, probes: int = 1) -> Call:
        """For one run."""
        self._require_same(self._values[:probes], _CHANGED)
        return self._new_call()

    def require_unchanged(self) -> None:
        self.call(_PROBES)

    def _try_out(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.call(0)

    @cached_property
    def _values(self) -> list[float]:
        values = self._probe(_PROBES)
        self._require_same(values, _RANDOM)
        return values

    def _probe(self, probes: int) -> list[float]:
        call = self._new_call()
        values = [math.nan] * probes
        for number, (player, profile) in enumerate(self._probes[:probes]):
            call.profile[:] = profile
            # A profile where the function fails is reported when play or an analysis gets there.
            with suppress(InputError):
                values[number] = call.value(player)
        return values

    def _require_same(self, values: list[float], reason: str) -> None:
        pairs = zip(self._probes, values, self._probe(len(values)), strict=False)
        for (player, profile), before, now in pairs:
            if abs(now - before) > _SAME * abs(before):
                call = self._format(player, profile)
                raise InputError(f"{call} gave {before!r} and then {now!r}: {reason}")

    def _new_call(self) -> Call:
        profile = np.zeros(self._players, dtype=np.int64)
        is_compiled = is_jitted(self._function)
        function = partial(self._explain if is_compiled else self._evaluate, profile)
        handle = _Handle(id(function))
        handle.function = function
        return Call(is_compiled, self._compiled if is_compiled else _NOT_COMPILED, handle, profile)

    def seconds(self) -> float:
        """About how long a call takes, if the function looks once at each player."""
        if is_jitted(self._function):
            return 2e-8 + 1e-9 * self._players
        return 2e-6 + 1e-7 * self._players

    def _explain(self, profile: Longs, player: int) -> float:
        self._evaluate(profile, player)
        raise InputError(f"{self._format(player, profile)} failed, but not when called again")

    def _evaluate(self, profile: Longs, player: int) -> float:
        function = self._function
        copy = profile.copy()
        try:
            given = function(player, copy) if self._by_player else function(copy)
        except Exception as error:
            raise InputError(f"{self._format(player, profile)} raised {error!r:.200}") from error
        try:
            value = math.fsum([given])
        except (OverflowError, TypeError, ValueError):
            value = math.nan
        if not abs(value) <= LARGEST:
            raise InputError(
                f"{self._format(player, profile)} returned {given!r:.60}, "
                f"and must return a finite number, at most {LARGEST:g} in size"
            )
        return value

    def _format(self, player: int | None = None, profile: Any = None) -> str:
        shown = "profile" if profile is None else np.array2string(profile, separator=", ")
        who = "player" if player is None else player
        return f"payoff({who}, {shown})" if self._by_player else f"welfare({shown})"

    @cached_property
    def _compiled(self) -> Any:
        # A function that may write to its profile gets a copy, which costs time for each player.
        for writes in (False, True):
            try:
                compiled = _compile(self._function, self._players, self._by_player, writes)
            except NumbaError as error:
                cause = error
            else:
                pointer = _Pointer(compiled.address)
                pointer.owner = compiled  # type: ignore[attr-defined]
                return pointer
        raise InputError(
            f"Numba cannot compile {self._format()} as a function that returns a number, "
            "where the profile is an array of int64"
        ) from cause

    def __getstate__(self) -> bytes:
        """By value, so that lambdas and a notebook's functions reach other processes too."""
        return serialize.dumps(
            {key: item for key, item in vars(self).items() if key != "_compiled"}
        )

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))


def require_repeatable(values: Floats, again: Floats) -> None:
    if not np.allclose(values, again, rtol=_SAME, atol=0):
        raise InputError(f"listing the game twice gave different values: {_RANDOM}")


def _compile(function: Any, players: int, by_player: bool, writes: bool) -> Any:
    def call(player: int, address: Any) -> float:
        shared = numba.carray(address, players, np.int64)
        try:
            if by_player:
                return function(player, shared.copy() if writes else shared)
            return function(shared.copy() if writes else shared)
        except Exception:
            return math.nan

    return numba.cfunc(_SIGNATURE, locals={"shared": _READ_ONLY})(call)
