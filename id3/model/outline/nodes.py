"""A node whose split is fixed by an outline, together with the line that it came from."""

from dataclasses import dataclass, field

from id3.core.fixed_node import FixedNode
from id3.model.outline.parsing import OutlineLine
from id3.support.errors import InputError, quote


@dataclass(eq=False, repr=False, kw_only=True)
class OutlineNode(FixedNode):
    """A FixedNode that also knows its line of the outline, so that messages can quote the line."""

    line: OutlineLine  # The line that leads to the node.
    # The node is an inner step of a chain of ranges, so it has no line of its own in the text.
    continues_a_chain: bool = False
    # The values that the branches name but the column does not have, each with its line.
    unknown_values: list[tuple[OutlineLine, str]] = field(default_factory=list)
    # The pairs of neighbouring ranges, lower one first, that have numbers between them.
    gaps: list[tuple[OutlineLine, OutlineLine]] = field(default_factory=list)

    @property
    def children(self) -> list["OutlineNode"]:
        """Return a list of this node's children in the tree that the user wrote, one for each
        branch.
        """
        return [as_outline_node(branch) for branch in self.branches]

    def written_lines(self) -> list[OutlineLine]:
        """Return a list of the lines that this node stands for in a tree that the user wrote as
        text. That is usually just its own line. But three or more numeric ranges are stored as
        nested two-way splits, and a node that was added for that returns the lines of all the
        ranges below it.
        """
        lines = []
        stack = [self]
        while stack:
            node = stack.pop()
            if node.continues_a_chain:
                stack += reversed(node.children)
            else:
                lines.append(node.line)
        return lines


# The node of the extra branch that takes the values which no line names.
UNNAMED = OutlineNode(line=OutlineLine(0))


def as_outline_node(node: FixedNode) -> OutlineNode:
    """Return `node` unchanged if it is an OutlineNode, that is, a node of a tree that the user
    wrote. Otherwise return the placeholder UNNAMED, which stands for the extra branch that takes
    the values the user did not mention.
    """
    return node if isinstance(node, OutlineNode) else UNNAMED


def overlap_error(line: OutlineLine, earlier: OutlineLine) -> InputError:
    """Return an InputError that says one row could meet the conditions on both `line` and
    `earlier`. They are two branches of the same split, in a tree that the user wrote as text.
    """
    return line.error(
        f"{quote(line.text)} overlaps {quote(earlier.text)} on line {earlier.number}. A row can "
        "follow only one branch, so change one of the two conditions."
    )
