"""The tree as a page holds it: a picture of the top, and every node as data for the script."""

import math
import re
from typing import Any, NamedTuple

from id3.conditions import Threshold, condition_into
from id3.export.colours import class_colour
from id3.export.folding import SMALL_TREE, outline
from id3.export.graphviz import MAX_DEPTH, picture_of
from id3.model import Model
from id3.schema import Column, Kind
from id3.support import display
from id3.support.display import show, show_counts
from id3.tree import ABOVE, AT_MOST, LEAF, MISSING

_PAGE_WIDTH, _SMALLEST_TEXT = 1190, 10.1  # pixels
_FEWEST_ACROSS = 4
_VALUES_IN_A_LINE = 60
_EXACT = 17  # significant digits


class Drawing(NamedTuple):
    svg: str
    width: int  # the least at which it can be read
    is_folded: bool


def draw_top(model: Model, digits: int, plain: bool, positive: int | None) -> Drawing:
    """As much of the tree as fits across a page at a readable size."""
    depth = None if model.tree.n_leaves <= SMALL_TREE else MAX_DEPTH
    most = SMALL_TREE
    while True:
        top = outline(model, depth, most, merge_leaves=True)
        boxes = {box.node: box for box, _, _ in top.walk()}
        picture = picture_of(model, top, digits=digits, plain=plain, positive=positive)
        svg = picture.pipe("svg", encoding="utf-8")
        width = _legible_width(svg)
        across = sum(not box.children for box in boxes.values())
        most = min(across - 1, math.ceil(across * _PAGE_WIDTH / width) + 1)
        if width <= _PAGE_WIDTH or most < _FEWEST_ACROSS:
            break

    def as_button(match: re.Match[str]) -> str:
        box = boxes[int(match[1])]
        nodes, fold = " ".join(map(str, box.nodes)), " data-fold" * bool(box.hides)
        return f'<g data-nodes="{nodes}"{fold} tabindex="0" role="button"'

    # Graphviz's tooltips would only give the nodes' numbers.
    svg = re.sub(r"<!--.*?-->|<title>.*?</title>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r'<g id="node(?:-|&#45;)(\d+)"', as_button, svg)
    svg = re.sub(r'<g id="edge(?:-|&#45;)(\d+)"', r'<g data-edge="\1"', svg)
    return Drawing(svg, width, any(box.hides for box in boxes.values()))


def _legible_width(svg: str) -> int:
    smallest = min(map(float, re.findall(r'<text [^>]*font-size="([\d.]+)', svg)))
    return math.ceil(float(re.findall(r'<svg width="([\d.]+)', svg)[0]) * _SMALLEST_TEXT / smallest)


def tree_as_data(model: Model, n_nodes: int) -> dict[str, Any]:
    """The first `n_nodes` nodes, with the very codes by which the predictor takes a branch."""
    tree, schema = model.tree, model.schema
    probability = model.odds.largest / model.odds.rows
    return {
        "classes": [[show(c), class_colour(r)] for c, r in zip(schema.classes, model.class_rank)],
        "columns": {
            index: {"name": show(schema.names[index]), "answers": _values(schema.columns[index])}
            for index in tree.tested_columns
        },
        # Lists, as names would be most of a large page. view.js names their parts.
        "nodes": [
            [
                tree.parent.item(node),
                condition_into(model, node).describe(_VALUES_IN_A_LINE) if node else "All rows",
                tree.codes_into(node),
                model.label.item(node),
                f"{probability[node]:.0%}",
                show_counts(model.counts_at(node)),
                *([] if tree.feature[node] == LEAF else _test(model, node)),
            ]
            for node in range(n_nodes)
        ],
    }


def _values(column: Column) -> list[tuple[int, str]]:
    """Each thing that a cell of a column of categories can be, after its code."""
    if column.kind is Kind.NUMERIC:
        return []
    filled = [(code, show(value)) for code, value in enumerate(column.values) if value is not None]
    blank, unseen = column.code_of(None), len(column.values)
    return [*filled, (blank, display.MISSING), (unseen, "(any other value)")]


def _test(model: Model, node: int) -> list[Any]:
    """The column and, for a threshold, the sides that a cell can be on."""
    index, column = model.tree.feature.item(node), model.column_at(node)
    if column.kind is not Kind.NUMERIC:
        return [index]
    # A rounded threshold would put a new number that is close to it on the wrong side.
    at = Threshold(model.tree.threshold.item(node), _EXACT, column.notation.time)
    sides = [(AT_MOST, "(filled)")]
    if at.value < math.inf:
        sides = [(AT_MOST, f"<= {at}"), (ABOVE, f"> {at}")]
    return [index, [*sides, (MISSING, display.MISSING)]]
