"""Draws the tree and the size curve as SVG that can be placed inside a page and clicked."""

import math
import re
from typing import Any, NamedTuple

from id3.evaluation.sizes import Sizes
from id3.export.collapsing import SMALL_TREE, collapse_tree
from id3.export.graphviz import DEFAULT_MAX_DEPTH, build_picture
from id3.export.render import Picture
from id3.model.model import Model

_PAGE_WIDTH_PIXELS = 1190  # This is the room for the picture in the widest layout of page.css.
_MIN_TEXT_PIXELS = 10.1  # Text under 10 pixels is hard to read. The extra tenth covers rounding.
# The next three limits were chosen by looking at pages.
_MIN_BOXES_ACROSS = 4  # A picture with fewer boxes says too little, so it scrolls instead.
_MAX_BOXES_ACROSS = 16  # More boxes would not fit, however short their text.
_MAX_LEAVES_NEVER_COLLAPSED = 12  # Such a tree is shown whole, even if it must scroll.


class TreeDrawing(NamedTuple):
    """A picture of a tree, in one form to download and in another to place in the page."""

    picture: Picture  # The picture to download.
    svg: str  # The same picture, in which each box is a button.
    width: int  # The smallest width in pixels at which the text can be read.
    is_collapsed: bool  # Whether any box stands for nodes that are not drawn.


def draw_tree_to_fit_page(model: Model, **picture_options: Any) -> TreeDrawing:
    """Draw the tree for a web page, hiding subtrees until its text is readable at the page's width.
    Return a TreeDrawing record with the Graphviz picture, its clickable SVG, its smallest readable
    width, and whether any node is hidden.
    """
    n_leaves = model.tree.n_leaves
    is_small = n_leaves <= SMALL_TREE
    max_depth = None if is_small else DEFAULT_MAX_DEPTH
    max_boxes_across = SMALL_TREE if is_small else _MAX_BOXES_ACROSS
    while True:
        top = collapse_tree(model, max_depth, max_boxes_across, merge_leaves=True)
        boxes = [box for box, _, _ in top.walk()]
        picture = build_picture(model, top, **picture_options)
        svg = _inline_svg(picture)
        width = _min_legible_width(svg)
        if width <= _PAGE_WIDTH_PIXELS or n_leaves <= _MAX_LEAVES_NEVER_COLLAPSED:
            break
        boxes_across = sum(not box.children for box in boxes)
        boxes_that_may_fit = math.ceil(boxes_across * _PAGE_WIDTH_PIXELS / width) + 1
        max_boxes_across = min(boxes_across - 1, boxes_that_may_fit)
        if max_boxes_across < _MIN_BOXES_ACROSS:
            break

    for box in boxes:
        nodes = " ".join(map(str, box.nodes))
        collapsed = " data-collapsed" if box.is_collapsed else ""
        button = f'<g data-nodes="{nodes}"{collapsed} tabindex="0" role="button"'
        svg = svg.replace(f'<g id="node-{box.node}"', button)
    svg = re.sub(r'<g id="edge-(\d+)"', r'<g data-edge="\1"', svg)
    return TreeDrawing(picture, svg, width, is_collapsed=any(box.is_collapsed for box in boxes))


def draw_size_curve(sizes: Sizes, current_leaves: int | None, is_clickable: bool) -> str:
    """Return SVG text for a chart of accuracy against the number of leaves. `sizes` has the
    cross-validated scores, and the point for `current_leaves` is circled. With `is_clickable`, each
    point for two or more leaves is a button.
    """

    def point_tag(match: re.Match[str]) -> str:
        """Return the replacement for the start of a chart point's SVG tag, such as `<g
        id="size-8"`. `match` captures the series ("size" or "auc") and the number of leaves. The id
        is removed. If the enclosing function's `is_clickable` is true, a point for two or more
        leaves gets attributes that make it clickable.
        """
        series = match[1]
        leaves = int(match[2])
        if not is_clickable or leaves < 2:
            return "<g"
        if series == "auc":  # The keyboard needs only one point for each size.
            return f'<g data-leaves="{leaves}"'
        return f'<g data-leaves="{leaves}" tabindex="0" role="button" aria-label="{leaves} leaves"'

    svg = _inline_svg(sizes.chart(current_leaves))
    return re.sub(r'<g id="(size|auc)-(\d+)"', point_tag, svg)


def _inline_svg(picture: Picture) -> str:
    """Render a picture as an <svg> element, without the XML prologue, comments or tooltips.

    Graphviz's tooltips give only node numbers, which mean nothing to a reader.
    """
    document = picture.pipe("svg", encoding="utf-8")
    svg = document[document.index("<svg") :]
    svg = re.sub(r"<!--.*?-->|<title>.*?</title>", "", svg, flags=re.DOTALL)
    return svg.replace("&#45;", "-")


def _min_legible_width(svg: str) -> int:
    """Return the smallest width in pixels at which all the text of an SVG picture can be read."""
    font_sizes = map(float, re.findall(r'<text [^>]*font-size="([\d.]+)', svg))
    natural_width = float(re.findall(r'<svg width="([\d.]+)', svg)[0])
    return math.ceil(natural_width * _MIN_TEXT_PIXELS / min(font_sizes))
