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

    @property
    def children(self) -> list["OutlineNode"]:
        """Return the OutlineNode at the end of each of this node's fixed branches."""
        return [as_outline_node(branch) for branch in self.branches]

    def written_lines(self) -> list[OutlineLine]:
        """Return the node's outline line or, inside a chain of ranges, the later ranges' lines."""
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
    """Return `node` itself if it came from an outline, or UNNAMED if the core added it."""
    return node if isinstance(node, OutlineNode) else UNNAMED


def overlap_error(line: OutlineLine, earlier: OutlineLine) -> InputError:
    """Return the error for two sibling lines whose conditions could both hold for one row."""
    return line.error(
        f"{quote(line.text)} overlaps {quote(earlier.text)} on line {earlier.number}. A row can "
        "follow only one branch, so change one of the two conditions."
    )
