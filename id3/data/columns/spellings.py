"""Handle categories that differ only in case or accents, such as Yes and yes."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from id3.data.cells.numbers import parse_number
from id3.data.cells.text import fold_case
from id3.data.cells.units import split_unit, unit_key
from id3.data.cells.values import Value
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.raw import CellError, ColumnAndNotes, InferredType, RawColumn
from id3.support.errors import Suggestion, build_message, quote

# Lower-case text whose meaning may depend on its case.
_CASE_MAY_MATTER = re.compile(
    r"[^\W\d_fmnty]"  # one letter, other than the usual answers f, m, n, t and y
    r"|(?:([^\W\d_])\1[ /]?)+"  # doubled letters, as in the genotype AaBb
    r"|m(?:[bgjvw]|hz|pa|wh)"  # a unit that may start with milli or mega
)
# The accents of Latin, Greek and Cyrillic letters. Other scripts use such marks as vowels.
_ACCENTS = re.compile("[\u0300-\u036f]")


def merge_spellings(
    name: str, raw: RawColumn, hints: ReadingHints, is_class: bool = False
) -> ColumnAndNotes:
    """Replace variants such as Yes and yes in the column `raw` by their most common spelling, and
    return (column, list of notes for the user). Nothing is merged if the reading options `hints`
    say to keep case, or if the table is not from a file. With `is_class`, labels such as "1" and
    "1.0" are variants too.

    If letter case may have a meaning, as in Aa and aa, CellError asks the user.
    """
    groups = _find_spelling_groups(raw, is_class)
    if not groups:
        return raw.typed(InferredType()), []
    if hints.case == "keep":
        return raw.typed(InferredType(case="keep")), []
    difference = _describe_difference(name, groups[0])
    if not hints.can_ask:
        return raw.typed(InferredType(case="keep")), [f"{difference} They were kept apart."]

    notes: list[str] = []
    if not hints.case:
        _check_case_has_no_meaning(name, groups)
        others = ", and so were other such values" if len(groups) > 1 else ""
        template = "{} They were read as one value{}. To keep them apart, use {case}."
        notes.append(build_message(template, difference, others, case="keep"))
    most_common: dict[Value, Value] = {text: group[0] for group in groups for text in group}
    merged = raw.rewritten([most_common.get(value, value) for value in raw.values])
    return merged.typed(InferredType(case="fold")), notes


def _find_spelling_groups(raw: RawColumn, is_class: bool) -> list[list[str]]:
    """Return lists of the texts in the column `raw` that differ only in case, surrounding spaces or
    a final full stop, as in [["Yes", "yes"], ["No", "no."]]. Each list starts with its most common
    spelling. In the class column (`is_class`), spellings of one number, such as "1" and "1.0", also
    form a list.
    """
    if isinstance(raw.values, np.ndarray):
        return []
    texts = [value for value in raw.values if isinstance(value, str)]
    keys = list(map(_class_key if is_class else fold_case, texts))
    if len(set(keys)) == len(keys):
        return []
    n_rows = dict(zip(raw.values, raw.frequencies()))
    spellings_by_key: dict[object, set[str]] = defaultdict(set)
    for text, key in zip(texts, keys):
        if n_rows[text]:
            spellings_by_key[key].add(text)
    return sorted(
        sorted(spellings, key=lambda text: (-n_rows[text], text))
        for spellings in spellings_by_key.values()
        if len(spellings) > 1
    )


def _class_key(label: str) -> object:
    """Normalise a class label, so that its different spellings compare equal. A number is parsed,
    so "1" equals "1.0". Other text is converted to lower case, so "Yes" equals "yes".
    """
    number = parse_number(label)
    return fold_case(label) if number is None else number


def _check_case_has_no_meaning(name: str, groups: list[list[str]]) -> None:
    """Raise CellError if letter case may distinguish real categories in the column `name`, as in
    the genotypes Aa and aa. `groups` holds lists of texts that would otherwise be merged, such as
    ["Yes", "yes"].
    """
    for group in groups:
        if _case_may_matter(group):
            message = build_message(
                "{} Use {} if they mean the same, or {} if they do not.",
                _describe_difference(name, group),
                Suggestion("case", "fold"),
                Suggestion("case", "keep"),
            )
            raise CellError(group[1], message)


def _case_may_matter(spellings: list[str]) -> bool:
    """Return whether texts that differ in case may differ in meaning, as mg and Mg do."""
    differ_only_by_full_stop = len({text.rstrip(".") for text in spellings}) == 1
    if differ_only_by_full_stop:
        return False
    units = [split_unit(text)[1] for text in spellings]
    have_different_units = len({unit_key(unit) for unit in units if unit}) > 1
    return have_different_units or bool(_CASE_MAY_MATTER.fullmatch(fold_case(spellings[0])))


def _describe_difference(name: str, spellings: list[str]) -> str:
    """Return a sentence saying that two values in a column differ only in case or spelling."""
    usual, other = spellings[:2]
    aspect = "case" if usual.casefold() == other.casefold() else "spelling"
    return f"{quote(other)} and {quote(usual)} in column {quote(name)} differ only in {aspect}."


def notes_on_accents(name: str, raw: RawColumn) -> list[str]:
    """Return a list with a warning if two classes in the class column differ only by accents.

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
