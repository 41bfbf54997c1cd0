"""Where a table's bytes come from, and what the user has said about reading them."""

import gzip
import io
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from id3.errors import InputError, nearest, quote

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class ReadOptions:
    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None  # None: there is one, unless the first row looks like data
    skip_lines: int = 0
    sheet: str | None = None
    decimal: str | None = None
    case: str | None = None

    def __post_init__(self) -> None:
        if self.case not in (None, "fold", "keep"):
            raise InputError(f"case must be fold or keep, not {self.case!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}.")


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
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        near = nearest(path.name, (each.name for each in path.parent.glob("*")))
        hint = f"Did you mean {quote(near)}?" if near else "Check the name and the folder."
        raise InputError(f"{path}: no such file. {hint}")
    return path
