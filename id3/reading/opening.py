"""The one way in for every table file. The format is told by its content, not its name."""

import re
from collections.abc import Collection
from contextlib import closing
from itertools import islice

from id3.reading.delimited import open_delimited
from id3.reading.source import ZIP, ReadOptions, Source
from id3.reading.table import TableFile
from id3.reading.text import Text

_PARQUET, _XLS = b"PAR1", b"\xd0\xcf\x11\xe0"
_ARFF = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*@relation\b", re.IGNORECASE)
_JSON = re.compile(r'(?:\s*+(?:```|//|#)[^\r\n]*+)*+\s*(?:\[\s*(?:[\[{]|\]\s*$)|\{\s*["}])')


def open_table(
    source: Source, options: ReadOptions, known_names: Collection[str] = ()
) -> TableFile:
    """Open a table to learn from or, given the names that a model knows, to classify."""
    with source.open() as stream:
        signature = stream.read(4)
    # Each format's library is imported only when needed, to keep small commands quick.
    if signature == _PARQUET:
        from id3.reading.parquet import open_parquet

        return open_parquet(source.unpacked())
    if signature in (ZIP, _XLS):
        from id3.reading.workbook import open_workbook

        return open_workbook(source.unpacked(), options, known_names)
    text = Text.of(source, options.encoding)
    with closing(text.pieces(200)) as pieces:
        start = "".join(islice(pieces, 2000))
    if _ARFF.match(start):
        from id3.reading.arff import open_arff

        table = open_arff(text)
    elif _JSON.match(start):
        from id3.reading.json_records import open_json

        table = open_json(text)
    else:
        table = open_delimited(text, options, known_names)
    table.notes.extend(text.notes)
    return table
