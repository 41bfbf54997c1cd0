"""Results to standard output; notes to standard error."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from id3.cli.options import as_flag
from id3.support import progress
from id3.support.display import escape_unprintable
from id3.support.errors import format_message
from id3.support.safe_write import write_bytes


def note(*messages: str) -> None:
    for message in messages:
        progress.hide()
        with carrying_on(sys.stderr, OSError):
            print(escape_unprintable(format_message(message, as_flag)), file=sys.stderr)


def emit(text: str, path: str | None = None) -> None:
    text = text if text.endswith("\n") else text + "\n"
    if path:
        write_bytes(path, text.encode(errors="backslashreplace"))
    else:
        progress.hide()
        with carrying_on(sys.stdout, BrokenPipeError):
            sys.stdout.write(escape_unprintable(text, keep="\n") if sys.stdout.isatty() else text)


def emit_json(data: object) -> None:
    emit(json.dumps(data, indent=2))


@contextmanager
def carrying_on(stream: TextIO, despite: type[OSError]) -> Iterator[None]:
    """Round a write that nobody may be reading. There can still be a model to save."""
    try:
        yield
    except despite:
        discard(stream)


def discard(stream: TextIO) -> None:
    """Send the rest nowhere, or Python would try again to write it as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def prepare_streams() -> None:
    """Make the standard streams UTF-8, and fill the place of any that is closed.

    Otherwise the next file opened would get its number, and what was meant for the stream.
    The stand-in is open for reading only, so that results written to it are reported as lost.
    """
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDONLY), mode, buffering=1))
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
