"""Independent jobs, on threads or on a cluster."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from equisel.errors import InputError
from equisel.numerics.settings import whole_number
from equisel.progress import Advance, task

_POLL_SECONDS, _CLUSTER_POLL_SECONDS, _GRACE_SECONDS = 0.05, 0.25, 0.5
_CONNECT_SECONDS = 10

Job = Callable[[Any, Any], Any]
Done = Callable[[int, Any], None]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what was finished by then in `result`."""

    def __init__(self, result: Any = None) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return "what was finished is in this exception's `result`"


class _Post:
    """Where a running job reports the share of it that is done, and learns that it must stop."""

    def __init__(self, stop: Any, quiet_seconds: float = 0, advance: Advance | None = None) -> None:
        self.share, self._stop, self._advance = 0.0, stop, advance
        self._quiet_seconds, self._asked = quiet_seconds, time.monotonic()

    def is_set(self) -> bool:
        if self._stop is None or time.monotonic() - self._asked < self._quiet_seconds:
            return False
        self._asked = time.monotonic()
        return self._stop.is_set()

    def report(self, share: float) -> None:
        if self._advance is not None:
            self._advance(share - self.share)
        self.share = share


_post: ContextVar[_Post | None] = ContextVar("post", default=None)


def pulse(share: float) -> None:
    """Called often by a long job, with the share of it that is done. It passes Ctrl-C on."""
    post = _post.get()
    if post is not None:
        post.report(share)
        if post.is_set():
            raise KeyboardInterrupt


def map_jobs(
    function: Job,
    shared: Any,
    jobs: Sequence[Any],
    threads: int | None = None,
    executor: Any = None,
    description: str = "Working",
    done: Done = lambda place, value: None,
) -> list[Any]:
    """``[function(shared, job) for job in jobs]``, on a thread for each core or on `executor`.

    That is a Dask client or a `concurrent.futures.Executor`. `done` gets each job's place and
    value as it finishes, in the caller's thread. Ctrl-C raises `Interrupted`, whose result has an
    entry for each job: its value, the result of its own `Interrupted`, or None.
    """
    if threads is not None and executor is not None:
        raise InputError("give threads or an executor, not both")
    threads = _cores() if threads is None else whole_number(threads, "threads", 1)
    with task(description, len(jobs)) as advance:
        if isinstance(executor, Executor):
            return _on_executor(function, shared, jobs, executor, advance, done)
        if executor is not None:
            return _on_cluster(function, shared, jobs, executor, advance, done)
        if min(threads, len(jobs)) <= 1:
            return _in_turn(function, shared, jobs, advance, done)
        pool = ThreadPoolExecutor(min(threads, len(jobs)))
        try:
            return _on_executor(function, shared, jobs, pool, advance, done)
        finally:
            pool.shutdown(wait=False)


@contextmanager
def connect(address: str | None) -> Iterator[Any]:
    """A Dask client of the scheduler at `address`, or None for no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a cluster needs Dask: pip install 'equisel[cluster]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None
    with client:
        yield client


def _cores() -> int:
    from numba.core.config import NUMBA_DEFAULT_NUM_THREADS

    return NUMBA_DEFAULT_NUM_THREADS


def _work(function: Job, shared: Any, job: Any, post: _Post | None) -> Any:
    """An interruption comes back as a value, since pools treat a raised one as their own."""
    token = _post.set(post)
    try:
        return function(shared, job)
    except KeyboardInterrupt as stop:
        return Interrupted(getattr(stop, "result", None))
    finally:
        _post.reset(token)


def _interruption(values: list[Any], jobs: int) -> Interrupted:
    kept = [value.result if isinstance(value, Interrupted) else value for value in values]
    return Interrupted(kept + [None] * (jobs - len(kept)))


def _in_turn(
    function: Job, shared: Any, jobs: Sequence[Any], advance: Advance, done: Done
) -> list[Any]:
    values: list[Any] = []
    with suppress(KeyboardInterrupt):
        for job in jobs:
            # Inside another job, this one stops when that one must.
            post = _Post(_post.get(), advance=advance)
            values.append(_work(function, shared, job, post))
            if isinstance(values[-1], Interrupted):
                break
            done(len(values) - 1, values[-1])
            post.report(1.0)
        else:
            return values
    raise _interruption(values, len(jobs))


def _on_executor(
    function: Job,
    shared: Any,
    jobs: Sequence[Any],
    executor: Executor,
    advance: Advance,
    done: Done,
) -> list[Any]:
    stop, whole = threading.Event(), _Post(_post.get(), advance=advance)
    shares_memory = isinstance(executor, ThreadPoolExecutor)
    posts = [_Post(stop) if shares_memory else None for _ in jobs]
    futures = []
    try:
        for job, post in zip(jobs, posts, strict=True):
            futures.append(executor.submit(_work, function, shared, job, post))
        waiting = {future: place for place, future in enumerate(futures)}
        while waiting:
            for future in wait(waiting, _POLL_SECONDS, FIRST_EXCEPTION).done:
                if isinstance(future.result(), Interrupted):
                    raise KeyboardInterrupt
                done(waiting.pop(future), future.result())
            begun = sum(getattr(posts[place], "share", 0) for place in waiting.values())
            whole.report(len(jobs) - len(waiting) + begun)
            if whole.is_set():
                raise KeyboardInterrupt
        return [future.result() for future in futures]
    except BaseException as error:
        running = [future for future in futures if not future.cancel()]
        stop.set()
        if not isinstance(error, KeyboardInterrupt):
            raise
        ended = wait(running, _GRACE_SECONDS).done
        values = [future.result() if future in ended else None for future in futures]
        raise _interruption(values, len(jobs)) from None


def _on_cluster(
    function: Job, shared: Any, jobs: Sequence[Any], client: Any, advance: Advance, done: Done
) -> list[Any]:
    if not (hasattr(client, "scheduler_info") and hasattr(client, "submit")):
        raise InputError(
            f"executor must be a Dask client or a concurrent.futures.Executor, not {client!r:.60}"
        )
    from distributed import Event, as_completed

    stop, values = Event(client=client), [None] * len(jobs)
    # As a task, and not scattered, the shared part survives the loss of every worker that has it.
    # The boxes keep Dask from walking through either part in search of its own tasks.
    box = client.submit(_Box, _Box(shared), pure=False)
    boxes = [_Box(job) for job in jobs]
    futures = client.map(
        _work_on_cluster, boxes, function=function, shared=box, stop=stop.name, pure=False
    )
    places = {future.key: place for place, future in enumerate(futures)}
    try:
        for future, value in as_completed(futures, loop=client.loop, with_results=True):
            values[places[future.key]] = value
            done(places[future.key], value)
            advance(1)
        return values
    except BaseException as error:
        stop.set()
        if not isinstance(error, KeyboardInterrupt):
            raise
        time.sleep(_GRACE_SECONDS)
        for place, future in enumerate(futures):
            if values[place] is None and future.status == "finished":
                values[place] = future.result()
        raise _interruption(values, len(jobs)) from None
    finally:
        client.cancel([box, *futures])


class _Box:
    def __init__(self, content: Any) -> None:
        self.content: Any = content.content if isinstance(content, _Box) else content


def _work_on_cluster(job: _Box, function: Job, shared: _Box, stop: str) -> Any:
    from distributed import Event

    return _work(function, shared.content, job.content, _Post(Event(stop), _CLUSTER_POLL_SECONDS))
