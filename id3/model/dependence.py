"""This module has moved."""

from id3.model.duplicate_rows import ROWS_IN_AN_EXERCISE  # noqa: F401
