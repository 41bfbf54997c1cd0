"""Deciding what of a large tree to show, and what to fold into a box that says what it hides."""

import heapq
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.model.model import Model
from id3.support.errors import InputError, build_message, plural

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
    def is_leaf(self) -> bool:
        return not (self.children or self.hides)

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


def collapse_tree(
    model: Model,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    merge_leaves: bool = False,
    path: Collection[int] = (),
) -> Box:
    """Open the tests that most rows reach, within the limits, and always those on `path`.

    A picture, which merges leaves that are alike, also reaches some leaf if the limits let it.
    """
    if (max_depth or 0) < 0 or (max_leaves is not None and max_leaves < 2):
        raise InputError(
            build_message("{max_depth} must be 0 or more, and {max_leaves} 2 or more.")
        )
    tree = model.tree
    deepest = tree.max_depth if max_depth is None else max_depth
    most = max_leaves or tree.node_count + 1
    top = _opened(model, deepest, most, merge_leaves, path, [])
    if merge_leaves and not any(box.is_leaf for box, _, _ in top.walk()):
        level = next(level for level in tree.levels if LEAF in tree.feature[level])
        rows = tree.counts.rows[level] * (tree.feature[level] == LEAF)
        way = tree.path(level.start + int(rows.argmax()))
        if not path and len(way) <= min(deepest + 1, most):
            return _opened(model, deepest, most, merge_leaves, way, way)
    return top


def _opened(
    model: Model, deepest: int, most: int, merges: bool, path: Collection[int], way: list[int]
) -> Box:
    """The tests on the `way` to a leaf give up branches, so as to leave room for those below."""
    tree, top = model.tree, Box([0])
    tips = 1
    closed = [(False, 0.0, 0, 0, top)] if tree.feature[0] != LEAF else []
    while closed:
        _, _, node, depth, box = heapq.heappop(closed)
        room = most - tips + 1
        if node in way:
            tests_below = len(way) - depth - 2
            box.children = _branches(model, node, merges, room - tests_below, path)
        elif node in path or (depth < deepest and room > 1):
            children = _branches(model, node, merges, most, path)
            if node in path or len(children) <= room:
                box.children = children
        if not box.children:
            box.hides = _folded(tree.leaves_below[node])
            continue
        tips += len(box.children) - 1
        for child in box.children:
            if not child.hides and tree.feature[child.node] != LEAF:
                rank = (child.node not in path, -tree.counts.rows.item(child.node))
                heapq.heappush(closed, (*rank, child.node, depth + 1, child))
    return top


def _folded(leaves: int) -> str:
    return f"{plural(leaves, 'leaf', 'leaves')} folded"


def _branches(model: Model, node: int, merges: bool, most: int, path: Collection[int]) -> list[Box]:
    tree = model.tree
    by_outcome: dict[Hashable, list[int]] = {}
    children = tree.children(node)
    for child in children:
        mergeable = merges and len(children) > 2 and tree.feature[child] == LEAF
        by_outcome.setdefault(_outcome(model, child) if mergeable else child, []).append(child)
    boxes = [Box(sorted(nodes, key=lambda each: each not in path)) for nodes in by_outcome.values()]
    if len(boxes) <= most:
        return boxes
    boxes.sort(key=lambda box: (box.node not in path, -tree.counts.rows[box.nodes].sum()))
    shown = max(most // 2, 1)
    rest = sorted(each for box in boxes[shown:] for each in box.nodes)
    hides = _folded(tree.leaves_below[rest].sum())
    return [*sorted(boxes[:shown], key=lambda box: box.node), Box(rest, hides=hides)]


def _outcome(model: Model, leaf: int) -> Hashable:
    """Leaves are alike if they give one class, and hold each class at one rate, to two digits."""
    counts = model.tree.counts
    rates = ((label, f"{n / counts.rows.item(leaf):.2g}") for label, n in counts.of(leaf).items())
    return model.label.item(leaf), *rates
