"""Choose which parts of a large tree to show, and which to collapse into a single box."""

import heapq
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.model.condition import OneOf, condition_into
from id3.model.model import Model
from id3.support.errors import InputError, build_message, plural

# A tree with at most this many leaves is shown whole, unless the user sets a limit. The number
# was chosen by judgement, so that the trees in textbooks are never collapsed.
SMALL_TREE = 32


@dataclass
class Box:
    """One box in a picture of a tree, or one line in its text.

    A box shows a test, a leaf, several similar sibling leaves, or a collapsed part of the tree.
    """

    nodes: list[int]  # The tree nodes that the box represents. They all have the same parent.
    children: list["Box"] = field(default_factory=list, repr=False)
    hidden_leaves: int = 0  # The number of leaves that a collapsed box hides.

    @property
    def node(self) -> int:
        """Return the index of the first tree node that this box in a picture stands for. A box may
        stand for several sibling nodes, and the first one's index serves as the box's id.
        """
        return self.nodes[0]

    @property
    def is_collapsed(self) -> bool:
        """Return whether this box in a picture is a placeholder for hidden subtrees or leaves."""
        return self.hidden_leaves > 0

    @property
    def is_leaf(self) -> bool:
        """Return whether this box in a picture shows a leaf, or several similar sibling leaves. It
        is False for a decision node and for a placeholder for hidden nodes.
        """
        return not self.children and not self.is_collapsed

    @property
    def hides_several_branches(self) -> bool:
        """Return whether this box in a picture is one placeholder for several hidden sibling
        nodes.
        """
        return self.is_collapsed and len(self.nodes) > 1

    @property
    def collapsed_text(self) -> str:
        """Return text such as "12 leaves collapsed", for a box that replaces a hidden part of the
        tree.
        """
        return f"{plural(self.hidden_leaves, 'leaf', 'leaves')} collapsed"

    def counts(self, model: Model) -> dict[Value, float]:
        """Return a dict from each class label to its number of training rows in this box of a
        picture. If the box stands for several tree nodes, their counts are added.
        """
        if len(self.nodes) == 1:
            return model.counts_at(self.node)
        total: Counter[int] = Counter()
        for node in self.nodes:
            total.update(model.tree.counts.of(node))
        return model.named_counts(dict(total))

    def walk(self) -> Iterator[tuple["Box", "Box | None", int]]:
        """Yield (box, parent box, depth) for this box and all boxes below it, depth first."""
        stack: list[tuple[Box, Box | None, int]] = [(self, None, 0)]
        while stack:
            box, parent, depth = stack.pop()
            yield box, parent, depth
            stack.extend((child, box, depth + 1) for child in reversed(box.children))


class _Limits(NamedTuple):
    """The rules that decide how much of a tree is shown."""

    max_depth: int
    max_leaves: int  # The largest number of boxes at the bottom, collapsed or not.
    merges_leaves: bool  # Whether similar sibling leaves share one box.
    visible_nodes: Collection[int]  # The nodes that are shown even beyond the limits.


class _WaitingTest(NamedTuple):
    """A test whose branches are not shown yet. The test that sorts first is expanded first."""

    may_be_hidden: bool
    negative_rows: float  # The rows are negated so that the largest node sorts first.
    node: int
    depth: int
    box: Box


def collapse_tree(
    model: Model,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    merge_leaves: bool = False,
    path: Collection[int] = (),
) -> Box:
    """Choose which nodes of the tree to display within the size limits, and return the root Box. A
    Box is one displayed item: a node, or a placeholder for hidden nodes. The nodes listed in `path`
    are always shown. With `merge_leaves`, sibling leaves with similar class proportions share a
    Box.

    The tests that most training rows reach are expanded first. With `merge_leaves`, which pictures
    use, at least one leaf is shown if the limits allow it.
    """
    if max_depth is not None and max_depth < 0:
        raise InputError(build_message("{max_depth} must be 0 or more."))
    if max_leaves is not None and max_leaves < 2:
        raise InputError(build_message("{max_leaves} must be 2 or more."))
    tree = model.tree
    limits = _Limits(
        max_depth=tree.max_depth if max_depth is None else max_depth,
        max_leaves=max_leaves or tree.node_count + 1,
        merges_leaves=merge_leaves,
        visible_nodes=path,
    )
    root = _expand_tests(model, limits)
    if path or not merge_leaves or any(box.is_leaf for box, _, _ in root.walk()):
        return root

    leaf_path = tree.path(_largest_shallowest_leaf(model))
    if len(leaf_path) > min(limits.max_depth + 1, limits.max_leaves):
        return root
    return _expand_tests(model, limits._replace(visible_nodes=leaf_path), leaf_path)


