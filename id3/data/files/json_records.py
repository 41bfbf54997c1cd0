"""Reading JSON that holds a list of records, or one record on each line."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from id3.data.cells.values import Value, to_plain_value
from id3.data.files.batching import table_from_rows
from id3.data.files.compression import check_uncompressed_size
from id3.data.files.table import TableFile
from id3.data.files.text import TextFile
from id3.support import limits
from id3.support.errors import InputError

JSON_START = re.compile(r'(?:\s*+(?:```|//|#)[^\r\n]*+)*+\s*(?:\[\s*(?:[\[{]|\]\s*$)|\{\s*["}])')
# White space, comments and Markdown code fences may come between JSON documents.
_BETWEEN_DOCUMENTS = re.compile(r"(?:\s++|(?:```|//|#)[^\r\n]*+)*+")
# A longer whole number is an identifier, not a quantity, and might not fit in a float.
_MAX_DIGITS_IN_NUMBER = 100


def open_json(text: TextFile) -> TableFile:
    """Read a JSON or JSON Lines file, and return a TableFile with one row for each record."""
    with text.source.open() as stream:
        check_uncompressed_size(text.name, stream.seek(0, io.SEEK_END))
    try:
        content = "".join(text.lines(max_length=limits.UNPACKED_BYTES))
        records = _find_records(list(_parse_documents(content)))
        if not records or not all(isinstance(record, dict) for record in records):
            raise InputError(
                f'{text.name} is JSON, but not records such as [{{"size": "big", "ok": "yes"}}]. '
                'From pandas, save a table with orient="records".'
            )
        flat_records = [dict(_flatten_record(record)) for record in records]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{text.name}, line {error.lineno}, column {error.colno} is not valid JSON "
            f"({error.msg}). Correct the file at that position."
        ) from None
    except UnicodeEncodeError as error:
        escape = ascii(error.object[error.start])
        raise InputError(
            f"{text.name} holds the escape sequence {escape}, which is only half a character. "
            "Remove it."
        ) from None
    except RecursionError:
        raise InputError(
            f"{text.name} is nested too deeply to be a table. Save the table as a list of records, "
            "or as CSV."
        ) from None
    names = _ordered_column_names(flat_records)
    rows = [(number, list(map(record.get, names))) for number, record in enumerate(flat_records, 1)]
    return table_from_rows(text.name, names, "record", rows)


def _parse_documents(text: str) -> Iterator[Any]:
    """Parse and yield each top-level JSON value in `text`, skipping comments between the values."""
    decoder = json.JSONDecoder(parse_int=_parse_whole_number)
    end = 0
    while (gap := _BETWEEN_DOCUMENTS.match(text, end)) and gap.end() < len(text):
        start = gap.end()
        document, end = decoder.raw_decode(text, start)
        if "\\u" in text[start:end]:
            # This raises UnicodeEncodeError if an escape is half of a surrogate pair.
            json.dumps(document, ensure_ascii=False).encode()
        yield document


def _parse_whole_number(digits: str) -> int | str:
    """Return `digits` as an int, or unchanged as text if there are more than 100 of them."""
    return digits if len(digits) > _MAX_DIGITS_IN_NUMBER else int(digits)


def _find_records(documents: list[Any]) -> list[Any]:
    """Return the list of records (one for each table row) in a JSON file, or [] if there is no such
    list. `documents` holds the file's parsed top-level values.

    Several values are one record each. A single value may be the list of records, a wrapper such
    as {"data": [...]}, or one record.
    """
    if len(documents) > 1:
        return documents
    (document,) = documents
    if isinstance(document, list):
        return document
    lists = [value for value in document.values() if isinstance(value, list)]
    if len(lists) == 1 and lists[0] and isinstance(lists[0][0], dict):
        return lists[0]
    is_nested = any(isinstance(value, list | dict) for value in document.values())
    return [] if is_nested else [document]


def _flatten_record(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Value]]:
    """Yield the column name and value of each field in a JSON record, with `prefix` before each
    name. The fields of a nested record get dotted names, such as address.town.
    """
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten_record(value, f"{prefix}{key}.")
        elif isinstance(value, bool | list):
            yield prefix + key, json.dumps(value, ensure_ascii=False)
        else:
            yield prefix + key, to_plain_value(value)


def _ordered_column_names(records: list[dict[str, Value]]) -> list[str]:
    """Return every key that occurs in `records`, in the order that most records use.

    A key that only some records have is inserted before the key that follows it in those records.
    """
    names: list[str] = []
    key_orders = Counter(tuple(record) for record in records)
    for keys, _ in key_orders.most_common():
        known = set(names)
        position = len(names)
        for key in reversed(keys):
            if key in known:
                position = names.index(key)
            else:
                names.insert(position, key)
        if len(names) > limits.COLUMNS:  # The table will be refused, so the rest is not needed.
            break
    return names
