"""Where a table's bytes come from, and what the user has said about reading them."""

import gzip
import io
import os
import shutil
import stat
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from id3.support.errors import InputError, nearest, quote
from id3.support.safe_write import PathLike
from id3.support.settings import YES_OR_NO, Settings, one_of, setting, text, whole


@dataclass(frozen=True)
class ReadOptions(Settings):
    delimiter: str | None = setting(
        None, text("CHARACTER"), "What separates the cells: a character, or tab, or space."
    )
    encoding: str | None = setting(None, text("NAME"), "Such as utf-8 or cp1252.")
    decimal: str | None = setting(None, one_of(".", ","), "The decimal mark.")
    header: bool | None = setting(
        None,
        YES_OR_NO,
        "The first row is names and the rest are examples, however they look; or it is an example.",
    )
    skip_lines: int = setting(0, whole(0, 10**9), "Lines above the table.")
    sheet: str | None = setting(None, text("NAME"), "The sheet of a workbook, by name or number.")
    case: str | None = setting(
        None, one_of("fold", "keep"), "Whether Yes and yes are one value or two."
    )


@dataclass(frozen=True)
class Source:
    """Bytes that can be read from the start any number of times."""

    name: str
    open_raw: Callable[[], IO[bytes]]

    @staticmethod
    def of_bytes(name: str, data: bytes) -> "Source":
        return Source(name, lambda: io.BytesIO(data))

    @staticmethod
    def of_path(path: PathLike) -> "Source":
        """A file, or standard input for "-"."""
        if os.fspath(path) == "-":
            return Source._spooled("standard input", sys.stdin.buffer)
        path = existing_file(path)
        if path.is_file():
            return Source(str(path), lambda: path.open("rb"))
        with path.open("rb") as pipe:
            return Source._spooled(str(path), pipe)

    @staticmethod
    def _spooled(name: str, stream: IO[bytes]) -> "Source":
        """A pipe can be read only once, so it is copied to a file that goes with the Source."""
        descriptor, spool = tempfile.mkstemp(prefix="id3-")

        def open_spool() -> IO[bytes]:
            return Path(spool).open("rb")

        weakref.finalize(open_spool, Path(spool).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as copy:
            shutil.copyfileobj(stream, copy)
        return Source(name, open_spool)

    def signature(self) -> bytes:
        with self.open_raw() as raw:
            return raw.read(4)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed if they are gzipped."""
        zipped = self.signature().startswith(b"\x1f\x8b")
        with self.open_raw() as raw:
            try:
                yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if zipped else raw
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise InputError(f"{self.name} is a damaged gzip file: {error}.") from None


def existing_file(path: PathLike) -> Path:
    path = Path(path)
    try:
        mode = path.stat().st_mode  # a loop of links, or a folder that is shut, is an OSError
    except (FileNotFoundError, NotADirectoryError):
        others = (each.name for each in path.parent.glob("*") if each.name != path.name)
        near = nearest(path.name, others)
        hint = f"Did you mean {quote(near)}?" if near else "Check the name and the folder."
        raise InputError(f"{path}: no such file. {hint}") from None
    if stat.S_ISDIR(mode):
        raise InputError(f"{path} is a folder. Name a file in it.")
    return path
