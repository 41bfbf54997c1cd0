"""Deciding what a column is, once: measurements, categories or an identifier.

No rule looks at the order of the rows, so a column may come as its values and their counts.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from id3.data.cells.spelling import TextMatcher, fold_case, parse_number, split_unit, unit_key
from id3.data.cells.values import Value, is_missing_mark
from id3.data.columns import identifiers
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.numeric import ColumnAndNotes, read_numeric_column
from id3.data.columns.raw import CellError, InferredType, RawColumn
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason
from id3.support.errors import Message, Suggestion, build_message, quote

# A lone letter that is no usual answer, letters in pairs, as genes are written, or a unit.
_CASE_MAY_MATTER = re.compile(r"[^\W\d_fmnty]|(?:([^\W\d_])\1[ /]?)+|m(?:[bgjvw]|hz|pa|wh)")
# The accents of Latin, Greek and Cyrillic letters. Other scripts use such marks as vowels.
_ACCENTS = re.compile("[\u0300-\u036f]")


def infer_column_type(
    name: str, raw: RawColumn, roles: Roles, hints: ReadingHints
) -> ColumnAndNotes:
    """The column with its numbers as numbers and its spellings settled. Rows do not move."""
    raw = raw.compact()
    is_forced = name in roles.numeric
    if not is_forced and (name in roles.categorical or raw.order):
        return _with_one_spelling(name, raw, hints)
    raw, notes = read_numeric_column(name, raw, is_forced, hints)
    if is_forced:
        return raw.typed(InferredType(holds_numbers=True, is_settled=True)), notes

    holds_numbers = isinstance(raw.values, np.ndarray) or not {str, bool} & {*map(type, raw.values)}
    found = _identifier(name, raw, holds_numbers)
    if not found and not holds_numbers:
        return _with_one_spelling(name, raw, hints)
    return raw.typed(InferredType(holds_numbers, is_settled=bool(found), identifier=found)), notes


def _identifier(name: str, raw: RawColumn, holds_numbers: bool) -> LeftOutReason | Message | None:
    if not raw.notation or not (raw.notation.unit or raw.notation.time):
        return identifiers.judge(name, raw, holds_numbers)
    # The letter of a ticket 12A is no unit.
    is_named = (
        raw.notation.unit.isalpha() and identifiers.judge(name, raw, True) is LeftOutReason.NAME
    )
    return LeftOutReason.NAME if is_named else None


def infer_class_type(name: str, raw: RawColumn, hints: ReadingHints) -> ColumnAndNotes:
    """Return the class column with one spelling of each class, and notes about its spellings."""
    if raw.verdict:
        return raw, []
    raw, notes = _with_one_spelling(name, raw, hints, is_class=True)
    if hints.case != "keep":
        notes += _accent_notes(name, raw)
    return raw, notes


def _accent_notes(name: str, raw: RawColumn) -> list[str]:
    """Return a warning if two classes differ only by accents.

    The classes are not merged, because an accent can change the meaning of a word.
    """
    if isinstance(raw.values, np.ndarray):
        return []
    labels = sorted(label for label in raw.compact().values if isinstance(label, str))
    first_with_letters: dict[str, str] = {}
    for label in labels:
        letters = _ACCENTS.sub("", unicodedata.normalize("NFD", fold_case(label)))
        first = first_with_letters.setdefault(letters, label)
        if fold_case(first) != fold_case(label):
            return [
                f"The classes {quote(first)} and {quote(label)} in column {quote(name)} differ "
                "only by an accent. They were kept as two classes. If they mean the same, spell "
                "them the same way."
            ]
    return []


def _with_one_spelling(
    name: str, raw: RawColumn, hints: ReadingHints, is_class: bool = False
) -> ColumnAndNotes:
    """Yes, yes and "yes." become the commonest of them. Values in memory are taken as given."""
    groups = _variants(raw, is_class)
    if not groups or hints.case == "keep":
        return raw.typed(InferredType(case="keep" if groups else "")), []
    if not hints.can_ask:
        apart = f"{_describe(name, groups[0])} They were kept apart."
        return raw.typed(InferredType(case="keep")), [apart]
    for group in [] if hints.case else filter(_case_may_matter, groups):
        ask = "{} Use {} if they mean the same, or {} if they do not."
        suggestions = Suggestion("case", "fold"), Suggestion("case", "keep")
        raise CellError(group[1], build_message(ask, _describe(name, group), *suggestions))
    usual: dict[Value, Value] = {text: group[0] for group in groups for text in group}
    raw = raw.rewritten([usual.get(value, value) for value in raw.values])
    more = ", as were others like them" if groups[1:] else ""
    said = "{} They were read as one{}. To keep them apart, use {case}."
    notes = (
        [] if hints.case else [build_message(said, _describe(name, groups[0]), more, case="keep")]
    )
    return raw.typed(InferredType(case="fold")), [*notes]


def _variants(raw: RawColumn, is_class: bool) -> list[list[str]]:
    """Texts that fold alike, the commonest first. Among classes, 1 and 1.0 are such a group."""
    if isinstance(raw.values, np.ndarray):
        return []
    texts = [value for value in raw.values if isinstance(value, str)]
    keys: list[object] = list(map(fold_case, texts))
    if is_class:
        keys = [key if (n := parse_number(t)) is None else n for t, key in zip(texts, keys)]
    if len(set(keys)) == len(keys):
        return []
    rows = dict(zip(raw.values, raw.frequencies()))
    groups: dict[object, set[str]] = defaultdict(set)
    for text, key in zip(texts, keys):
        if rows[text]:
            groups[key].add(text)
    several = (group for group in groups.values() if len(group) > 1)
    return sorted(sorted(group, key=lambda text: (-rows[text], text)) for group in several)


def _case_may_matter(group: list[str]) -> bool:
    if len({text.rstrip(".") for text in group}) == 1:
        return False
    units = {unit_key(unit) for text in group if (unit := split_unit(text)[1])}  # 5 mg, 5 Mg
    return len(units) > 1 or bool(_CASE_MAY_MATTER.fullmatch(fold_case(group[0])))


def _describe(name: str, group: list[str]) -> str:
    usual, other, *_ = group
    how = "case" if usual.casefold() == other.casefold() else "spelling"
    return f"{quote(other)} and {quote(usual)} in column {quote(name)} differ only in {how}."


def apply_order(name: str, raw: RawColumn, order: Sequence[str]) -> RawColumn:
    """The column with the order that the user typed for its values."""
    raw = raw.compact().listed()
    matcher = TextMatcher(order)
    values = [None if v is None else matcher.find(str(v)) for v in raw.values]
    for value, listed in zip(raw.values, values):
        if listed is None and not is_missing_mark(value):
            unlisted = "{} in column {} has no place in {order}. List every value."
            raise CellError(value, build_message(unlisted, quote(value), quote(name)))
    # Where the table spells a value one way, that spelling is the one to show.
    times = Counter(values)
    theirs = {new: str(old) for old, new in zip(raw.values, values) if new and times[new] == 1}
    raw = raw.rewritten([listed and theirs.get(listed, listed) for listed in values])
    return replace(raw, order=tuple(theirs.get(listed, listed) for listed in order))
