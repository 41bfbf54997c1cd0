"""Taking a table out of a gzip or zip file."""

import gzip
import re
import zlib
from typing import IO, cast
from zipfile import BadZipFile, ZipFile

from id3.support import limits
from id3.support.errors import InputError, quote_list

ZIP_SIGNATURE = b"PK\x03\x04"
GZIP_SIGNATURE = b"\x1f\x8b"
DECOMPRESSION_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile)

# A workbook is a zip file too. It is recognised by having one of these members.
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype", "content.xml"}
_FOLDER_OR_HIDDEN_FILE = re.compile(r"(^|/)(\.|__MACOSX/)|/$")
_DOCUMENTATION_FILE = re.compile(
    r"(^|/)(readme|licen[cs]e|index$)|\.(md|pdf|html?|names|docx?)$", re.IGNORECASE
)
_BYTES_PER_MEGABYTE = 2**20


def decompress(file_name: str, stream: IO[bytes], signature: bytes) -> IO[bytes]:
    """Return a stream of the table inside a gzip or zip file, or `stream` itself if it is a
    workbook or is not compressed. `signature` is the first bytes of the file.
    """
    if signature.startswith(GZIP_SIGNATURE):
        return cast(IO[bytes], gzip.GzipFile(fileobj=stream))
    if signature != ZIP_SIGNATURE:
        return stream
    archive = ZipFile(stream)
    if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
        stream.seek(0)
        return stream
    return _open_only_table(file_name, archive)


def _open_only_table(file_name: str, archive: ZipFile) -> IO[bytes]:
    """Open the one table in a zip archive, ignoring hidden files and documentation. Raise
    InputError if the archive holds no table or several, or cannot be opened.
    """
    files = [name for name in archive.namelist() if not _FOLDER_OR_HIDDEN_FILE.search(name)]
    tables = [name for name in files if not _DOCUMENTATION_FILE.search(name)] or files
    if len(tables) != 1:
        raise InputError(
            f"{file_name} holds {quote_list(tables) or 'no file'}, but a zip file must hold "
            "exactly one table. Unzip it, and use the file that you want."
        )
    try:
        return archive.open(tables[0])
    except RuntimeError:
        raise InputError(
            f"{file_name} cannot be opened, because it has a password or an unusual kind of "
            "compression. Unzip it first."
        ) from None


def check_uncompressed_size(file_name: str, n_bytes: int) -> None:
    """Raise InputError if `n_bytes` exceeds the limit for a file that is read into memory whole."""
    if n_bytes > limits.UNPACKED_BYTES:
        megabytes = limits.UNPACKED_BYTES // _BYTES_PER_MEGABYTE
        raise InputError(
            f"{file_name} is larger than the limit of {megabytes:,} MB for its format. Split it "
            "into smaller files, or save it as CSV."
        )
