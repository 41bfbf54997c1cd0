"""Run independent NumPy and Arrow calls on several threads. Such calls release the GIL."""

import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from typing import Generic, Self, TypeVar

from id3.support.tuning import tuning

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
N_THREADS = min(_CORES or 1, 8)  # More threads would only wait for the GIL between calls.
_is_worker = ContextVar("is_worker", default=False)


def thread_map(work: Callable[[Item], Result], items: Sequence[Item], cells: int) -> list[Result]:
    """Return `[work(item) for item in items]`, computed on several threads if there is enough work.
    `cells` estimates the total work, as the number of table rows times columns to process.

    If several items fail, the error of the first one is raised. The calling thread takes its share
    of the items, because every further thread keeps a heap of its own and so raises peak memory.
    """
    # Threads that make many small calls spend their time handing the GIL to one another.
    if min(len(items), N_THREADS) < 2 or not _worth_threads(min(cells, 10 * cells // len(items))):
        return [work(item) for item in items]
    pool = _pool(N_THREADS - 1)
    token = _is_worker.set(True)
    try:
        futures = [pool.submit(work, item) for item in items]
        for position, item in enumerate(items):
            if futures[position].cancel():  # No other thread has started it.
                futures[position] = _run_here(work, item)
                if futures[position].exception():
                    break
        return [future.result() for future in futures]
    finally:
        _is_worker.reset(token)
        pool.shutdown(cancel_futures=True)


def _run_here(work: Callable[[Item], Result], item: Item) -> Future[Result]:
    """Run `work(item)` on this thread, and return its result or its error as a finished future."""
    future: Future[Result] = Future()
    try:
        future.set_result(work(item))
    except Exception as error:
        future.set_exception(error)
    return future


class CallQueue(Generic[Item, Result]):
    """A first-in, first-out queue of calls to `work`, which may run early on other threads."""

    def __init__(self, work: Callable[[Item], Result], cells: int) -> None:
        """Create an empty first-in, first-out queue of calls to the function `work`. `cells`
        estimates the total work, as table rows times columns. If it is large, the calls may run
        ahead on a thread pool.
        """
        self._work = work
        self._pool = _pool(N_THREADS) if _worth_threads(cells) else None
        self._results: deque[Callable[[], Result]] = deque()

    def put(self, items: Sequence[Item]) -> None:
        """Add the call `work(item)` to the end of the queue for each of `items`, where `work` is
        the function that the queue was created with. The calls may start at once on other threads.
        """
        # The only call in the queue runs on this thread, where it may start threads of its own.
        pool = self._pool if len(self._results) + len(items) > 1 else None
        for item in items:
            call = partial(self._work, item)
            self._results.append(pool.submit(call).result if pool else call)

    def get(self) -> Result:
        """Remove the oldest call from the queue, and return its result. If the call was given to
        another thread, wait for it to finish. Otherwise, run it now.
        """
        return self._results.popleft()()

    def __enter__(self) -> Self:
        """Return this queue, for use in a `with` block."""
        return self

    def __exit__(self, *error: object) -> None:
        """Shut down the queue's thread pool, if it has one. Calls that have not started are
        cancelled, and running calls are waited for.
        """
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _worth_threads(cells: int) -> bool:
    """Return whether work on `cells` table cells (rows times columns) is large enough to spread
    over threads. The result is always False in a browser, and on a thread that is already one of
    this module's workers.
    """
    if sys.platform == "emscripten":  # Python in a browser cannot start a thread.
        return False
    return cells >= tuning.cells_worth_a_thread and not _is_worker.get()


def _pool(n_threads: int) -> ThreadPoolExecutor:
    """Return a new pool of `n_threads` threads. Each is marked as a worker, which stops this module
    from starting further threads from it.
    """
    return ThreadPoolExecutor(n_threads, "id3-worker", partial(_is_worker.set, True))
