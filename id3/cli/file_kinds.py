"""Tells tables, models and pictures apart, so that an error can say which was given.

These tests only improve error messages. They never decide how a file is read.
"""

import os
import re
from pathlib import Path

from id3.model.storage.format import FORMAT

TABLE_EXTENSIONS = (
    *(".csv", ".tsv", ".txt", ".data", ".tab", ".arff", ".jsonl"),
    *(".xlsx", ".xls", ".ods", ".parquet", ".pq", ".gz", ".zip"),
)
PICTURE_EXTENSIONS = (".png", ".svg", ".pdf", ".dot")
OUTPUT_EXTENSIONS = (*PICTURE_EXTENSIONS, ".json", ".html", ".md", ".tex", ".sql", ".py", ".mmd")
_MODEL_FILE_START = re.compile(rf'\s*\{{\s*"format"\s*:\s*"{FORMAT}"'.encode())
_BYTES_TO_RECOGNISE_A_MODEL = 100  # enough for the first key, with any usual indentation


def file_extension(path: str) -> str:
    """Return the extension of a file name in lower case, such as ".csv"."""
    return Path(path).suffix.lower()


def is_model_file(path: str) -> bool:
    """Return whether the file at `path` is a saved id3 model, judging by its first 100 bytes. The
    result is False if there is no such file.
    """
    return _MODEL_FILE_START.match(_first_bytes(path)) is not None


def is_table_file(path: str) -> bool:
    """Return whether a path names a file that has a table's extension and is not a saved model."""
    has_table_extension = file_extension(path) in TABLE_EXTENSIONS
    return has_table_extension and bool(_first_bytes(path)) and not is_model_file(path)


def _first_bytes(path: str) -> bytes:
    """Return the first 100 bytes of the file at `path`, or b"" if `path` is not an existing regular
    file.

    A pipe is not read, because its bytes could not be read a second time.
    """
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file fails on a very long argument)
        return b""
    with Path(path).open("rb") as file:
        return file.read(_BYTES_TO_RECOGNISE_A_MODEL)
