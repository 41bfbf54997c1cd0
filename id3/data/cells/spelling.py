"""How text and numbers are spelt in a cell. Exported Python holds a copy of this file."""

import re
import unicodedata
from collections.abc import Iterable

# These mean "missing" among numbers and dates only. Among words they are words.
MISSING_MARKS = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "-", "--", "–", "—", "."})

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b")) | dict.fromkeys(map(ord, "\xa0\u202f"), " ")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
# The signs that other scripts write in numbers. Marks of writing direction are removed.
_SIGNS_TO_ASCII = str.maketrans("．，＋－−’\u066c\u066a", ".,+--''%", "\u200e\u200f\u061c")
ARABIC_DECIMAL_MARK = "\u066b"  # Unlike a point or a comma, it never separates thousands.
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def number_pattern(mark: str, grouped: str = "") -> str:
    """The grammar of a number. A leading zero marks a code (007), so it does not match."""
    whole = f"(?:0|[1-9][0-9]*{grouped})"
    return rf"[+-]?(?:(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)"


_NUMBERS = {
    mark: re.compile(number_pattern(mark, f"|[1-9][0-9]{{0,2}}{groups}"), re.IGNORECASE | re.ASCII)
    for mark, groups in ((".", r"(?:,\d\d)*(?:[, ']\d{3})+"), (",", r"(?:[. ']\d{3})+"))
}
_CURRENCY = (
    r"[A-Z]{0,3}[$¢-¥₠-₿￥]|Rs\.?|Rp|kr\.?|AED|ARS|AUD|BRL|CAD|CHF|CNY|CZK|DKK|EGP|EUR|GBP|HKD|HUF"
    r"|IDR|ILS|INR|JPY|KES|KRW|MXN|MYR|NGN|NOK|NZD|PHP|PKR|PLN|RMB|RUB|SAR|SEK|SGD|THB|TRY|USD|ZAR"
    r"|eur|gbp|usd"
)
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-+]?)(?:(?P<currency>{_CURRENCY}) *|(?P<word>[^\W\d_]+\.?) )?"
    r"(?P<digits>[-+]?[.,]?\d(?:[\d.,\u066b' ]*\d)?(?:[eE][-+]?\d+)?)(?:[.,]-)? ?"
    r"(?P<unit>[^-+\d\s.,:()](?:[^\d\s]|(?<=/)\d+|(?<=m)[23]| (?=\D)){0,40})?"
)
_SHORT_UNITS = {"second": "sec", "minute": "min", "hour": "hr", "year": "yr", "inche": "inch"}
_MILLI_OR_MEGA = re.compile(r"m(?:[agjlmnstvwω]|ah|bq|ev|hz|ohm|pa|wh)(?:/.*)?")
_OWED = re.compile(rf"((?:{_CURRENCY}) *)?\((.+)\)|(.+\d|\d)-")
_NOTHING_OWED = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):(\d\d):(\d\d(?:\.\d+)?)")


def tidy_text(text: str) -> str:
    """Without padding, and with one spelling of accents, spaces and line breaks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.strip()


def fold_case(text: str) -> str:
    """What is left of text without its padding, its letter case and a final full stop."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", tidy_text(text))
    text = text.strip().casefold()
    return text.removesuffix(".") or text


class TextMatcher:
    """Finds text exactly or, where only one match is possible, tidied or folded."""

    def __init__(self, known: Iterable[str]) -> None:
        self._exact = set(known)
        self._tidied: dict[str, str | None] = {}
        self._folded: dict[str, str | None] = {}
        for text in self._exact:
            tidied = tidy_text(text)
            for loose, key in ((self._tidied, tidied), (self._folded, fold_case(tidied))):
                loose[key] = None if key in loose else text

    def find(self, typed: str) -> str | None:
        if typed in self._exact:
            return typed
        tidied = tidy_text(typed)
        return self._tidied.get(tidied) or self._folded.get(fold_case(tidied))


def ascii_digits(text: str) -> str:
    """Return the text with the digits of every script written as 0 to 9."""
    if text.isascii():
        return text
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def _ascii_number(text: str) -> str:
    """Return the text with its digits, signs and thousands separators written in ASCII."""
    return ascii_digits(text).translate(_SIGNS_TO_ASCII)


def parse_number(text: str, mark: str = ".") -> int | float | None:
    """The number that text spells, given the decimal mark. Whole numbers are exact."""
    if not text.isascii():
        text = _ascii_number(text).replace(ARABIC_DECIMAL_MARK, mark)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    text = text.translate(_TO_PYTHON[mark])
    return int(text) if len(text) < 100 and text.lstrip("+-").isdigit() else float(text)


def split_unit(text: str, is_number: bool = False) -> tuple[str, str]:
    """'12 kg' as ('12', 'kg'), and an accountant's '($5)' as ('-5', '$'). Words come back whole.

    A duration, as in '1 day, 12:00:00', is in days. 'Room 12' is a word, unlike 'pH 7.25',
    unless the cell is known to be a number.
    """
    text = tidy_text(text) if text.isascii() else _ascii_number(tidy_text(text))
    if span := _DURATION.fullmatch(text):
        days, hours, minutes, seconds = map(float, span.groups("0"))
        return f"{days + (hours * 3600 + minutes * 60 + seconds) / 86_400:.12f}", "days"
    if nothing := _NOTHING_OWED.fullmatch(text):
        return "0", "".join(nothing.groups(""))
    owed = _OWED.fullmatch(text)
    match = _WITH_UNIT.fullmatch("-" + "".join(owed.groups("")) if owed else text)
    if not match or (match["word"] and not (is_number or re.search(r"[.,]\d\d", match["digits"]))):
        return text, ""
    part = match.groupdict("")
    return part["sign"] + part["digits"], part["currency"] + part["word"] + part["unit"]


def unit_key(unit: str) -> str:
    """The same for 'kg', 'Kg' and 'kgs.', but not for 'm' and 'ms', 'mg' and 'Mg', or MB and Mb."""
    if re.fullmatch(r"[MGT][bB](?:ps|/s)?", unit):
        return f"={unit}"
    singular = re.sub(r"(?<=\w\w)s\b", "", fold_case(unit))
    if _MILLI_OR_MEGA.fullmatch(singular):
        return unit[0] + singular[1:]
    return _SHORT_UNITS.get(singular, singular)


def read_number(text: str, mark: str, unit: str = "") -> int | float | None:
    """A cell of a column that is known to hold numbers, with or without the column's unit."""
    if (number := parse_number(text, mark)) is not None:
        return number
    digits, written = split_unit(text, is_number=True)
    if written != unit and written and unit_key(written) != unit_key(unit):
        return None
    return parse_number(re.sub(r"^([-+]?)0+(?=\d)", r"\1", digits), mark)
