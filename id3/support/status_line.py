"""A line that appears in a terminal or a notebook once a job has run for a while, then goes."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import lru_cache
from importlib import import_module
from typing import Any

from id3.support.display import visible

_PATIENCE_SECONDS = 0.7
_TICK_SECONDS = 0.1
# Save the cursor, stop wrapping, erase what follows, write, and then undo the first two.
_AFTER_THE_CURSOR = "\x1b7\x1b[?7l\x1b[K{}\x1b[?7h\x1b8"


def has_a_viewer() -> bool:
    is_terminal = sys.stderr is sys.__stderr__ and os.isatty(2)
    return _in_notebook() or (is_terminal and os.environ.get("TERM") != "dumb")


class StatusLine:
    """One thread draws for many jobs, as a thread for each would take longer than a small one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._activity = ""
        self._since: float | None = None
        self._context = copy_context()
        self._thread: threading.Thread | None = None
        self._draw: Callable[[str], None] | None = None
        self._on_screen = ExitStack()

    def update(self, activity: str) -> None:
        with self._lock:
            self._activity, self._since = activity, self._since or time.monotonic()
            self._context = copy_context()  # which tells a notebook what cell is running
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._keep_drawing, daemon=True)
                self._thread.start()

    def hide(self) -> None:
        with self._lock:
            self._since = self._draw = None
            self._on_screen.close()

    def _keep_drawing(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                if self._since is None:
                    self._thread = None
                    return
                if (seconds := time.monotonic() - self._since) >= _PATIENCE_SECONDS:
                    self._context.run(self._show, f"{visible(self._activity)} ({seconds:.0f} s)")

    def _show(self, text: str) -> None:
        if self._draw is None:
            place = _notebook_line if _in_notebook() else _terminal_line
            self._draw = self._on_screen.enter_context(place())
        self._draw(text)


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


@contextmanager
def _terminal_line() -> Iterator[Callable[[str], None]]:
    """It is written after the cursor, which stays put: the caller's line may be unfinished."""

    def draw(text: str) -> None:
        print(_AFTER_THE_CURSOR.format(text), end="", file=sys.stderr, flush=True)

    if os.name == "nt":
        os.system("")  # turns on the console's escape codes
    yield draw
    draw("")


@contextmanager
def _notebook_line() -> Iterator[Callable[[str], None]]:
    output = _output_of_cell(import_module("IPython").get_ipython().execution_count)
    yield lambda text: output.update({"text/plain": text}, raw=True)
    output.update({"text/plain": ""}, raw=True)


@lru_cache(maxsize=1)
def _output_of_cell(number: int) -> Any:
    """An output can be emptied but not removed, so the jobs of a cell share one."""
    return import_module("IPython.display").display({"text/plain": ""}, raw=True, display_id=True)
