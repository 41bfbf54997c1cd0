"""Report the parts of an outline that the training rows could not follow."""

import re
from collections.abc import Mapping, Sequence

from id3.model.model import Model
from id3.model.outline.binding import UNNAMED, Written
from id3.model.outline.parsing import OutlineLine
from id3.support.errors import nearest, plural, quote, quote_some

_LINES_NAMED = 5
_ALIKE = 0.65  # Yse and Yes are, and Cool and Mild are not


def review(model: Model, written: Mapping[int, Written]) -> list[str]:
    """Notes on what of an outline the rows could not follow. A misspelt value is an error."""
    tree = model.tree
    dropped: list[OutlineLine] = []
    untested: list[OutlineLine] = []
    strangers: list[tuple[OutlineLine, str]] = []
    for node, each in written.items():
        children = {written.get(child): child for child in tree.children(node)}
        for branch, child in children.items():
            if each.strangers and branch and (branch is UNNAMED or branch.line.sign == "!="):
                _refuse_misspellings(each, model, child)
        if each.attribute is not None and not children:
            untested += each.line.below
        lost = [branch.line for branch in each.children if branch not in children]
        dropped += lost
        strangers += [(line, text) for line, text in each.strangers if line not in lost]
    notes = []
    if dropped:
        notes.append(f"No row reaches {_listed(dropped)} of the outline, so that was dropped.")
    if strangers:
        values = quote_some(list(dict.fromkeys(text for _, text in strangers)))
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


def _refuse_misspellings(written: Written, model: Model, unnamed: int) -> None:
    """A value that the column lacks is misspelt if one much like it is here, and has no line.

    Codes such as B12 and B13 are alike by design, so other digits are never a slip.
    """
    values = model.column_at(model.tree.parent.item(unnamed)).values
    here = [str(values[code]) for code in model.tree.codes_into(unnamed) if code < len(values)]
    for line, text in written.strangers:
        digits = re.findall(r"\d", text)
        alike = [value for value in here if re.findall(r"\d", value) == digits]
        if meant := nearest(text, alike, cutoff=_ALIKE):
            raise line.mistake(
                f"{quote(line.column)} is never {quote(text)}. Did you mean {quote(meant)}?"
            )
