"""Parse dates, times of day and durations, and convert them to seconds."""

import re
from datetime import datetime, timezone

from id3.data.cells.text import ascii_digits
from id3.data.cells.time_zones import ZONE_NAME_AFTER_TIME, seconds_ahead

SECONDS_PER_DAY = 86_400
# By default a two-digit year lies in the hundred years that start here, as in POSIX.
DEFAULT_FIRST_YEAR = 1969
_EPOCH = datetime(1970, 1, 1)

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
# A month's name may be cut to three or four letters, as in "sep" and "sept".
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}

DURATION = re.compile(
    r"(?=.)"  # not empty, although both parts are optional
    r"(?:(-?\d{1,6}) days?,? ?\+?)?"  # the days: "2 days, "
    r"(?:(-?)(\d{1,6}):([0-5]\d)"  # a sign, and two numbers with a colon between them,
    r"(?::([0-5]\d))?(\.\d+)?)?"  # perhaps with a third number and a fraction
)
# The start of a date such as 1/2/2024 or 01-02-24.
DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d")
ISO_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d\S*)?"  # 2024-12-31, perhaps with a time
    r"|\d{8}T\d{6}Z?"  # or 20241231T093000
)
# "Fri Jan 5 09:30:00 PST 2024", in four groups: weekday and month, day, time, year.
_UNIX_DATE = re.compile(r"^(\w+ \w+) +(\d\d?) (\d\d:.*) (\d{4})$")
_TIME_OF_DAY = re.compile(
    r"(?:^|,? |T)"  # the start of the text, or what separates the time from a date
    r"(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:\.\d+)?))?"  # perhaps seconds, with a fraction
    r" ?(?P<am_or_pm>[ap]m)?"
    r" ?(?:Z|UTC|(?-i:[A-Z]{2,3}T)|gmt)?"  # perhaps a zone's name, such as PST
    r"(?:(?P<sign>[-+])(?P<offset_hours>\d\d?)"  # perhaps an offset: +5,
    r"(?::?(?P<offset_minutes>\d\d))?)?"  # +0530 or +05:30
    r"(?: UTC)?$",  # Go writes the zone's name after the offset.
    re.IGNORECASE,
)
# An optional weekday, such as "Mon " or "Monday, ".
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATE_FORMATS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # 2024-12-31, 2024/12/31 or 2024.12.31
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        # 2024年12月31日
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        # 2024-12 or 2024/12
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        # 12/2024
        r"(?P<month>\d\d?)/(?P<year>(?:19|20)\d\d)",
        # 31.12.24 or 1.2.2024, always with the day first. 1.2.24 may be a version, so is excluded.
        r"(?=\d\d\.\d\d|.*\d{4})(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d\d|\d{4})",
        # 1/2/24, 01-02-24 or 1-2-2024, where either the day or the month comes first.
        r"(?=.*/|\d\d-\d\d|.*\d{4})(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d\d|\d{4})",
        # 31-Dec-24 or 31st December 2024
        _WEEKDAY + r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?"
        r"(?P<month>[a-z]+)[-., /]*(?P<year>\d\d|\d{4})",
        # December 31st, 2024 or Dec 2024
        _WEEKDAY + r"(?P<month>[a-z]+)\.?[- ]"
        r"(?:(?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ])?(?P<year>\d{4})",
    )
]


def parse_time(
    text: str, date_order: str, first_year: int = DEFAULT_FIRST_YEAR, zone: str = ""
) -> float | None:
    """Parse a date to seconds since 1970, or a time of day to seconds since midnight. Return None
    if the text is neither. `date_order` is "dmy" or "mdy". Two-digit years lie in the hundred years
    from `first_year`. The result is converted to the time zone `zone`, if one is given.

    If no zone is given, a time with an offset is converted to UTC, and a zone's name in the text is
    ignored.
    """
    text = ascii_digits(text)
    try:
        if ISO_DATE.fullmatch(text):
            moment = datetime.fromisoformat(text)
        else:
            moment = _parse_datetime(text, date_order, first_year)
        source_zone = zone
        if moment.tzinfo:
            moment = moment.astimezone(timezone.utc).replace(tzinfo=None)  # noqa: UP017
            source_zone = "UTC"
        elif zone and (zone_name := ZONE_NAME_AFTER_TIME.search(text)):
            source_zone = zone_name[1]
        shift = 0
        if zone and zone != source_zone:
            shift = seconds_ahead(zone) - seconds_ahead(source_zone)
    except (ValueError, KeyError, OverflowError):
        return None
    return (moment - _EPOCH).total_seconds() + shift


