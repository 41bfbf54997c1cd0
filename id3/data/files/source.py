"""Where a table's bytes come from, and what the user has said about reading them."""

import gzip
import io
import os
import re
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
from zipfile import BadZipFile, ZipExtFile, ZipFile

from id3.data.files.read_options import ReadOptions  # noqa: F401
from id3.support import limits
from id3.support.errors import InputError, closest_match, quote, quote_list
from id3.support.safe_write import PathLike

ZIP = b"PK\x03\x04"
GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile)
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype", "content.xml"}
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX/)|/$")
_PAPERWORK = re.compile(r"(^|/)(readme|licen[cs]e|index$)|\.(md|pdf|html?|names|docx?)$", re.I)


@dataclass(frozen=True)
class Source:
    """Bytes that can be read from the start any number of times."""

    name: str
    open_raw: Callable[[], IO[bytes]]
    is_in_memory: bool = False  # and so never touches the disk

    @staticmethod
    def of_bytes(name: str, data: bytes) -> "Source":
        return Source(name, lambda: io.BytesIO(data), is_in_memory=True)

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
        """The table's bytes, taken out of a gzip or zip file if they are in one."""
        with self.open_raw() as raw:
            try:
                with self._contents(raw) as contents:
                    yield contents
            except DAMAGE as error:
                kind = "zip file or workbook" if self.signature() == ZIP else "gzip file"
                raise InputError(
                    f"{self.name} is a damaged {kind} ({error}). Download or save the file again."
                ) from None

    def unpacked(self) -> "Source":
        """For a reader that jumps about in the bytes, which is slow while they are compressed."""
        with self.open() as contents:
            if not isinstance(contents, gzip.GzipFile | ZipExtFile):
                return self
            if not self.is_in_memory:
                return Source._spooled(self.name, contents)
            data = contents.read(limits.UNPACKED_BYTES + 1)
        check_unpacked(self.name, len(data))
        return Source.of_bytes(self.name, data)

    def _contents(self, raw: IO[bytes]) -> IO[bytes]:
        if self.signature().startswith(GZIP):
            return cast(IO[bytes], gzip.GzipFile(fileobj=raw))
        if self.signature() != ZIP:
            return raw
        archive = ZipFile(raw)
        if _WORKBOOK_PARTS & set(archive.namelist()):
            raw.seek(0)
            return raw
        files = [name for name in archive.namelist() if not _HIDDEN.search(name)]
        tables = [name for name in files if not _PAPERWORK.search(name)] or files
        if len(tables) != 1:
            raise InputError(
                f"{self.name} holds {quote_list(tables) or 'no file'}, but a zip file "
                "must hold exactly one table. Unzip it, and use the file that you want."
            )
        try:
            return archive.open(tables[0])
        except RuntimeError:
            fault = (
                f"{self.name} cannot be opened, because it has a password or an unusual "
                "kind of compression. Unzip it first."
            )
            raise InputError(fault) from None


def check_unpacked(name: str, n_bytes: int) -> None:
    """For what has to be read into memory whole."""
    if n_bytes > limits.UNPACKED_BYTES:
        limit = f"the limit of {limits.UNPACKED_BYTES // 2**20:,} MB for its format"
        raise InputError(
            f"{name} is larger than {limit}. Split it into smaller files, or save it as CSV."
        )


def existing_file(path: PathLike) -> Path:
    path = Path(path)
    try:
        mode = path.stat().st_mode  # a loop of links, or a folder that is shut, is an OSError
    except (FileNotFoundError, NotADirectoryError):
        others = (each.name for each in path.parent.glob("*") if each.name != path.name)
        near = closest_match(path.name, others)
        hint = (
            f"Did you mean {quote(near)}?"
            if near
            else ("Check the spelling of the name, and which folder you are in.")
        )
        raise InputError(f"{path}: no such file. {hint}") from None
    if stat.S_ISDIR(mode):
        raise InputError(f"{path} is a folder. Give the name of a file inside it.")
    return path
