"""Estimating the memory that a fit needs, and the memory that it may use."""

import os
import re
from contextlib import suppress
from pathlib import Path

from id3.data.files.compression import GZIP_SIGNATURE, ZIP_SIGNATURE
from id3.data.files.opening import PARQUET_SIGNATURE
from id3.data.files.source import Source
from id3.support.errors import InputError, build_message, quote

# These are rough estimates.
# The memory that a fit in memory needs for each byte of its file.
_MEMORY_PER_FILE_BYTE = 5
_MEMORY_PER_COMPRESSED_BYTE = 25
# The memory that a streamed fit needs with the default sizes of blocks and passes.
_DEFAULT_STREAMING_BYTES = 400 * 10**6
# The memory that is assumed where the operating system does not report it.
_ASSUMED_MEMORY_BYTES = 8 * 10**9

# Blocks are never made smaller than this share of their default size, or a fit would be too slow.
_MIN_MEMORY_FRACTION = 0.01
_CONTAINER_LIMIT_FILES = (
    "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes",
)
_SIZE = re.compile(r"(?P<number>\d+(?:\.\d+)?) ?(?P<prefix>[KMGT])i?B?", re.IGNORECASE)
_BYTES_BY_PREFIX = {"K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}


def memory_needed(path: str) -> int:
    """Return a rough estimate of the bytes of RAM needed to load the data file at `path` and train
    a tree on it.
    """
    signature = Source.of_path(path).signature()
    is_compressed = signature.startswith((GZIP_SIGNATURE, PARQUET_SIGNATURE, ZIP_SIGNATURE))
    memory_per_byte = _MEMORY_PER_COMPRESSED_BYTE if is_compressed else _MEMORY_PER_FILE_BYTE
    return Path(path).stat().st_size * memory_per_byte


def total_memory() -> int:
    """Return the machine's memory in bytes, or the container's memory limit if that is lower."""
    if not hasattr(os, "sysconf"):
        return _ASSUMED_MEMORY_BYTES
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMIT_FILES:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text()))
    return min(sizes)


def memory_fraction(limit: str | None) -> float:
    """Return the factor by which to scale the amount of data that is processed at once, so that
    training stays within a memory `limit` such as "100MB". It is limit / 400 MB, clipped to between
    0.01 and 1. If `limit` is None, it is 1.
    """
    if limit is None:
        return 1.0
    size = _SIZE.fullmatch(limit.strip())
    if not size:
        template = "{memory_limit} needs a size such as 1GB, but it was given {}."
        raise InputError(build_message(template, quote(limit)))
    n_bytes = float(size["number"]) * _BYTES_BY_PREFIX[size["prefix"].upper()]
    return min(max(n_bytes / _DEFAULT_STREAMING_BYTES, _MIN_MEMORY_FRACTION), 1)
