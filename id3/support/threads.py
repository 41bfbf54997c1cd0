"""Spreading independent NumPy and Arrow calls, which release the GIL, over the cores."""

import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import current_thread
from typing import Generic, Self, TypeVar

from id3.support.tuning import tuning

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
N_THREADS = min(_CORES or 1, 8)  # more would only queue for the GIL between calls
_PREFIX = "id3-worker"


def thread_map(work: Callable[[Item], Result], items: Sequence[Item], cells: int) -> list[Result]:
    """`work` on each item, in order; on threads if the job touches enough `cells` to pay."""
    # Threads that make many small calls spend their time handing the GIL to one another.
    if len(items) < 2 or not _worth_threads(min(cells, 10 * cells // len(items))):
        return [work(item) for item in items]
    with _pool() as pool:
        return list(pool.map(work, items))


class CallQueue(Generic[Item, Result]):
    """Calls of `work` that run ahead on threads, and give their results in the order made."""

    def __init__(self, work: Callable[[Item], Result], cells: int) -> None:
        self._work = work
        self._pool = _pool() if _worth_threads(cells) else None
        self._results: deque[Callable[[], Result]] = deque()

    def put(self, items: Sequence[Item]) -> None:
        # A call that has no company runs on this thread, where it may start threads of its own.
        pool = self._pool if len(self._results) + len(items) > 1 else None
        for item in items:
            call = partial(self._work, item)
            self._results.append(pool.submit(call).result if pool else call)

    def get(self) -> Result:
        return self._results.popleft()()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _worth_threads(cells: int) -> bool:
    """Work that is already on one of our threads stays there."""
    if sys.platform == "emscripten":  # a browser's Python cannot start a thread
        return False
    return cells >= tuning.cells_worth_a_thread and not current_thread().name.startswith(_PREFIX)


def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(N_THREADS, _PREFIX)
