"""What the boxes, edges and legend of a tree's picture say, and how they look."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.data.schema import Column
from id3.export.collapsing import Box
from id3.export.labels import (
    INK,
    LINE,
    MUTED,
    WHITE,
    blend,
    class_colour,
    framed,
    html_table,
    pack_lines,
    quote_in_list,
    swatch,
    text_label,
    wrapped,
)
from id3.model.conditions import NoneOf, OneOf, condition_into
from id3.model.model import Model
from id3.support.display import MISSING, show, show_counts, show_decimal, show_percent
from id3.support.errors import plural

_VALUES_ON_AN_EDGE, _SEGMENTS_IN_A_BOX = 6, 20
_CLASSES_IN_LEGEND, _LEGEND_COLUMNS = 30, 6
_BAR_WIDTH = 96
_RARE = 0.2  # below this share a class wins few leaves, so colour by class would say little
_CLOSE_ENOUGH = 0.02  # for a rate in training to stand for the rate to expect
_PATH, _FOLD, _BY_HAND = "#111111", "#F4F5F7", "#6F2DA8"


class Cutoff(NamedTuple):
    """The probability from which a leaf is labelled with one class."""

    label: int
    probability: float


@dataclass
class Painter:
    model: Model
    top: Box
    names: Mapping[Value, str]  # of the classes
    path: Sequence[int] = ()  # the nodes that an example passes
    digits: int = 3
    plain: bool = False
    positive: int | None = None  # the class whose rate the boxes give
    by_hand: Collection[int] = ()  # the nodes that are marked as a person's choice
    cutoff: Cutoff | None = None  # if a threshold chose the leaves' classes
    segments: bool | None = None  # whether to number the leaves; by default, in a plain picture

    def __post_init__(self) -> None:
        model = self.model
        if self.segments is None:
            self.segments = self.plain
        self._colours = dict(zip(self.names, map(class_colour, model.class_rank)))
        self._leaves = [box for box, _, _ in self.top.walk() if box.is_leaf]
        self._expected_of = cache(model.expected)
        self.is_shaded = self.positive is not None
        if self.positive is None and len(self.names) == 2:
            self.positive = model.rarest
            is_rare = model.class_rows[model.rarest] < _RARE * model.class_rows.sum()
            self.is_shaded = self.plain and is_rare
        if self.is_shaded:
            self._highest = max(map(self._expected, self._leaves), default=0) or 1
        misleads = self.plain and any(map(self._is_lucky, self._leaves))
        self._gives_expected = self.is_shaded or misleads

    def node(self, box: Box, parent: Box | None) -> str:
        """A box under the words of its branch. Graphviz would let an edge's own label drift."""
        rows = [f"<TD>{self._box(box)}</TD>"]
        if parent:
            values = self._branch(box, parent)
            lines = pack_lines(values, ", ", 22) if self.plain else [*chain(*map(wrapped, values))]
            words = text_label(lines, 14 if self.plain else 13, bold=self._is_on_path(box))
            rows.insert(0, f"<TD>{words}</TD>")
        return f"<{html_table(rows)}>"

    def edge(self, box: Box) -> dict[str, str]:
        on_path = self._is_on_path(box)
        width = (2.5 if on_path else 1) + 4 * self._share_of_rows(box)
        return {"color": _PATH if on_path else LINE, "penwidth": f"{width:.1f}"}

    def legend(self) -> str:
        classes = list(self.top.counts(self.model))
        keys = [
            f'<TD WIDTH="8"></TD><TD>{swatch(self._colours[label], 11, 11)}</TD><TD></TD>'
            f'<TD ALIGN="LEFT" BALIGN="LEFT">{text_label(wrapped(self.names[label], 40), 14)}</TD>'
            for label in classes[:_CLASSES_IN_LEGEND]
        ]
        target = text_label(wrapped(show(self.model.schema.target), 40), 14, bold=True)
        rows = [
            f"<TD>{'' if start else target}</TD>" + "".join(keys[start : start + _LEGEND_COLUMNS])
            for start in range(0, len(keys), _LEGEND_COLUMNS)
        ]
        # Graphviz shares a long caption's width among the cells, so empty ones take most of it.
        captions = self._captions()
        margin = "<TD></TD>" * 12 if captions else ""
        key = html_table(
            [f"{margin}<TD>{html_table(rows)}</TD>{margin}"], 'BORDER="0" CELLPADDING="0"'
        )
        cells = [key, *(text_label(wrapped(text, 100), 12, MUTED) for text in captions), ""]
        return "<" + html_table(f'<TD HEIGHT="4">{cell}</TD>' for cell in cells) + ">"

    def _captions(self) -> list[str]:
        model, tree = self.model, self.model.tree
        captions = []
        if (unlisted := len(self.top.counts(model)) - _CLASSES_IN_LEGEND) > 0:
            captions.append(f"and {unlisted:,} more classes")
        if hidden := tree.n_leaves - sum(len(box.nodes) for box in self._leaves):
            captions.append(f"Dashed boxes hide {hidden:,} of the {tree.n_leaves:,} leaves")
        if self.is_shaded:
            name = self._class(self._rated(self.top))
            captions.append(f"The darker a leaf, the higher the rate of {name} to expect")
        if self._gives_expected:
            captions.append("Rates are of the training rows. “Expect” is for new ones")
        if self.cutoff:
            name = self._class(model.schema.classes[self.cutoff.label])
            least = f"{100 * self.cutoff.probability:g}%"
            captions.append(f"A leaf predicts {name} if its probability is at least {least}")
        if model.class_weight is not None:
            captions.append("Class weights chose each leaf's class. The rows shown are unweighted")
        elif not self.cutoff and any(_is_outvoted(model, box) for box in self._leaves):
            captions.append("A leaf of few rows leans toward the class of the box above it")
        if self.path:
            end = self.path[-1]
            caption = f"The example's path gives {self._class(model.class_at(end))}"
            if tree.feature[end] != LEAF:
                caption += f", as its {show(model.column_at(end).name)} has no branch"
            captions.append(caption)
        return captions

    def _box(self, box: Box) -> str:
        if box.is_leaf:
            cells = self._leaf(box)
            fill = self._shade(box)
            border = self._colours[self.model.class_at(box.node)]
        else:
            cells = self._test(box)
            fill = _FOLD if box.hides else WHITE
            border = LINE
        if any(node in self.by_hand for node in box.nodes):
            cells.append(text_label(["by hand"], 10.5, _BY_HAND, bold=True))
        if self._is_on_path(box):
            return framed(cells, fill, _PATH, 3)
        return framed(cells, fill, border, is_dashed=bool(box.hides))

    def _test(self, box: Box) -> list[str]:
        model = self.model
        title = "…" if box.is_overflow else _with_unit(model.column_at(box.node))
        heading = [text_label(wrapped(title), 14, bold=True)]
        if box.hides:
            heading.append(text_label([box.hides], 10.5, MUTED))
        elif not self.plain:
            impurity = show_decimal(model.impurity[box.node], self.digits)
            gain = show_decimal(model.gain[box.node], self.digits)
            note = f"{model.impurity_name} {impurity} · gain {gain}"
            heading.append(text_label([note], 10.5, MUTED))
        if not self.plain:
            return [*heading, self._bar(box), text_label(self._tally(box), 10.5, MUTED)]
        # The column comes last, next to its branches, or the rate would seem to be its own.
        rates = self._rate(box), f"{show_percent(self._share_of_rows(box))} of rows"
        return [text_label(pack_lines(rates, " · ", 28), 12), self._bar(box), *heading]

    def _leaf(self, box: Box) -> list[str]:
        model = self.model
        is_shaded = self.is_shaded
        faint = INK if is_shaded else MUTED
        name = self._class(model.class_at(box.node))
        cells = [text_label(wrapped(name), 14, bold=not is_shaded), self._bar(box)]
        if self.plain or is_shaded:
            cells.append(text_label(wrapped(self._rate(box)), 14))
        if self._gives_expected:
            cells.append(
                text_label([f"expect {show_percent(self._expected(box))}"], 13, bold=is_shaded)
            )
        if self.plain:
            rows = plural(model.tree.counts.rows[box.nodes].sum(), "row")
            cells.append(
                text_label([f"{rows} ({show_percent(self._share_of_rows(box))})"], 12, faint)
            )
        else:
            cells.append(text_label(self._tally(box), 10.5, faint))
        if self.segments:
            numbers = _segments(model.tree.segment[box.nodes].tolist())
            cells.append(text_label(wrapped(numbers), 10.5, faint))
        return cells

    def _shade(self, leaf: Box) -> str:
        if self.is_shaded:  # the square root keeps low rates apart
            strength = (self._expected(leaf) / self._highest) ** 0.5
            return blend(WHITE, self._colours[self._rated(leaf)], 0.65 * strength)
        label = self.model.class_at(leaf.node)
        return blend(WHITE, self._colours[label], 0.03 + 0.22 * self._share(leaf, label) ** 2)

    def _rated(self, box: Box) -> Value:
        """If it can, every box gives the same class's rate, so that boxes can be compared."""
        if self.positive is not None:
            return self.model.schema.classes[self.positive]
        if box.is_leaf:
            return self.model.class_at(box.node)
        counts = box.counts(self.model)
        return max(counts, key=counts.__getitem__)

    def _rate(self, box: Box) -> str:
        label = self._rated(box)
        return f"{show_percent(self._share(box, label))} {self._class(label)}"

    def _share(self, box: Box, label: Value) -> float:
        counts = box.counts(self.model)
        return counts.get(label, 0) / sum(counts.values())

    def _expected(self, box: Box) -> float:
        model = self.model
        rates = self._expected_of(model.schema.classes.index(self._rated(box)))
        return float(np.average(rates[box.nodes], weights=model.tree.counts.rows[box.nodes]))

    def _is_lucky(self, leaf: Box) -> bool:
        return abs(self._share(leaf, self._rated(leaf)) - self._expected(leaf)) > _CLOSE_ENOUGH

    def _tally(self, box: Box) -> list[str]:
        counts = box.counts(self.model)
        named: dict[Value, float] = {self.names[label]: rows for label, rows in counts.items()}
        return pack_lines(show_counts(named, 4, "\n").split("\n"), " · ", 32)

    def _bar(self, box: Box) -> str:
        counts = box.counts(self.model)
        covered = np.cumsum([0, *counts.values()])
        widths = np.diff(np.round(_BAR_WIDTH * covered / covered[-1]))
        cells = "".join(
            f'<TD BGCOLOR="{self._colours[label]}" WIDTH="{width:.0f}" HEIGHT="6"></TD>'
            for label, width in zip(counts, widths)
            if width
        )
        size = f'FIXEDSIZE="TRUE" WIDTH="{_BAR_WIDTH}" HEIGHT="6"'
        return html_table([cells], f'BORDER="0" CELLPADDING="0" {size}')

    def _branch(self, box: Box, parent: Box) -> list[str]:
        """The values that lead to a box. A long list is cut, but never so as to hide the blanks."""
        named, rest = self._values(box)
        if box.is_overflow:
            return [f"{len(named + rest):,} more values"]
        if self._lists_all(box):
            return named + rest
        siblings = [sibling for sibling in parent.children if sibling is not box]
        if all(self._lists_all(each) and not self._takes_the_rest(each) for each in siblings):
            return [f"all {len(named):,} others", *rest]
        shown = named[: _VALUES_ON_AN_EDGE - 1]
        return [*shown, *rest, f"and {len(named) - len(shown):,} more"]

    def _lists_all(self, box: Box) -> bool:
        return not box.is_overflow and len(self._values(box)[0]) <= _VALUES_ON_AN_EDGE

    def _takes_the_rest(self, box: Box) -> bool:
        """Return whether a box's branch is "all others", which names no values."""
        return any(isinstance(condition_into(self.model, node), NoneOf) for node in box.nodes)

    def _values(self, box: Box) -> tuple[list[str], list[str]]:
        """The values that a box's branches name, and the rest: blanks, ranges and "all others"."""
        named: list[str] = []
        rest: list[str] = []
        for node in box.nodes:
            condition = condition_into(self.model, node)
            if not isinstance(condition, OneOf):
                rest.append(condition.label().replace("<=", "≤"))
                continue
            named += (quote_in_list(show(each)) for each in condition.values if each is not None)
            if None in condition.values:
                rest.append(MISSING)
        return named, rest

    def _class(self, label: Value) -> str:
        name = self.names[label]
        return f"class {name}" if name.lstrip("+-")[:1].isdigit() else name

    def _is_on_path(self, box: Box) -> bool:
        return any(node in self.path for node in box.nodes)

    def _share_of_rows(self, box: Box) -> float:
        rows = self.model.tree.counts.rows
        return rows[box.nodes].sum() / rows[0]


def _with_unit(column: Column) -> str:
    unit = column.notation.unit
    return show(f"{column.name} ({unit})" if unit not in column.name else column.name)


def _segments(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:_SEGMENTS_IN_A_BOX]))
    if unlisted := numbers[_SEGMENTS_IN_A_BOX:]:
        listed += f" and {len(unlisted):,} more"
    return f"segments {listed}" if numbers[1:] else f"segment {listed}"


def _is_outvoted(model: Model, leaf: Box) -> bool:
    """Whether a leaf's class is not its commonest, as may be in a model saved by 2.0.0."""
    counts = leaf.counts(model)
    return counts.get(model.class_at(leaf.node), 0) < max(counts.values())
