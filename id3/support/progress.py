"""Where long jobs say what they are doing. It is shown only if a person is watching."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from id3.support.status_line import StatusLine, has_a_viewer

_line = StatusLine()
_is_shown: ContextVar[bool] = ContextVar("is_shown", default=False)
_stages: ContextVar[tuple[str, ...]] = ContextVar("stages", default=())


def report(activity: str) -> None:
    if _is_shown.get():
        _line.update(": ".join((*_stages.get(), activity)))


def hide() -> None:
    """Make way for output, until the next report."""
    _line.hide()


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
    begins = not _is_shown.get() and has_a_viewer() and _is_wanted()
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


def _is_wanted() -> bool:
    """Workers keep quiet, as several of them would write over one another."""
    processes = sys.modules.get("multiprocessing.process")
    return (
        threading.current_thread() is threading.main_thread()
        and not (processes and processes.parent_process())
        and os.environ.get("ID3_PROGRESS") != "0"
    )
