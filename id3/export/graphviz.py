"""Draw a tree as a picture with Graphviz.

Drawing has three steps:

1. Choose the boxes to show, because a large tree does not fit on a page (collapsing.py).
2. Add a Graphviz node for each box and an edge for each branch (`build_picture`, below).
3. Let Graphviz lay out the graph and write the image (render.py).

The text and colours of the boxes, branches and legend come from the drawing package.
"""

import warnings
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from id3.export.class_names import ClassNames, names_of_classes
from id3.export.collapsing import SMALL_TREE, Box, collapse_tree
from id3.export.drawing.boxes import node_label
from id3.export.drawing.branches import edge_attributes
from id3.export.drawing.example import path_of_example
from id3.export.drawing.legend import legend_label
from id3.export.drawing.tree_view import TreeView
from id3.export.render import Picture, TooLargeForBitmap
from id3.model.model import Fitted, Model, model_of
from id3.support import progress
from id3.support.safe_write import PathLike

# A large tree is collapsed to this size by default, so that it can be read on one screen.
DEFAULT_MAX_DEPTH = 7
DEFAULT_MAX_LEAVES = 16
# If the user limits only the depth, this limit stops a very wide tree from filling the memory.
_MAX_LEAVES_AT_CHOSEN_DEPTH = 200
# An example's path is shown for at most this many nodes. The number was chosen by judgement.
_MAX_PATH_LENGTH = 150

_LAYOUT = {
    "ordering": "out",  # Keep the branches of each test in order, from left to right.
    "splines": "polyline",  # Draw edges as straight lines.
    "nodesep": "0.18",  # The gap between neighbouring boxes, in inches.
    "ranksep": "0.3",  # The gap between levels, in inches.
}


@progress.shown("Drawing")
def export_graphviz(
    model: Fitted,
    example: Any = None,
    *,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    font: str | None = None,
    digits: int = 3,
    plain: bool = False,
    class_names: ClassNames = None,
    positive: Any = None,
    threshold: float | None = None,
    segments: bool | None = None,
) -> Picture:
    """Return a picture of the tree as a Graphviz graph, which a notebook displays.

    A tree of up to 32 leaves is drawn whole. By default, a larger tree is collapsed to 7 levels
    and 16 boxes at the bottom, and dashed boxes show how many leaves are hidden.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    example : dict or one-row table, optional
        An example whose path through the tree is highlighted. A warning names any value in it
        for which the tree has no branch.
    max_depth : int, optional
        Collapse the nodes that are deeper than this.
    max_leaves : int, optional
        Collapse the tree until it has at most this many boxes at the bottom.
    font : str, optional
        The name of an installed font.
    digits : int, default 3
        The number of decimal places for entropy and gain.
    plain : bool, default False
        Show percentages in place of counts, entropy and gain, as for a slide.
    class_names : dict or list, optional
        The names to show for the classes, such as ``{0: "died", 1: "survived"}``.
    positive : class label, optional
        Show the rate of this class in each leaf, and shade the leaves by that rate.
    threshold : float, optional
        Label a leaf with the positive class if that class has at least this probability.
        With two classes, the positive class is the rarer one by default.
    segments : bool, optional
        Whether each leaf shows its segment number. By default, only a plain picture does.

    Returns
    -------
    graphviz.Digraph
        The picture. It needs no separate installation of Graphviz.

    See Also
    --------
    draw : Save the picture in a file.
    export_text : Return the tree as indented text.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> picture = id3.export_graphviz(model)
    >>> picture.source.splitlines()[0]
    'digraph tree {'
    >>> "Outlook" in picture.pipe("svg", encoding="utf-8")
    True
    """
    model = model_of(model)
    if threshold is not None:
        model = model.at_threshold(threshold, positive)
    path = [] if example is None else path_of_example(model, example)
    return build_picture(
        model,
        _choose_boxes(model, max_depth, max_leaves, path),
        font=font,
        class_names=class_names,
        path=path,
        digits=digits,
        plain=plain,
        positive=None if positive is None else model.positive_label(positive),
        threshold=threshold,
        segments=segments,
    )


