"""The names of time zones, and their offsets from UTC."""

import re

# CST is taken to be North America's, and BST to be Britain's.
HOURS_AHEAD_OF_UTC = {
    **{"UTC": 0, "GMT": 0, "Z": 0},
    **{"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
    **{"AKDT": -8, "AKST": -9, "HST": -10},
}
ZONE_NAME_AFTER_TIME = re.compile(
    r":\d\d(?:\.\d+)?"  # the minutes or seconds that end a time
    r" ?(?i:[ap]m)?"  # perhaps am or pm
    r" ?([A-Z]{2,3}T|UTC|Z)"  # the zone's name, which is captured
    r"(?![-+\w])"  # with no offset or letter after it
)
# A zone that is named by its offset, such as UTC+09:00.
_OFFSET_ZONE = re.compile(r"UTC([-+])(\d\d):(\d\d)")


def seconds_ahead(zone: str) -> int:
    """Return the number of seconds by which a zone such as "EST" or "UTC+09:00" is ahead of UTC.

    An unknown name raises KeyError.
    """
    if offset := _OFFSET_ZONE.fullmatch(zone):
        sign, hours, minutes = offset.groups()
        seconds = 3600 * int(hours) + 60 * int(minutes)
        return -seconds if sign == "-" else seconds
    return 3600 * HOURS_AHEAD_OF_UTC[zone]
