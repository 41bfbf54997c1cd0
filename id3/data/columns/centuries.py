"""Choose the century of the two-digit years in a column of dates."""

import re

import numpy as np

from id3.data.cells.times import DEFAULT_FIRST_YEAR, SECONDS_PER_DAY, four_digit_year
from id3.support.errors import quote

# Spreadsheets read 30 to 99 as the 1900s, and POSIX reads 69 to 99 so. They agree on other years.
_SPREADSHEET_PIVOT = 30
_POSIX_PIVOT = DEFAULT_FIRST_YEAR % 100
_UNDISPUTED_YEARS = range(DEFAULT_FIRST_YEAR, 2000 + _SPREADSHEET_PIVOT)
# Other four-digit years, such as 9999, are placeholders and say nothing about the century.
_PLAUSIBLE_YEARS = range(1900, 2100)

_FOUR_DIGIT_YEAR = re.compile(
    r"(?<![+\d])\d{4}"  # four digits that do not follow a digit or a plus sign,
    r"(?<!0\d[03]0)"  # and are not a zone's offset such as 0500 or 0330
)
# A word for birth in English, German, French, Spanish, Portuguese or Italian.
_BIRTH_WORD = re.compile(r"birth|born|\bdob\b|geburt|naissance|nacim|nasc", re.IGNORECASE)


def choose_century(name: str, seconds_by_text: dict[str, float | None]) -> tuple[int, list[str]]:
    """Choose the century for the two-digit years in the date column `name`, and return (first_year,
    list of notes for the user). For example, a first_year of 1950 means that they lie in 1950 to
    2049. `seconds_by_text` maps each date's text to its seconds since 1970.

    The hundred years are centred on the column's four-digit years or, if those are the minority, on
    an estimate from its two-digit years. There is a note if another program might choose another
    century.
    """
    dates = {text: seconds for text, seconds in seconds_by_text.items() if seconds is not None}
    days = (np.array(list(dates.values())) // SECONDS_PER_DAY).astype("datetime64[D]")
    years = days.astype("datetime64[Y]").astype(np.int64) + 1970
    has_two_digits = np.array([not _FOUR_DIGIT_YEAR.search(text) for text in dates], bool)
    two_digit_years = sorted(set((years[has_two_digits] % 100).tolist()))
    known_years = [year for year in years[~has_two_digits].tolist() if year in _PLAUSIBLE_YEARS]
    if len(known_years) < has_two_digits.sum():
        known_years = _estimate_first_and_last_year(name, two_digit_years)
    if not known_years:
        return DEFAULT_FIRST_YEAR, []

    middle_year = (min(known_years) + max(known_years) + 1) // 2
    first_year = middle_year - 50
    full_years = [four_digit_year(year, first_year) for year in two_digit_years]
    if all(year in _UNDISPUTED_YEARS for year in full_years):
        return first_year, []
    note = (
        f"In column {quote(name)}, the two-digit years were read as {min(full_years)} to "
        f"{max(full_years)}. If that is the wrong century, write them with four digits."
    )
    return first_year, [note]


def _estimate_first_and_last_year(name: str, two_digit_years: list[int]) -> list[int]:
    """Guess [earliest year, latest year] for the date column `name` from its sorted two-digit
    years. The range starts after the widest gap between them, so [4, 40, 75, 99] gives [1940,
    2004].

    The years start in the 1900s, unless they start below 30 and end below 69 (or 30, if the name
    says that they are dates of birth).
    """
    gaps = np.diff(two_digit_years, prepend=two_digit_years[-1] - 100)
    # Most dates lie in the past, so the gap where a spreadsheet changes century counts double.
    usual_start = np.searchsorted(two_digit_years, _SPREADSHEET_PIVOT)
    start = int(np.argmax(np.where(np.arange(len(gaps)) == usual_start, 2 * gaps, gaps)))
    first = two_digit_years[start]
    last = first + 100 - int(gaps[start])
    too_late = _SPREADSHEET_PIVOT if _BIRTH_WORD.search(name) else _POSIX_PIVOT
    century = 2000 if first < _SPREADSHEET_PIVOT and last < too_late else 1900
    return [century + first, century + last]
