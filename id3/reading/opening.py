"""The one way in for every table file. The format is told by its first bytes, not its name."""

from collections.abc import Collection

from id3.reading.delimited import open_delimited
from id3.reading.source import ReadOptions, Source
from id3.reading.table import TableFile


def is_parquet(source: Source) -> bool:
    return source.signature() == b"PAR1"


def open_table(
    source: Source, options: ReadOptions, known_names: Collection[str] = ()
) -> TableFile:
    # Each format's library is imported only when needed, to keep small commands quick.
    if is_parquet(source):
        from id3.reading.parquet import open_parquet

        return open_parquet(source)
    if source.signature() in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from id3.reading.workbook import open_workbook

        return open_workbook(source, options)
    return open_delimited(source, options, known_names)
