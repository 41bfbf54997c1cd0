"""Files that say what their columns are: Weka's ARFF, and Orange's tables."""

import re
from dataclasses import replace
from itertools import starmap
from typing import NamedTuple

from id3.columns import identifiers
from id3.columns.raw import CellError, RawColumn
from id3.reading.header import FileLine, Layout
from id3.reading.table import NumberedRow, TableFile, located, table_of_rows
from id3.reading.text import Text
from id3.schema import Reason
from id3.support.errors import InputError, plural, quote, suggest
from id3.support.spelling import parse_number, tidy_text
from id3.support.times import by_pattern
from id3.support.values import Notation, Value, is_number, plain

_MANY_ROWS = 30


class Declaration(NamedTuple):
    kind: str = ""  # "nominal", "numeric", "string", or nothing
    role: str = ""  # "class", "weight", "aside", or nothing
    values: tuple[str, ...] = ()  # all that it may hold, if they are "listed"
    dates: str = ""  # how they are written, for strptime

    @property
    def zero(self) -> Value:
        return next(iter(self.values), 0 if self.kind == "numeric" else None)


def _as_declared(table: TableFile, declarations: list[Declaration], *missing: str) -> TableFile:
    """The table with its cells read as declared, and with its columns' kinds and roles."""
    declaration_of = dict(zip(table.names, declarations))

    def read(name: str, column: RawColumn) -> RawColumn:
        declared = declaration_of[name]
        with located(name, table):
            cells = [None if v in missing else _cell(v, name, declared) for v in column.values]
        is_its_own = declared.dates and not declared.dates.startswith("%Y-%m")
        notation = Notation(dates=declared.dates, minutes=declared.dates.startswith("%M"))
        return replace(column.rewritten(cells), notation=notation if is_its_own else None)

    as_declared = replace(table.rewritten(read), has_header_row=False, head=())
    for (name, column), declared in zip(as_declared.first_columns().items(), declarations):
        listing = "listed" if declared.values else ""
        for word in _kind(name, declared, column), declared.role, listing:
            as_declared.declared[word].append(name)
    return as_declared


def _cell(value: Value, name: str, declared: Declaration) -> Value:
    if not isinstance(value, str):
        return value
    if declared.values and value not in declared.values:
        unlisted = f"{quote(value)} in column {quote(name)} is one that the header does not list. "
        raise CellError(value, unlisted, suggest(value, declared.values, "values"))
    if declared.kind == "numeric" and is_number(unpadded := re.sub(r"^0+(?=\d)", "", value)):
        return plain(parse_number(unpadded))
    spelt = by_pattern(value, declared.dates) if declared.dates else value
    if spelt is None and "%z" not in declared.dates:  # for which Java also takes a zone's name
        unfit = f"{quote(value)} in column {quote(name)} does not fit the header's date pattern."
        raise CellError(value, unfit, " Correct one.")
    return spelt or value


def _kind(name: str, declared: Declaration, column: RawColumn) -> str:
    """The declared type, unless the usual rules must speak: of words among numbers, or of keys."""
    is_numeric = declared.kind == "numeric"
    if is_numeric and any(isinstance(value, str) for value in column.values):
        return ""
    verdict = identifiers.judge(name, column, is_numeric)
    is_doubted = declared.kind == "string" or _MANY_ROWS <= column.n_rows < 2 * len(column.values)
    is_named = verdict is Reason.NAME or identifiers.names_a_row(name)
    is_a_key = isinstance(verdict, Reason) and (is_named or (is_doubted and not is_numeric))
    return "" if is_a_key else declared.kind.replace("string", "nominal")


# ARFF

ARFF_START = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*@relation\b", re.IGNORECASE)
_WORD = r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[^\s,{}%'"][^\s,{}%]*+)"""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_WORD})\s*(?:\{{(?P<nominal>\s*{_WORD}(?:\s*,\s*{_WORD})*+),?\s*\}}"
    rf"|(?P<numeric>numeric|real|integer)\b|(?P<string>string)\b|date\b\s*(?P<dates>{_WORD})?)",
    re.IGNORECASE,
)
_TOKEN = re.compile(rf"%.*|{_WORD}|,(?=\s*(?:,|$))|^,|[^\s,]")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_JAVA_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "%": "%%", "''": "'"}
_JAVA_LETTERS = dict(zip("yYMdDEHhmsSaZX", "YYmdjaHIMSfpzz"))


def open_arff(text: Text) -> TableFile:
    names: list[str] = []
    declarations: list[Declaration] = []
    rows: list[NumberedRow] = []
    for number, line in enumerate(map(str.strip, text.lines()), 1):
        try:
            if line.lower().startswith("@attribute"):
                name, declared = _attribute(line)
                names.append(name)
                declarations.append(declared)
            elif line and not line.lower().startswith(("%", "@relation", "@data")):
                rows.append((number, _arff_row(line, declarations)))
        except InputError as error:
            raise InputError(f"{text.name}, line {number}: {quote(line)} {error}") from None
    return _as_declared(table_of_rows(text.name, names, "line", rows), declarations)


