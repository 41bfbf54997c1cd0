"""Deciding what of a large tree to show, and what to fold into a box that says what it hides."""

import heapq
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field

from id3.model import Model
from id3.support.errors import Cure, InputError, plural
from id3.support.values import Value
from id3.tree import LEAF

SMALL_TREE = 32  # leaves. Unless a user sets a limit, such a tree is shown whole, however deep.


@dataclass
class Box:
    """A test, a leaf, sibling leaves that are alike, or a fold."""

    nodes: list[int]
    children: list["Box"] = field(default_factory=list, repr=False)
    hides: str = ""  # what a fold stands for

    @property
    def node(self) -> int:
        return self.nodes[0]

    @property
    def is_overflow(self) -> bool:
        """Whether it folds several branches, rather than what is below one."""
        return bool(self.hides) and len(self.nodes) > 1

    def counts(self, model: Model) -> dict[Value, float]:
        if len(self.nodes) == 1:
            return model.counts_at(self.node)
        total: Counter[int] = Counter()
        for node in self.nodes:
            total.update(model.tree.counts.of(node))
        return model.named_counts(dict(total))

    def walk(self) -> Iterator[tuple["Box", "Box | None", int]]:
        """Every box in reading order, with its parent and depth."""
        waiting: list[tuple[Box, Box | None, int]] = [(self, None, 0)]
        while waiting:
            box, _, depth = entry = waiting.pop()
            yield entry
            waiting.extend((child, box, depth + 1) for child in reversed(box.children))


def outline(
    model: Model,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    merge_leaves: bool = False,
    path: Collection[int] = (),
    root: int = 0,
) -> Box:
    """Open the tests that most rows reach, within the limits, and always those on `path`."""
    if (max_depth or 0) < 0 or (max_leaves is not None and max_leaves < 2):
        raise InputError(
            Cure("max_depth"), " must be 0 or more, and ", Cure("max_leaves"), " 2 or more."
        )
    tree, top = model.tree, Box([root])
    tips = 1
    closed = [(False, 0.0, root, 0, top)] if tree.feature[root] != LEAF else []
    while closed:
        _, _, node, depth, box = heapq.heappop(closed)
        within_depth = max_depth is None or depth < max_depth
        room = max_leaves is None or tips < max_leaves
        children = []
        if node in path or (within_depth and room):
            children = _branches(model, node, merge_leaves, max_leaves, path)
        if node not in path and max_leaves is not None and tips + len(children) - 1 > max_leaves:
            children = []
        if not children:
            box.hides = f"{plural(tree.leaves_below[node], 'leaf', 'leaves')} folded"
            continue
        box.children, tips = children, tips + len(children) - 1
        for child in children:
            if not child.hides and tree.feature[child.node] != LEAF:
                rank = (child.node not in path, -tree.counts.rows.item(child.node))
                heapq.heappush(closed, (*rank, child.node, depth + 1, child))
    return top


def _branches(
    model: Model, node: int, merge_leaves: bool, most: int | None, path: Collection[int]
) -> list[Box]:
    tree = model.tree
    by_outcome: dict[Hashable, list[int]] = {}
    children = tree.children(node)
    for child in children:
        mergeable = merge_leaves and len(children) > 2 and tree.feature[child] == LEAF
        by_outcome.setdefault(_outcome(model, child) if mergeable else child, []).append(child)
    boxes = [Box(sorted(nodes, key=lambda each: each not in path)) for nodes in by_outcome.values()]
    if most is None or len(boxes) <= most:
        return boxes
    boxes.sort(key=lambda box: (box.node not in path, -tree.counts.rows[box.nodes].sum()))
    shown = max(most // 2, 1)
    rest = sorted(each for box in boxes[shown:] for each in box.nodes)
    hides = f"{plural(tree.leaves_below[rest].sum(), 'leaf', 'leaves')} folded"
    return [*sorted(boxes[:shown], key=lambda box: box.node), Box(rest, hides=hides)]


def _outcome(model: Model, leaf: int) -> Hashable:
    """Leaves are alike if they give one class, and hold each class at one rate, to two digits."""
    counts = model.tree.counts
    rates = ((label, f"{n / counts.rows.item(leaf):.2g}") for label, n in counts.of(leaf).items())
    return model.label.item(leaf), *rates
