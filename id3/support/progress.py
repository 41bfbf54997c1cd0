"""Show what a long job is doing, if a person is watching a terminal or a notebook."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

from id3.support.display import escape_unprintable

_DELAY_SECONDS = 0.7  # A job that ends sooner than this shows no progress.
_REDRAW_SECONDS = 0.1
_is_shown: ContextVar[bool] = ContextVar("is_shown", default=False)
_stages: ContextVar[tuple[str, ...]] = ContextVar("stages", default=())


def report(activity: str) -> None:
    """Show the text `activity` on the progress line, a one-line status display in the terminal or
    notebook. Do nothing if progress display is off.
    """
    if _is_shown.get():
        _progress_line.update(": ".join((*_stages.get(), activity)))


def hide() -> None:
    """Erase the progress line until the next report, so that other output can be printed."""
    _progress_line.hide()


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Return a context manager that puts `name` in front of every progress message reported inside
    it, as in "Fold 2: Growing level 3".
    """
    report(name)
    outer = _stages.set((*_stages.get(), name))
    try:
        yield
    finally:
        _stages.reset(outer)


@contextmanager
def shown(activity: str | None = None) -> Iterator[None]:
    """Return a context manager that turns on a one-line progress display while its block runs.
    `activity`, if given, is the first message. Progress appears only in a terminal or a notebook,
    and only for the main thread.

    It also works as a decorator, for the functions that users call.
    """
    begins = not _is_shown.get() and _has_a_viewer() and _may_show_progress()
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
    """Return whether standard error goes to a notebook or an interactive terminal."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    is_terminal = sys.stderr is sys.__stderr__ and os.isatty(2)
    return in_notebook or (is_terminal and os.environ.get("TERM") != "dumb")


def _may_show_progress() -> bool:
    """Return whether this thread may show progress: it is the main thread of the main process, and
    ID3_PROGRESS is not 0.

    Several workers would write over one another.
    """
    processes = sys.modules.get("multiprocessing")
    return (
        threading.current_thread() is threading.main_thread()
        and not (processes and processes.parent_process())
        and os.environ.get("ID3_PROGRESS") != "0"
    )


class _ProgressLine:
    """The progress line, which a background thread redraws so that its clock keeps running."""

    def __init__(self) -> None:
        """Create a one-line progress display that is hidden at first. Its text and its redrawing
        thread are set up by the first update.
        """
        self._lock = threading.Lock()
        self._activity = ""
        self._since: float | None = None
        self._context = copy_context()
        self._thread: threading.Thread | None = None
        self._line: Any = None

    def update(self, activity: str) -> None:
        """Set the text of the progress line, and start the thread that redraws it if necessary."""
        with self._lock:
            self._activity = activity
            self._since = self._since or time.monotonic()
            self._context = copy_context()  # This tells a notebook which cell is running.
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._keep_redrawing, daemon=True)
                self._thread.start()

    def hide(self) -> None:
        """Erase the progress line, and let the thread that redraws it finish."""
        with self._lock:
            if self._line is not None:
                self._line.close()
            self._line = None
            self._since = None

    def _keep_redrawing(self) -> None:
        """Redraw the progress line and its clock at regular intervals, until it is hidden."""
        while True:
            time.sleep(_REDRAW_SECONDS)
            with self._lock:
                if self._since is None:
                    self._thread = None
                    return
                if (seconds := time.monotonic() - self._since) >= _DELAY_SECONDS:
                    self._context.run(
                        self._draw, f"{escape_unprintable(self._activity)} ({seconds:.0f} s)"
                    )

    def _draw(self, text: str) -> None:
        """Write `text` on the progress line, creating the line first if there is none."""
        from tqdm import tqdm  # Imported here, so that a quick job never waits for it.

        if self._line is None:
            self._line = tqdm(bar_format="{desc}", leave=False)
        self._line.set_description_str(text)


_progress_line = _ProgressLine()
