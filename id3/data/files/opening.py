"""The one way in for every table file. The format is told by its content, not its name."""

import re
from collections.abc import Collection
from contextlib import closing
from importlib.util import find_spec
from itertools import islice

from id3.data.files.arff import ARFF_START, open_arff
from id3.data.files.delimited import open_delimited
from id3.data.files.json_records import open_json
from id3.data.files.source import PARQUET, ZIP, ReadOptions, Source
from id3.data.files.table import TableFile
from id3.data.files.text import Text
from id3.support.errors import InputError

_XLS = b"\xd0\xcf\x11\xe0"
_NOT_READ = {
    "an SPSS": rb"\$FL[23]@",
    "a Stata": rb"<stata_dta>|[f-s][\x01\x02]\x01",
    "a SAS": rb"\0{12}\xc2\xea|HEADER RECORD\*{7}",
    "an R": rb"RD[AX][23]\n|X\n\0\0",
    "a Feather": rb"ARROW1\0|FEA1\0",
    "an SQLite": rb"SQLite format 3",
    "a PDF": rb"%PDF-\d",
}
_JSON = re.compile(r'(?:\s*+(?:```|//|#)[^\r\n]*+)*+\s*(?:\[\s*(?:[\[{]|\]\s*$)|\{\s*["}])')


def open_table(
    source: Source, options: ReadOptions, known_names: Collection[str] = ()
) -> TableFile:
    """Open a table to learn from or, given the names that a model knows, to classify."""
    with source.open() as stream:
        signature = stream.read(20)
    for kind, pattern in _NOT_READ.items():
        if re.match(pattern, signature):
            raise InputError(
                f"{source.name} is {kind} file, which id3 cannot read. Save the table as CSV."
            )
    # Each format's library is imported only when needed, to keep small commands quick.
    if signature.startswith(PARQUET):
        if not find_spec("pyarrow"):
            suggestion = "Save it as CSV, or install id3 and use id3 serve."
            raise InputError(
                f"{source.name} is a Parquet file, which cannot be read without the "
                f"pyarrow package. {suggestion}"
            )
        from id3.data.files.parquet import open_parquet

        return open_parquet(source.unpacked())
    if signature.startswith((ZIP, _XLS)):
        from id3.data.files.workbook import open_workbook

        return open_workbook(source.unpacked(), options, known_names)
    text = Text.of(source, options.encoding)
    with closing(text.pieces(200)) as pieces:
        start = "".join(islice(pieces, 2000))
    if ARFF_START.match(start):
        table = open_arff(text)
    elif _JSON.match(start):
        table = open_json(text)
    else:
        table = open_delimited(text, options, known_names)
    table.notes.extend(text.notes)
    return table
