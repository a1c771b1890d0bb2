"""The CPU time of each job in a group, and how the job ended."""

import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from numba.core import event
from threadpoolctl import threadpool_limits

import equisel as es
from benchmarks.corners.jobs import PATIENCE, Jobs

_MOST_SECONDS = 15


class CutOff(BaseException):
    pass


class Compiling(event.Listener):
    """Adds up the CPU time spent on compiling kernels or loading them."""

    seconds = 0.0
    _depth = 0

    def on_start(self, _: Any) -> None:
        self.seconds -= time.thread_time() * (self._depth == 0)
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        self.seconds += time.thread_time() * (self._depth == 0)


def timed(name: str, job: Callable[[], Any]) -> str:
    compiling = Compiling()
    began = time.process_time()

    def cut_off(*_: Any) -> None:
        if compiling._depth == 0 and seconds() > _MOST_SECONDS:
            raise CutOff

    def seconds() -> float:
        return time.process_time() - began - compiling.seconds

    signal.signal(signal.SIGALRM, cut_off)
    signal.setitimer(signal.ITIMER_REAL, _MOST_SECONDS, 1)
    try:
        with event.install_listener("numba:compiler_lock", compiling):
            job()
        overran = "patience" in name and seconds() > 2 * PATIENCE
        remark = " (over twice its patience)" if overran else ""
    except es.TooLargeError:
        remark = " (refused)"
    except CutOff:
        remark = " (cut off)"
    except Exception as error:
        remark = f" (failed: {error!r:.120})"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return f"{seconds():.2g}{remark}"


def columns_of(group: Callable[[int, Path], Jobs], sizes: Sequence[int]) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        _, *columns = (
            {name: timed(name, job) for name, job in group(size, Path(folder))}
            for size in (sizes[0], *sizes)
        )
    return columns
