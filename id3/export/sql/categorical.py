"""Write the SQL conditions on a column of text or booleans."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from id3.data.cells.numbers import parse_number
from id3.data.cells.text import fold_case, tidy_text
from id3.data.cells.values import Value, is_number
from id3.data.schema import Column
from id3.export.sql.characters import (
    as_ranges,
    characters_in_other_spellings,
    irregular_letters,
    marks_out_of_order,
    non_ascii_digits,
    unusual_spaces,
)
from id3.export.sql.column import ColumnSql, any_of
from id3.export.sql.syntax import Dialect

_NUMBER_OR_DATE = re.compile(r"[-+.]?[0-9][-+.:0-9 eTZ]*")
_TOO_MANY_DIGITS_FOR_A_DOUBLE = re.compile(r"\d{16}")
_BOOLEAN_AS_DIGIT = {"true": "1", "false": "0"}
# DuckDB reads these words in a file as booleans.
_DUCKDB_BOOLEANS = {
    "yes": "true",
    "no": "false",
    "t": "true",
    "f": "false",
    "y": "true",
    "n": "false",
}
# A number that has one of these signs, separators or direction marks has several spellings.
_NUMBER_PUNCTUATION = "+.,' eE’−．，＋－\u066b\u066c\u200e\u200f\u061c"
_LETTERS_EXCEPT_E = "abcdfghijklmnopqrstuvwxyzABCDFGHIJKLMNOPQRSTUVWXYZ"
_DOTTED_CAPITAL_I = "İ"


class TextSql(ColumnSql):
    """Writes the SQL conditions on a column of text categories.

    As in `predict`, letter case and surrounding spaces are ignored, unless they are the only
    difference between two of the column's training values.
    """

    def __init__(self, column: Column, sql_name: str, dialect: Dialect, plain: bool) -> None:
        """Prepare to write SQL conditions on a text column, by building the expressions that trim
        its cells and change them to lower case. `sql_name` is the column's SQL identifier. `plain`
        asks for short SQL that assumes clean data.
        """
        super().__init__(column, sql_name, dialect, plain)
        self._known_values = _values_as_text(column)
        if dialect.name == "mysql" and not self._has_numeric_values():
            # MySQL's long cast to text is needed only to read a BIT as the number 0 or 1.
            self.as_exact_text = dialect.binary_collation.format(sql_name)
        self._values_per_folded_form = Counter(map(fold_case, self._known_values))
        self._compares_raw_cell = self._can_compare_raw_cell()
        lower_case_values = set(map(str.lower, self._known_values))
        self._may_have_boolean_type = (
            dialect.name == "duckdb" and lower_case_values <= _DUCKDB_BOOLEANS.keys()
        )

        # If the training values have a letter such as ß, SQL replaces it instead of refusing it.
        letters = "".join(value + value.lower() + value.upper() for value in self._known_values)
        self._replaced_letters = sorted(set(letters) & set(irregular_letters()) - unusual_spaces())
        self._trimmed = f"TRIM({self.as_exact_text})"
        cell = self._trimmed
        for letter in self._replaced_letters:
            replacement = irregular_letters()[letter]
            cell = f"REPLACE({cell}, {dialect.literal(letter)}, {dialect.literal(replacement)})"
        self._lower_case = f"LOWER({cell})"

    def _can_compare_raw_cell(self) -> bool:
        """Return whether SQL should compare this column's cells directly, without CAST, TRIM or
        LOWER. With the option `plain`, which asks for short SQL, it usually should. Otherwise it
        should only if every category looks like a number or date, since the database may store the
        column as that type.
        """
        values = self._known_values
        if self.plain:
            may_ignore_accents = self.dialect.binary_collation and not "".join(values).isascii()
            return not (self.column.was_folded or may_ignore_accents)
        if any(map(_TOO_MANY_DIGITS_FOR_A_DOUBLE.search, values)):
            return False
        return all(map(_NUMBER_OR_DATE.fullmatch, values))

    def has_value_in(self, values: Sequence[Value], negated: bool = False) -> str:
        """Return an SQL condition that is true where this column's cell matches one of the
        categories in `values`. With `negated`, it is true where the cell matches none of them.
        """
        texts = list(map(str, values))
        case_sensitive = [text for text in texts if self._is_case_sensitive(text)]
        case_insensitive = [text for text in texts if not self._is_case_sensitive(text)]
        tests = []
        if case_sensitive:
            tests.append(self._matches_with_case(case_sensitive, negated))
        if case_insensitive and self._compares_raw_cell:
            tests.append(self._raw_cell_equals(case_insensitive, negated))
        elif case_insensitive:
            tests.append(self._matches_ignoring_case(case_insensitive, negated))
        return " AND ".join(tests) if negated else any_of(tests)

    def _is_case_sensitive(self, value: str) -> bool:
        """Return whether a cell must have the same letter case as this training value to match."""
        return self.column.keeps_case or self._values_per_folded_form[fold_case(value)] > 1

    def _matches_with_case(self, values: list[str], negated: bool) -> str:
        """Return an SQL condition that is true where this column's cell equals one of `values`,
        with the same letter case. With `negated`, it is true where the cell equals none of them.
        """
        if not self.plain and self._ignores_spaces_but_not_case():
            return self.equals_any(self._trimmed, values, negated)
        if self.dialect.append_bar:
            cell = self.dialect.append_bar.format(self.as_exact_text)
            return self.equals_any(cell, [f"{value}|" for value in values], negated)
        return self._raw_cell_equals(values, negated)

    def _ignores_spaces_but_not_case(self) -> bool:
        """Return whether the column's cells are trimmed and then compared case-sensitively."""
        values_are_tidy = all(value == tidy_text(value) for value in self._known_values)
        return self.column.keeps_case and values_are_tidy and not self._compares_raw_cell

    def _raw_cell_equals(self, values: list[str], negated: bool) -> str:
        """Return an SQL condition such as `wind IN ('a', 'b')`, which compares this column with
        `values` without CAST, TRIM or LOWER. With `negated`, it uses <> or NOT IN.
        """
        if self.dialect.name == "sqlite":
            timestamps = [text for value in values for text in _sqlite_timestamp_forms(value)]
            values = values + [text for text in timestamps if text not in self.column.values]
        return self.equals_any(self.sql_name, values, negated)

    def _matches_ignoring_case(self, values: list[str], negated: bool = False) -> str:
        """Return an SQL condition that is true where this column's cell equals one of `values`,
        ignoring case and surrounding spaces. With `negated`, it is true where the cell equals none
        of them.
        """
        spellings = [text for value in values for text in self._lower_case_spellings(value)]
        spellings = list(dict.fromkeys(spellings))
        # SQLite's LOWER changes only the letters A to Z, so other letters need a pattern.
        if self.dialect.name != "sqlite" or not any(map(_has_non_ascii_lower_case, spellings)):
            return self.equals_any(self._lower_case, spellings, negated)

        tests = []
        for spelling in filter(_has_non_ascii_lower_case, spellings):
            pattern = self.dialect.literal(_case_insensitive_glob(spelling))
            tests.append(f"{self._lower_case} GLOB {pattern}")
        other_spellings = [text for text in spellings if not _has_non_ascii_lower_case(text)]
        if other_spellings:
            tests.append(self.equals_any(self._lower_case, other_spellings))
        return f"NOT ({any_of(tests)})" if negated else any_of(tests)

    def _lower_case_spellings(self, value: str) -> list[str]:
        """Return a list of the lower-case strings that SQL should accept for the category `value`.
        For example, "Rain" may give "rain" and "rain.", because the model's `predict` ignores a
        final full stop. The list may have duplicates.
        """
        own_spelling = value.strip(" ")
        for letter in self._replaced_letters:
            own_spelling = own_spelling.replace(letter, irregular_letters()[letter])
        spellings = [own_spelling.lower()]

        folded = unicodedata.normalize("NFC", fold_case(value))
        candidates = [folded, f"{folded}."]
        if is_number(value):
            candidates.append(str(parse_number(value)).removesuffix(".0"))
        if not self.plain or self.column.was_folded:
            read = self.column.reader.read
            spellings += [text for text in candidates if str(read(text)) == value]
        if self._may_have_boolean_type:
            spellings.append(_DUCKDB_BOOLEANS[value.lower()])
        return spellings

    def required_format(self) -> str:
        """Return the phrase in the SQL error message that says how a text cell must be written."""
        return "written as in training, with no hidden characters"

    def error_conditions(self) -> list[str]:
        """Return a list of SQL conditions that make the exported query raise an error. They are
        true for a cell that the database and the model's `predict` might match to different
        categories, such as "Rain" followed by a tab.
        """
        if self.plain or not self._known_values:
            return []
        matches = self.has_value_in(self._known_values)
        may_be_a_variant = self._may_be_a_variant()
        may_miss_a_match = f"{self.dialect.is_not_true.format(matches)} AND {may_be_a_variant}"
        if not self._may_match_a_dotted_i():
            return [may_miss_a_match]
        has_dotted_i = self.dialect.contains(self.as_exact_text, as_ranges(_DOTTED_CAPITAL_I))
        if self.dialect.name == "tsql":  # In SQL Server, a CASE cannot give a condition.
            return [may_miss_a_match, f"{has_dotted_i} AND {matches}"]
        return [f"CASE WHEN {matches} THEN {has_dotted_i} ELSE {may_be_a_variant} END"]

    def _may_be_a_variant(self) -> str:
        """Return an SQL condition that is true where this column's cell might be a known category
        in an unusual spelling. An example is "Rain" followed by a tab, which the model's `predict`
        reads as "Rain" and SQL does not.
        """
        values = self._known_values
        characters = characters_in_other_spellings(values) - set(self._replaced_letters)
        tests = []
        if self._has_numeric_values():
            characters |= non_ascii_digits()
            tests.append(self._is_a_number_with_punctuation())
        tests.append(self.dialect.contains(self.as_exact_text, as_ranges(characters)))
        for marks in marks_out_of_order(values):
            tests.append(f"{self.as_exact_text} LIKE {self.dialect.literal(f'%{marks}%')}")
        if self._compares_raw_cell:
            tests.append(self._matches_ignoring_case(values))
        elif not self._ignores_spaces_but_not_case():
            case_sensitive = list(filter(self._is_case_sensitive, values))
            if case_sensitive:
                tests.append(self._matches_ignoring_case(case_sensitive))
        return any_of(tests)

    def _may_match_a_dotted_i(self) -> bool:
        """Return whether SQL might wrongly match a cell with İ to a training value with i.

        Some databases change İ to i in LOWER, but `predict` treats them as different letters.
        """
        if self.dialect.name == "sqlite":  # Its LOWER changes only the letters A to Z.
            return False
        has_letter_i = "i" in fold_case("".join(self._known_values))
        return has_letter_i and _DOTTED_CAPITAL_I not in self._replaced_letters

    def _has_numeric_values(self) -> bool:
        """Return whether a training value of this text column is a number, such as "1"."""
        return any(map(is_number, self._known_values))

    def _is_a_number_with_punctuation(self) -> str:
        """Return the SQL that is true where a text cell looks like a number such as 1.0 or +1."""
        contains = self.dialect.contains
        has_digit = contains(self._trimmed, as_ranges("0123456789"))
        has_punctuation = contains(self._trimmed, as_ranges(_NUMBER_PUNCTUATION))
        has_letter = contains(self._trimmed, as_ranges(_LETTERS_EXCEPT_E))
        has_other_spellings = any_of([has_punctuation, f"{self._trimmed} = '-0'"])
        return self.only_for_text_type(
            f"{has_digit} AND {has_other_spellings} AND NOT ({has_letter})"
        )