@progress.shown("Drawing")
def draw(
    model: Fitted,
    path: PathLike,
    example: Any = None,
    *,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    font: str | None = None,
    digits: int = 3,
    plain: bool = False,
    class_names: ClassNames = None,
    positive: Any = None,
    threshold: float | None = None,
    segments: bool | None = None,
) -> None:
    """Save a picture of the tree in an SVG, PNG, PDF or DOT file.

    A large tree is collapsed as in `export_graphviz`. If the picture is still too large for a
    PNG, more of the tree is collapsed, so that the text stays large enough to read.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    path : str or path-like
        The file to write. Its name must end in .svg, .png, .pdf or .dot.
    example : dict or one-row table, optional
        An example whose path through the tree is highlighted. A warning names any value in it
        for which the tree has no branch.
    max_depth : int, optional
        Collapse the nodes that are deeper than this.
    max_leaves : int, optional
        Collapse the tree until it has at most this many boxes at the bottom.
    font : str, optional
        The name of an installed font.
    digits : int, default 3
        The number of decimal places for entropy and gain.
    plain : bool, default False
        Show percentages in place of counts, entropy and gain, as for a slide.
    class_names : dict or list, optional
        The names to show for the classes, such as ``{0: "died", 1: "survived"}``.
    positive : class label, optional
        Show the rate of this class in each leaf, and shade the leaves by that rate.
    threshold : float, optional
        Label a leaf with the positive class if that class has at least this probability.
        With two classes, the positive class is the rarer one by default.
    segments : bool, optional
        Whether each leaf shows its segment number. By default, only a plain picture does.

    See Also
    --------
    export_graphviz : Return the picture without saving it.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> example = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "tennis.svg")
    ...     id3.draw(model, path, example)
    ...     print(path.exists())
    True
    """
    make_picture = partial(
        export_graphviz,
        model,
        example,
        max_depth=max_depth,
        font=font,
        digits=digits,
        plain=plain,
        class_names=class_names,
        positive=positive,
        threshold=threshold,
        segments=segments,
    )
    picture = make_picture(max_leaves=max_leaves)
    while True:
        try:
            picture.write(path)
            return
        except TooLargeForBitmap:
            max_leaves = (max_leaves or _MAX_LEAVES_AT_CHOSEN_DEPTH) // 2
            if max_leaves < DEFAULT_MAX_LEAVES:
                raise
        with warnings.catch_warnings(action="ignore"):  # The first attempt gave the warnings.
            picture = make_picture(max_leaves=max_leaves)


def _choose_boxes(
    model: Model, max_depth: int | None, max_leaves: int | None, path: Sequence[int]
) -> Box:
    """Choose which nodes of the tree to draw, and return the root Box (a drawn item, with its
    children). Nodes beyond `max_depth` or `max_leaves` are replaced by placeholders. If both are
    None, a large tree gets default limits. The nodes in `path`, which an example passes through,
    stay visible.
    """
    has_no_limits = max_depth is None and max_leaves is None
    if has_no_limits and model.tree.n_leaves > SMALL_TREE:
        max_depth = DEFAULT_MAX_DEPTH
        max_leaves = DEFAULT_MAX_LEAVES
    elif max_leaves is None:
        max_leaves = _MAX_LEAVES_AT_CHOSEN_DEPTH
    visible_nodes = set(path[:_MAX_PATH_LENGTH])
    return collapse_tree(model, max_depth, max_leaves, merge_leaves=True, path=visible_nodes)


def build_picture(
    model: Model,
    root: Box,
    font: str | None = None,
    class_names: ClassNames = None,
    *,
    path: Sequence[int] = (),
    digits: int = 3,
    plain: bool = False,
    positive: int | None = None,
    by_hand: Collection[int] = (),
    threshold: float | None = None,
    segments: bool | None = None,
) -> Picture:
    """Return a Graphviz graph of the tree, with a legend. `root` is the result of `collapse_tree`,
    which says which nodes to draw. The nodes in `path` are highlighted, and those in `by_hand` are
    marked as chosen by the user. `positive` is a class index. The other options are described in
    `export_graphviz`.

    `threshold` only adds a caption, so `model` must already use it. In an SVG, the box for tree
    node N has the id node-N, and the edge that leads to it has the id edge-N.
    """
    view = TreeView(
        model,
        root,
        names_of_classes(model, class_names),
        path=path,
        digits=digits,
        plain=plain,
        positive=positive,
        forced_nodes=by_hand,
        threshold=threshold,
        shows_segments=plain if segments is None else segments,
    )
    picture = Picture.empty("tree", font, **_LAYOUT)
    picture.edge_attr.update(arrowhead="none", tailport="s", headport="n")

    for box, parent, _ in root.walk():
        name = str(box.node)
        picture.node(name, node_label(view, box, parent), id=f"node-{name}")
        if parent is not None:
            picture.edge(str(parent.node), name, id=f"edge-{name}", **edge_attributes(view, box))

    picture.attr(label=legend_label(view))
    if view.is_shaded_by_rate:  # A web page's dark mode must not change these shades.
        picture.graph_attr["class"] = "shaded"
    return picture
