"""The tree as a Mermaid flowchart."""

import re

from id3.data.cells.values import Value
from id3.export.class_names import ClassNames, with_class_names
from id3.export.collapsing import Box, collapse_tree
from id3.export.labels import is_right_to_left
from id3.model.conditions import condition_into
from id3.model.model import Fitted, Model, model_of
from id3.support import progress
from id3.support.display import abbreviate, show, show_counts

MAX_LEAVES = 150
_MOST_EDGES, _MOST_CHARACTERS = 500, 50_000  # what Mermaid draws unless it is reconfigured
# Mermaid reads a label as HTML and Markdown, so all this goes in as character codes.
_SYNTAX = re.compile(
    r"[^\w ,.=×…]|_"  # punctuation
    r"|(?<=\d)\.(?= |$)|(?<=www)\."  # a numbered list, and a link
    r"|^ |(?<=direction) ",  # an indent, and a statement that Mermaid finds even inside quotes
    re.IGNORECASE,
)
# It finds formulas, icons, line breaks and its own placeholders even once the codes are decoded.
_INSIDE_A_MARK = re.compile(r"(?<=\$)(?=\$)|(?<=:)(?=fa-)|(?<=\\)(?=n)|(?<=[ﬂ¶])(?=[°ß])")
_WORD_JOINER = "\u2060"  # which cannot be seen


@progress.shown("Writing Mermaid")
def export_mermaid(
    model: Fitted,
    max_depth: int | None = None,
    max_leaves: int | None = MAX_LEAVES,
    *,
    class_names: ClassNames = None,
) -> str:
    """Return the tree as a Mermaid flowchart.

    A large tree is collapsed until Mermaid will draw it, unless `max_leaves` is None.
    `class_names` renames the classes, as in ``{0: "died", 1: "survived"}``.
    """
    model = with_class_names(model_of(model), class_names)
    while True:
        top = collapse_tree(model, max_depth, max_leaves)
        chart = _flowchart(model, top)
        characters = len(chart.encode("utf-16-le")) // 2  # as JavaScript counts them
        fits = characters <= _MOST_CHARACTERS and chart.count("-->") <= _MOST_EDGES
        if fits or max_leaves is None:
            return chart
        tips = sum(not box.children for box, _, _ in top.walk())
        max_leaves = max(tips * 4 // 5, 2)
        if tips <= 2:
            max_depth = 0


def _flowchart(model: Model, top: Box) -> str:
    lines = ["flowchart TD"]
    for box, parent, _ in top.walk():
        counts = _counts(model, box)
        if box.hides:
            shape = f'[["{box.hides}<br/>{counts}"]]'
        elif box.children:
            shape = f'["{_name(model.column_at(box.node).name)}<br/>{counts}"]'
        else:
            shape = f'(["{_name(model.class_at(box.node))}<br/>{counts}"])'
        lines.append(f"    n{box.node}{shape}")
        if parent:
            label = _escape(condition_into(model, box.node).label(8))
            if box.is_overflow:
                label = f"{len(box.nodes)} more values"
            lines.append(f'    n{parent.node} -->|"{label}"| n{box.node}')
    return "\n".join(lines) + "\n"


def _name(name: Value) -> str:
    return _escape(abbreviate(show(name)))


def _counts(model: Model, box: Box) -> str:
    counts = show_counts(box.counts(model), between="\n")
    return ("<br/>" if is_right_to_left(counts) else ", ").join(map(_escape, counts.split("\n")))


def _escape(text: str) -> str:
    text = _INSIDE_A_MARK.sub(_WORD_JOINER, text)
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", text)
