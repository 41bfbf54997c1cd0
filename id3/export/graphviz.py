"""The tree as a picture."""

from collections.abc import Mapping, Sequence
from typing import Any

from id3.export.boxes import Painter
from id3.export.folding import SMALL_TREE, Box, fold_tree
from id3.export.render import Picture, TooLargeForBitmap
from id3.model import Fitted, Model, find_class, model_of
from id3.predictor import predict
from id3.support import progress
from id3.support.display import show
from id3.support.errors import Cure, InputError, advice, quote_some
from id3.support.safe_write import PathLike
from id3.support.values import Value
from id3.tables.frames import to_frame

MAX_DEPTH, MAX_LEAVES = 7, 16
MAX_LEAVES_AT_CHOSEN_DEPTH = 200
_LONGEST_PATH = 150
_LAYOUT = {"ordering": "out", "splines": "polyline", "nodesep": "0.18", "ranksep": "0.3"}

ClassNames = Mapping[Any, str] | Sequence[str] | None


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
) -> Picture:
    """The tree as a graphviz object, which a notebook shows inline.

    The path of `example`, a dict or a one-row table, is highlighted. What lies past `max_depth`,
    or would make more than `max_leaves` boxes at the bottom, is folded. A `plain` picture has
    shares and rates in place of counts and entropy. `class_names` is like {0: "died"}.
    Leaves give the rate of the class `positive`, and are shaded by it.
    """
    model = model_of(model)
    path = [] if example is None else _path_of(model, example)
    if max_depth is None and max_leaves is None and model.tree.n_leaves > SMALL_TREE:
        max_depth, max_leaves = MAX_DEPTH, MAX_LEAVES
    elif max_leaves is None:
        max_leaves = MAX_LEAVES_AT_CHOSEN_DEPTH
    top = fold_tree(model, max_depth, max_leaves, True, set(path[:_LONGEST_PATH]))
    label = None if positive is None else model.positive_label(positive)
    return picture_of(
        model, top, font, class_names, path=path, digits=digits, plain=plain, positive=label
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


def names_of_classes(model: Model, asked: ClassNames) -> dict[Value, str]:
    classes = model.schema.classes
    names = {label: show(label) for label in classes}
    if asked is None:
        return names
    if not isinstance(asked, Mapping):
        if isinstance(asked, str) or len(asked) != len(classes):
            cure = "{class_names} must be a dict, or a name for each of {}."
            raise InputError(advice(cure, quote_some(classes)))
        asked = dict(zip(classes, asked))
    for label, name in asked.items():
        names[classes[find_class(label, classes, Cure("class_names"))]] = show(name)
    if len(set(names.values())) < len(names) or "" in names.values():
        raise InputError(advice("{class_names} must leave each class with a name of its own."))
    return names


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
