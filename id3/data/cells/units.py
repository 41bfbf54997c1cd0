"""Separate a number from its unit or currency, as in "12 kg" and "$5"."""

import re

from id3.data.cells.numbers import ascii_number, parse_number
from id3.data.cells.text import fold_case, tidy_text

_CURRENCY = (
    r"[A-Z]{0,3}[$¢-¥₠-₿￥]"  # a currency sign, perhaps after letters, as in US$
    r"|Rs\.?|Rp|kr\.?"  # rupees, rupiah and kroner
    r"|AED|ARS|AUD|BRL|CAD|CHF|CNY|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KES|KRW|MXN|MYR"
    r"|NGN|NOK|NZD|PHP|PKR|PLN|RMB|RUB|SAR|SEK|SGD|THB|TRY|USD|ZAR|eur|gbp|usd"
)
_NUMBER_WITH_UNIT = re.compile(
    r"(?P<sign>[-+]?)"  # a sign before the currency, as in -$5
    rf"(?:(?P<currency>{_CURRENCY}) *"  # perhaps a currency,
    r"|(?P<word>[^\W\d_]+\.?) )?"  # or a word and a space, as in "pH 7.25"
    r"(?P<digits>[-+]?[.,]?\d"  # the number: its sign and first digit,
    r"(?:[\d.,\u066b' ]*\d)?"  # more digits and separators,
    r"(?:[eE][-+]?\d+)?)"  # and an exponent
    r"(?:[.,]-)? ?"  # a price may end in ",-"
    r"(?P<unit>[^-+\d\s.,:()]"  # perhaps a unit, which starts unlike any part of a number
    r"(?:[^\d\s]"  # and continues with characters other than digits and spaces,
    r"|(?<=/)\d+"  # digits after a slash, as in l/100km,
    r"|(?<=m)[23]"  # the power in m2 and m3,
    r"| (?=\D)){0,40})?"  # or spaces between words
)
# A negative amount as accountants write it.
_ACCOUNTING_NEGATIVE = re.compile(
    rf"((?:{_CURRENCY}) *)?\((.+)\)"  # in parentheses, perhaps after a currency: $(5)
    r"|(.+\d|\d)-"  # or with the minus sign last: 30-
)
# Zero as accountants write it: a dash before or after a currency.
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
# A duration as Python and pandas write it. A column of "3 days" and "5 days" has the unit "days",
# and this lets it accept a timedelta. Older models stored every duration column in this form.
_TIMEDELTA = re.compile(
    r"(?:(-?\d+) days?,? \+?)?"  # perhaps "2 days, "
    r"(\d+):(\d\d):(\d\d(?:\.\d+)?)"  # hours:minutes:seconds, perhaps with a fraction
)
# A decimal mark and two more digits.
_TWO_DECIMALS = re.compile(r"[.,]\d\d")
# The zeros between a number's sign and its first needed digit.
_LEADING_ZEROS = re.compile(r"^([-+]?)0+(?=\d)")

# Megabits or megabytes and their multiples, perhaps per second: Mb, GB, Mbps, MB/s.
_BITS_OR_BYTES = re.compile(r"[MGT][bB](?:ps|/s)?")
# A final "s" after at least two letters, so "kgs" is a plural but "ms" is not.
_PLURAL_ENDING = re.compile(r"(?<=\w\w)s\b")
# A lower-case unit whose first letter may be milli (m) or mega (M), such as mw or mg/l.
_MILLI_OR_MEGA = re.compile(r"m(?:[agjlmnstvwω]|ah|bq|ev|hz|ohm|pa|wh)(?:/.*)?")
# "inche" is what remains of "inches" without its plural ending.
_SHORT_UNITS = {"second": "sec", "minute": "min", "hour": "hr", "year": "yr", "inche": "inch"}


def split_unit(text: str, is_number: bool = False) -> tuple[str, str]:
    """Split a text into its number and its unit, so that "12 kg" gives ("12", "kg"). A text that
    holds no number gives (text, ""). `is_number` says that the text is known to be a number, so
    that even a word in front, as in "Room 12", is taken as its unit.

    Otherwise a word in front is a unit only if the number has two decimals, as in "pH 7.25". An
    accountant's "($5)" gives ("-5", "$"), and a duration such as "1 day, 12:00:00" is converted to
    days.
    """
    text = tidy_text(text)
    if not text.isascii():
        text = ascii_number(text)
    if duration := _TIMEDELTA.fullmatch(text):
        days, hours, minutes, seconds = map(float, duration.groups("0"))
        days += (hours * 3600 + minutes * 60 + seconds) / (24 * 3600)
        return f"{days:.12f}", "days"
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        return "0", "".join(zero.groups(""))

    negative = _ACCOUNTING_NEGATIVE.fullmatch(text)
    signed_text = "-" + "".join(negative.groups("")) if negative else text
    match = _NUMBER_WITH_UNIT.fullmatch(signed_text)
    if not match:
        return text, ""
    if match["word"] and not is_number and not _TWO_DECIMALS.search(match["digits"]):
        return text, ""
    parts = match.groupdict("")
    return parts["sign"] + parts["digits"], parts["currency"] + parts["word"] + parts["unit"]


def unit_key(unit: str) -> str:
    """Return a normalised spelling of a unit, for comparing units. For example, "kg", "Kg" and
    "kgs." all give "kg".

    Case is kept where it changes the meaning, as in mg and Mg, or Mb and MB.
    """
    if _BITS_OR_BYTES.fullmatch(unit):
        return f"={unit}"  # The prefix keeps it apart from the keys below.
    singular = _PLURAL_ENDING.sub("", fold_case(unit))
    if _MILLI_OR_MEGA.fullmatch(singular):
        return unit[0] + singular[1:]
    return _SHORT_UNITS.get(singular, singular)


def read_number(text: str, decimal_mark: str, unit: str = "") -> int | float | None:
    """Parse a number that may have leading zeros and the expected `unit`. For example, "05 kg" with
    the unit "kg" gives 5. `decimal_mark` is "." or ",". Return None if the text holds no number, or
    has a different unit.
    """
    number = parse_number(text, decimal_mark)
    if number is not None:
        return number
    digits, written_unit = split_unit(text, is_number=True)
    if written_unit not in ("", unit) and unit_key(written_unit) != unit_key(unit):
        return None
    return parse_number(_LEADING_ZEROS.sub(r"\1", digits), decimal_mark)
