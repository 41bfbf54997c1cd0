"""What a file says about its own columns, as ARFF and Orange's files do."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from id3.reading.table import Batch, TableFile
from id3.support.errors import quote_some
from id3.support.values import Value, is_number, plain
from id3.tables.raw import RawColumn


class Declaration(NamedTuple):
    kind: str = ""  # "categorical", "numeric", or nothing
    role: str = ""  # "class", "aside" for one that is not to be learnt from, or nothing
    dates: str = ""  # how they are written, for strptime


_ORANGE_KINDS = (
    dict.fromkeys(["discrete", "d"], "categorical")
    | dict.fromkeys(["continuous", "c"], "numeric")
    | dict.fromkeys(["string", "text", "s", "time", "t", ""], "")
)
_ORANGE_ROLES = dict.fromkeys(["class", "c"], "class") | dict.fromkeys(
    ["meta", "m", "ignore", "i", "weight", "w"], "aside"
)
_MARKED = re.compile(r"(?!#)([cmi]?)([CDTS]?)#(.+)")


def orange_declarations(kinds: Sequence[str], flags: Sequence[str]) -> list[Declaration] | None:
    """What the two rows under the names declare, if they are Orange's types and roles."""
    # A type may also be a list of values, and a flag may be a note such as unit=cm.
    words = [[w for w in re.split(r"(?<!\\) ", cell) if w and "=" not in w] for cell in flags]
    roles = [word for cell in words for word in cell]
    are_types = all(kind in _ORANGE_KINDS or " " in kind for kind in kinds)
    has_few_roles = 2 * len(roles) < len(kinds)
    # Letters such as c and d could be data, but data rarely leaves most of a row empty.
    signs = (
        any(word[1:] for word in roles) and (are_types or has_few_roles),
        are_types and not {"discrete", "continuous"}.isdisjoint(kinds),
        has_few_roles and all(kind and kind in _ORANGE_KINDS for kind in kinds),
    )
    if not (any(signs) and all(role in _ORANGE_ROLES for role in roles)):
        return None
    return [
        Declaration(
            _ORANGE_KINDS.get(kind, "categorical" if " " in kind else ""),
            _ORANGE_ROLES[cell[0]] if cell else "aside" if kind in ("string", "text", "s") else "",
        )
        for kind, cell in zip(kinds, words)
    ]


def orange_names(table: TableFile) -> tuple[TableFile, list[Declaration]] | None:
    """The table without the marks of Orange's short header, such as cD#play, and what they say."""
    marks = [_MARKED.fullmatch(name) for name in table.names]
    if sum(mark is not None for mark in marks) < 2:
        return None
    parts = [mark.groups() if mark else ("", "", name) for mark, name in zip(marks, table.names)]
    declarations = [
        Declaration(_ORANGE_KINDS[kind.lower()], _ORANGE_ROLES.get(role, "aside" * (kind == "S")))
        for role, kind, _ in parts
    ]
    return replace(table, names=[name for *_, name in parts]), declarations


def as_declared(
    table: TableFile,
    declarations: Sequence[Declaration],
    known_names: Collection[str] = (),
    missing_marks: Collection[str] = (),
) -> TableFile:
    """The table with its declared types, its class last, and without the columns set aside."""
    names = table.names
    aside = [n for n, d in zip(names, declarations) if d.role == "aside" and n not in known_names]
    order = [index for index, name in enumerate(names) if name not in aside]
    if not order:
        return table
    order.sort(key=lambda index: declarations[index].role == "class")
    if aside and not known_names:
        table.notes.append(f"Left out {quote_some(aside)}, which the file marks as no attribute.")

    def typed(column: RawColumn, declared: Declaration) -> RawColumn:
        kind = declared.kind
        values = [None if value in missing_marks else value for value in column.values]
        if kind == "numeric":
            values = [_number(v) if isinstance(v, str) and is_number(v) else v for v in values]
        if declared.dates:
            values = [value and _moment(str(value), declared.dates) for value in values]
        return replace(column.rewritten(values), declared_categorical=kind == "categorical")

    def batches() -> Iterator[Batch]:
        for batch in table.batches():
            columns = [typed(batch.columns[index], declarations[index]) for index in order]
            yield batch._replace(columns=columns)

    return replace(
        table,
        names=[names[index] for index in order],
        names_as_read=names,
        batches=batches,
        has_header_row=False,
        declares_class=declarations[order[-1]].role == "class",
    )


def _moment(text: str, pattern: str) -> Value:
    try:
        return plain(datetime.strptime(text, pattern))
    except (ValueError, re.error):
        return text


def _number(text: str) -> int | float | str | None:
    return int(text) if text.isdecimal() and len(text) < 30 else plain(float(text))
