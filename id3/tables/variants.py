"""Values that may be one value spelt in two ways, such as Yes, yes and yes."""

from collections import defaultdict

from id3.support.errors import quote
from id3.support.spelling import folded, parse_number
from id3.tables.raw import RawColumn


def variants(raw: RawColumn, is_class: bool = False) -> list[list[str]]:
    """Each such group, its commonest spelling first. Among classes, 1 and 1.0 are a group too."""
    if not isinstance(raw.values, list):
        return []
    texts = [value for value in raw.values if isinstance(value, str)]
    keys: list[object] = list(map(folded, texts))
    if is_class:
        keys = [key if (n := parse_number(t)) is None else n for t, key in zip(texts, keys)]
    if len(set(keys)) == len(keys):
        return []
    groups: dict[object, list[str]] = defaultdict(list)
    rows = dict(zip(raw.values, raw.frequencies()))
    for text, key in zip(texts, keys):
        groups[key] += [text] if rows[text] else []
    return sorted(
        sorted(group, key=lambda text: (-rows[text], text))
        for group in groups.values()
        if len(group) > 1
    )


def describe_variants(name: str, group: list[str]) -> str:
    usual, other, *_ = group
    how = "case" if usual.casefold() == other.casefold() else "spelling"
    return f"{quote(other)} and {quote(usual)} in column {quote(name)} differ only in {how}."


def variant_notes(name: str, raw: RawColumn) -> list[str]:
    """Values in memory are taken as they are given, but not in silence."""
    groups = variants(raw)
    return [f"{describe_variants(name, groups[0])} They were kept apart."] if groups else []
