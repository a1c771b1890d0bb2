"""Exact work on several large chains at once, each on a thread."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import TypeVar

from equisel.errors import TooLargeError
from equisel.markov.chain import Chain
from equisel.numerics.budget import allowed_seconds, patience
from equisel.numerics.limits import require_memory
from equisel.numerics.resources import cores
from equisel.progress import listening, task
from equisel.simulation.jobs import pulse
from equisel.simulation.workers import Interrupted, map_jobs

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")
# With fewer moves than this, the time goes to Python, which threads do not share.
_FEWEST_MOVES = 10**5
_BYTES_A_MOVE = 100


def side_by_side(
    function: Callable[[_Item], _Value],
    items: Sequence[_Item],
    chains: Iterable[Chain | None],
    description: str,
    threads: int | None = None,
) -> list[_Value]:
    """``[function(item) for item in items]``, where the work on each is on one of `chains`."""
    moves = [len(chain.graph.targets) for chain in chains if chain is not None]
    at_once = min(len(moves), cores() if threads is None else threads)
    most = max(moves, default=0)
    allowed = allowed_seconds()
    try:
        require_memory(_BYTES_A_MOVE * most * at_once, description, "take them in turn")
    except TooLargeError:
        at_once = 1
    if at_once < 2 or most < _FEWEST_MOVES:
        return in_turn(function, items, description)

    def work(_: None, item: _Item) -> _Value:
        # A solver hears of Ctrl-C where it reports its progress.
        with patience(allowed), listening(lambda *_: nullcontext(lambda _: pulse(0))):
            return function(item)

    try:
        return map_jobs(work, None, items, threads, description=description)
    except Interrupted:
        raise KeyboardInterrupt from None


def in_turn(
    function: Callable[[_Item], _Value], items: Sequence[_Item], description: str
) -> list[_Value]:
    """``[function(item) for item in items]``, with its progress."""
    values = []
    with task(description, len(items)) as advance:
        for item in items:
            values.append(function(item))
            advance(1)
    return values
