"""Everything that a page shows about a table and its tree. Pages do no arithmetic of their own."""

import re
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from id3.conditions import condition_into
from id3.export.folding import Box, outline
from id3.export.graphviz import MAX_DEPTH, picture_of
from id3.export.rules import list_rules
from id3.model import Model
from id3.options import Options
from id3.reports import summary
from id3.reports.document import to_html
from id3.reports.evaluation import Evaluation
from id3.reports.expectation import expect
from id3.reports.steps import Writer
from id3.reports.working import Working, work_out_gains, work_out_tree
from id3.support import progress
from id3.support.display import fixed, show, show_counts
from id3.tables.dataset import TrainingTable

MOST_NODES = 1500
_LEAVES_IN_A_PICTURE = 10
_CANDIDATES_ON_A_PAGE = 2500
_MOST_BARS = 50


@dataclass(frozen=True)
class View:
    model: Model
    facts: str
    entropy: str
    bars: list[dict[str, Any]]
    bars_hidden: int
    accuracy: dict[str, Any] | None
    pictures: dict[int, str]  # SVG, by the node at the top
    workings: dict[int, str]  # HTML, by node
    nodes: dict[int, dict[str, Any]]  # for the page's script
    depth_shown: int | None
    rules: list[str]
    fallbacks: list[str]
    columns: list[tuple[str, str]]
    left_out: list[tuple[str, str]]
    notes: list[str]


def make_view(table: TrainingTable, options: Options, digits: int) -> View:
    dataset = table.encode(options)
    working = work_out_tree(
        dataset, options, most_nodes=MOST_NODES, most_details=_CANDIDATES_ON_A_PAGE
    )
    model = working.model
    root = work_out_gains(
        dataset, options if options.searches else replace(options, split=model.split)
    ).nodes[0]
    longest = max((each.gain for each in root.candidates), default=0) or 1
    bars = [
        {
            "name": show(each.column.name) + (f" ≤ {each.threshold}" if each.threshold else ""),
            "gain": fixed(each.gain, digits),
            "width": round(100 * each.gain / longest, 1),
            "tested": bool(model.tree.children(0)) and each.column is model.column_at(0),
        }
        for each in sorted(root.ranked(), key=lambda each: -round(each.gain, 9))
    ]
    progress.report("Drawing")
    pictures, nodes = _pictures(working, digits)
    writer = Writer(working, digits)
    rules, fallbacks = list_rules(model) if model.tree.n_leaves <= MOST_NODES else ([], [])
    described = [
        (show(c.name), summary.describe_column(c), c.left_out) for c in model.schema.columns
    ]
    return View(
        model,
        f"{show_counts(model.counts_at(0))} · {summary.describe_size(model)}",
        fixed(root.impurity, digits),
        bars[:_MOST_BARS],
        len(bars[_MOST_BARS:]),
        _accuracy(expect(table, dataset, options)),
        pictures,
        {work.node: to_html(list(writer.node(work, list_rows=False))) for work in working.nodes},
        nodes,
        working.depth_shown,
        rules,
        fallbacks,
        [(name, how) for name, how, left_out in described if not left_out],
        [(name, how.removeprefix("left out: ")) for name, how, left_out in described if left_out],
        # The reader's other notes may quote cells.
        [note for note in table.notes if note.endswith("with no class.")],
    )


def _accuracy(expected: Evaluation | None) -> dict[str, Any] | None:
    return (
        None
        if expected is None
        else {
            "folds": len(expected.trials),
            "tree": expected.accuracy,
            "spread": np.std([trial.accuracy for trial in expected.trials]),
            "majority": expected.majority_accuracy,
        }
    )


def _pictures(working: Working, digits: int) -> tuple[dict[int, str], dict[int, dict[str, Any]]]:
    """A picture of the top of the tree, and one for each part that a picture folds."""
    model, tree = working.model, working.model.tree
    nodes = {work.node: _node(model, work.node, len(working.nodes)) for work in working.nodes}
    pictures, tops = {}, deque([0])
    while tops:
        top = tops.popleft()
        depth = MAX_DEPTH
        if working.depth_shown is not None:
            depth = min(depth, working.depth_shown - len(tree.path(top)) + 1)
        box: Box = outline(model, depth, _LEAVES_IN_A_PICTURE, merge_leaves=True, root=top)
        pictures[top] = _inline(picture_of(model, box, digits=digits).pipe("svg", encoding="utf-8"))
        for each, _, _ in box.walk():
            for node in filter(nodes.__contains__, each.nodes):
                nodes[node] |= {"picture": top, "box": each.node}
                if each.hides and node != top and nodes[node].get("branches"):
                    tops.append(node)
    return pictures, nodes


def _node(model: Model, node: int, n_shown: int) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "parent": model.tree.parent.item(node),
        "class": show(model.class_at(node)),
        "counts": show_counts(model.counts_at(node)),
    }
    if children := model.tree.children(node):
        facts["column"] = show(model.column_at(node).name)
        facts["branches"] = [
            (c, condition_into(model, c).label(12)) for c in children if c < n_shown
        ]
    return facts


def _inline(svg: str) -> str:
    """Several pictures share a page, so ids become data. Tooltips would only give node numbers."""
    svg = re.sub(r"<!--.*?-->|<title>.*?</title>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<g id="(node|edge)(?:-|&#45;)(\d+)"', r'<g data-\1="\2"', svg)
    return re.sub(
        r'(<g) id="graph0"|(<text) xml:space="preserve"| font-family="[^"]*"(?=[^<>]*>)|\n',
        r"\1\2",
        svg,
    )
