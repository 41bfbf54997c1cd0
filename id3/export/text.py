"""The tree as indented text."""

from id3.conditions import condition_into
from id3.export.folding import outline
from id3.model import Fitted, model_of
from id3.support import progress
from id3.support.display import show, show_counts


@progress.shown("Writing the tree")
def export_text(model: Fitted, max_depth: int | None = None, max_leaves: int | None = None) -> str:
    """The tree with a line for each branch. It is whole unless a limit folds it."""
    model = model_of(model)
    most_values = None if max_leaves is None else 8
    lines, rails = [], [""]
    for box, parent, depth in outline(model, max_depth, max_leaves).walk():
        if parent is None:
            line = show(model.schema.target)
        else:
            is_last = box is parent.children[-1]
            rails[depth:] = [rails[depth - 1] + ("    " if is_last else "│   ")]
            line = rails[depth - 1] + ("└── " if is_last else "├── ")
            if box.is_overflow:
                line += (
                    f"{len(box.nodes):,} more values of {show(model.column_at(parent.node).name)}"
                )
            else:
                line += condition_into(model, box.node).describe(most_values)
        if box.hides:
            line += f" … {box.hides}"
        elif not box.children:
            line += f" → {show(model.class_at(box.node))}"
        lines.append(f"{line}  ({show_counts(box.counts(model))})")
    return "\n".join(lines) + "\n"