class BooleanSql(TextSql):
    """Writes the SQL conditions on a true-or-false column of a boolean, integer or text type."""

    def has_value_in(self, values: Sequence[Value], negated: bool = False) -> str:
        """Return an SQL condition that is true where this true-or-false column's cell equals one of
        `values`. A cell may also be written as 1 or 0. `negated` reverses the condition, but only
        if `self.plain` asks for short SQL, and is ignored otherwise.
        """
        words = [str(value).lower() for value in values]
        if self.plain:
            return self.equals_any(self.sql_name, [word == "true" for word in words], negated)
        spellings = [text for word in words for text in (word, _BOOLEAN_AS_DIGIT[word])]
        return self.equals_any(self._lower_case, spellings)

    def error_conditions(self) -> list[str]:
        """Return a list of SQL conditions that make the exported query raise an error. They find
        unusual spellings of a boolean, such as "true.", which the model's `predict` accepts but the
        SQL would not match.
        """
        if self.plain or not self._known_values:
            return []
        has_full_stop = self.equals_any(self._lower_case, ["true.", "false."])
        return [*super().error_conditions(), has_full_stop]

    def _has_numeric_values(self) -> bool:
        """Return True, to say that a cell of a boolean column may be written as a number. The
        model's `predict` reads 1 as true and 0 as false.
        """
        return True


