"""JSON: a list of records, or one record on each line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from id3.data.cells.values import Value, to_plain_value
from id3.data.files.source import check_unpacked
from id3.data.files.table import TableFile, table_of_rows
from id3.data.files.text import Text
from id3.support import limits
from id3.support.errors import InputError

# What may lie between documents: space, comments, and the fence round pasted code.
_BETWEEN = re.compile(r"(?:\s++|(?:```|//|#)[^\r\n]*+)*+")


def open_json(text: Text) -> TableFile:
    with text.source.open() as stream:
        check_unpacked(text.name, stream.seek(0, 2))
    try:
        records = _records(list(_documents("".join(text.lines(limits.UNPACKED_BYTES)))))
        if not records or not all(isinstance(record, dict) for record in records):
            raise InputError(
                f'{text.name} is JSON, but not records such as [{{"size": "big", "ok": "yes"}}]. '
                'From pandas, save a table with orient="records".'
            )
        flat = [dict(_cells(record)) for record in records]
    except json.JSONDecodeError as error:
        place = f"{text.name}, line {error.lineno}, column {error.colno}"
        raise InputError(
            f"{place} is not valid JSON ({error.msg}). Correct the file at that position."
        ) from None
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise InputError(
            f"{text.name} holds the escape sequence {half}, which is only half a "
            "character. Remove it."
        ) from None
    except RecursionError:
        raise InputError(
            f"{text.name} is nested too deeply to be a table. Save the table as a "
            "list of records, or as CSV."
        ) from None
    names = _names(Counter(map(tuple, flat)))
    rows = [(number, list(map(record.get, names))) for number, record in enumerate(flat, 1)]
    return table_of_rows(text.name, names, "record", rows)


def _documents(text: str) -> Iterator[Any]:
    # Whole numbers too long for a float are codes.
    decoder = json.JSONDecoder(parse_int=lambda digits: digits if digits[100:] else int(digits))
    end = 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        document, end = decoder.raw_decode(text, gap.end())
        if "\\u" in text[gap.end() : end]:
            json.dumps(document, ensure_ascii=False).encode()  # which finds half a character
        yield document


def _records(documents: list[Any]) -> list[Any]:
    """A lone document may be the list itself, a wrapper such as {"data": [...]}, or one record."""
    if len(documents) > 1:
        return documents
    if isinstance(documents[0], list):
        return documents[0]
    values = documents[0].values()
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) == 1 and lists[0] and isinstance(lists[0][0], dict):
        return lists[0]
    return [] if any(isinstance(value, list | dict) for value in values) else documents


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Value]]:
    """A nested record's fields become columns such as address.town."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif isinstance(value, bool | list):
            yield prefix + key, json.dumps(value, ensure_ascii=False)
        else:
            yield prefix + key, to_plain_value(value)


def _names(orders: Counter[tuple[str, ...]]) -> list[str]:
    """Every key, in the order of the commonest kind of record, with the rarer keys fitted in."""
    names: list[str] = []
    for keys, _ in orders.most_common():
        known, place = set(names), len(names)
        for key in reversed(keys):
            if key in known:
                place = names.index(key)
            else:
                names.insert(place, key)
        if len(names) > limits.COLUMNS:
            break
    return names
