"""Recognising the format of a table file from its content, and opening it."""

import re
from collections.abc import Collection
from contextlib import closing
from importlib.util import find_spec
from itertools import islice

from id3.data.files.arff import ARFF_START, open_arff
from id3.data.files.compression import ZIP_SIGNATURE
from id3.data.files.delimited import open_delimited
from id3.data.files.json_records import JSON_START, open_json
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.table import TableFile
from id3.data.files.text import TextFile
from id3.support.errors import InputError

PARQUET_SIGNATURE = b"PAR1"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_UNSUPPORTED_SIGNATURES = {
    "an SPSS": rb"\$FL[23]@",
    "a Stata": rb"<stata_dta>|[f-s][\x01\x02]\x01",
    "a SAS": rb"\0{12}\xc2\xea|HEADER RECORD\*{7}",
    "an R": rb"RD[AX][23]\n|X\n\0\0",
    "a Feather": rb"ARROW1\0|FEA1\0",
    "an SQLite": rb"SQLite format 3",
    "a PDF": rb"%PDF-\d",
}
_LONGEST_SIGNATURE = 20

# How much text is searched for the start of ARFF or JSON. Long comments may come before it.
_PIECES_SEARCHED = 2000
_CHARACTERS_PER_PIECE = 200


def open_table(
    source: Source, options: ReadOptions, known_names: Collection[str] = ()
) -> TableFile:
    """Detect the format of the file `source` from its content, such as CSV, Excel or Parquet.
    Return a TableFile, which has the column names and reads the rows in the same way for every
    format.

    For a file of rows to classify, `known_names` holds the model's column names, which help to
    recognise a file with only one column. For a training file it is empty.
    """
    with source.open() as stream:
        signature = stream.read(_LONGEST_SIGNATURE)
    for kind, pattern in _UNSUPPORTED_SIGNATURES.items():
        if re.match(pattern, signature):
            raise InputError(
                f"{source.name} is {kind} file, which id3 cannot read. Save the table as CSV."
            )

    # Each format's library is imported only when it is needed, to keep small commands quick.
    if signature.startswith(PARQUET_SIGNATURE):
        if not find_spec("pyarrow"):
            raise InputError(
                f"{source.name} is a Parquet file, which cannot be read without the pyarrow "
                "package. Save it as CSV, or install id3 and use id3 serve."
            )
        from id3.data.files.parquet import open_parquet

        return open_parquet(source.decompressed())
    if signature.startswith((ZIP_SIGNATURE, _XLS_SIGNATURE)):
        from id3.data.files.workbook import open_workbook

        return open_workbook(source.decompressed(), options, known_names)
    return _open_text_table(source, options, known_names)


def _open_text_table(
    source: Source, options: ReadOptions, known_names: Collection[str]
) -> TableFile:
    """Open a text file as an ARFF, JSON or delimited (CSV) table, depending on how it starts."""
    text = TextFile.of(source, options.encoding)
    with closing(text.unchecked_lines(_CHARACTERS_PER_PIECE)) as pieces:
        start = "".join(islice(pieces, _PIECES_SEARCHED))
    if ARFF_START.match(start):
        table = open_arff(text)
    elif JSON_START.match(start):
        table = open_json(text)
    else:
        table = open_delimited(text, options, known_names)
    table.notes.extend(text.notes)
    return table
