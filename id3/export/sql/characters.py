"""The characters that `predict` and a database treat differently.

`predict` ignores invisible characters, accepts any encoding of an accent, and reads the digits of
every script. SQL can only trim spaces and change letter case, so the exported expression looks for
the characters below, and raises an error where they could change the answer.
"""

import unicodedata
from collections.abc import Collection, Iterable
from functools import cache
from itertools import combinations

from id3.data.cells.text import fold_case, tidy_text

Ranges = list[tuple[int, int]]  # The first and last code point of each range.

# Databases disagree about the lower case of these two letters.
_CONTEXTUAL_CAPITALS = "İΣ"
# Unicode has assigned no spaces, digits or alternative forms of letters after this code point.
_LAST_CODE_POINT = 0x2FA1D
_FIRST_NON_ASCII_CODE_POINT = 0x80
# Most of Unicode has neither letter case nor alternative forms, and is skipped in blocks this long.
_CHARACTERS_TO_CHECK_AT_ONCE = 256
_LAST_SPACE_CODE_POINT = 0xFFFF  # Every space and invisible character that id3 removes is below.
# Ordinary text does not use these characters, so a pattern may include more of them than it needs.
_RARE_BLOCKS = (
    range(0x0001, 0x0020),  # control characters
    range(0x0080, 0x00A1),  # more control characters, and the no-break space
    range(0x02B0, 0x02B9),  # modifier letters
    range(0x1D2C, 0x1DC0),  # phonetic letters
    range(0x2028, 0x2030),  # line separators and direction controls
    range(0x205F, 0x20A0),  # invisible operators, superscripts and subscripts
    range(0x2100, 0x2116),  # letterlike symbols, before №
    range(0x2123, 0x2190),  # letterlike symbols after ™, and Roman numerals
    range(0x2460, 0x2500),  # circled letters and digits
    range(0x3200, 0x3400),  # enclosed and squared abbreviations
    range(0xF900, 0xFE00),  # compatibility ideographs and presentation forms
    range(0xFF21, 0xFF5B),  # full-width letters
    range(0x1D400, 0x1D800),  # mathematical letters and digits
    range(0x1EE00, 0x1EF00),  # Arabic mathematical letters
    range(0x1F100, 0x1F1E6),  # enclosed letters
    range(0x2F800, 0x2FA1E),  # more compatibility ideographs
)


def _non_ascii_characters() -> Iterable[str]:
    """Return an iterator over all the characters from U+0080 to U+2FA1D. Unicode has no digits or
    alternative forms of letters after that range.
    """
    return map(chr, range(_FIRST_NON_ASCII_CODE_POINT, _LAST_CODE_POINT + 1))


@cache
def unusual_spaces() -> frozenset[str]:
    """Return the set of whitespace and invisible characters that id3 strips from cells, such as the
    tab and the no-break space. The ordinary space is not included.
    """
    characters = map(chr, range(1, _LAST_SPACE_CODE_POINT + 1))
    unprintable = (character for character in characters if not character.isprintable())
    return frozenset(character for character in unprintable if not tidy_text(character))


@cache
def non_ascii_digits() -> frozenset[str]:
    """Return the decimal digits of every script except ASCII."""
    return frozenset(filter(str.isdecimal, _non_ascii_characters()))


@cache
def irregular_letters() -> dict[str, str]:
    """Return a dict of the characters that id3 normalises differently from SQL's LOWER, each with
    its normalised text. For example, ß maps to ss, ² to 2, and the full-width Ａ to a. id3
    normalises by Unicode's NFKC and case folding.
    """
    simple_forms = {}
    characters = "".join(_non_ascii_characters())
    for start in range(0, len(characters), _CHARACTERS_TO_CHECK_AT_ONCE):
        block = characters[start : start + _CHARACTERS_TO_CHECK_AT_ONCE]
        if unicodedata.is_normalized("NFKC", block) and block.casefold() == block.lower() == block:
            continue
        for character in block:
            simple_form = unicodedata.normalize("NFKC", character).casefold()
            if simple_form != character.lower() or character in _CONTEXTUAL_CAPITALS:
                simple_forms[character] = simple_form
    return simple_forms


@cache
def _decomposed_irregular_letters() -> dict[str, str]:
    """Return the dict from `irregular_letters()`, with each value in Unicode's form NFD, where
    accents are separate characters. That dict maps characters such as ß to the text that id3 treats
    as equal, such as ss.
    """
    return {letter: _decompose(form) for letter, form in irregular_letters().items()}


def characters_in_other_spellings(values: Collection[str]) -> set[str]:
    """Return the set of characters that can occur in other spellings of the categories in `values`,
    which id3 accepts but SQL would not match. They are invisible characters, combining accents, and
    other forms of the categories' letters, such as the full-width Ａ for a.
    """
    folded_values = [fold_case(value) for value in values]
    # `predict` also ignores a final full stop, so other forms of the full stop count too.
    known_text = "\n".join(_decompose(f"{value}.") for value in folded_values)
    letter_forms = {
        character
        for character, simple_form in _decomposed_irregular_letters().items()
        if simple_form in known_text
    }
    letters = set("".join(folded_values))
    accents = {accent for letter in letters for accent in _decompose(letter)[1:]}
    return letter_forms | accents | unusual_spaces()


def marks_out_of_order(values: Collection[str]) -> list[str]:
    """Return a list of two-character strings, each a pair of combining marks in the reverse of
    Unicode's standard order. There is one for each pair of marks that occur in the same string of
    `values` and have a standard order.

    For example, a Thai vowel and a tone mark look the same in either order. `predict` accepts both
    orders, but SQL matches only the standard one.
    """
    pairs = set()
    for value in values:
        marks = sorted(set(filter(unicodedata.combining, value)), key=unicodedata.combining)
        for first, second in combinations(marks, 2):
            if unicodedata.combining(first) < unicodedata.combining(second):
                pairs.add(second + first)
    return sorted(pairs)


def as_ranges(characters: Iterable[str]) -> Ranges:
    """Return a short list of (first, last) ranges of code points that covers the characters.

    A range may also cover other characters, but only ones that ordinary text does not use.

    >>> as_ranges("abcx")
    [(97, 99), (120, 120)]
    """
    ranges: Ranges = []
    for code_point in sorted(map(ord, characters)):
        first = code_point
        if ranges and _can_share_a_range(ranges[-1][1], code_point):
            first, _ = ranges.pop()
        ranges.append((first, code_point))
    return ranges


def _can_share_a_range(lower: int, higher: int) -> bool:
    """Return whether two code points may be joined into one range of a pattern, like a-b in [a-b].
    They may if they are adjacent, or if both lie in the same run of characters that ordinary text
    does not use.
    """
    are_adjacent = higher == lower + 1
    return are_adjacent or any(lower in block and higher in block for block in _RARE_BLOCKS)


def _decompose(text: str) -> str:
    """Return the text with each accent separated from its letter (Unicode's form NFD)."""
    return unicodedata.normalize("NFD", text)
