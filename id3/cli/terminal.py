"""Prints results to standard output, and notes to standard error."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from id3.cli.declared_options import format_as_flag
from id3.export.document import RENDERERS, Block, with_suggestions_formatted
from id3.support import progress
from id3.support.display import escape_unprintable
from id3.support.errors import format_message
from id3.support.safe_write import write_bytes


def print_notes(*messages: str) -> None:
    """Print each message on its own line of standard error. An option that a message suggests is
    written as a command-line flag, such as "--max-leaves 8", instead of by its Python name.
    """
    for message in messages:
        progress.hide()
        text = escape_unprintable(format_message(message, format_as_flag))
        with ignoring_write_error(sys.stderr, OSError):
            print(text, file=sys.stderr)


def print_result(text: str, path: str | None = None) -> None:
    """Write text and a final newline to standard output, or to the file at `path` if given."""
    if not text.endswith("\n"):
        text += "\n"
    if path:
        write_bytes(path, text.encode(errors="backslashreplace"))
        return
    if sys.stdout.isatty():
        text = escape_unprintable(text, keep="\n")
    progress.hide()
    with ignoring_write_error(sys.stdout, BrokenPipeError):
        sys.stdout.write(text)


def print_json(data: object) -> None:
    """Write data to standard output as indented JSON."""
    print_result(json.dumps(data, indent=2))


def print_document(
    blocks: Iterable[Block], output_format: str = "text", path: str | None = None
) -> None:
    """Format `blocks`, an iterable of headings, lines and tables, as plain text, Markdown or LaTeX,
    as `output_format` says. Write the result to the file at `path`, or to standard output if `path`
    is None.
    """
    render = RENDERERS[output_format]
    print_result(render(with_suggestions_formatted(blocks, format_as_flag)), path)


def describe_saved_file(contents: str, path: str) -> str:
    """Return a sentence such as "Saved the model to tree.json.", where `contents` is "model"."""
    return f"Saved the {contents} to {escape_unprintable(path)}."


@contextmanager
def ignoring_write_error(stream: TextIO, error_type: type[OSError]) -> Iterator[None]:
    """Return a context manager that suppresses an exception of type `error_type`, such as
    BrokenPipeError. If one occurs, all further output to `stream` is discarded.

    This lets the command continue, because it may still have a model to save.
    """
    try:
        yield
    except error_type:
        discard_output(stream)


def discard_output(stream: TextIO) -> None:
    """Redirect an output stream to the null device, so that all further writes are discarded.

    Otherwise, Python would try to write the buffered text again at exit, and print an error.
    """
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def prepare_streams() -> None:
    """Make standard output and standard error use UTF-8. If standard input, output or error was
    closed when the program started, replace it with the null device.

    A closed stream's file descriptor would go to the next file that is opened, and that file would
    then receive the stream's output. The replacement is read-only, so that writing a result to it
    is reported as an error.
    """
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDONLY)
            setattr(sys, name, os.fdopen(descriptor, mode, buffering=1))
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
