"""Report the parts of an outline that the training rows could not follow."""

import re
from collections.abc import Mapping, Sequence

from id3.model.model import Model
from id3.model.outline.binding import UNNAMED, OutlineNode
from id3.model.outline.parsing import OutlineLine
from id3.support.errors import closest_match, plural, quote, quote_list

_LINES_NAMED = 5
_ALIKE = 0.65  # Yse and Yes are, and Cool and Mild are not


def review_outline(model: Model, written: Mapping[int, OutlineNode]) -> list[str]:
    """Notes on what of an outline the rows could not follow. A misspelt value is an error."""
    tree = model.tree
    dropped: list[OutlineLine] = []
    untested: list[OutlineLine] = []
    unknown_values: list[tuple[OutlineLine, str]] = []
    for node, each in written.items():
        children = {written.get(child): child for child in tree.children(node)}
        for branch, child in children.items():
            if each.unknown_values and branch and (branch is UNNAMED or branch.line.sign == "!="):
                _refuse_misspellings(each, model, child)
        if each.attribute is not None and not children:
            untested += each.line.below
        lost = [branch.line for branch in each.children if branch not in children]
        dropped += lost
        unknown_values += [(line, text) for line, text in each.unknown_values if line not in lost]
    notes = []
    if dropped:
        notes.append(f"No row reaches {_listed(dropped)} of the outline, so that was dropped.")
    if unknown_values:
        values = quote_list(list(dict.fromkeys(text for _, text in unknown_values)))
        notes.append(f"No row holds {values}, which the outline names, so that was left out.")
    if untested:
        notes.append(
            f"No test was made for {_listed(untested)} of the outline. The rows there are of one "
            "class, or that column does not divide them within the limits."
        )
    return notes


def _listed(lines: Sequence[OutlineLine]) -> str:
    named = [f"{quote(line.text)} on line {line.number}" for line in lines[:_LINES_NAMED]]
    if len(lines) > len(named):
        named.append(plural(len(lines) - len(named), "more line"))
    return ", ".join(named)


def _refuse_misspellings(written: OutlineNode, model: Model, unnamed: int) -> None:
    """A value that the column lacks is misspelt if one much like it is here, and has no line.

    Codes such as B12 and B13 are alike by design, so other digits are never a slip.
    """
    values = model.column_at(model.tree.parent.item(unnamed)).values
    here = [str(values[code]) for code in model.tree.codes_into(unnamed) if code < len(values)]
    for line, text in written.unknown_values:
        digits = re.findall(r"\d", text)
        alike = [value for value in here if re.findall(r"\d", value) == digits]
        if meant := closest_match(text, alike, cutoff=_ALIKE):
            raise line.mistake(
                f"{quote(line.column)} is never {quote(text)}. Did you mean {quote(meant)}?"
            )
