"""The text form of a condition, such as ``6 < tenure <= 24``: how to print it and how to parse it.

Printing and parsing are kept together so that every printed condition can be read back. A name or
a value that could be mistaken for part of the syntax is printed in double quotes.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from id3.data.cells.numbers import parse_number
from id3.data.cells.values import Notation, Value
from id3.support.display import MISSING, escape_unprintable

# Patterns that the parser of outlines also uses.
QUOTED_TEXT = r'"(?:[^"\\]|\\.)*+"'
ARROW = "(?:→|--?>|=>)"
TREE_DRAWING = r"[│├└─|]|[-+`*]+\s"  # The lines of a printed tree, their ASCII forms, or bullets.
AT_WORD_START = r"(?<![^\s{(=,])"  # A quote opens quoted text only here, so 5'10" needs none.

_SIGN = "<=|>=|!=|==|[=<>≤≥≠]"
_COMPARISON_SIGN = "<=|>=|[<>≤≥]"
# Earlier releases printed "is filled" for "is not missing".
_KEYWORD = r"is missing$|is not missing$|is filled$|(?:not )?in(?= *\{)"
SPACED_OPERATOR = rf"\s(?:{_KEYWORD}|(?:{_SIGN})\s)"

_STANDARD_SIGN = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "=", "in": "=", "not in": "!="}
_SIGN_WITH_SIDES_SWAPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

# These are tried in order. A printed sign has a space on each side, so a sign with spaces is
# preferred, and a name such as age<30 needs no quotes.
_NAME_OPERATOR_VALUE = (
    re.compile(rf"({QUOTED_TEXT})\s*({_KEYWORD}|{_SIGN})\s*(.*)"),
    re.compile(rf"(.*?\S)\s++({_KEYWORD}|(?:{_SIGN})(?=\s))\s*(.*)"),
    re.compile(rf"(.*?\S)\s*+({_SIGN})\s*(.*)"),
)
_NUMBER_AND_SIGN = re.compile(rf'([^=<>≤≥≠"{{]++)({_COMPARISON_SIGN})(.*)')
_LIST_ITEM = re.compile(rf"\s*({QUOTED_TEXT}(?=\s*(?:,|$))|[^,]+)")
_ESCAPE_SEQUENCE = re.compile(r'\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt"\\])')
_OR_MISSING = " or missing"

# In a printed tree, these would be read as an arrow, class counts, an omission or an opening quote.
_TREE_SYNTAX = rf'{ARROW}|(?:^|\s)\s\(\d|^\(\d|…|{AT_WORD_START}"'
_VALUE_NEEDS_QUOTES = re.compile(_TREE_SYNTAX)
_STARTS_LIKE_A_DRAWING = rf"^(?:{TREE_DRAWING}|\(|[-+`*]+$)"
_ENDS_LIKE_AN_OPERATOR = rf"\s(?:{_SIGN}|is|in|not)$"
_NAME_NEEDS_QUOTES = re.compile(
    f"{_TREE_SYNTAX}|{_STARTS_LIKE_A_DRAWING}|{SPACED_OPERATOR}|{_ENDS_LIKE_AN_OPERATOR}"
    "|more values of"
)


class Comparison(NamedTuple):
    """A sign and the text of the number that a column is compared with, as in ``<= 24``."""

    sign: str  # One of <, <=, > and >=, with the column on its left.
    limit: str

    @property
    def is_upper_limit(self) -> bool:
        """Return whether the sign is < or <=, so that the column must be below the limit."""
        return self.sign in ("<", "<=")

    def __str__(self) -> str:
        """Return the sign and the limit, separated by a space."""
        return f"{self.sign} {self.limit}"


class ParsedCondition(NamedTuple):
    """The parts of a condition's text, before they are matched to the columns of a table.

    A condition has either `values` or `comparisons`. With neither, it is only a column's name.
    """

    column: str = ""
    values: tuple[str | None, ...] = ()  # None stands for a missing value.
    is_negated: bool = False  # The column must have none of the values.
    comparisons: tuple[Comparison, ...] = ()  # A range has two, with the lower limit first.
    or_missing: bool = False  # Rows with a missing value also meet the condition.

    @property
    def is_name_only(self) -> bool:
        """Return whether this parsed condition is only a column's name, such as ``Wind``, with no
        value or comparison as in ``Wind = Weak``.
        """
        return not (self.values or self.comparisons)


# Printing


def format_values(name: str, values: Sequence[Value], most: int | None, is_negated: bool) -> str:
    """Return a condition on the categories of the column `name` as text, such as ``Wind = Weak`` or
    ``Outlook in {Rain, Sunny}``. If `is_negated`, the operator is ``!=`` or ``not in``.

    At most `most` values are listed.

    >>> format_values("Outlook", ["Rain", "Sunny"], None, is_negated=False)
    'Outlook in {Rain, Sunny}'
    """
    name = quote_name(name)
    if len(values) != 1:
        keyword = "not in" if is_negated else "in"
        return f"{name} {keyword} {{{format_value_list(values, most)}}}"
    if values[0] is None:
        return f"{name} is not missing" if is_negated else f"{name} is missing"
    sign = "!=" if is_negated else "="
    return f"{name} {sign} {quote_value(str(values[0]))}"


def format_comparisons(name: str, comparisons: Sequence[Comparison], or_missing: bool) -> str:
    """Return a condition on the numeric column `name` as text, such as ``6 < tenure <= 24``. Each
    of the `comparisons`, of which there are at most two, is a sign and a limit. If `or_missing` is
    true, the text is like ``(tenure > 6 or missing)``.

    With two comparisons, the lower limit must come first. With none, any number is accepted.

    >>> format_comparisons("tenure", [Comparison(">", "6"), Comparison("<=", "24")], False)
    '6 < tenure <= 24'
    """
    name = quote_name(name)
    if len(comparisons) == 2:
        lower, upper = comparisons
        text = f"{lower.limit} {_SIGN_WITH_SIDES_SWAPPED[lower.sign]} {name} {upper}"
    elif comparisons:
        text = f"{name} {comparisons[0]}"
    else:
        text = f"{name} is not missing"
    return f"({text}{_OR_MISSING})" if or_missing else text


def format_value_list(values: Sequence[Value], most: int | None) -> str:
    """Return `values` as comma-separated text that lists at most `most` of them, such as "a, b, … 3
    more". If `most` is None, all are listed.

    The missing value is always shown, and comes last.
    """
    not_missing = [value for value in values if value is not None]
    items = [quote_value(str(value), in_list=True) for value in not_missing[:most]]
    if len(items) < len(not_missing):
        items.append(f"… {len(not_missing) - len(items):,} more")
    if len(not_missing) < len(values):
        items.append(MISSING)
    return ", ".join(items)


def quote_value(text: str, in_list: bool = False) -> str:
    """Return a category's `text` as it is printed in a condition such as ``Wind = Weak``. It is put
    in double quotes if it could be mistaken for syntax, as "->" could. If `in_list` is true, it is
    part of a comma-separated list, so a comma needs quotes too.
    """
    splits_the_list = in_list and "," in text
    looks_like_syntax = text == MISSING or _VALUE_NEEDS_QUOTES.search(text) is not None
    return _quote_if_needed(text, splits_the_list or looks_like_syntax)


def quote_name(name: str) -> str:
    """Return a column's `name` as it is printed in a condition such as ``Wind = Weak``. It is put
    in double quotes if it could be mistaken for syntax, as the name "a = b" could.
    """
    return _quote_if_needed(name, _NAME_NEEDS_QUOTES.search(name) is not None)


def _quote_if_needed(text: str, looks_like_syntax: bool) -> str:
    """Return `text` escaped and in double quotes if it needs them, and otherwise unchanged. It
    needs them if `looks_like_syntax` is true, or if it is empty, starts or ends with whitespace, or
    has an unprintable character.
    """
    if text and not looks_like_syntax and text == escape_unprintable(text).strip():
        return text
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escape_unprintable(escaped)}"'


# Parsing


def parse_condition(text: str) -> ParsedCondition:
    """Parse a condition such as ``Wind = Weak`` or ``6 < tenure <= 24``. Return a ParsedCondition,
    a record of the column's name and the values or limits that it is compared with.

    Text without an operator is returned as a name only, so parsing never fails.

    >>> condition = parse_condition("6 < tenure <= 24")
    >>> condition.column, [str(comparison) for comparison in condition.comparisons]
    ('tenure', ['> 6', '<= 24'])
    >>> parse_condition("Outlook in {Rain, (missing)}").values
    ('Rain', None)
    """
    if text.startswith("(") and text.endswith(f"{_OR_MISSING})"):
        inner = text[1:].removesuffix(f"{_OR_MISSING})")
        return _parse_range_or_test(inner)._replace(or_missing=True)
    if text.endswith(_OR_MISSING):
        # Without parentheses, these words could also be the end of a category.
        condition = _parse_range_or_test(text.removesuffix(_OR_MISSING))
        if condition.comparisons:
            return condition._replace(or_missing=True)
    return _parse_range_or_test(text)


def _parse_range_or_test(text: str) -> ParsedCondition:
    """Parse the text of a condition, and return a ParsedCondition record. The text is tried first
    as a range such as ``6 < x <= 24``, and then as a simple condition such as ``x = a``.
    """
    return _parse_range(text) or _parse_test(text)


def _parse_range(text: str) -> ParsedCondition | None:
    """Parse a range such as ``6 < x <= 24`` into a ParsedCondition record of the column's name and
    its two limits. Return None if `text` is not such a range.
    """
    match = _NUMBER_AND_SIGN.fullmatch(text)
    if match is None:
        return None
    limit, sign, rest = match.groups()
    has_spaces = limit[-1].isspace() or rest[:1].isspace()
    if not has_spaces and re.search(SPACED_OPERATOR, rest):
        return None  # The first sign is part of a name, as in "age<30 <= 0.5".

    test = _parse_test(rest.strip())
    if not test.comparisons:
        return None
    first = Comparison(_SIGN_WITH_SIDES_SWAPPED[_STANDARD_SIGN.get(sign, sign)], limit.strip())
    second = test.comparisons[0]
    if first.is_upper_limit == second.is_upper_limit:
        return None
    return test._replace(comparisons=(first, second) if second.is_upper_limit else (second, first))


def _parse_test(text: str) -> ParsedCondition:
    """Parse a condition with one operator, such as ``x <= 24``, ``x in {a, b}`` or ``x is
    missing``, and return a ParsedCondition record. Text with no operator is taken to be just a
    column's name.
    """
    matches = (pattern.fullmatch(text) for pattern in _NAME_OPERATOR_VALUE)
    match = None if re.fullmatch(QUOTED_TEXT, text) else next(filter(None, matches), None)
    if match is None:
        return ParsedCondition(_unquote(text))

    name, operator, operand = match.groups()
    column = _unquote(name)
    if operator.startswith("is"):
        return ParsedCondition(column, (None,), is_negated=operator != "is missing")
    sign = _STANDARD_SIGN.get(operator, operator)
    if sign in _SIGN_WITH_SIDES_SWAPPED:
        return ParsedCondition(column, comparisons=(Comparison(sign, _unquote(operand.strip())),))

    items = [operand]
    if operator.endswith("in"):
        items = _LIST_ITEM.findall(operand[1:].removesuffix("}")) or [""]
    values = tuple(_parse_value(item.strip()) for item in items)
    return ParsedCondition(column, values, is_negated=sign == "!=")


def _parse_value(text: str) -> str | None:
    """Return the category that is written as `text` in a condition, with any enclosing double
    quotes removed. Return None if `text` is empty or "(missing)", which both mean a missing value.
    """
    return None if text in ("", MISSING) else _unquote(text)


def _unquote(text: str) -> str:
    """Remove the double quotes and backslash escapes from text. Unquoted text is unchanged."""
    if not re.fullmatch(QUOTED_TEXT, text):
        return text
    return _ESCAPE_SEQUENCE.sub(
        lambda match: match[0].encode().decode("unicode_escape"), text[1:-1]
    )


def parse_limit(text: str, notation: Notation) -> float | None:
    """Convert the `text` of a threshold, such as the "24" in ``x <= 24``, to a float, or return
    None if it cannot be read. A date or time becomes a number of seconds. The text may be written
    as a tree prints it, or in `notation`, the number or date format of the column's training data.
    """
    number = None
    if "," not in text and (notation.time or parse_number(text) is not None):
        number = Notation(time=notation.time).read(text)
    if number is None:
        number = notation.read(text)
    return None if number is None else float(number)
