"""Results to standard output; notes and progress to standard error."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from id3 import progress
from id3.display import visible
from id3.files.output import write_bytes

_PATIENCE_SECONDS = 0.7


class _Spinner:
    """Appears on a terminal once a run has gone on for a while, and goes before any output."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._status: Any = None
        self._activity = ""

    def update(self, activity: str) -> None:
        with self._lock:
            self._activity = visible(activity)
            if self._timer is None:
                self._timer = threading.Timer(_PATIENCE_SECONDS, self._show)
                self._timer.daemon = True
                self._timer.start()

    def hide(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._status:
                self._status.stop()
            self._timer = self._status = None

    def _show(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def current() -> Spinner:
            spinner.update(text=Text(self._activity))  # as Text, [brackets] are not markup
            return spinner

        with self._lock:
            if self._timer is threading.current_thread():
                self._status = Live(
                    console=Console(stderr=True),
                    get_renderable=current,
                    transient=True,
                    redirect_stdout=False,
                    redirect_stderr=False,
                )
                self._status.start()


spinner = _Spinner()


@contextmanager
def showing_progress() -> Iterator[None]:
    if sys.stderr.isatty():
        progress.listeners.append(spinner.update)
    try:
        yield
    finally:
        progress.listeners.clear()
        spinner.hide()


def note(*messages: str) -> None:
    for message in messages:
        spinner.hide()
        print(visible(message), file=sys.stderr)


def emit(text: str, path: str | None = None) -> None:
    text = text if text.endswith("\n") else text + "\n"
    if path:
        write_bytes(path, text.encode(errors="backslashreplace"))
    else:
        spinner.hide()
        sys.stdout.write(visible(text, keep="\n") if sys.stdout.isatty() else text)


def emit_json(data: object) -> None:
    emit(json.dumps(data, indent=2))
