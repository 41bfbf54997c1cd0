"""Read a column's text with both decimal marks, or with both orders of day and month."""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from id3.data.cells.times import DURATION, parse_time
from id3.data.cells.values import DATE_ORDERS, DECIMAL_MARKS, Value, is_missing_mark, to_plain_value
from id3.data.columns.raw import RawColumn

# A row that shows a convention may be a typing mistake, so it can settle only a few ambiguous
# rows. Both numbers were chosen by judgement.
_ROWS_SETTLED_BY_FIRST_EVIDENCE = 6
_ROWS_SETTLED_BY_FURTHER_EVIDENCE = 20

# Text that does not match is read alike under both conventions.
_DEPENDS_ON_CONVENTION = {
    # A point or a comma, of ordinary or full width.
    DECIMAL_MARKS: re.compile("[.,．，]"),
    # A line that starts like 1/2 or 01-02.
    DATE_ORDERS: re.compile(r"^\s*\d\d?[-/]\d", re.MULTILINE),
}
_COULD_BE_A_TIME = re.compile(
    r"(?=(?:\D*\d){3})"  # at least three digits,
    r"[\w\s:/.,+-]+"  # and only characters that occur in dates and times
)


class AlternativeReadings(NamedTuple):
    """A column's texts, read under two conventions: both decimal marks, or both date orders."""

    raw: RawColumn
    conventions: tuple[str, str]  # DECIMAL_MARKS or DATE_ORDERS.
    numbers: dict[str, dict[str, float | None]]  # numbers[convention][text], None if unreadable.
    # For a convention, the texts that only the other one can read. It is absent if there are none.
    counterexamples: dict[str, list[str]]
    ambiguous: list[str]  # The texts that give two different numbers, such as "1,234".
    words: list[str]  # The texts that neither convention can read, sorted.

    @property
    def mixes_conventions(self) -> bool:
        """Return whether this column's cells contradict each other about the decimal mark or date
        order. For example, 31/1/2024 needs the day first, and 1/31/2024 needs the month first.
        """
        return len(self.counterexamples) == 2

    def proven_conventions(self, rows_needed: int) -> set[str]:
        """Return a set with the one decimal mark or date order that this column's cells prove, such
        as {"dmy"}. At least `rows_needed` rows must be readable only in that way, and none only in
        the other way. Otherwise the set is empty.
        """
        evidence = [text for texts in self.counterexamples.values() for text in texts]
        if not evidence or self.raw.count_rows_with(evidence) < rows_needed:
            return set()
        return set(self.conventions) - set(self.counterexamples)

    def as_numbers(self, convention: str) -> list[Value]:
        """Return a list with a number for each of the column's distinct values, or None where one
        is missing or unreadable. Text is read with `convention`: a decimal mark such as ",", a date
        order such as "dmy", or "" if the choice makes no difference. Dates become seconds.
        """
        numbers = self.numbers[convention or self.conventions[0]]
        return [
            to_plain_value(numbers.get(value)) if isinstance(value, str) else value
            for value in self.raw.values
        ]


def read_with_both_conventions(
    raw: RawColumn, conventions: tuple[str, str], read: Callable[[str, str], float | None]
) -> AlternativeReadings:
    """Parse each text in the column `raw` in two ways. `conventions` is (".", ",") for decimal
    marks or ("dmy", "mdy") for date orders, and `read(text, convention)` returns a number or None.
    Return an AlternativeReadings record of both results, and of the texts that are ambiguous,
    readable in only one way, or unreadable.
    """
    first, second = conventions
    texts = non_missing_texts(raw.values)
    with_first = {text: read(text, first) for text in texts}
    with_second = with_first
    counterexamples: dict[str, list[str]] = {}
    ambiguous = []
    if _DEPENDS_ON_CONVENTION[conventions].search("\n".join(texts)):
        with_second = {text: read(text, second) for text in texts}
        for text in texts:
            if with_first[text] == with_second[text]:
                continue
            if with_first[text] is None:
                counterexamples.setdefault(first, []).append(text)
            elif with_second[text] is None:
                counterexamples.setdefault(second, []).append(text)
            else:
                ambiguous.append(text)
    words = [text for text in with_first if with_first[text] is None and with_second[text] is None]
    numbers = {first: with_first, second: with_second}
    return AlternativeReadings(raw, conventions, numbers, counterexamples, ambiguous, sorted(words))


def rows_needed_as_evidence(n_ambiguous: int) -> int:
    """Return how many unambiguous rows, such as 31/1/2024, are needed to decide the date order or
    decimal mark of `n_ambiguous` rows such as 1/2/2024. One is enough for up to 6 ambiguous rows,
    and each further one covers 20 more.
    """
    unsettled_by_first = n_ambiguous - _ROWS_SETTLED_BY_FIRST_EVIDENCE
    return 1 + math.ceil(unsettled_by_first / _ROWS_SETTLED_BY_FURTHER_EVIDENCE)


def non_missing_texts(values: Iterable[Value]) -> list[str]:
    """Return the values that are text, except marks of a missing value such as "NA" and "?"."""
    return [value for value in values if isinstance(value, str) and not is_missing_mark(value)]


def native_numbers(values: Iterable[Value]) -> list[float]:
    """Return the values that are stored as ints or floats, and not as text."""
    return [value for value in values if isinstance(value, int | float)]


def is_time(text: str) -> bool:
    """Return whether a text is a date, a time of day or a duration."""
    text = text.strip()
    if not _COULD_BE_A_TIME.fullmatch(text):
        return False
    if ":" in text and DURATION.fullmatch(text):
        return True
    return any(parse_time(text, order) is not None for order in DATE_ORDERS)
