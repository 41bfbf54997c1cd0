"""The tree as a Mermaid flowchart."""

import re

from id3.conditions import condition_into
from id3.export.folding import outline
from id3.model import Fitted, model_of
from id3.support import progress
from id3.support.display import show, show_counts

MAX_LEAVES = 150  # Mermaid draws at most 500 edges and 50,000 characters unless reconfigured


@progress.shown("Writing Mermaid")
def export_mermaid(
    model: Fitted, max_depth: int | None = None, max_leaves: int | None = MAX_LEAVES
) -> str:
    model = model_of(model)
    lines = ["flowchart TD"]
    for box, parent, _ in outline(model, max_depth, max_leaves).walk():
        counts = _escape(show_counts(box.counts(model)))
        if box.hides:
            shape = f'[["{box.hides}<br/>{counts}"]]'
        elif box.children:
            shape = f'["{_escape(show(model.column_at(box.node).name))}<br/>{counts}"]'
        else:
            shape = f'(["{_escape(show(model.class_at(box.node)))}<br/>{counts}"])'
        lines.append(f"    n{box.node}{shape}")
        if parent:
            label = condition_into(model, box.node).label(8)
            label = f"{len(box.nodes)} more values" if box.is_overflow else _escape(label)
            lines.append(f'    n{parent.node} -->|"{label}"| n{box.node}')
    return "\n".join(lines) + "\n"


def _escape(text: str) -> str:
    """Mermaid reads labels as HTML and Markdown, so punctuation goes in as character codes."""
    return re.sub(r"[^\w ,.=×…]|_|(?<=\d)\.(?= )", lambda match: f"#{ord(match[0])};", text)
