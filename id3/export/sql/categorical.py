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
        """Prepare the SQL for a text column's cell, trimmed and in lower case."""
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
        """Return whether SQL should compare the cell directly, without CAST, TRIM or LOWER.

        Plain SQL usually does. Other SQL does if the column may have a numeric or date type.
        """
        values = self._known_values
        if self.plain:
            may_ignore_accents = self.dialect.binary_collation and not "".join(values).isascii()
            return not (self.column.was_folded or may_ignore_accents)
        if any(map(_TOO_MANY_DIGITS_FOR_A_DOUBLE.search, values)):
            return False
        return all(map(_NUMBER_OR_DATE.fullmatch, values))

    def has_value_in(self, values: Sequence[Value], negated: bool = False) -> str:
        """Return the SQL that is true where the cell means one of the text values.

        With `negated`, it is true for any other value.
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
        """Return the SQL that is true where the cell equals one of the values, including case."""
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
        """Return the SQL that compares the unconverted cell with the values, by = or IN."""
        if self.dialect.name == "sqlite":
            timestamps = [text for value in values for text in _sqlite_timestamp_forms(value)]
            values = values + [text for text in timestamps if text not in self.column.values]
        return self.equals_any(self.sql_name, values, negated)

    def _matches_ignoring_case(self, values: list[str], negated: bool = False) -> str:
        """Return the SQL that matches the cell to the values, ignoring case and outer spaces."""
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
        """Return the lower-case texts that `predict` reads as a training value, such as "rain."."""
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
        """Return SQL conditions that find text that SQL and `predict` might match differently."""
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
        """Return SQL that is true where a cell might be a training value in an unusual spelling.

        An example is a known value followed by a tab, which `predict` ignores and SQL does not.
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
        """Return the SQL that is true where the cell is one of the boolean values, or 1 or 0."""
        words = [str(value).lower() for value in values]
        if self.plain:
            return self.equals_any(self.sql_name, [word == "true" for word in words], negated)
        spellings = [text for word in words for text in (word, _BOOLEAN_AS_DIGIT[word])]
        return self.equals_any(self._lower_case, spellings)

    def error_conditions(self) -> list[str]:
        """Return SQL conditions that find spellings of true or false that only `predict` reads."""
        if self.plain or not self._known_values:
            return []
        has_full_stop = self.equals_any(self._lower_case, ["true.", "false."])
        return [*super().error_conditions(), has_full_stop]

    def _has_numeric_values(self) -> bool:
        """Return True, because `predict` reads the numbers 1 and 0 as true and false."""
        return True


def holds_booleans(column: Column) -> bool:
    """Return whether a column's only training values are true and false, each in one spelling."""
    words = [value.lower() for value in _values_as_text(column)]
    if not set(words) <= _BOOLEAN_AS_DIGIT.keys() or len(set(words)) < len(words):
        return False
    # A pooled column has values that the model does not list, and one of them may be a boolean.
    return len(words) <= (1 if column.pooled else 2)


def _values_as_text(column: Column) -> list[str]:
    """Return a column's training values as strings, without the missing value."""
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
    """Return the longer texts in which pandas and SQLAlchemy store a date or time in SQLite."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return [f"{value} 00:00:00", f"{value} 00:00:00.000000"]
    if re.fullmatch(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d", value):
        return [f"{value}.000000"]
    return []
