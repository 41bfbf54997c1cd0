"""The tree as a picture."""

import html
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import graphviz

from id3.conditions import OneOf, condition_into
from id3.export.colours import blend, class_colour
from id3.export.folding import Box, outline
from id3.export.render import TooLargeForBitmap, render
from id3.model import Fitted, Model, model_of
from id3.predictor import predict
from id3.reading.source import PathLike
from id3.support import progress
from id3.support.display import fixed, shorten, show, show_counts
from id3.support.errors import InputError, plural, quote
from id3.support.safe_write import write_bytes
from id3.support.values import Value
from id3.tables.frames import to_frame
from id3.tree import LEAF

FORMATS = ("svg", "png", "pdf", "dot")
MAX_DEPTH, MAX_LEAVES = 7, 16
MAX_LEAVES_AT_CHOSEN_DEPTH = 200
_LONGEST_PATH = 150
_VALUES_ON_AN_EDGE = 6
_CLASSES_IN_LEGEND, _LEGEND_COLUMNS = 30, 6
_BAR_WIDTH = 110
_FONT = "DejaVu Sans,Verdana,sans-serif"
_INK, _MUTED, _LINE, _PATH = "#1B1F24", "#505A66", "#98A2AE", "#111111"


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
) -> Picture:
    """The tree as a graphviz object, which a notebook shows inline.

    The path of `example`, a dict or a one-row table, is highlighted. What lies past `max_depth`,
    or would make more than `max_leaves` boxes at the bottom, is folded.
    """
    model = model_of(model)
    path = [] if example is None else _path_of(model, example)
    if max_leaves is None:
        max_leaves = MAX_LEAVES if max_depth is None else MAX_LEAVES_AT_CHOSEN_DEPTH
    if max_depth is None and max_leaves == MAX_LEAVES:
        max_depth = max(MAX_DEPTH, MAX_LEAVES * (model.tree.n_leaves <= MAX_LEAVES))
    top = outline(model, max_depth, max_leaves, True, set(path[:_LONGEST_PATH]))
    return picture_of(model, top, path, font, digits)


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


def image_format(path: PathLike) -> str:
    ending = Path(path).suffix.lower()[1:].replace("gv", "dot")
    if ending not in FORMATS:
        raise InputError(f"Cannot draw {quote(path)}. End the name with .svg, .png, .pdf or .dot.")
    return ending


def picture_of(
    model: Model, top: Box, path: Sequence[int] = (), font: str | None = None, digits: int = 3
) -> Picture:
    if font and not re.fullmatch(r"[\w ,.+-]+", font):
        raise InputError(f"{quote(font)} is not a font's name. Give one such as 'Noto Sans'.")
    text = {"fontname": f"{font},sans-serif" if font else _FONT, "fontcolor": _INK}
    picture = Picture(
        "tree",
        graph_attr=text | {"ordering": "out", "nodesep": "0.25", "ranksep": "0.4", "pad": "0.25"},
        node_attr=text | {"shape": "box", "style": "rounded,filled", "margin": "0.12,0.06"},
        edge_attr=text | {"arrowhead": "none", "fontsize": "12"},
    )
    painter = _Painter(model, set(path), digits)
    boxes = list(top.walk())
    for box, parent, _ in boxes:
        picture.node(str(box.node), id=f"node-{box.node}", **painter.node(box))
        if parent:
            picture.edge(
                str(parent.node), str(box.node), id=f"edge-{box.node}", **painter.edge(box)
            )
    captions = []
    if folded := [box for box, _, _ in boxes if box.hides]:
        hidden = sum(model.tree.leaves_below[box.nodes].sum() for box in folded)
        total = plural(model.tree.leaves_below[top.node], "leaf", "leaves")
        captions.append(f"Dashed boxes hide {hidden:,} of the {total}")
    if path:
        end = path[-1]
        unseen = f", as its {show(model.column_at(end).name)} has no branch"
        stopped = unseen if model.tree.feature[end] != LEAF else ""
        captions.append(f"The example's path gives {show(model.class_at(end))}{stopped}")
    picture.attr(label=painter.legend(top, captions), labelloc="t")
    return picture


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


