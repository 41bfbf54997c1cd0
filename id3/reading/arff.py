"""Weka's ARFF files, through liac-arff."""

import re
from collections.abc import Iterator

import arff

from id3.reading.declared import Declaration, as_declared
from id3.reading.table import TableFile, table_of_rows
from id3.reading.text import Text
from id3.support.errors import InputError, quote
from id3.support.values import Value

_WORD = r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[^\s,{}]++)"""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_WORD})\s*(?:(?P<values>\{{\s*{_WORD}(?:\s*,\s*{_WORD})*+\s*\}})"
    rf"|(?P<numeric>numeric|real|integer)\b|string\b|date\b\s*(?P<dates>{_WORD})?)",
    re.IGNORECASE,
)
_CELL = re.compile(rf"(?!%)({_WORD})|%.*|(?<=[^\s,])\t+(?=[^\s,%])")
_JAVA_DATES = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_JAVA_DATES |= {"HH": "%H", "mm": "%M", "ss": "%S", "'": "", '"': ""}


def open_arff(text: Text) -> TableFile:
    names: list[str] = []
    declarations: list[Declaration] = []
    number, line = 0, ""

    def lines() -> Iterator[str]:
        """The library knows no dates and rounds numbers, so it is told that both are strings."""
        nonlocal number, line
        for number, line in enumerate(map(str.strip, text.lines()), 1):
            if attribute := _ATTRIBUTE.match(line):
                name, values, numeric, dates = attribute.groups()
                names.append(re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] in "'\"" else name)
                kind = "categorical" if values else "numeric" if numeric else ""
                declarations.append(Declaration(kind, dates=_for_strptime(dates or "")))
                yield f"@attribute a{number} {values or 'string'}"
            elif line.lower().startswith("@attribute"):
                raise arff.BadAttributeType
            elif line.lower().startswith("@relation"):
                yield "@relation table"
            else:
                yield _CELL.sub(_with_commas, line).strip() if {"%", "\t"} & set(line) else line

    def rows() -> Iterator[tuple[int, list[Value]]]:
        try:
            for cells in arff.load(lines(), return_type=arff.DENSE_GEN)["data"]:
                yield number, cells
        except (arff.ArffException, ValueError) as error:
            if isinstance(error, InputError):
                raise
            cause = _CAUSES.get(type(error), "is not what ARFF allows here. Correct it")
            raise InputError(f"{text.name}, line {number}: {quote(line)} {cause}.") from None

    every = list(rows())
    return as_declared(table_of_rows(text.name, names, "line", every), declarations)


def _with_commas(part: re.Match[str]) -> str:
    """Weka also takes a tab between values, and a comment after them."""
    return part[1] or "," * part[0].isspace()


def _for_strptime(pattern: str) -> str:
    return re.sub("|".join(_JAVA_DATES), lambda found: _JAVA_DATES[found[0]], pattern)


_CAUSES = {
    arff.BadAttributeType: "needs a type: numeric, string, date, or values in braces. Quote a name "
    "or a value that holds a space",
    arff.BadNominalValue: "has a value that its @attribute line does not list. Correct one of them",
    arff.BadDataFormat: "does not have one value for each @attribute. Correct it",
}
