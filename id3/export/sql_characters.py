"""The characters that `predict` and a database treat differently.

`predict` ignores invisible characters, accepts any encoding of an accent, and reads the digits of
every script. SQL can only trim spaces and lower letters, so the exported expression looks for the
characters below, and raises an error where they could change the answer.
"""

import unicodedata
from collections.abc import Collection, Iterable
from functools import cache
from itertools import combinations

from id3.data.cells.spelling import fold_case, tidy_text

Ranges = list[tuple[int, int]]  # The first and last code point of each range.

# Databases disagree about the lower case of these two letters.
_CONTEXTUAL_CAPITALS = "İΣ"
# Unicode has assigned no spaces, digits or alternative forms of letters after this code point.
_LAST_CODE_POINT = 0x2FA1D
# Ordinary text does not use these characters, so a range may take in more of them than it needs.
_RARE_BLOCKS = (
    range(0x02B0, 0x02B9),  # modifier letters
    range(0x1D2C, 0x1DC0),  # phonetic letters
    range(0x2070, 0x20A0),  # superscripts and subscripts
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


@cache
def unusual_spaces() -> frozenset[str]:
    """Return every character that `predict` trims or removes, except the ordinary space."""
    characters = map(chr, range(1, 0x10000))
    candidates = (each for each in characters if not each.isprintable())
    return frozenset(each for each in candidates if not tidy_text(each))


@cache
def other_digits() -> frozenset[str]:
    """Return the decimal digits of every script except ASCII."""
    return frozenset(filter(str.isdecimal, map(chr, range(0x80, _LAST_CODE_POINT + 1))))


@cache
def irregular_letters() -> dict[str, str]:
    """Return each character that LOWER does not reduce as `predict` does, with its reduced form.

    Examples are ß for ss, ² for 2, and the full-width Ａ for a.
    """
    forms = {}
    for character in map(chr, range(0x80, _LAST_CODE_POINT + 1)):
        form = unicodedata.normalize("NFKC", character).casefold()
        if form != character.lower() or character in _CONTEXTUAL_CAPITALS:
            forms[character] = form
    return forms


def characters_that_hide(words: Collection[str]) -> set[str]:
    """Return the characters with which one of the words can be written so that SQL misses it."""
    keys = [fold_case(word) for word in words]
    known = "\n".join(_decomposed(f"{key}.") for key in keys)
    irregular = {
        character for character, form in irregular_letters().items() if _decomposed(form) in known
    }
    accents = {part for letter in set("".join(keys)) for part in _decomposed(letter)[1:]}
    return irregular | accents | unusual_spaces()


def marks_out_of_order(words: Collection[str]) -> list[str]:
    """Return each pair of a word's combining marks, in the order that Unicode does not use.

    For example, a Thai vowel and a tone mark look the same in either order.
    """
    pairs = set()
    for word in words:
        marks = sorted(set(filter(unicodedata.combining, word)), key=unicodedata.combining)
        for first, second in combinations(marks, 2):
            if unicodedata.combining(first) < unicodedata.combining(second):
                pairs.add(second + first)
    return sorted(pairs)


def as_ranges(characters: Iterable[str]) -> Ranges:
    """Return the characters as a short list of ranges.

    Two ranges are joined if the gap between them holds no character of ordinary text.
    """
    ranges: Ranges = []
    for code in sorted(map(ord, characters)):
        if ranges and _can_be_joined(ranges[-1][1], code):
            ranges[-1] = ranges[-1][0], code
        else:
            ranges.append((code, code))
    return ranges


def _can_be_joined(before: int, after: int) -> bool:
    is_next = after == before + 1
    return is_next or any(before in block and after in block for block in _RARE_BLOCKS)


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)
