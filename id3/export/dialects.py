"""This name has moved to id3.export.sql.dialects."""

from id3.export.sql.dialects import DIALECTS  # noqa: F401
