"""The tree as a page holds it: a picture of the top, and every node as data for the script."""

import math
import re
from typing import Any, NamedTuple

from id3.calculations.candidates import Candidate
from id3.calculations.records import Calculation, NodeCalculation
from id3.core.chooser import Rejection
from id3.core.tree import ABOVE, AT_MOST, LEAF, MISSING
from id3.data.schema import Column, ColumnKind
from id3.evaluation.sizes import Sizes
from id3.export.collapsing import SMALL_TREE, collapse_tree
from id3.export.graphviz import MAX_DEPTH, picture_of
from id3.export.labels import class_colour
from id3.export.render import Picture
from id3.model.conditions import Interval, condition_into
from id3.model.model import Model
from id3.support import display
from id3.support.display import show, show_counts, show_decimal, show_percent

_PAGE_WIDTH = 1190  # pixels
_SMALLEST_TEXT = 10.1
_FEWEST_ACROSS = 4
_NEVER_FOLDED = 12  # leaves. Such a tree scrolls instead
_MOST_ACROSS = 16  # more would not fit, however short their words
_VALUES_IN_A_LINE = 60
_VALUES_REGROUPED = 200


class Drawing(NamedTuple):
    picture: Picture  # to download
    svg: str  # the same, with a button for each box
    width: int  # the least at which it can be read
    is_folded: bool


def draw_top(model: Model, **looks: Any) -> Drawing:
    """Draw as much of the tree as fits across a page. `looks` are passed to `picture_of`."""
    is_small = model.tree.n_leaves <= SMALL_TREE
    depth = None if is_small else MAX_DEPTH
    most = SMALL_TREE if is_small else _MOST_ACROSS
    while True:
        top = collapse_tree(model, depth, most, merge_leaves=True)
        boxes = {box.node: box for box, _, _ in top.walk()}
        picture = picture_of(model, top, **looks)
        svg = _inline_svg(picture)
        width = _legible_width(svg)
        across = sum(not box.children for box in boxes.values())
        most = min(across - 1, math.ceil(across * _PAGE_WIDTH / width) + 1)
        if width <= _PAGE_WIDTH or most < _FEWEST_ACROSS or model.tree.n_leaves <= _NEVER_FOLDED:
            break

    def as_button(match: re.Match[str]) -> str:
        box = boxes[int(match[1])]
        nodes = " ".join(map(str, box.nodes))
        fold = " data-fold" if box.hides else ""
        return f'<g data-nodes="{nodes}"{fold} tabindex="0" role="button"'

    svg = re.sub(r'<g id="node-(\d+)"', as_button, svg)
    svg = re.sub(r'<g id="edge-(\d+)"', r'<g data-edge="\1"', svg)
    return Drawing(picture, svg, width, any(box.hides for box in boxes.values()))


def draw_curve(sizes: Sizes, in_use: int | None, as_buttons: bool) -> str:
    """Return the size curve as SVG. With `as_buttons`, points of two leaves or more are buttons."""

    def as_button(match: re.Match[str]) -> str:
        leaves = int(match[2])
        if not as_buttons or leaves < 2:
            return "<g"
        keys = (
            f' tabindex="0" role="button" aria-label="{leaves} leaves"'
            if match[1] == "size"
            else ""
        )
        return f'<g data-leaves="{leaves}"{keys}'

    return re.sub(r'<g id="(size|auc)-(\d+)"', as_button, _inline_svg(sizes.chart(in_use)))


def _inline_svg(picture: Picture) -> str:
    """Return SVG without its XML prologue or its tooltips, which give only node numbers."""
    svg = picture.pipe("svg", encoding="utf-8")
    svg = re.sub(r"<!--.*?-->|<title>.*?</title>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    return svg.replace("&#45;", "-")


def _legible_width(svg: str) -> int:
    smallest = min(map(float, re.findall(r'<text [^>]*font-size="([\d.]+)', svg)))
    return math.ceil(float(re.findall(r'<svg width="([\d.]+)', svg)[0]) * _SMALLEST_TEXT / smallest)


def tree_as_data(model: Model, n_nodes: int) -> dict[str, Any]:
    """Return the first `n_nodes` nodes for the script, with the predictor's own branch codes."""
    tree, schema = model.tree, model.schema
    probability = model.odds.largest / model.odds.rows
    return {
        "classes": [[show(c), class_colour(r)] for c, r in zip(schema.classes, model.class_rank)],
        "columns": {index: _question(schema.columns[index]) for index in tree.tested_columns},
        "sides": {"atMost": AT_MOST, "above": ABOVE, "missing": MISSING},
        # Lists, as names would be most of a large page. view.js names their parts.
        "nodes": [
            [
                tree.parent.item(node),
                condition_into(model, node).describe(_VALUES_IN_A_LINE) if node else "All rows",
                tree.codes_into(node),
                model.label.item(node),
                show_percent(probability.item(node)),
                show_counts(model.counts_at(node)),
                *_test(model, node),
            ]
            for node in range(n_nodes)
        ],
    }


def _question(column: Column) -> dict[str, Any]:
    """Return how the classify form asks for a column: as a number, or from a list of answers."""
    name = show(column.name)
    if column.kind is ColumnKind.NUMERIC:
        notation = column.notation
        unit = notation.unit or (notation.zone and f"time zone {notation.zone}")
        return {"name": name, "time": notation.time, "unit": unit, "decimal": notation.decimal}
    answers = [(code, show(value)) for code, value in enumerate(column.values) if value is not None]
    answers.append((column.code_of(None), display.MISSING))
    answers.append((len(column.values), "(any other value)"))
    return {"name": name, "answers": answers}


def _test(model: Model, node: int) -> list[float]:
    """Return a node's column and threshold. A test for missing values has no threshold."""
    column = model.tree.feature.item(node)
    if column == LEAF:
        return []
    threshold = model.tree.threshold.item(node)
    return [column, threshold] if math.isfinite(threshold) else [column]


def choices_as_data(calculation: Calculation, digits: int) -> dict[str, Any]:
    """What could be tested at each node: the columns, with their gains and best thresholds."""
    model = calculation.model
    schema = model.schema
    index_of = {name: index for index, name in enumerate(schema.names)}

    def column(index: int) -> dict[str, Any]:
        each = schema.columns[index]
        values = each.values if len(each.values) <= _VALUES_REGROUPED else ()
        is_numeric = each.kind is ColumnKind.NUMERIC
        return {"name": show(each.name), "isNumeric": is_numeric, "values": [*map(show, values)]}

    def choice(work: NodeCalculation, candidate: Candidate) -> list[Any]:
        """The column, the gain and the threshold. For a node's own test, they are as it stands."""
        index = index_of[candidate.column.name]
        gain = candidate.gain
        at = candidate.threshold
        if index == model.tree.feature[work.node]:
            gain = model.gain.item(work.node)
            first = condition_into(model, model.tree.children(work.node)[0])
            at = first.at_most if isinstance(first, Interval) else None
        return [
            index,
            show_decimal(gain, digits),
            str(at) if at and math.isfinite(at.value) else "",
        ]

    def choices(work: NodeCalculation) -> list[list[Any]]:
        dividing = (each for each in work.ranked() if each.obstacle is not Rejection.ONE_VALUE)
        return [choice(work, each) for each in dividing]

    return {
        "columns": {index: column(index) for index in schema.used},
        "gains": {work.node: choices(work) for work in calculation.nodes},
    }
