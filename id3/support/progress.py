"""Where long jobs say what they are doing. It is shown only if a person is watching."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

from id3.support.display import escape_unprintable

_PATIENCE_SECONDS = 0.7
_TICK_SECONDS = 0.1
_is_shown: ContextVar[bool] = ContextVar("is_shown", default=False)
_stages: ContextVar[tuple[str, ...]] = ContextVar("stages", default=())


def report(activity: str) -> None:
    if _is_shown.get():
        _ticker.update(": ".join((*_stages.get(), activity)))


def hide() -> None:
    """Make way for output, until the next report."""
    _ticker.hide()


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Put `name` before whatever is reported inside."""
    report(name)
    outer = _stages.set((*_stages.get(), name))
    try:
        yield
    finally:
        _stages.reset(outer)


@contextmanager
def shown(activity: str | None = None) -> Iterator[None]:
    """Show what is reported inside. Also a decorator, for the functions that users call."""
    begins = not _is_shown.get() and _has_a_viewer() and _is_wanted()
    if begins:
        _is_shown.set(True)
    try:
        if activity:
            report(activity)
        yield
    finally:
        if begins:
            _is_shown.set(False)
            hide()


def _has_a_viewer() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    is_terminal = sys.stderr is sys.__stderr__ and os.isatty(2)
    return in_notebook or (is_terminal and os.environ.get("TERM") != "dumb")


def _is_wanted() -> bool:
    """Workers keep quiet, as several of them would write over one another."""
    processes = sys.modules.get("multiprocessing")
    return (
        threading.current_thread() is threading.main_thread()
        and not (processes and processes.parent_process())
        and os.environ.get("ID3_PROGRESS") != "0"
    )


class _Ticker:
    """Refreshes a tqdm line from a thread, as one step of a job can outlast anyone's patience."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._activity = ""
        self._since: float | None = None
        self._context = copy_context()
        self._thread: threading.Thread | None = None
        self._line: Any = None

    def update(self, activity: str) -> None:
        with self._lock:
            self._activity = activity
            self._since = self._since or time.monotonic()
            self._context = copy_context()  # which tells a notebook what cell is running
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._tick, daemon=True)
                self._thread.start()

    def hide(self) -> None:
        with self._lock:
            if self._line is not None:
                self._line.close()
            self._line = None
            self._since = None

    def _tick(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                if self._since is None:
                    self._thread = None
                    return
                if (seconds := time.monotonic() - self._since) >= _PATIENCE_SECONDS:
                    self._context.run(
                        self._draw, f"{escape_unprintable(self._activity)} ({seconds:.0f} s)"
                    )

    def _draw(self, text: str) -> None:
        from tqdm import tqdm  # only now, so that a quick job never waits for it

        if self._line is None:
            self._line = tqdm(bar_format="{desc}", leave=False)
        self._line.set_description_str(text)


_ticker = _Ticker()
