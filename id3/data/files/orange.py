"""Reading Orange's tables, whose header gives each column a type and a role."""

import re
from dataclasses import replace

from id3.data.cells.spelling import tidy_text
from id3.data.files.declared import Declaration, as_declared
from id3.data.files.header import FileLine, Layout
from id3.data.files.table import TableFile

_KINDS = (
    dict.fromkeys(["discrete", "d", "categorical"], "nominal")
    | dict.fromkeys(["continuous", "c", "numeric", "n"], "numeric")
    | dict.fromkeys(["string", "text", "s"], "string")
    | dict.fromkeys(["time", "t", ""], "")
)
_ROLES = (
    dict.fromkeys(["meta", "m", "ignore", "i"], "aside")
    | dict.fromkeys(["weight", "w"], "weight")
    | dict.fromkeys(["class", "c", "multiclass"], "class")
)
_MISSING_VALUES = ("?", "~", "NA", "nan", ".")
# The name of an uploaded file is in quotes.
_TAB_FILE_NAME = re.compile(r"\.tab(\.gz|\.zip)?['\"]?$", re.IGNORECASE)
# Small letters give the role and a capital gives the type, in any order.
_MARKED_NAME = re.compile(r"(?!#)(?P<marks>[cmiw]*[CDNST]?[cmiw]*)#\s*(?P<name>.+)")
_CLASS_MARKS = ("cD#", "Dc#")
_BLANK_LINE = FileLine(0, [])


def open_orange(layout: Layout) -> TableFile | None:
    """Return the table if it has one of Orange's two kinds of header, and otherwise None."""
    is_tab_file = bool(_TAB_FILE_NAME.search(layout.name))
    return _open_three_rows(layout, is_tab_file) or _open_marked_names(layout, is_tab_file)


def _open_marked_names(layout: Layout, is_tab_file: bool) -> TableFile | None:
    """Return the table if it is Orange's and its names have marks, as in cD#play.

    An ordinary name such as c#_skill can look like a mark. So a file that is not called .tab
    counts as Orange's only if it has the full mark of a class column.
    """
    has_class_mark = any(name.startswith(_CLASS_MARKS) for name in layout.names.values())
    is_marked = any(map(_MARKED_NAME.fullmatch, layout.names.values()))
    if not (is_marked and (is_tab_file or has_class_mark)):
        return None
    names = dict(layout.names)
    declarations = []
    for position, name in layout.names.items():
        marks = ""
        if found := _MARKED_NAME.fullmatch(name):
            marks = found["marks"]
            names[position] = found["name"]
        kind = "".join(filter(str.isupper, marks)).lower()
        flags = list(filter(str.islower, marks))
        declarations.append(_declaration([kind], flags))
    return as_declared(replace(layout, names=names).table(), declarations, _MISSING_VALUES)


def _open_three_rows(layout: Layout, is_tab_file: bool) -> TableFile | None:
    """Return the table if a row of types and a row of roles follow its names."""
    # Either of the two rows may be blank, and blank rows are not in the layout's head.
    header, first, second = [*layout.head, _BLANK_LINE, _BLANK_LINE][:3]
    candidates = [(first, second)]
    if second.number != first.number + 1:
        candidates.append((first, _BLANK_LINE))
    if first.number > header.number + 1:
        candidates.append((_BLANK_LINE, first))
    for type_row, role_row in candidates:
        if declarations := _read_header_rows(layout, type_row, role_row, is_tab_file):
            first_line = max(type_row.number, role_row.number) + 1
            table = replace(layout, first_line=first_line).table()
            return as_declared(table, declarations, _MISSING_VALUES)
    return None


def _read_header_rows(
    layout: Layout, type_row: FileLine, role_row: FileLine, is_tab_file: bool
) -> list[Declaration] | None:
    """Return what two rows declare about each column, or None if they are rows of data."""
    types = [_words(type_row, at) for at in layout.names]
    # The row of roles may also hold notes, such as unit=cm.
    roles = [[word for word in _words(role_row, at) if "=" not in word] for at in layout.names]
    every_role = set().union(*roles)
    are_types = all(len(words) != 1 or words[0] in _KINDS for words in types)
    if not (are_types and every_role <= _ROLES.keys()):
        return None
    declarations = list(map(_declaration, types, roles))
    if is_tab_file and every_role:
        return declarations

    # In other files, single letters and phrases could be data, so more evidence is needed.
    if any(len(role) > 1 for role in every_role):
        return declarations
    if all(roles) or not any(types):
        return None
    below = [line for line in layout.head if line.number > max(type_row.number, role_row.number)]
    for at, declared in zip(layout.names, declarations):
        if declared.values and not any(line.text_at(at) in declared.values for line in below):
            return None
    return declarations


def _declaration(type_words: list[str], flags: list[str]) -> Declaration:
    """Return a column's declaration from its role flags and its type, or its list of values."""
    role = next((role for flag, role in _ROLES.items() if flag in flags), "")
    if len(type_words) > 1:
        return Declaration("nominal", role, tuple(type_words))
    kind = _KINDS["".join(type_words)]
    return Declaration(kind, "aside" if kind == "string" and not role else role)


def _words(line: FileLine, position: int) -> list[str]:
    """Split a header cell at each ASCII space that does not follow a backslash."""
    if not line.text_at(position):
        return []
    words = re.findall(r"(?:\\ |[^ ])+", str(line.cells[position]).strip())
    return [tidy_text(word.replace("\\ ", " ")) for word in words]