class _Painter:
    def __init__(self, model: Model, path: Collection[int], digits: int) -> None:
        self.model, self.path, self.digits = model, path, digits
        self.rank = dict(zip(model.schema.classes, model.class_rank))

    def node(self, box: Box) -> dict[str, str]:
        model, counts = self.model, box.counts(self.model)
        look, figures = {"color": _LINE, "fillcolor": "white"}, ""
        if box.hides:
            look |= {"style": "rounded,filled,dashed", "fillcolor": "#F4F5F7"}
            title = "…" if box.is_overflow else show(model.column_at(box.node).name)
            figures = box.hides
        elif box.children:
            title = show(model.column_at(box.node).name)
            entropy = fixed(model.impurity[box.node], self.digits)
            figures = (
                f"{model.impurity_name} {entropy} · gain {fixed(model.gain[box.node], self.digits)}"
            )
        else:
            title, colour = show(model.class_at(box.node)), self._colour(model.class_at(box.node))
            look = {"color": colour, "fillcolor": blend(colour, "#FFFFFF", 0.85)}
        if any(node in self.path for node in box.nodes):
            look |= {"color": _PATH, "penwidth": "3"}
        parts = show_counts(counts, 4, "\n").split("\n")
        one_line = " · ".join(parts)
        tally = (
            [one_line]
            if len(one_line) <= 30
            else [" · ".join(parts[i : i + 2]) for i in range(0, len(parts), 2)]
        )
        cells = [
            f"<B>{_lines(_wrap(title))}</B>",
            _small([figures]),
            self._bar(counts),
            _small(tally),
        ]
        return look | {"label": _table([f"<TD>{cell}</TD>" for cell in cells if cell])}

    def edge(self, box: Box) -> dict[str, str]:
        model, counts = self.model, self.model.tree.counts
        labels: list[str] = []
        for node in box.nodes:
            condition = condition_into(model, node)
            labels += (
                map(show, condition.values)
                if isinstance(condition, OneOf)
                else [condition.label().replace("<=", "≤")]
            )
        if box.is_overflow:
            labels = [f"{len(labels):,} more values"]
        elif len(labels) > _VALUES_ON_AN_EDGE:
            labels[_VALUES_ON_AN_EDGE - 1 :] = [
                f"and {len(labels) - _VALUES_ON_AN_EDGE + 1:,} more"
            ]
        text = _lines([line for label in labels for line in _wrap(label)])
        on_path = any(node in self.path for node in box.nodes)
        text = f"<B>{text}</B>" if on_path else text
        # A label lies to the right of its edge. Space beyond it keeps it clear of the next edge.
        cell = f'<TD CELLPADDING="3" ALIGN="LEFT" BALIGN="LEFT">{text}</TD>'
        share = counts.rows[box.nodes].sum() / counts.rows[0]
        return {
            "label": _table([cell + '<TD WIDTH="26"></TD>']),
            "color": _PATH if on_path else _LINE,
            "penwidth": f"{(3 if on_path else 1) + 5 * share:.1f}",
        }

    def legend(self, top: Box, captions: list[str]) -> str:
        classes = list(top.counts(self.model))
        keys = [
            f'<TD><TABLE BORDER="0" CELLSPACING="0"><TR><TD BGCOLOR="{self._colour(label)}" '
            f'FIXEDSIZE="TRUE" WIDTH="11" HEIGHT="11"></TD></TR></TABLE></TD>'
            f'<TD ALIGN="LEFT">{_lines([shorten(show(label), 40)])}</TD><TD WIDTH="6"></TD>'
            for label in classes[:_CLASSES_IN_LEGEND]
        ]
        if classes[_CLASSES_IN_LEGEND:]:
            captions = [f"and {len(classes) - _CLASSES_IN_LEGEND:,} more classes", *captions]
        target = _lines([shorten(show(self.model.schema.target), 40)])
        name = f'<TD><B>{target}</B></TD><TD WIDTH="6"></TD>'
        rows = [
            (name if start == 0 else '<TD COLSPAN="2"></TD>')
            + "".join(keys[start : start + _LEGEND_COLUMNS])
            for start in range(0, len(keys), _LEGEND_COLUMNS)
        ]
        cells = [_table(rows)[1:-1], *(_small([shorten(text, 120)], 12) for text in captions), ""]
        return _table([f'<TD HEIGHT="8">{cell}</TD>' for cell in cells])

    def _colour(self, label: Value) -> str:
        return class_colour(self.rank[label])

    def _bar(self, counts: Mapping[Value, float]) -> str:
        total, cells, covered, edge = sum(counts.values()), "", 0.0, 0
        for label, count in counts.items():
            covered += count
            if width := round(_BAR_WIDTH * covered / total) - edge:
                cells += f'<TD BGCOLOR="{self._colour(label)}" WIDTH="{width}" HEIGHT="7"></TD>'
                edge += width
        size = f'FIXEDSIZE="TRUE" WIDTH="{_BAR_WIDTH}" HEIGHT="7"'
        return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0" {size}><TR>{cells}</TR></TABLE>'


def _table(rows: list[str]) -> str:
    body = "".join(f"<TR>{row}</TR>" for row in rows)
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="2">{body}</TABLE>>'


def _small(lines: list[str], size: float = 10.5) -> str:
    return (
        f'<FONT POINT-SIZE="{size}" COLOR="{_MUTED}">{_lines(lines)}</FONT>' if any(lines) else ""
    )


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(shorten(text, 120), 32, break_on_hyphens=False) or [f"'{text}'"]


def _lines(lines: list[str]) -> str:
    """The only way that users' text gets into DOT. Graphviz expands \\N even in HTML labels."""
    return "<BR/>".join(
        html.escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines
    )
