"""Source, which gives repeated access to the bytes of a file, a pipe or an upload."""

import gzip
import io
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZipExtFile

from id3.data.files.compression import (
    DECOMPRESSION_ERRORS,
    ZIP_SIGNATURE,
    check_uncompressed_size,
    decompress,
)
from id3.data.files.paths import existing_file
from id3.support import limits
from id3.support.errors import InputError
from id3.support.safe_write import PathLike

# This many bytes are enough to recognise gzip, zip and Parquet.
_SIGNATURE_LENGTH = 4


@dataclass(frozen=True)
class Source:
    """The bytes of a table file, which can be read from the start any number of times."""

    # The name of the file, as messages show it.
    name: str
    # Opens a new stream of the bytes as they are stored, which may be compressed.
    open_raw: Callable[[], IO[bytes]]
    # True for bytes that must never be written to disk, such as an upload.
    is_in_memory: bool = False

    @staticmethod
    def of_bytes(name: str, data: bytes) -> "Source":
        """Return a Source that reads the bytes `data` from memory, under the file name `name`."""
        return Source(name, lambda: io.BytesIO(data), is_in_memory=True)

    @staticmethod
    def of_path(path: PathLike) -> "Source":
        """Return a Source that reads the file or pipe at `path`, or standard input for "-"."""
        if os.fspath(path) == "-":
            return _copy_to_temporary_file("standard input", sys.stdin.buffer)
        path = existing_file(path)
        if path.is_file():
            return Source(str(path), lambda: path.open("rb"))
        # A pipe can be read only once.
        with path.open("rb") as pipe:
            return _copy_to_temporary_file(str(path), pipe)

    def signature(self) -> bytes:
        """Return the first four bytes of the file as it is stored, which identify its format."""
        with self.open_raw() as stream:
            return stream.read(_SIGNATURE_LENGTH)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file as a binary stream for a `with` block, decompressing gzip or zip."""
        signature = self.signature()
        with self.open_raw() as stream:
            try:
                with decompress(self.name, stream, signature) as contents:
                    yield contents
            except DECOMPRESSION_ERRORS as error:
                kind = "zip file or workbook" if signature == ZIP_SIGNATURE else "gzip file"
                raise InputError(
                    f"{self.name} is a damaged {kind} ({error}). Download or save the file again."
                ) from None

    def decompressed(self) -> "Source":
        """Return a Source with a decompressed copy of this file, or itself if not compressed.

        This is for formats whose readers seek, because seeking in compressed bytes is slow.
        """
        with self.open() as contents:
            if not isinstance(contents, gzip.GzipFile | ZipExtFile):
                return self
            if not self.is_in_memory:
                return _copy_to_temporary_file(self.name, contents)
            data = contents.read(limits.UNPACKED_BYTES + 1)
        check_uncompressed_size(self.name, len(data))
        return Source.of_bytes(self.name, data)


def _copy_to_temporary_file(name: str, stream: IO[bytes]) -> Source:
    """Copy `stream` to a temporary file, and return a Source called `name` that reads the copy.

    The temporary file is deleted when the Source is no longer in use.
    """
    descriptor, temporary_name = tempfile.mkstemp(prefix="id3-")
    temporary_path = Path(temporary_name)

    def open_copy() -> IO[bytes]:
        """Open the temporary copy of the stream for reading bytes."""
        return temporary_path.open("rb")

    weakref.finalize(open_copy, temporary_path.unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as copy:
        shutil.copyfileobj(stream, copy)
    return Source(name, open_copy)
