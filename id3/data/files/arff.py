"""Reading Weka's ARFF files."""

import re

from id3.data.cells.spelling import tidy_text
from id3.data.cells.values import Value
from id3.data.files.declared import Declaration, as_declared
from id3.data.files.table import NumberedRow, TableFile, table_of_rows
from id3.data.files.text import Text
from id3.support.errors import InputError, plural, quote

ARFF_START = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*@relation\b", re.IGNORECASE)

# As in Weka, only ASCII spaces separate words. A no-break space is part of its word.
_WORD = r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[^\s,{}%'"][^\s,{}%]*+)"""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_WORD})\s*(?:\{{(?P<nominal>\s*{_WORD}(?:\s*,\s*{_WORD})*+),?\s*\}}"
    rf"|(?P<numeric>numeric|real|integer)\b|(?P<string>string)\b|date\b\s*(?P<dates>{_WORD})?)",
    re.IGNORECASE | re.ASCII,
)
_TOKEN = re.compile(rf"%.*|{_WORD}|,(?=\s*(?:,|$))|^,|[^\s,]", re.ASCII)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

# A part of a Java date pattern is quoted text, a repeated letter, or a percent sign.
_JAVA_PART = re.compile(r"'(?P<literal>[^']*)'|(?P<letter>[A-Za-z])(?P=letter)*|%")
# id3.support.times.by_pattern reads %k and %K, which strptime lacks.
_FIELD_OF_JAVA_LETTER = {
    "y": "%Y",
    "Y": "%Y",
    "M": "%m",
    "L": "%m",
    "d": "%d",
    "D": "%j",
    "E": "%a",
    "u": "%u",
    "H": "%H",
    "k": "%k",
    "h": "%I",
    "K": "%K",
    "a": "%p",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "z": "%z",
    "Z": "%z",
    "X": "%z",
}


def open_arff(text: Text) -> TableFile:
    """Return the table in an ARFF file, with each column read as its @attribute line declares."""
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
                rows.append((number, _row(line, declarations)))
        except InputError as error:
            raise InputError(f"{text.name}, line {number}: {quote(line)} {error}") from None
    return as_declared(table_of_rows(text.name, names, "line", rows), declarations)


def _attribute(line: str) -> tuple[str, Declaration]:
    """Return the name and the declaration in an @attribute line."""
    found = _ATTRIBUTE.match(line)
    if not found:
        raise InputError(
            "needs a type: numeric, string, date, or values in braces. Quote a name or a value "
            "that holds a space."
        )
    kind = next((each for each in ("nominal", "numeric", "string") if found[each]), "")
    words = re.findall(_WORD, found["nominal"] or "", re.ASCII)
    values = tuple(tidy_text(_unquoted(word)) for word in words)
    dates = _JAVA_PART.sub(_strptime_part, tidy_text(_unquoted(found["dates"] or "")))
    return _unquoted(found["name"]), Declaration(kind, values=values, dates=dates)


def _row(line: str, declarations: list[Declaration]) -> list[Value]:
    """Return the values in a line of data, which commas or spaces separate.

    A row in braces is sparse: it lists positions and values, and leaves out the zeros.
    """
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
    """Return a word without its quotes and backslash escapes."""
    if not word.startswith(("'", '"')):
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])


def _strptime_part(part: re.Match[str]) -> str:
    """Translate one part of a Java date pattern into a part of a strptime pattern."""
    letter = part["letter"]
    if part[0] == "''":
        return "'"
    if not letter:
        return (part["literal"] or part[0]).replace("%", "%%")
    if letter not in _FIELD_OF_JAVA_LETTER:
        raise InputError(
            f"has the letter {quote(letter)} in its date pattern, which id3 cannot read. Write the "
            "dates as yyyy-MM-dd, or change the attribute's type to string."
        )
    if part[0] in ("yy", "YY"):
        return "%y"
    is_month_name = letter in "ML" and len(part[0]) >= 3
    return "%b" if is_month_name else _FIELD_OF_JAVA_LETTER[letter]