def _attribute(line: str) -> tuple[str, Declaration]:
    found = _ATTRIBUTE.match(line)
    if not found:
        raise InputError(
            "needs a type: numeric, string, date, or values in braces. Quote a name or a value "
            "that holds a space."
        )
    kind = next((each for each in ("nominal", "numeric", "string") if found[each]), "")
    values = (tidy_text(_unquoted(word)) for word in re.findall(_WORD, found["nominal"] or ""))
    dates = _for_strptime(_unquoted(found["dates"] or ""))
    return _unquoted(found["name"]), Declaration(kind, values=tuple(values), dates=dates)


def _arff_row(line: str, declarations: list[Declaration]) -> list[Value]:
    """Commas or spaces part the values. A row in braces gives positions, and leaves out zeros."""
    words = [word for word in _TOKEN.findall(line) if word[0] != "%"]
    if words[len(declarations) :] == [","]:
        words.pop()
    cells: list[Value] = [None if word in ("?", ",") else _unquoted(word) for word in words]
    if words[0] == "{" and words[-1] == "}" and len(words) % 2 == 0:
        given = dict(zip(words[1:-1:2], cells[2::2]))
        cells = [given.pop(str(at), each.zero) for at, each in enumerate(declarations)]
        cells += given.values()
    if len(cells) != len(declarations):
        raise InputError(
            f"has {plural(len(cells), 'value')}, but needs one value for each @attribute. Quote a "
            "value that holds a space, and remove any weight in braces."
        )
    return cells


def _unquoted(word: str) -> str:
    if not word.startswith(("'", '"')):
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])


def _for_strptime(pattern: str) -> str:
    """Java's pattern for dates as Python's, or nothing if Python has no such field."""

    def field(found: re.Match[str]) -> str:
        return _JAVA_FIELDS.get(found[0]) or found[1] or "%" + _JAVA_LETTERS[found[2]]

    try:
        return _JAVA_FIELD.sub(field, pattern)
    except KeyError:
        return ""


# Orange

_ORANGE_KINDS = (
    dict.fromkeys(["discrete", "d", "categorical"], "nominal")
    | dict.fromkeys(["continuous", "c", "numeric", "n"], "numeric")
    | dict.fromkeys(["string", "text", "s"], "string")
    | dict.fromkeys(["time", "t", ""], "")
)
_ORANGE_ROLES = (
    dict.fromkeys(["meta", "m", "ignore", "i"], "aside")
    | dict.fromkeys(["weight", "w"], "weight")
    | dict.fromkeys(["class", "c", "multiclass"], "class")
)
_ORANGE_MISSING = ("?", "~")
_MARKED = re.compile(r"(?!#)([cmiw]?)([CDTS]?)#(\w.*)")


def open_orange(layout: Layout) -> TableFile | None:
    """The table, if its names have marks such as cD#, or stand above rows of types and roles."""
    marks = {at: _MARKED.fullmatch(name) for at, name in layout.names.items()}
    if any(marks.values()):
        names = {at: mark[3] if mark else layout.names[at] for at, mark in marks.items()}
        parts = ((mark[2].lower(), [mark[1]]) if mark else ("", []) for mark in marks.values())
        table = replace(layout, names=names).table()
        return _as_declared(table, list(starmap(_declaration, parts)), *_ORANGE_MISSING)

    # Either of the two rows may be blank, and so not be in the head.
    blank = FileLine(0, [])
    header, first, second = [*layout.head, blank, blank][:3]
    ways = [(first, second)]
    if second.number != first.number + 1:
        ways.append((first, blank))
    if first.number > header.number + 1:
        ways.append((blank, first))
    for kinds, flags in ways:
        if declarations := _orange_rows(layout, kinds, flags):
            table = replace(layout, first_line=max(kinds.number, flags.number) + 1).table()
            return _as_declared(table, declarations, *_ORANGE_MISSING)
    return None


def _orange_rows(layout: Layout, kinds: FileLine, flags: FileLine) -> list[Declaration] | None:
    types = [kinds.text_at(at) for at in layout.names]
    # A flag may also be a note, such as unit=cm.
    roles = [[w for w in _words(flags.text_at(at)) if "=" not in w] for at in layout.names]
    every_role = set().union(*roles)
    # Letters such as c and d could be data, but some column must be free of roles.
    if all(roles) or not every_role <= _ORANGE_ROLES.keys():
        return None
    declarations = list(map(_declaration, types, roles))
    if any(len(role) > 1 for role in every_role):
        return declarations
    if not any(types) or not all(kind in _ORANGE_KINDS or " " in kind for kind in types):
        return None
    below = [line for line in layout.head if line.number > max(kinds.number, flags.number)]
    for at, declared in zip(layout.names, declarations):
        if declared.values and not any(line.text_at(at) in declared.values for line in below):
            return None
    return declarations


def _declaration(kind: str, flags: list[str]) -> Declaration:
    role = next((role for flag, role in _ORANGE_ROLES.items() if flag in flags), "")
    if " " in kind:
        return Declaration("nominal", role, tuple(_words(kind)))
    kind = _ORANGE_KINDS.get(kind, "")
    return Declaration(kind, "aside" if kind == "string" and not role else role)


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", cell)]
