"""The tree as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import graphviz

from id3.export.boxes import Painter
from id3.export.colours import INK
from id3.export.folding import SMALL_TREE, Box, outline
from id3.export.render import TooLargeForBitmap, font_list, image_format, render
from id3.model import Fitted, Model, find_class, model_of
from id3.predictor import predict
from id3.support import progress
from id3.support.display import show
from id3.support.errors import Cure, InputError, quote_some
from id3.support.safe_write import PathLike, write_bytes
from id3.support.values import Value
from id3.tables.frames import to_frame

MAX_DEPTH, MAX_LEAVES = 7, 16
MAX_LEAVES_AT_CHOSEN_DEPTH = 200
_LONGEST_PATH = 150
_LAYOUT = {
    "ordering": "out",
    "splines": "polyline",
    "nodesep": "0.18",
    "ranksep": "0.3",
    "pad": "0.2",
}

ClassNames = Mapping[Any, str] | Sequence[str] | None


class Picture(graphviz.Digraph):
    """A graphviz graph that draws itself with no `dot` program."""

    def pipe(
        self, format: str | None = None, *_: Any, encoding: str | None = None, **__: Any
    ) -> Any:
        image = render(self.source, format or self.format)
        return image.decode(encoding) if encoding else image

    def render(
        self, filename: Any = None, directory: Any = None, *, format: str | None = None, **more: Any
    ) -> str:
        stem = Path(directory or self.directory, filename or self.filename)
        path = Path(more.get("outfile") or f"{stem}.{format or self.format}")
        write_bytes(path, self.pipe(path.suffix[1:]))
        return str(path)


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
) -> Picture:
    """The tree as a graphviz object, which a notebook shows inline.

    The path of `example`, a dict or a one-row table, is highlighted. What lies past `max_depth`,
    or would make more than `max_leaves` boxes at the bottom, is folded. A `plain` picture has
    shares and rates in place of counts and entropy. `class_names` is like {0: "died"}.
    """
    model = model_of(model)
    path = [] if example is None else _path_of(model, example)
    if max_depth is None and max_leaves is None and model.tree.n_leaves > SMALL_TREE:
        max_depth, max_leaves = MAX_DEPTH, MAX_LEAVES
    elif max_leaves is None:
        max_leaves = MAX_LEAVES_AT_CHOSEN_DEPTH
    top = outline(model, max_depth, max_leaves, True, set(path[:_LONGEST_PATH]))
    return picture_of(model, top, path, font, digits, plain=plain, class_names=class_names)


@progress.shown("Drawing")
def draw(model: Fitted, path: PathLike, example: Any = None, **options: Any) -> None:
    """Write the picture as SVG, PNG, PDF or DOT, by the file's ending.

    The options are those of `export_graphviz`.
    """
    ending = image_format(path)
    picture = export_graphviz(model, example, **options)
    try:
        image = picture.source.encode() if ending == "dot" else picture.pipe(ending)
    except TooLargeForBitmap:
        fewer = (options.get("max_leaves") or MAX_LEAVES_AT_CHOSEN_DEPTH) // 2
        if fewer < MAX_LEAVES:
            raise
        return draw(model, path, example, **options | {"max_leaves": fewer})
    return write_bytes(path, image)


def picture_of(
    model: Model,
    top: Box,
    path: Sequence[int] = (),
    font: str | None = None,
    digits: int = 3,
    *,
    plain: bool = False,
    class_names: ClassNames = None,
    positive: int | None = None,
) -> Picture:
    """The boxes under `top`. In an SVG, box N has the id node-N, and its edge edge-N."""
    text = {"fontname": font_list(font), "fontcolor": INK}
    picture = Picture(
        "tree",
        graph_attr=text | _LAYOUT,
        node_attr=text | {"shape": "plain"},
        edge_attr={"arrowhead": "none", "tailport": "s", "headport": "n"},
    )
    names = _names_of_classes(model, class_names)
    painter = Painter(model, names, set(path), digits, plain, positive)
    for box, parent, _ in top.walk():
        picture.node(str(box.node), painter.node(box, parent), id=f"node-{box.node}")
        if parent:
            picture.edge(
                str(parent.node), str(box.node), id=f"edge-{box.node}", **painter.edge(box)
            )
    picture.attr(label=painter.legend(top, path), labelloc="t")
    return picture


def _names_of_classes(model: Model, asked: ClassNames) -> dict[Value, str]:
    classes, option = model.schema.classes, Cure("class_names")
    names = {label: show(label) for label in classes}
    if asked is None:
        return names
    if not isinstance(asked, Mapping):
        if isinstance(asked, str) or len(asked) != len(classes):
            raise InputError(
                option, f" must be a dict, or a name for each of {quote_some(classes)}."
            )
        asked = dict(zip(classes, asked))
    for label, name in asked.items():
        names[classes[find_class(label, classes, option)]] = show(name)
    if len(set(names.values())) < len(names) or "" in names.values():
        raise InputError(option, " must leave each class with a name of its own.")
    return names


def _path_of(model: Model, example: Any) -> list[int]:
    if hasattr(example, "to_dict") and example.ndim == 1:  # a row of a pandas frame
        example = example.to_dict()
    is_bare_row = isinstance(example, list | tuple) and not isinstance(
        example[0], list | tuple | dict
    )
    frame = to_frame([example] if is_bare_row or getattr(example, "ndim", 2) == 1 else example)
    if frame.n_rows != 1:
        raise InputError(f"Give one example to highlight, not {frame.n_rows:,}.")
    return model.tree.path(int(predict(model, frame).node[0]))
