"""Rows of each class, in words."""

import zlib
from collections.abc import Mapping

from id3.support.display import show, show_count
from id3.support.values import Value

_LONGEST_NAME = 160


def show_counts(counts: Mapping[Value, float], most: int = 8, between: str = ", ") -> str:
    """As "9 Yes, 5 No", or "549 of class 0". Past `most` classes, the smallest are summed."""
    largest = set(sorted(counts, key=counts.__getitem__, reverse=True)[:most])
    of = "" if all(map(_is_word, counts)) else "of class "
    parts = [
        f"{show_count(count)} {of}{abridged(show(label))}"
        for label, count in counts.items()
        if label in largest
    ]
    if rest := [count for label, count in counts.items() if label not in largest]:
        parts.append(f"{show_count(sum(rest))} other")
    return between.join(parts)


def _is_word(label: Value) -> bool:
    """Whether a class can follow a number. 0 and <=50K would read as part of a sum."""
    return str(label)[:1].isalpha()


def abridged(name: str) -> str:
    """A name in full. One as long as a paragraph is cut, and a checksum keeps it distinct."""
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:100]}…{name[-40:]} #{zlib.crc32(name.encode(errors='replace')):08x}"
