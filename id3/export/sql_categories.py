"""The SQL conditions on a column of text or booleans."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from id3.data.cells.spelling import fold_case, parse_number, tidy_text
from id3.data.cells.values import Value, is_number
from id3.data.schema import Column
from id3.export.dialects import Dialect
from id3.export.sql_characters import (
    as_ranges,
    characters_that_hide,
    irregular_letters,
    marks_out_of_order,
    other_digits,
    unusual_spaces,
)
from id3.export.sql_column import ColumnSql, among, any_of

_FIGURES = re.compile(r"[-+.]?[0-9][-+.:0-9 eTZ]*")
_BITS = {"true": "1", "false": "0"}
_TRUTHS = {"yes": "true", "no": "false", "t": "true", "f": "false", "y": "true", "n": "false"}
_LETTERS_EXCEPT_E = "abcdfghijklmnopqrstuvwxyzABCDFGHIJKLMNOPQRSTUVWXYZ"


class TextSql(ColumnSql):
    """As in `predict`, case and padding count only if they tell the column's own values apart."""

    def __init__(self, column: Column, name: str, sql: Dialect, plain: bool) -> None:
        super().__init__(column, name, sql, plain)
        self._words = _words(column)
        self._exact = sql.exact.format(self.text) or self.text
        self._trimmed = f"TRIM({self._exact})"
        self._times_used = Counter(map(fold_case, self._words))
        self._is_bare = self._is_compared_as_stored()
        # DuckDB reads a file's yes and no as booleans.
        lowered = set(map(str.lower, self._words))
        self._may_be_boolean = sql.name == "duckdb" and lowered <= set(_TRUTHS)

        # Unusual letters that the column's own values contain are converted rather than refused.
        letters = "".join(word + word.lower() + word.upper() for word in self._words)
        self._replaced = sorted(set(letters) & set(irregular_letters()) - unusual_spaces())
        cell = self._trimmed
        for letter in self._replaced:
            form = irregular_letters()[letter]
            cell = f"REPLACE({cell}, {sql.literal(letter)}, {sql.literal(form)})"
        self._lowered = f"LOWER({cell})"

    def _is_compared_as_stored(self) -> bool:
        """Return whether the cell is compared with no function around it."""
        words = self._words
        if self.plain:
            collation_may_confuse = self.sql.exact and not "".join(words).isascii()
            return not (self.column.was_folded or collation_may_confuse)
        may_be_typed = all(map(_FIGURES.fullmatch, words))  # It may be a number or a date.
        return may_be_typed and not any(re.search(r"\d{16}", word) for word in words)

    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        words = list(map(str, values))
        exact = [word for word in words if self._needs_exact_match(word)]
        loose = [word for word in words if not self._needs_exact_match(word)]
        tests = [self._is_exactly(exact, negated)] if exact else []
        if loose and self._is_bare:
            tests.append(self._is_stored_as(loose, negated))
        elif loose:
            tests.append(self._is_spelt_like(loose, negated))
        return " AND ".join(tests) if negated else any_of(tests)

    def _needs_exact_match(self, word: str) -> bool:
        return self.column.keeps_case or self._times_used[fold_case(word)] > 1

    def _is_exactly(self, words: list[str], negated: bool) -> str:
        if not self.plain and self._ignores_only_padding():
            return self.is_among(self._trimmed, words, negated)
        if self.sql.ended:
            marked = [f"{word}|" for word in words]
            return self.is_among(self.sql.ended.format(self._exact), marked, negated)
        return self._is_stored_as(words, negated)

    def _ignores_only_padding(self) -> bool:
        is_tidy = all(word == tidy_text(word) for word in self._words)
        return self.column.keeps_case and is_tidy and not self._is_bare

    def _is_stored_as(self, words: list[str], negated: bool) -> str:
        if self.sql.name == "sqlite":
            longer = (each for word in words for each in _as_timestamps(word))
            words = words + [each for each in longer if each not in self.column.values]
        return self.is_among(self.name, words, negated)

    def _is_spelt_like(self, words: list[str], negated: bool = False) -> str:
        """Return the SQL that matches the words whatever their case and padding."""
        spellings = list(dict.fromkeys(each for word in words for each in self._spellings(word)))
        patterns = []
        if self.sql.name == "sqlite":  # Its LOWER knows only the letters A to Z.
            patterns = [_either_case(each) for each in spellings if _has_other_cased_letters(each)]
            spellings = [each for each in spellings if not _has_other_cased_letters(each)]
        tests = [f"{self._lowered} GLOB {self.sql.literal(pattern)}" for pattern in patterns]
        if not tests:
            return among(self._lowered, list(map(self.sql.literal, spellings)), negated)
        if spellings:
            tests.append(self.is_among(self._lowered, spellings))
        return f"NOT ({any_of(tests)})" if negated else any_of(tests)

    def _spellings(self, word: str) -> list[str]:
        """Return the lower-case forms of the cells that `predict` reads as this word."""
        own = word.strip(" ")
        for letter in self._replaced:
            own = own.replace(letter, irregular_letters()[letter])
        spellings = [own.lower()]
        key = unicodedata.normalize("NFC", fold_case(word))
        others = [key, f"{key}."]
        if is_number(word):
            others.append(str(parse_number(word)).removesuffix(".0"))
        if not self.plain or self.column.was_folded:
            spellings += [each for each in others if str(self.column.reader.read(each)) == word]
        if self._may_be_boolean:
            spellings.append(_TRUTHS[word.lower()])
        return spellings

    def requirement(self) -> str:
        return "written as in training, with no invisible characters or separate accents"

    def doubts(self) -> list[str]:
        if self.plain or not self._words:
            return []
        characters = characters_that_hide(self._words) - set(self._replaced)
        suspicions = []
        if self._accepts_numbers():
            characters |= other_digits()
            suspicions.append(self._is_a_number_with_marks())
        suspicions.append(self.sql.contains(self._exact, as_ranges(characters)))
        for pair in marks_out_of_order(self._words):
            suspicions.append(f"{self._exact} LIKE {self.sql.literal(f'%{pair}%')}")
        if self._is_bare:
            suspicions.append(self._is_spelt_like(self._words))
        elif not self._ignores_only_padding():
            exact = list(filter(self._needs_exact_match, self._words))
            suspicions += [self._is_spelt_like(exact)] if exact else []
        is_matched = self.is_in(self._words)
        doubts = [f"{self.sql.unless.format(is_matched)} AND {any_of(suspicions)}"]
        if "i" in fold_case("".join(self._words)) and "İ" not in self._replaced:
            # Some databases lower İ to i, so they would match a word that `predict` does not.
            doubts.append(f"{self.sql.contains(self._exact, as_ranges('İ'))} AND {is_matched}")
        return doubts

    def _accepts_numbers(self) -> bool:
        """Return whether `predict` reads a value from any spelling of a number, such as 1.0."""
        return any(map(is_number, self._words))

    def _is_a_number_with_marks(self) -> str:
        def contains(characters: str) -> str:
            return self.sql.contains(self._trimmed, as_ranges(characters))

        has_digit = contains("0123456789")
        has_mark = any_of(
            [contains("+.,' eE’−．，＋－\u066b\u066c\u200e\u200f\u061c"), f"{self._trimmed} = '-0'"]
        )
        is_number = f"{has_digit} AND {has_mark} AND NOT ({contains(_LETTERS_EXCEPT_E)})"
        return self.if_stored_as_text(is_number)


