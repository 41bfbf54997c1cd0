"""How dates and times are spelt in a cell. Exported Python holds a copy of this file."""

import re
from datetime import datetime, timezone

DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d\S*)?|\d{8}T\d{6}Z?")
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


def is_time_of_day(text: str) -> bool:
    return ":" in text[:3]


def parse_time(text: str, order: str) -> float | None:
    """Seconds since 1970 began in UTC, or since midnight. `order` is "dmy" or "mdy"."""
    try:
        moment = datetime.fromisoformat(text) if _ISO.fullmatch(text) else _moment(text, order)
        if moment.tzinfo:
            moment = moment.astimezone(timezone.utc).replace(tzinfo=None)  # noqa: UP017
    except (ValueError, KeyError, OverflowError):
        return None
    return (moment - _EPOCH).total_seconds()


def _moment(text: str, order: str) -> datetime:
    text = _YEAR_LAST.sub(r"\1 \2 \4 \3", text)
    clock = _CLOCK.search(text)
    if not clock:
        return datetime.fromisoformat(_day(text, order))
    day = _day(text[: clock.start()], order) if clock.start() else "1970-01-01"
    hour, minute, second, half, sign, ahead, and_minutes = clock.groups("")
    zone = sign and f"{sign}{int(ahead):02}:{and_minutes or '00'}"
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return datetime.fromisoformat(f"{day} {hours:02}:{minute}:{second or '00'}{zone}")


def _day(text: str, order: str) -> str:
    part = next((found.groupdict() for date in _DATES if (found := date.fullmatch(text))), {})
    if "a" in part:
        part[order[0]], part[order[1]] = part["a"], part["b"]
    year = int(part["y"])
    if len(part["y"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    month = int(part["m"]) if part["m"].isdigit() else _MONTHS[part["m"].lower()]
    return f"{year:04}-{month:02}-{int(part.get('d') or 1):02}"


def read_time(text: str, order: str, time: str) -> float | None:
    """A cell of a column of "date", "datetime" or "time". A column of dates ignores the hour."""
    text = text.strip().removeprefix("0 days ")  # as pandas writes a short duration
    seconds = parse_time(text, order) if is_time_of_day(text) == (time == "time") else None
    return seconds // DAY * DAY if seconds is not None and time == "date" else seconds
