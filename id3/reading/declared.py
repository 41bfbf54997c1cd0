"""What a file says about its own columns, as ARFF and Orange's files do."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from id3.reading.table import Batch, TableFile
from id3.support.errors import quote_some
from id3.support.values import is_number, plain
from id3.tables.raw import RawColumn


class Declaration(NamedTuple):
    kind: str = ""  # "categorical", "numeric", or nothing
    role: str = ""  # "class", "aside" for one that is not to be learnt from, or nothing


_ORANGE_KINDS = (
    dict.fromkeys(["discrete", "d"], "categorical")
    | dict.fromkeys(["continuous", "c"], "numeric")
    | dict.fromkeys(["string", "text", "s", "time", "t", ""], "")
)
_ORANGE_ROLES = dict.fromkeys(["class", "c"], "class") | dict.fromkeys(
    ["meta", "m", "ignore", "i", "weight", "w"], "aside"
)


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

    def typed(column: RawColumn, kind: str) -> RawColumn:
        values = [None if value in missing_marks else value for value in column.values]
        if kind == "numeric":
            values = [_number(v) if isinstance(v, str) and is_number(v) else v for v in values]
        return replace(column.rewritten(values), declared_categorical=kind == "categorical")

    def batches() -> Iterator[Batch]:
        for batch in table.batches():
            columns = [typed(batch.columns[index], declarations[index].kind) for index in order]
            yield batch._replace(columns=columns)

    return replace(
        table,
        names=[names[index] for index in order],
        names_as_read=names,
        batches=batches,
        has_header_row=False,
        declares_class=declarations[order[-1]].role == "class",
    )


def _number(text: str) -> int | float | str | None:
    return int(text) if text.isdecimal() and len(text) < 30 else plain(float(text))
