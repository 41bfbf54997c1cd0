"""The tree as a picture."""

from typing import Any

from id3.data.tables.frames import to_frame
from id3.export.boxes import Cutoff, Painter
from id3.export.class_names import ClassNames, names_of_classes
from id3.export.collapsing import SMALL_TREE, Box, collapse_tree
from id3.export.render import Picture, TooLargeForBitmap
from id3.model.model import Fitted, Model, model_of
from id3.model.predictor import predict
from id3.support import progress
from id3.support.errors import InputError
from id3.support.safe_write import PathLike

MAX_DEPTH, MAX_LEAVES = 7, 16
MAX_LEAVES_AT_CHOSEN_DEPTH = 200
_LONGEST_PATH = 150
_LAYOUT = {"ordering": "out", "splines": "polyline", "nodesep": "0.18", "ranksep": "0.3"}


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
    """Draw the tree as a graphviz object, which a notebook shows inline.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    example : dict or one-row table, optional
        An example whose path through the tree is highlighted.
    max_depth : int, optional
        Collapse the nodes that are deeper than this.
    max_leaves : int, optional
        Collapse the tree until it has at most this many boxes at the bottom.
    font : str, optional
        The name of the font.
    digits : int, default 3
        The number of decimal places for entropy and gain.
    plain : bool, default False
        Show rates and shares of rows in place of counts and entropy.
    class_names : dict or list, optional
        The names to show for the classes, such as ``{0: "died", 1: "survived"}``.
    positive : class, optional
        Show the rate of this class in each leaf, and shade the leaves by it.
    threshold : float, optional
        Label a leaf with the positive class if that class has at least this probability.
        With two classes, the positive class is the rarer one by default.
    segments : bool, optional
        Whether each leaf shows its segment number. By default only a plain picture does.

    Returns
    -------
    graphviz.Digraph
        The picture. It needs no separate installation of Graphviz.
    """
    model = model_of(model)
    cutoff = None
    if threshold is not None:
        cutoff = Cutoff(model.positive_label(positive), threshold)
        model = model.at_threshold(threshold, positive)
    path = [] if example is None else _path_of(model, example)
    if max_depth is None and max_leaves is None and model.tree.n_leaves > SMALL_TREE:
        max_depth, max_leaves = MAX_DEPTH, MAX_LEAVES
    elif max_leaves is None:
        max_leaves = MAX_LEAVES_AT_CHOSEN_DEPTH
    top = collapse_tree(model, max_depth, max_leaves, True, set(path[:_LONGEST_PATH]))
    label = None if positive is None else model.positive_label(positive)
    return picture_of(
        model,
        top,
        font,
        class_names,
        path=path,
        digits=digits,
        plain=plain,
        positive=label,
        cutoff=cutoff,
        segments=segments,
    )


@progress.shown("Drawing")
def draw(model: Fitted, path: PathLike, example: Any = None, **options: Any) -> None:
    """Write the picture as SVG, PNG, PDF or DOT, by the file's ending.

    The options are those of `export_graphviz`.
    """
    try:
        export_graphviz(model, example, **options).write(path)
    except TooLargeForBitmap:
        fewer = (options.get("max_leaves") or MAX_LEAVES_AT_CHOSEN_DEPTH) // 2
        if fewer < MAX_LEAVES:
            raise
        draw(model, path, example, **options | {"max_leaves": fewer})


def picture_of(
    model: Model, top: Box, font: str | None = None, class_names: ClassNames = None, **looks: Any
) -> Picture:
    """The boxes under `top`, with a Painter's `looks`. In an SVG, ids are node-N and edge-N."""
    picture = Picture.blank("tree", font, **_LAYOUT)
    picture.edge_attr.update(arrowhead="none", tailport="s", headport="n")
    painter = Painter(model, top, names_of_classes(model, class_names), **looks)
    for box, parent, _ in top.walk():
        name = str(box.node)
        picture.node(name, painter.node(box, parent), id=f"node-{name}")
        if parent:
            picture.edge(str(parent.node), name, id=f"edge-{name}", **painter.edge(box))
    picture.attr(label=painter.legend())
    if painter.is_shaded:  # so that a page's dark mode can leave the shades alone
        picture.graph_attr["class"] = "shaded"
    return picture


def _path_of(model: Model, example: Any) -> list[int]:
    if hasattr(example, "to_dict") and example.ndim == 1:  # a row of a pandas frame
        example = example.to_dict()
    is_bare_row = getattr(example, "ndim", 2) == 1
    if isinstance(example, list | tuple) and example:
        is_bare_row = not isinstance(example[0], list | tuple | dict)
    frame = to_frame([example] if is_bare_row else example)
    if frame.n_rows != 1:
        raise InputError(f"Give one example to highlight, not {frame.n_rows:,}.")
    return model.tree.path(int(predict(model, frame).node[0]))