def _largest_shallowest_leaf(model: Model) -> int:
    """Return the node index of the leaf nearest to the root. If several leaves have that depth,
    return the one with the most training rows.
    """
    tree = model.tree
    level = next(level for level in tree.levels if LEAF in tree.feature[level])
    rows_in_leaves = tree.counts.rows[level] * (tree.feature[level] == LEAF)
    return level.start + int(rows_in_leaves.argmax())


def _expand_tests(model: Model, limits: _Limits, leaf_path: Sequence[int] = ()) -> Box:
    """Choose which nodes of the tree to display, and return the root Box (a displayed item, with
    its children). Decision nodes are expanded, those with the most training rows first, while
    `limits` allows. The rest become placeholders. `leaf_path` lists the nodes from the root to a
    leaf that must be shown.

    Each test on `leaf_path` shows fewer branches if necessary, to leave room for the tests below
    it.
    """
    tree = model.tree
    root = Box([0])
    if tree.feature[0] == LEAF:
        return root

    bottom_boxes = 1
    waiting = [_WaitingTest(may_be_hidden=False, negative_rows=0, node=0, depth=0, box=root)]
    while waiting:
        _, _, node, depth, box = heapq.heappop(waiting)
        max_children = limits.max_leaves - bottom_boxes + 1  # The children replace this box.
        must_expand = node in limits.visible_nodes
        if node in leaf_path:
            tests_below = len(leaf_path) - depth - 2
            box.children = _child_boxes(model, node, limits, max_children - tests_below)
        elif must_expand or (depth < limits.max_depth and max_children > 1):
            children = _child_boxes(model, node, limits, limits.max_leaves)
            if must_expand or len(children) <= max_children:
                box.children = children
        if not box.children:
            box.hidden_leaves = int(tree.leaves_below[node])
            continue

        bottom_boxes += len(box.children) - 1
        for child in box.children:
            if child.is_collapsed or tree.feature[child.node] == LEAF:
                continue
            test = _WaitingTest(
                may_be_hidden=child.node not in limits.visible_nodes,
                negative_rows=-tree.counts.rows.item(child.node),
                node=child.node,
                depth=depth + 1,
                box=child,
            )
            heapq.heappush(waiting, test)
    return root


def _child_boxes(model: Model, node: int, limits: _Limits, max_boxes: int) -> list[Box]:
    """Return a list of Box objects (the items to display) for the children of a decision node. If
    more than `max_boxes` are needed, the largest `max_boxes // 2` are kept, and one placeholder
    replaces the rest. `limits` says whether similar leaves share a Box, and which nodes to keep
    first.
    """
    tree = model.tree
    visible = limits.visible_nodes
    children = tree.children(node)
    merges_leaves = limits.merges_leaves and len(children) > 2
    groups: dict[Hashable, list[int]] = {}
    for child in children:
        can_be_merged = merges_leaves and tree.feature[child] == LEAF
        key = _leaf_similarity_key(model, child) if can_be_merged else child
        groups.setdefault(key, []).append(child)
    # A box is identified by its first node, so a node that must be visible comes first.
    boxes = [Box(sorted(group, key=lambda each: each not in visible)) for group in groups.values()]
    if len(boxes) <= max_boxes:
        return boxes

    boxes.sort(key=lambda box: (box.node not in visible, -tree.counts.rows[box.nodes].sum()))
    n_shown = max(max_boxes // 2, 1)
    shown = sorted(boxes[:n_shown], key=lambda box: box.node)
    hidden_nodes = sorted(each for box in boxes[n_shown:] for each in box.nodes)
    hidden_leaves = int(tree.leaves_below[hidden_nodes].sum())
    return [*shown, Box(hidden_nodes, hidden_leaves=hidden_leaves)]


def _leaf_similarity_key(model: Model, leaf: int) -> Hashable:
    """Return a key that is equal for leaves with the same predicted class and class proportions.

    The proportions are compared to two significant digits.
    """
    counts = model.tree.counts
    rows = counts.rows.item(leaf)
    proportions = [(label, f"{count / rows:.2g}") for label, count in counts.of(leaf).items()]
    return model.label.item(leaf), *proportions


def count_branch_values(model: Model, box: Box) -> int:
    """Return how many values lead to the tree nodes that one `box` of a picture stands for. Each
    category counts as one value, and so does a numeric range or a branch for "all others".
    """
    conditions = [condition_into(model, node) for node in box.nodes]
    return sum(len(each.values) if isinstance(each, OneOf) else 1 for each in conditions)