def parse_duration(text: str, starts_with_minutes: bool = False) -> float | None:
    """Return the number of seconds in a duration such as "30:15:00" or "1 day, 6:15:00", or None if
    the text is not a duration. "5:30" means hours and minutes, or minutes and seconds if
    `starts_with_minutes` is true. "5:30.2" always means minutes and seconds.
    """
    duration = DURATION.fullmatch(text)
    if not duration:
        return None
    days, sign, first, second, third, fraction = duration.groups("")
    if third or days or not (starts_with_minutes or fraction):
        seconds = 3600 * int(first or 0) + 60 * int(second or 0) + int(third or 0)
    else:
        seconds = 60 * int(first) + int(second)
    return SECONDS_PER_DAY * int(days or 0) + float(f"{sign}{seconds}{fraction}")


def _parse_datetime(text: str, date_order: str, first_year: int) -> datetime:
    """Parse a date, a time of day or both into a datetime, or raise ValueError. `date_order`, "dmy"
    or "mdy", says how to read 1/2/24. Two-digit years lie in the hundred years from `first_year`.

    A time without a date is placed on 1 January 1970.
    """
    text = _UNIX_DATE.sub(r"\1 \2 \4 \3", text)  # Move the year in front of the time.
    time = _TIME_OF_DAY.search(text)
    if not time:
        return datetime.fromisoformat(_iso_date(text, date_order, first_year))
    date_text = text[: time.start()]
    date = _iso_date(date_text, date_order, first_year) if date_text else "1970-01-01"
    return datetime.fromisoformat(f"{date} {_iso_time(time)}")


def _iso_time(time: re.Match[str]) -> str:
    """Format a time of day as 24-hour text, such as "14:30:00+05:30". `time` is a regular
    expression match with groups for the hour, minute, second, am or pm, and UTC offset.
    """
    hour = int(time["hour"])
    if time["am_or_pm"]:
        hour %= 12
        if time["am_or_pm"].lower() == "pm":
            hour += 12
    offset = ""
    if time["sign"]:
        offset = f"{time['sign']}{int(time['offset_hours']):02}:{time['offset_minutes'] or '00'}"
    return f"{hour:02}:{time['minute']}:{time['second'] or '00'}{offset}"


def _iso_date(text: str, date_order: str, first_year: int) -> str:
    """Rewrite a date such as "31/12/24" as "2024-12-31", or raise ValueError if the text is not a
    date. `date_order`, "dmy" or "mdy", says whether the day or the month comes first. Two-digit
    years lie in the hundred years from `first_year`.
    """
    for date_format in _DATE_FORMATS:
        if date := date_format.fullmatch(text):
            break
    else:
        raise ValueError(text)
    parts = date.groupdict()
    if "first" not in parts:
        day, month = parts.get("day") or "1", parts["month"]
    elif date_order == "dmy":
        day, month = parts["first"], parts["second"]
    elif date_order == "mdy":
        month, day = parts["first"], parts["second"]
    else:
        raise ValueError(text)
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = four_digit_year(year, first_year)
    month_number = int(month) if month.isdigit() else _MONTH_NUMBERS.get(month.lower())
    if month_number is None:
        raise ValueError(text)
    return f"{year:04}-{month_number:02}-{int(day):02}"


def four_digit_year(two_digit_year: int, first_year: int) -> int:
    """Expand a two-digit year to the first year from `first_year` onwards that ends in those
    digits. For example, with `first_year` 1969, 70 gives 1970 and 68 gives 2068.
    """
    return first_year + (two_digit_year - first_year) % 100
