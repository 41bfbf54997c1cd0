"""Parse dates and times whose file declares their format, as a strptime pattern."""

import re
from datetime import datetime, timedelta
from itertools import product

# Date patterns come from Weka's files, so a field accepts every spelling that it does in Java.
# %k is an hour from 1 to 24, where 24 means 0, and %K is an hour from 0 to 11.
_FIELD_SPELLINGS = {
    "%b": ["%b", "%B"],
    "%B": ["%B", "%b"],
    "%a": ["%a", "%A"],
    "%A": ["%A", "%a"],
    "%k": ["%H", "24"],
    "%K": ["%H"],
    "%z": ["%z", "GMT%z"],
}
# Three or four capitals that end in T, such as PST, or else UTC.
_POSSIBLE_ZONE_NAME = re.compile(r"[A-Z]{2,3}T|UTC")
# One field of a pattern: a percent sign and the character after it.
_PATTERN_FIELD = re.compile("(%.)")
# A field for the year, the month or the day.
_DATE_FIELD = re.compile("%[yYmbBdj]")


def normalize_with_pattern(text: str, pattern: str) -> str | None:
    """Parse a date or time with a strptime pattern, and return it as text in a standard format. For
    example, "31/12/2024" with "%d/%m/%Y" gives "2024-12-31". Return None if the text does not fit
    the pattern.
    """
    if moment := _parse_by_pattern(text, pattern):
        return _in_standard_format(moment, pattern).removesuffix(" 00:00:00")
    # strptime reads no zone names, so each possible name is tried as literal text.
    for zone in _POSSIBLE_ZONE_NAME.findall(text):
        if moment := _parse_by_pattern(text, pattern.replace("%z", zone)):
            return f"{_in_standard_format(moment, pattern)} {zone}"
    return None


def _parse_by_pattern(text: str, pattern: str) -> datetime | None:
    """Return the datetime that a text spells in a strptime pattern, or None if it does not fit.

    Every spelling of the pattern's fields is tried, such as both Jan and January for %b.
    """
    parts = _PATTERN_FIELD.split(pattern)
    fields = sorted(_FIELD_SPELLINGS.keys() & parts)
    for spellings in product(*(_FIELD_SPELLINGS[field] for field in fields)):
        spelling_of = dict(zip(fields, spellings))
        variant = "".join(spelling_of.get(part, part) for part in parts)
        try:
            moment = datetime.strptime(text, variant)
        except (ValueError, re.error):
            continue
        if "%K" in fields and moment.hour < 12 and "pm" in text.lower():
            return moment + timedelta(hours=12)
        return moment
    return None


def _in_standard_format(moment: datetime, pattern: str) -> str:
    """Format the datetime `moment` as text such as "2024-12-31 09:30:00". `pattern` is the strptime
    pattern that it was parsed with. If that has no date, the result is like "09:30:00". If it has a
    two-digit year, the result is like "Tue 31-Dec-24 09:30:00".
    """
    if not _DATE_FIELD.search(pattern):
        return str(moment.timetz())
    if "%y" in pattern:
        # The century is chosen later, from the whole column. The weekday prevents this text from
        # fitting the pattern a second time.
        return f"{moment:%a %d-%b-%y %H:%M:%S%z}"
    return str(moment)
