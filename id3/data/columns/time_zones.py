"""Choose the time zone in which a column's times and thresholds are stated."""

import re

from id3.data.cells.time_zones import HOURS_AHEAD_OF_UTC, ZONE_NAME_AFTER_TIME
from id3.data.columns.raw import CellError
from id3.support.errors import quote

_OFFSET_AFTER_TIME = re.compile(
    r":\d\d[.\d]*"  # the minutes or seconds that end a time
    r" ?(?:[AP]M ?)?(?:UTC|GMT)? ?"  # perhaps AM or PM, and UTC or GMT
    r"([-+])(\d\d?)(?::?(\d\d))?(?!\d)",  # the offset's sign, hours and minutes, which are captured
    re.IGNORECASE,
)


def choose_zone(name: str, texts: list[str]) -> str:
    """Return the time zone, such as "EST" or "UTC+09:00", that is written in the date and time
    `texts` of the column `name`. Return "UTC" if they have several different zones, and "" if they
    have none.

    Several zones can be converted only if all are known, so an unknown one raises CellError.
    """
    lines = "\n".join(texts)
    named_zones = {"UTC" if zone == "Z" else zone for zone in ZONE_NAME_AFTER_TIME.findall(lines)}
    offsets = set(_OFFSET_AFTER_TIME.findall(lines))
    zones = named_zones | {_zone_of_offset(*offset) for offset in offsets}
    if len(zones) <= 1:
        return zones.pop() if zones else ""
    if unknown_zones := named_zones - set(HOURS_AHEAD_OF_UTC):
        zone = min(unknown_zones)
        text = next(text for text in texts if zone in text)
        raise CellError(
            text,
            f"Column {quote(name)} has several time zones, and the zone of {quote(text)} is "
            "unclear. Write the zone as an offset, such as +05:30.",
        )
    return "UTC"


def _zone_of_offset(sign: str, hours: str, minutes: str) -> str:
    """Return the name of the time zone with a given offset, such as "UTC+09:00", or "UTC" for 0."""
    offset = f"{int(hours):02}:{int(minutes or 0):02}"
    return "UTC" if offset == "00:00" else f"UTC{sign}{offset}"
