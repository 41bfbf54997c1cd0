"""Convert a column of text to numbers, allowing for units and thousands separators."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from id3.data.cells.numbers import ARABIC_DECIMAL_MARK, parse_number
from id3.data.cells.text import ascii_digits
from id3.data.cells.units import read_number, split_unit, unit_key
from id3.data.cells.values import DECIMAL_MARKS, Notation, is_number
from id3.data.columns.conventions import ReadingHints, choose_convention
from id3.data.columns.ratings import is_rating
from id3.data.columns.raw import CellError, ColumnAndNotes, RawColumn
from id3.data.columns.readings import (
    AlternativeReadings,
    native_numbers,
    non_missing_texts,
    read_with_both_conventions,
)
from id3.data.columns.unreadable import (
    MOST_VALUES_OF_MIXED_CATEGORIES,
    convert_to_numbers,
    could_be_mistakes,
    unreadable_error,
)
from id3.support.arrays import Array
from id3.support.errors import build_message, quote

# A quantity may come in two or three units, but seats such as 12A have more different letters.
_MOST_UNITS_OF_A_QUANTITY = 3
# Two numbers beside a word are categories, even if they are fractions or the table is tiny.
_NUMBERS_ALWAYS_CATEGORIES = 2


class _Amount(NamedTuple):
    """A cell's text, split into its number and its unit."""

    digits: str
    unit: str


def read_numbers(name: str, raw: RawColumn, is_forced: bool, hints: ReadingHints) -> ColumnAndNotes:
    """Parse a column of texts such as "1,200 kg", and return (column of numbers, list of notes for
    the user). A column that turns out to hold categories, such as 1st and 2nd, is returned
    unchanged. Mixed units raise CellError. So do stray words, unless the user declared the column
    numeric (`is_forced`), which makes them missing.
    """
    amounts = _split_units(raw, is_forced)
    parse = read_number if is_forced else parse_number
    readings = read_with_both_conventions(
        raw, DECIMAL_MARKS, lambda text, mark: parse(amounts[text].digits, mark)
    )
    for word in readings.words:
        del amounts[word]
    unit_counts = Counter(amount.unit for amount in amounts.values() if amount.unit)
    main_unit = max(sorted(unit_counts), key=unit_counts.__getitem__, default="")

    error = _error_about_words(name, readings, is_forced)
    error = error or _error_about_mixed_units(name, amounts, main_unit)
    if not error and not is_forced:
        error = _error_about_absent_units(name, raw, amounts, main_unit)
    is_inconsistent = bool(error) or readings.mixes_conventions
    are_plain_numbers = not is_inconsistent and all(
        amount.digits == ascii_digits(text.strip()) for text, amount in amounts.items()
    )
    could_be_categories = not is_forced and not are_plain_numbers
    if could_be_categories and _are_categories(readings, unit_counts, is_inconsistent):
        return raw, []
    if error:
        raise error

    mark = choose_convention(name, readings, hints)
    # A decimal point is the default, so it is recorded only if there was another possibility.
    has_commas = any("," in amount.digits for amount in amounts.values())
    records_mark = mark == "," or readings.ambiguous or has_commas
    notation = Notation(unit=main_unit, decimal=mark if records_mark else "")
    converted, notes = convert_to_numbers(name, readings, mark, notation)
    if not hints.decimal:
        notes += _notes_on_guessed_thousands(name, readings, mark)
    return converted, notes


def has_only_number_characters(text: str) -> bool:
    """Return whether a text has only digits, signs, separators and the e of an exponent."""
    return not text.strip("+-.,' 0123456789eE" + ARABIC_DECIMAL_MARK)


def _split_units(raw: RawColumn, is_forced: bool) -> dict[str, _Amount]:
    """Return a dict from each non-missing text in the column `raw` to its digits and its unit. For
    example, "12 kg" maps to ("12", "kg"), and "cat" to ("cat", ""). If the user declared the column
    numeric (`is_forced`) and it has no other numbers, "Room 12" maps to ("12", "Room").
    """
    texts = non_missing_texts(raw.values)
    amounts = {
        text: _Amount(ascii_digits(text), "") if is_number(text) else _Amount(*split_unit(text))
        for text in texts
    }
    has_numbers = native_numbers(raw.values) or any(
        has_only_number_characters(amount.digits) for amount in amounts.values()
    )
    if is_forced and not has_numbers:
        # The only numbers that the user can mean are those in texts such as "Room 12".
        return {text: _Amount(*split_unit(text, is_number=True)) for text in texts}
    starting_with_letter = [text for text in texts if text[0].isalpha()]
    if len(starting_with_letter) < len(texts) / 2:
        # In an occasional "about 7.25", the word is a remark and not a unit.
        amounts |= {text: _Amount(text, "") for text in starting_with_letter if text[0].islower()}
    return amounts


def _error_about_words(
    name: str, readings: AlternativeReadings, is_forced: bool
) -> CellError | None:
    """Return a CellError if the column of numbers `name` has a text that is not a number, and
    otherwise None. `readings` holds the results of parsing its cells. If the user declared the
    column numeric (`is_forced`), there is an error only if no cell is a number.
    """
    if not readings.words:
        return None
    word = readings.words[0]
    if not is_forced:
        return unreadable_error(name, word, "numbers", "is not a plain number")
    n_texts = len(readings.numbers["."])
    if len(readings.words) < n_texts or native_numbers(readings.raw.values):
        return None
    template = (
        "Column {} holds no number, only text such as {}. Write its values as numbers, or do not "
        "use {numeric}."
    )
    return CellError(word, build_message(template, quote(name), quote(word)))


