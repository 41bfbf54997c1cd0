"""Results to standard output; notes to standard error."""

import json
import sys

from id3.cli.options import as_flag
from id3.support import progress
from id3.support.display import visible
from id3.support.errors import spelt
from id3.support.safe_write import write_bytes


def note(*messages: str) -> None:
    for message in messages:
        progress.hide()
        print(visible(spelt(message, as_flag)), file=sys.stderr)


def emit(text: str, path: str | None = None) -> None:
    text = text if text.endswith("\n") else text + "\n"
    if path:
        write_bytes(path, text.encode(errors="backslashreplace"))
    else:
        progress.hide()
        sys.stdout.write(visible(text, keep="\n") if sys.stdout.isatty() else text)


def emit_json(data: object) -> None:
    emit(json.dumps(data, indent=2))
