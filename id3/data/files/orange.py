"""Reading Orange's tables, whose header gives each column a type and a role."""

import re
from dataclasses import replace

from id3.data.cells.text import tidy_text
from id3.data.files.declared import Declaration, apply_declarations
from id3.data.files.file_rows import FileRow
from id3.data.files.layout import Layout
from id3.data.files.table import TableFile

_KIND_BY_WORD = (
    dict.fromkeys(["discrete", "d", "categorical"], "nominal")
    | dict.fromkeys(["continuous", "c", "numeric", "n"], "numeric")
    | dict.fromkeys(["string", "text", "s"], "string")
    | dict.fromkeys(["time", "t", ""], "")
)
_ROLE_BY_WORD = (
    dict.fromkeys(["meta", "m", "ignore", "i"], "ignored")
    | dict.fromkeys(["weight", "w"], "weight")
    | dict.fromkeys(["class", "c", "multiclass"], "class")
)
_MISSING_VALUES = ("?", "~", "NA", "nan", ".")
# The name of an uploaded file is in quotes.
_TAB_FILE_NAME = re.compile(r"\.tab(\.gz|\.zip)?['\"]?$", re.IGNORECASE)
# Small letters give the role and a capital gives the type, in any order.
_MARKED_NAME = re.compile(r"(?!#)(?P<marks>[cmiw]*[CDNST]?[cmiw]*)#\s*(?P<name>.+)")
_CLASS_MARKS = ("cD#", "Dc#")
_EMPTY_ROW = FileRow(0, [])


def open_orange(layout: Layout) -> TableFile | None:
    """Open a delimited file in the format of the Orange data-mining program, whose header gives
    each column a type and a role such as class. `layout` holds the file's first rows and a way to
    read the rest. Return a TableFile, or None if the file is not in that format.
    """
    is_tab_file = bool(_TAB_FILE_NAME.search(layout.file_name))
    return _open_with_three_header_rows(layout, is_tab_file) or _open_with_prefixed_names(
        layout, is_tab_file
    )


def _open_with_prefixed_names(layout: Layout, is_tab_file: bool) -> TableFile | None:
    """Open a file whose column names have the prefixes of the Orange data-mining program. For
    example, cD#play is a class column (c) that is discrete (D). Return a TableFile, or None if the
    names in `layout` have no such prefixes. `is_tab_file` says whether the file name ends in .tab.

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
        declarations.append(_make_declaration([kind], flags))
    table = replace(layout, names=names).to_table()
    return apply_declarations(table, declarations, _MISSING_VALUES)


def _open_with_three_header_rows(layout: Layout, is_tab_file: bool) -> TableFile | None:
    """Open a file with the three header rows of the Orange data-mining program: names, types, and
    roles such as class. Return a TableFile, or None if the first rows in `layout` are not such a
    header. Less evidence is needed if the file name ends in .tab (`is_tab_file`).
    """
    # Either of the two rows may be empty, and empty rows are not among the layout's first rows.
    header, first, second = [*layout.first_rows, _EMPTY_ROW, _EMPTY_ROW][:3]
    candidates = [(first, second)]
    if second.number != first.number + 1:
        candidates.append((first, _EMPTY_ROW))
    if first.number > header.number + 1:
        candidates.append((_EMPTY_ROW, first))
    for type_row, role_row in candidates:
        if declarations := _read_header_rows(layout, type_row, role_row, is_tab_file):
            first_data_line = max(type_row.number, role_row.number) + 1
            table = replace(layout, first_data_line=first_data_line).to_table()
            return apply_declarations(table, declarations, _MISSING_VALUES)
    return None


def _read_header_rows(
    layout: Layout, type_row: FileRow, role_row: FileRow, is_tab_file: bool
) -> list[Declaration] | None:
    """Parse the header rows in which a file of the Orange data-mining program gives each column a
    type and a role, such as class. Return a list with one Declaration record for each column, or
    None if the rows look like data. Less evidence is needed if the file name ends in .tab
    (`is_tab_file`).
    """
    types = [_words_in_cell(type_row, position) for position in layout.names]
    # The row of roles may also hold notes, such as unit=cm.
    roles = [
        [word for word in _words_in_cell(role_row, position) if "=" not in word]
        for position in layout.names
    ]
    role_words = set().union(*roles)
    are_types = all(len(words) != 1 or words[0] in _KIND_BY_WORD for words in types)
    if not (are_types and role_words <= _ROLE_BY_WORD.keys()):
        return None
    declarations = list(map(_make_declaration, types, roles))
    if is_tab_file and role_words:
        return declarations

    # In other files, single letters and phrases could be data, so more evidence is needed.
    if any(len(role) > 1 for role in role_words):
        return declarations
    if all(roles) or not any(types):
        return None
    last_header_line = max(type_row.number, role_row.number)
    data_rows = [row for row in layout.first_rows if row.number > last_header_line]
    for position, declaration in zip(layout.names, declarations):
        cells = {row.text_at(position) for row in data_rows}
        if declaration.values and cells.isdisjoint(declaration.values):
            return None
    return declarations


def _make_declaration(type_words: list[str], flags: list[str]) -> Declaration:
    """Return a column's Declaration from the words in an Orange header. `type_words` is one type
    name or a list of the column's values, and `flags` gives its role, such as "class".
    """
    role = next((role for flag, role in _ROLE_BY_WORD.items() if flag in flags), "")
    if len(type_words) > 1:
        return Declaration("nominal", role, tuple(type_words))
    kind = _KIND_BY_WORD["".join(type_words)]
    if kind == "string" and not role:  # Orange does not learn from free text.
        role = "ignored"
    return Declaration(kind, role)


def _words_in_cell(row: FileRow, position: int) -> list[str]:
    """Return the words in a row's cell at `position`, split at spaces that are not escaped."""
    if not row.text_at(position):
        return []
    words = re.findall(r"(?:\\ |[^ ])+", str(row.cells[position]).strip())
    return [tidy_text(word.replace("\\ ", " ")) for word in words]