def _error_about_mixed_units(
    name: str, amounts: dict[str, _Amount], main_unit: str
) -> CellError | None:
    """Return a CellError if a cell of the column `name` has a unit other than `main_unit`, and
    otherwise None. `amounts` maps each cell's text to its digits and unit, as "12 kg" maps to
    ("12", "kg").
    """
    units = {amount.unit for amount in amounts.values() if amount.unit}
    for unit in sorted(units):
        if unit_key(unit) != unit_key(main_unit):
            text = _first_text_with_unit(amounts, unit)
            usual_text = _first_text_with_unit(amounts, main_unit)
            both = f"{quote(text)} and {quote(usual_text)} in column {quote(name)}"
            template = (
                "{} have different units. Convert them to one unit, or use {categorical} to "
                "treat each value as a category."
            )
            return CellError(text, build_message(template, both, categorical=name))
    return None


def _error_about_absent_units(
    name: str, raw: RawColumn, amounts: dict[str, _Amount], main_unit: str
) -> CellError | None:
    """Return a CellError if some numbers in the column `raw` have the unit `main_unit` and others
    have no unit, as in 5k and 900. Otherwise return None. `amounts` maps each cell's text to its
    digits and unit.

    A currency sign does not change the scale, so it may be absent. Zero needs no unit either.
    """
    if not any(character.isalpha() or character == "%" for character in main_unit):
        return None
    has_bare_text = any(
        amount.digits.strip("0.,") for amount in amounts.values() if not amount.unit
    )
    if not has_bare_text and not any(native_numbers(raw.values)):
        return None
    text = _first_text_with_unit(amounts, main_unit)
    template = (
        "{} in column {} has a unit, but other cells have none. Use {numeric} if all the numbers "
        "are in {}, or {categorical} to treat each value as a category."
    )
    message = build_message(
        template, quote(text), quote(name), quote(main_unit), numeric=name, categorical=name
    )
    return CellError(text, message)


def _first_text_with_unit(amounts: dict[str, _Amount], unit: str) -> str:
    """Return the first cell text whose unit is `unit`. `amounts` maps each cell's text to its
    digits and unit, as "12 kg" maps to ("12", "kg").
    """
    return next(text for text, amount in amounts.items() if amount.unit == unit)


def _are_categories(
    readings: AlternativeReadings, unit_counts: Counter[str], is_inconsistent: bool
) -> bool:
    """Return whether a column of number-like texts, such as "2", "3" and "5more", should be treated
    as categories. `readings` holds the results of parsing its cells, and `unit_counts` the number
    of distinct texts with each unit. `is_inconsistent` says that it has words, mixed units or both
    decimal marks.
    """
    raw, words = readings.raw, readings.words
    numbers = _readable_numbers(readings)
    # A unit with a space in it is more likely a street, as in "12 High St".
    has_phrases = any(" " in unit for unit in unit_counts)
    n_usual_units = 1 if has_phrases else _MOST_UNITS_OF_A_QUANTITY
    n_with_rare_units = sum(count for _, count in unit_counts.most_common()[n_usual_units:])
    if not could_be_mistakes(len(words) + n_with_rare_units, len(numbers) - n_with_rare_units):
        return True
    if is_rating(numbers, raw.n_rows):
        return True

    has_fractions = (numbers[np.isfinite(numbers)] % 1).any()
    has_leading_zeros = any(word.strip().isdigit() for word in words)
    if has_leading_zeros and not has_fractions:
        return True
    if not is_inconsistent:
        return False
    n_distinct = len(np.unique(numbers))
    if n_distinct <= _NUMBERS_ALWAYS_CATEGORIES:
        return True
    return not has_fractions and n_distinct <= min(MOST_VALUES_OF_MIXED_CATEGORIES, raw.n_rows / 2)


def _readable_numbers(readings: AlternativeReadings) -> Array:
    """Return a float array of the numbers in a column, without the texts that are not numbers.
    `readings` holds each distinct text parsed with a decimal point and with a decimal comma. The
    point is preferred if both work.
    """
    with_point, with_comma = readings.numbers["."], readings.numbers[","]
    parsed = [with_comma[text] if number is None else number for text, number in with_point.items()]
    numbers = [number for number in parsed if number is not None]
    return np.array(numbers + native_numbers(readings.raw.values), float)


def _notes_on_guessed_thousands(
    name: str, readings: AlternativeReadings, decimal_mark: str
) -> list[str]:
    """Return a list with one note for the user if an ambiguous text such as "1,234" was read as
    1234, although no cell of the column `name` proves `decimal_mark`. Otherwise return [].
    `readings` holds the cells parsed with both decimal marks.
    """
    if not readings.ambiguous or readings.counterexamples:
        return []
    text = readings.ambiguous[0]
    if decimal_mark in text:
        return []
    number = readings.numbers[decimal_mark][text]
    reading = f"In column {quote(name)}, {quote(text)} was read as {number}."
    return [build_message("{} If that is wrong, use {decimal}.", reading)]
