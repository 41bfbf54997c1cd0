"""Delimited text: its encoding, its delimiter, and its records with their line numbers."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import cast

from id3.reading.header import Record, find_layout
from id3.reading.names import Matcher
from id3.reading.source import ReadOptions, Source
from id3.reading.table import TableFile
from id3.support import limits
from id3.support.errors import InputError, quote
from id3.support.tuning import tuning
from id3.support.values import Value

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
_SPELT_OUT = DELIMITERS | {"\\t": "\t", "pipe": "|", "space": " "}
_BAD_BYTE = re.compile("[\udc80-\udcff]")
# Rare code pages that a lone é or ° is mistaken for. --encoding still takes them.
_LOOK_ALIKES = ("cp874", "tis-620", "cp1257", "cp1258")
_SAMPLE_BYTES = 2**16
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 2000


def open_delimited(source: Source, options: ReadOptions, known_names: Collection[str]) -> TableFile:
    encoding = options.encoding or _detect_encoding(source)
    try:
        codec = codecs.lookup(encoding).name
        "a".encode(codec)  # refuses codecs that are not for text
    except LookupError:
        raise InputError(f"{quote(encoding)} is no encoding. Try utf-8, cp1252 or gbk.") from None
    with closing(_lines(source, codec)) as lines:
        start = options.skip_lines
        head = [line[:_SAMPLE_WIDTH] for line in islice(lines, start, start + _SAMPLE_LINES)]
    delimiter = _SPELT_OUT.get(options.delimiter or "", options.delimiter)
    if head and (hint := re.fullmatch(r'"?sep=(.)"?[,;\t|]*\s*', head[0], re.IGNORECASE)):
        delimiter, options = (
            delimiter or hint[1],
            replace(options, skip_lines=options.skip_lines + 1),
        )
    delimiter = delimiter or _detect_delimiter(head, known_names)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"A delimiter is one character, or tab or space; not {quote(delimiter)}.")

    records = partial(_records, source, codec, delimiter, options)
    layout = find_layout(source.name, "line", records, options)
    one_column = len(layout.names) == 1  # then the delimiter was a guess, and tells nothing
    table = replace(layout.table(), delimiter=None if one_column else delimiter)
    if not options.encoding and not codec.startswith(("utf", "ascii")):
        table.notes.append(f"Read the text as {encoding}. If letters look wrong, use --encoding.")
    with source.open() as stream:
        is_large = len(stream.read(tuning.small_file_bytes + 1)) > tuning.small_file_bytes
    if is_large and delimiter.isascii() and delimiter != " " and not one_column:
        from id3.reading.arrow_csv import RegularText

        regular = RegularText(source, codec, delimiter, layout)
        return replace(table, batches=regular.batches, read_quickly=regular.read)
    return table


def _detect_encoding(source: Source) -> str:
    # Plain ASCII says nothing about the encoding, however many megabytes of it come first.
    with source.open() as stream:
        while (block := stream.read(_SAMPLE_BYTES)).isascii() and b"\0" not in block:
            if not block:
                return "utf-8"
        sample = block + stream.readline(_SAMPLE_BYTES)
    if b"\0" not in sample:  # nor does ASCII beside a few accents, nor one word many times over
        cells = re.split(rb"[,;|\t\r\n]", sample)
        sample = b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii())) + b"\n"
    import chardet

    encoding = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_LOOK_ALIKES,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{source.name} is not text, xlsx or Parquet. If it is text, name its --encoding."
        )
    return encoding


def _detect_delimiter(head: list[str], known_names: Collection[str]) -> str:
    lines = [line.strip("\r\n") for line in head if line.strip()]
    if lines and Matcher(known_names).find(lines[0].strip('"')):
        return ";"  # one column, whose cells may have decimal commas
    sample = "\n".join(lines)
    present = [each for each in DELIMITERS.values() if each in sample]
    if len(present) < 2:
        return (present or [","])[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else present[0]


def _lines(source: Source, codec: str) -> Generator[str, None, None]:
    with source.open() as stream:
        codec = "utf-8-sig" if codec == "utf-8" else codec
        # Bad bytes are let through, and caught below, so that the message can give their line.
        text = io.TextIOWrapper(stream, codec, "surrogateescape", newline="")
        try:
            for number, line in enumerate(
                iter(partial(text.readline, limits.LINE_CHARACTERS), ""), 1
            ):
                if len(line) == limits.LINE_CHARACTERS:
                    raise InputError(
                        f"{source.name}, line {number} is too long; the limit is "
                        f"{limits.LINE_CHARACTERS:,} characters."
                    )
                if "\0" in line:
                    raise InputError(
                        f"{source.name}, line {number} holds a NUL character. Remove it or, if "
                        "the file is UTF-16, use --encoding utf-16."
                    )
                if not line.isascii() and _BAD_BYTE.search(line):
                    raise InputError(
                        f"{source.name}, line {number} is not {codec.removesuffix('-sig')} text. "
                        "Name the right --encoding, or save the file again as UTF-8."
                    )
                yield line
        except UnicodeError:
            raise InputError(f"{source.name} is not {codec} text. Name its --encoding.") from None


def _records(
    source: Source, codec: str, delimiter: str, options: ReadOptions
) -> Generator[Record, None, None]:
    spanned: list[str] = []  # the lines of the record being read

    def remembered(lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            spanned.append(line)
            yield line

    # The extra line is swallowed by a quote left open on the last line, which then shows.
    lines = chain(islice(_lines(source, codec), options.skip_lines, None), ["\n"])
    line = options.skip_lines + 1
    try:
        for cells in csv.reader(remembered(lines), delimiter=delimiter, skipinitialspace=True):
            if len(spanned) > 1:
                _check_quotes(spanned, delimiter)
                if not options.header and _holds_rows(cells, spanned, delimiter):
                    raise InputError(
                        f'{source.name}, line {line}: a quote (") joins the rows down to line '
                        f"{line + len(spanned) - 1} into one. Write out any ditto marks, and "
                        "remove stray quotes; or, if this is one cell, use --header."
                    )
            # pandas writes "" for a missing value in a lone column: a row, not a blank line.
            yield line, [None] if spanned[0].strip() == '""' else cast(list[Value], cells)
            line += len(spanned)
            spanned.clear()
    except csv.Error:
        raise InputError(
            f'{source.name}, line {line}: a quote (") is not closed, or a cell is longer than the '
            f"limit of {limits.CELL_CHARACTERS:,} characters. Close or remove the quote, or "
            "shorten the cell."
        ) from None


def _check_quotes(lines: list[str], delimiter: str) -> None:
    """A stray quote would swallow the rows below it. Strict parsing tells it from a line break."""
    unpadded = (re.sub('" +', '"', line) for line in lines)
    next(csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True))


def _holds_rows(cells: list[str], lines: list[str], delimiter: str) -> bool:
    """Two stray quotes can pair up. Then each line is a whole row, and the cell is not prose."""
    if len(cells) < 2 or any(line.count(delimiter) != len(cells) - 1 for line in lines):
        return False
    cell = next((each for each in cells if "\n" in each or "\r" in each), " ")
    are_ditto_marks = {cell[0], cell[-1]} <= {delimiter, "\r", "\n"}
    return are_ditto_marks or (" " not in cell and cell.isascii())
