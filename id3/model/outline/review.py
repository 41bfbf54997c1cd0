"""Report the parts of an outline that the training rows could not follow."""

import re
from collections.abc import Mapping, Sequence

from id3.model.model import Model
from id3.model.outline.nodes import UNNAMED, OutlineNode
from id3.model.outline.parsing import OutlineLine
from id3.support.errors import closest_match, plural, quote, quote_list

_MOST_LINES_NAMED = 5  # This keeps a note short.
# The similarity at which an unknown value counts as a misspelling. "Yse" and "Yes" score 0.67.
_MISSPELLING_SIMILARITY = 0.65


def review_outline(model: Model, written: Mapping[int, OutlineNode]) -> list[str]:
    """Return a list of warnings about the parts of an outline (the top of a tree, written by the
    user) that had no effect on the fitted `model`. An example is a branch that no training row
    reaches.

    `written` maps the model's nodes to their nodes in the outline. A value that appears to be
    misspelled raises an InputError.
    """
    unreached: list[OutlineLine] = []
    untested: list[OutlineLine] = []
    unknown_values: list[str] = []
    for node, outline_node in written.items():
        children = model.tree.children(node)
        if outline_node.attribute is not None and not children:
            untested += outline_node.line.below
        if not outline_node.branches:
            continue

        child_of_branch = {written[child]: child for child in children if child in written}
        for branch, child in child_of_branch.items():
            if outline_node.unknown_values and _takes_unnamed_values(branch):
                _refuse_misspellings(outline_node, model, child)
        dropped = [branch for branch in outline_node.children if branch not in child_of_branch]
        dropped_lines = [line for branch in dropped for line in branch.written_lines()]
        unreached += dropped_lines
        for line, text in outline_node.unknown_values:
            if line not in dropped_lines:
                unknown_values.append(text)

    notes = describe_gaps(written[0])
    if unreached:
        notes.append(
            f"No training row reaches {_list_lines(unreached)} of the outline, so the tree has no "
            "branch for it."
        )
    if unknown_values:
        values = quote_list(list(dict.fromkeys(unknown_values)))
        notes.append(f"The outline names {values}, which no training row has, so it was ignored.")
    if untested:
        notes.append(
            f"No test was made for {_list_lines(untested)} of the outline. Either the rows there "
            "all have the same class, or the column cannot split them within the limits."
        )
    return notes + _describe_ignored_classes(model, written)


def describe_gaps(root: OutlineNode) -> list[str]:
    """Return a list with one warning if two ranges that the user wrote for one split have numbers
    between them, as ``x <= 12`` and ``x > 13`` do. Otherwise return an empty list. `root` is the
    top node of the tree that the user wrote.
    """
    gaps = []
    stack = [root]
    while stack:
        node = stack.pop()
        for lower, upper in node.gaps:
            gaps.append(f"between {_list_lines([lower])} and {_list_lines([upper])}")
        stack += reversed(node.children)
    if not gaps:
        return []
    return [
        f"The outline leaves a gap {_join_the_first_few(gaps)}. Any training rows in a gap get an "
        "extra branch. To close a gap, use the same number on both lines, one with <= and one "
        "with >."
    ]


def _describe_ignored_classes(model: Model, written: Mapping[int, OutlineNode]) -> list[str]:
    """Return a list with one warning if any leaf of `model` predicts another class than the user
    wrote for it, as in ``Wind = Weak -> Yes``. Otherwise return an empty list. `written` maps the
    model's node numbers to the nodes of the tree that the user wrote.
    """
    wrong = [
        (outline_node.line.number, model.class_at(node))
        for node, outline_node in written.items()
        if outline_node.line.answer and outline_node.line.names_another_class(model.class_at(node))
    ]
    if not wrong:
        return []
    wrong.sort(key=lambda number_and_class: number_and_class[0])
    leaves = [f"the leaf on line {number} predicts {quote(label)}" for number, label in wrong]
    return [
        "The class after an arrow in the outline is ignored, because each leaf gets its class "
        f"from its training rows. Contrary to the outline, {_join_the_first_few(leaves)}."
    ]


def _list_lines(lines: Sequence[OutlineLine]) -> str:
    """Return text for a message that quotes up to five `lines` of a tree that the user wrote, such
    as "'Wind = Weak' on line 3, 'Wind = Strong' on line 4". Any further lines are only counted.
    """
    return _join_the_first_few([f"{quote(line.text)} on line {line.number}" for line in lines])


def _join_the_first_few(phrases: list[str]) -> str:
    """Return the first five `phrases` joined with commas. Each phrase is about one line of text, so
    any others are summed up in an ending such as "(and 2 more lines)".
    """
    text = ", ".join(phrases[:_MOST_LINES_NAMED])
    n_more = len(phrases) - _MOST_LINES_NAMED
    return f"{text} (and {plural(n_more, 'more line')})" if n_more > 0 else text


def _takes_unnamed_values(branch: OutlineNode) -> bool:
    """Return whether `branch`, in a split that the user wrote, takes the categories that the user
    did not name. That is so for a negated condition such as ``Wind != Weak``, and for the extra
    branch that is added automatically for such categories.
    """
    return branch is UNNAMED or branch.line.condition.is_negated


def _refuse_misspellings(parent: OutlineNode, model: Model, others_node: int) -> None:
    """Raise an InputError if the user seems to have misspelled a category in the hand-written split
    `parent`. Each written value that the column lacks is compared with the categories that go to
    `others_node`, the node of `model` that takes those the user did not name.

    Codes such as B12 and B13 are similar by design, so the digits must be the same.
    """
    values = model.column_at(model.tree.parent.item(others_node)).values
    codes = model.tree.codes_into(others_node)
    unnamed = [str(values[code]) for code in codes if code < len(values)]
    for line, text in parent.unknown_values:
        digits = re.findall(r"\d", text)
        candidates = [value for value in unnamed if re.findall(r"\d", value) == digits]
        if intended := closest_match(text, candidates, cutoff=_MISSPELLING_SIMILARITY):
            raise line.error(
                f"{quote(line.condition.column)} has no value {quote(text)}. "
                f"Did you mean {quote(intended)}?"
            )
