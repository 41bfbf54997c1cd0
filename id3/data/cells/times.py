"""How dates and times are spelt in a cell. Exported Python holds a copy of this file."""

import re
from datetime import datetime, timedelta, timezone
from itertools import product

from id3.data.cells.spelling import ascii_digits

DAY = 86_400
FIRST_YEAR = 1969  # of the hundred in which a year of two digits lies, as POSIX has it
# Hours ahead of UTC. CST is North America's, and BST is Britain's.
ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2}
ZONES |= {"EEST": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12}
ZONES |= {"NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7}
ZONES |= {"PST": -8, "AKDT": -8, "AKST": -9, "HST": -10}
ZONE_NAME = re.compile(r":\d\d(?:\.\d+)? ?(?i:[ap]m)? ?([A-Z]{2,3}T|UTC|Z)(?![-+\w])")
_OFFSET_ZONE = re.compile(r"UTC([-+])(\d\d):(\d\d)")
DURATION = re.compile(
    r"(?=.)(?:(-?\d{1,6}) days?,? ?\+?)?(?:(-?)(\d{1,6}):([0-5]\d)(?::([0-5]\d))?(\.\d+)?)?"
)
_EPOCH = datetime(1970, 1, 1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d")
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d\S*)?|\d{8}T\d{6}Z?")
_YEAR_LAST = re.compile(r"^(\w+ \w+) +(\d\d?) (\d\d:.*) (\d{4})$")  # as Unix prints it
_CLOCK = re.compile(
    r"(?:^|,? |T)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?"
    r" ?(?:Z|UTC|(?-i:[A-Z]{2,3}T)|gmt)?(?:([-+])(\d\d?)(?::?(\d\d))?)?(?: UTC)?$",
    re.IGNORECASE,
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<y>\d{4})(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark)(?P<d>\d\d?)",
        r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)",
        # With dots, the day comes first wherever dates are so written. 1.2.24 may be a version.
        r"(?=\d\d\.\d\d|.*\d{4})(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d\d|\d{4})",
        r"(?=.*/|\d\d-\d\d|.*\d{4})(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/](?P<y>\d\d|\d{4})",
        _WEEKDAY + r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<m>[a-z]+)[-., /]*(?P<y>\d\d|\d{4})",
        _WEEKDAY + r"(?P<m>[a-z]+)\.?[- ](?:(?P<d>\d\d?)(?:st|nd|rd|th)?,?[- ])?(?P<y>\d{4})",
    )
]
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
_POSSIBLE_ZONE_NAME = re.compile(r"[A-Z]{2,3}T|UTC")


def seconds_ahead(zone: str) -> int:
    """Return how far a zone such as "EST" or "UTC+09:00" is ahead of UTC.

    A name that is not in ZONES raises KeyError.
    """
    if offset := _OFFSET_ZONE.fullmatch(zone):
        sign, hours, minutes = offset.groups()
        seconds = 3600 * int(hours) + 60 * int(minutes)
        return -seconds if sign == "-" else seconds
    return 3600 * ZONES[zone]


def parse_time(text: str, order: str, first_year: int = FIRST_YEAR, zone: str = "") -> float | None:
    """Seconds since 1970 began, or since midnight. `order` is "dmy" or "mdy".

    A time of another zone is turned to `zone`. With none, offsets give UTC, and names are ignored.
    """
    text = ascii_digits(text)
    try:
        is_iso = ISO.fullmatch(text)
        moment = datetime.fromisoformat(text) if is_iso else _moment(text, order, first_year)
        written = zone
        if moment.tzinfo:
            moment = moment.astimezone(timezone.utc).replace(tzinfo=None)  # noqa: UP017
            written = "UTC"
        elif zone and (named := ZONE_NAME.search(text)):
            written = named[1]
        shift = seconds_ahead(zone) - seconds_ahead(written) if zone and zone != written else 0
    except (ValueError, KeyError, OverflowError):
        return None
    return (moment - _EPOCH).total_seconds() + shift


def normalize_with_pattern(text: str, pattern: str) -> str | None:
    """Rewrite a date or time so that it can be read without its strptime pattern.

    Return None if the text does not fit the pattern.
    """
    if moment := _parse_by_pattern(text, pattern):
        return _without_pattern(moment, pattern).removesuffix(" 00:00:00")
    # strptime reads no zone names, so each possible name is tried as literal text.
    for name in _POSSIBLE_ZONE_NAME.findall(text):
        if moment := _parse_by_pattern(text, pattern.replace("%z", name)):
            return f"{_without_pattern(moment, pattern)} {name}"
    return None


def _parse_by_pattern(text: str, pattern: str) -> datetime | None:
    """Parse the text with each spelling of the pattern's fields, and return the first result."""
    parts = re.split("(%.)", pattern)
    fields = sorted(_FIELD_SPELLINGS.keys() & parts)
    for spellings in product(*(_FIELD_SPELLINGS[field] for field in fields)):
        chosen = dict(zip(fields, spellings))
        try:
            moment = datetime.strptime(text, "".join(chosen.get(part, part) for part in parts))
        except (ValueError, re.error):
            continue
        if "%K" in fields and moment.hour < 12 and "pm" in text.lower():
            return moment + timedelta(hours=12)
        return moment
    return None


def _without_pattern(moment: datetime, pattern: str) -> str:
    """Write the parts of a moment that the pattern has, in a form that parse_time reads."""
    if not re.search("%[yYmbBdj]", pattern):
        return str(moment.timetz())
    # The whole column has to settle a century. The weekday keeps a pattern from fitting again.
    return f"{moment:%a %d-%b-%y %H:%M:%S%z}" if "%y" in pattern else str(moment)


def parse_duration(text: str, minutes: bool = False) -> float | None:
    """The seconds in 30:15:00 or "1 day, 6:15:00". 5:30 is 5.5 hours, unless it is `minutes`."""
    if not (span := DURATION.fullmatch(text)):
        return None
    days, sign, first, second, third, fraction = span.groups("")
    seconds = 60 * int(first or 0) + int(second or 0)
    if third or days or not (minutes or fraction):
        seconds = 60 * seconds + int(third or 0)
    return DAY * int(days or 0) + float(f"{sign}{seconds}{fraction}")


def _moment(text: str, order: str, first_year: int) -> datetime:
    text = _YEAR_LAST.sub(r"\1 \2 \4 \3", text)
    clock = _CLOCK.search(text)
    if not clock:
        return datetime.fromisoformat(_day(text, order, first_year))
    day = _day(text[: clock.start()], order, first_year) if clock.start() else "1970-01-01"
    hour, minute, second, half, sign, ahead, and_minutes = clock.groups("")
    zone = sign and f"{sign}{int(ahead):02}:{and_minutes or '00'}"
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return datetime.fromisoformat(f"{day} {hours:02}:{minute}:{second or '00'}{zone}")


def _day(text: str, order: str, first_year: int) -> str:
    part = next((found.groupdict() for date in _DATES if (found := date.fullmatch(text))), {})
    if "a" in part:
        part[order[0]], part[order[1]] = part["a"], part["b"]
    year = int(part["y"])
    if len(part["y"]) == 2:
        year = first_year + (year - first_year) % 100
    month = int(part["m"]) if part["m"].isdigit() else _MONTHS[part["m"].lower()]
    return f"{year:04}-{month:02}-{int(part.get('d') or 1):02}"
