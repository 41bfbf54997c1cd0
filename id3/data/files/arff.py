"""Reading Weka's ARFF files."""

import re

from id3.data.cells.text import tidy_text
from id3.data.cells.values import Value
from id3.data.files.batching import NumberedRow, table_from_rows
from id3.data.files.declared import Declaration, apply_declarations
from id3.data.files.java_dates import java_to_strptime
from id3.data.files.table import TableFile
from id3.data.files.text import TextFile
from id3.support.errors import InputError, plural, quote

ARFF_START = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*@relation\b", re.IGNORECASE)

# As in Weka, only ASCII spaces separate words. A no-break space is part of its word.
_WORD = r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[^\s,{}%'"][^\s,{}%]*+)"""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_WORD})\s*(?:\{{(?P<nominal>\s*{_WORD}(?:\s*,\s*{_WORD})*+),?\s*\}}"
    rf"|(?P<numeric>numeric|real|integer)\b|(?P<string>string)\b|date\b\s*(?P<dates>{_WORD})?)",
    re.IGNORECASE | re.ASCII,
)
# A token is a comment, a word, a comma that marks an empty value, or another sign such as a brace.
_TOKEN = re.compile(rf"%.*|{_WORD}|,(?=\s*(?:,|$))|^,|[^\s,]", re.ASCII)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def open_arff(text: TextFile) -> TableFile:
    """Return the table in an ARFF file, with each column read as its @attribute line declares."""
    names: list[str] = []
    declarations: list[Declaration] = []
    rows: list[NumberedRow] = []
    for number, line in enumerate(map(str.strip, text.lines()), 1):
        try:
            if line.lower().startswith("@attribute"):
                name, declaration = _parse_attribute(line)
                names.append(name)
                declarations.append(declaration)
            elif line and not line.lower().startswith(("%", "@relation", "@data")):
                rows.append((number, _parse_row(line, declarations)))
        except InputError as error:
            raise InputError(f"{text.name}, line {number}: {quote(line)} {error}") from None
    table = table_from_rows(text.name, names, "line", rows)
    return apply_declarations(table, declarations)


def _parse_attribute(line: str) -> tuple[str, Declaration]:
    """Parse an ARFF @attribute line, and return the column's name and a Declaration record of its
    type, allowed values and date pattern.
    """
    found = _ATTRIBUTE.match(line)
    if not found:
        raise InputError(
            "needs a type: numeric, string, date, or values in braces. Quote a name or a value "
            "that holds a space."
        )
    kind = next((kind for kind in ("nominal", "numeric", "string") if found[kind]), "")
    words = re.findall(_WORD, found["nominal"] or "", re.ASCII)
    values = tuple(tidy_text(_unquote(word)) for word in words)
    java_pattern = tidy_text(_unquote(found["dates"] or ""))
    declaration = Declaration(kind, values=values, date_pattern=java_to_strptime(java_pattern))
    return _unquote(found["name"]), declaration


def _parse_row(line: str, declarations: list[Declaration]) -> list[Value]:
    """Parse one line of ARFF data, and return one value for each declared column.

    Commas or spaces separate the values. A row in braces is sparse: it lists positions and values,
    and leaves out the zeros.
    """
    tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
    if tokens[len(declarations) :] == [","]:  # The line ends with a needless comma.
        tokens.pop()
    cells: list[Value] = [None if token in ("?", ",") else _unquote(token) for token in tokens]
    is_sparse = tokens[0] == "{" and tokens[-1] == "}" and len(tokens) % 2 == 0
    if is_sparse:
        value_at = dict(zip(tokens[1:-1:2], cells[2::2]))
        cells = [
            value_at.pop(str(position), declaration.sparse_default)
            for position, declaration in enumerate(declarations)
        ]
        cells += value_at.values()  # A position that does not exist makes the row too long.
    if len(cells) != len(declarations):
        raise InputError(
            f"has {plural(len(cells), 'value')}, but needs one value for each @attribute. Quote a "
            "value that holds a space, and remove any weight in braces."
        )
    return cells


def _unquote(word: str) -> str:
    """Return an ARFF word without its surrounding quotes, and with backslash escapes decoded."""
    if not word.startswith(("'", '"')):
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])