class BooleanSql(TextSql):
    """A column of true and false, whose type in the table may be boolean, integer or text."""

    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        words = [str(value).lower() for value in values]
        if self.plain:
            return self.is_among(self.name, [word == "true" for word in words], negated)
        spellings = [each for word in words for each in (word, _BITS[word])]
        return self.is_among(self._lowered, spellings)

    def doubts(self) -> list[str]:
        if self.plain or not self._words:
            return []
        has_full_stop = self.is_among(self._lowered, ["true.", "false."])
        return [*super().doubts(), has_full_stop]

    def _accepts_numbers(self) -> bool:
        return True


def holds_booleans(column: Column) -> bool:
    """Return whether the column's only values are true and false."""
    lowered = [word.lower() for word in _words(column)]
    return len(set(lowered) & set(_BITS)) == len(lowered) <= 2 - column.pooled


def _words(column: Column) -> list[str]:
    return [str(value) for value in column.values if value is not None]


def _has_other_cased_letters(text: str) -> bool:
    return any(not letter.isascii() and letter.upper() != letter for letter in text)


def _either_case(text: str) -> str:
    """Return a GLOB pattern that accepts either case of each letter outside ASCII."""
    parts = []
    for letter in text:
        if not letter.isascii() and len(letter.upper()) == 1 and letter.upper() != letter:
            parts.append(f"[{letter}{letter.upper()}]")
        elif letter in "*?[":
            parts.append(f"[{letter}]")
        else:
            parts.append(letter)
    return "".join(parts)


def _as_timestamps(word: str) -> list[str]:
    """Return the longer text in which pandas and SQLAlchemy store a date or time in SQLite."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        return [f"{word} 00:00:00", f"{word} 00:00:00.000000"]
    return [f"{word}.000000"] if re.fullmatch(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d", word) else []
