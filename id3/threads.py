"""Spreading independent NumPy and Arrow calls, which release the GIL, over the cores."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # more would only queue for the GIL between calls
_CELLS_WORTH_A_THREAD = 200_000
_PREFIX = "id3-worker"


def thread_map(work: Callable[[Item], Result], items: Sequence[Item], cells: int) -> list[Result]:
    """`work` on each item, in order; on threads if the job touches enough `cells` to pay."""
    small = cells < _CELLS_WORTH_A_THREAD or len(items) < 2
    if small or threading.current_thread().name.startswith(_PREFIX):
        return [work(item) for item in items]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(min(cores or 1, _MOST_THREADS), _PREFIX) as pool:
        return list(pool.map(work, items))