def holds_booleans(column: Column) -> bool:
    """Return whether a column has no categories except "true" and "false", in any letter case.
    Missing values are ignored. The result is False if a word has two spellings, such as "True" and
    "TRUE". It is also False if the column lists both words and has other, unlisted categories.
    """
    words = [value.lower() for value in _values_as_text(column)]
    if not set(words) <= _BOOLEAN_AS_DIGIT.keys() or len(set(words)) < len(words):
        return False
    # A pooled column has values that the model does not list, and one of them may be a boolean.
    return len(words) <= (1 if column.pooled else 2)


def _values_as_text(column: Column) -> list[str]:
    """Return a list of a column's distinct categories as strings, leaving out None, the missing
    value.
    """
    return [str(value) for value in column.values if value is not None]


def _has_non_ascii_lower_case(text: str) -> bool:
    """Return whether the text has a lower-case letter outside ASCII, such as é."""
    return any(not letter.isascii() and letter.upper() != letter for letter in text)


def _case_insensitive_glob(text: str) -> str:
    """Return a GLOB pattern for lower-case text that accepts either case of non-ASCII letters."""
    parts = []
    for letter in text:
        if _has_non_ascii_lower_case(letter) and len(letter.upper()) == 1:
            parts.append(f"[{letter}{letter.upper()}]")
        elif letter in "*?[":
            parts.append(f"[{letter}]")
        else:
            parts.append(letter)
    return "".join(parts)


def _sqlite_timestamp_forms(value: str) -> list[str]:
    """Return a list of the longer strings in which pandas and SQLAlchemy store a date or time in
    SQLite. For example, the list for "2020-01-31" includes "2020-01-31 00:00:00". It is empty if
    `value` is not an ISO date or time.
    """
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return [f"{value} 00:00:00", f"{value} 00:00:00.000000"]
    if re.fullmatch(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d", value):
        return [f"{value}.000000"]
    return []
