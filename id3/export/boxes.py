"""What the boxes, edges and legend of a tree's picture say, and how they look."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from id3.conditions import OneOf, condition_into
from id3.export.colours import LINE, MUTED, WHITE, blend, class_colour
from id3.export.folding import Box
from id3.export.labels import framed, grid, packed, swatch, wrapped, written
from id3.model import Model
from id3.schema import Column
from id3.support.display import MISSING, fixed, show, show_counts
from id3.support.errors import plural
from id3.support.values import Value
from id3.tree import LEAF

_VALUES_ON_AN_EDGE = 6
_CLASSES_IN_LEGEND, _LEGEND_COLUMNS = 30, 6
_BAR_WIDTH = 96
_PATH, _FOLD = "#111111", "#F4F5F7"


@dataclass
class Painter:
    model: Model
    names: Mapping[Value, str]  # of the classes
    path: Collection[int]
    digits: int
    plain: bool
    positive: int | None = None  # the class whose rate a plain box gives

    def __post_init__(self) -> None:
        self._colours = dict(zip(self.names, map(class_colour, self.model.class_rank)))

    def node(self, box: Box, parent: Box | None) -> str:
        """A box under the words of its branch. Graphviz would let an edge's own label drift."""
        rows = [f"<TD>{self._box(box)}</TD>"]
        if parent:
            values = self._branch(box, parent)
            lines = packed(values, ", ", 22) if self.plain else [*chain(*map(wrapped, values))]
            words = written(lines, 14 if self.plain else 13, bold=self._is_on_path(box))
            rows.insert(0, f"<TD>{words}</TD>")
        return f"<{grid(rows)}>"

    def edge(self, box: Box) -> dict[str, str]:
        on_path = self._is_on_path(box)
        width = (2.5 if on_path else 1) + 4 * self._share_of_rows(box)
        return {"color": _PATH if on_path else LINE, "penwidth": f"{width:.1f}"}

    def legend(self, top: Box, path: Sequence[int]) -> str:
        classes = list(top.counts(self.model))
        keys = [
            f'<TD WIDTH="8"></TD><TD>{swatch(self._colours[label], 11, 11)}</TD><TD></TD>'
            f'<TD ALIGN="LEFT" BALIGN="LEFT">{written(wrapped(self.names[label], 40), 14)}</TD>'
            for label in classes[:_CLASSES_IN_LEGEND]
        ]
        target = written(wrapped(show(self.model.schema.target), 40), 14, bold=True)
        rows = [
            f"<TD>{'' if start else target}</TD>" + "".join(keys[start : start + _LEGEND_COLUMNS])
            for start in range(0, len(keys), _LEGEND_COLUMNS)
        ]
        captions = self._captions(top, path)
        if classes[_CLASSES_IN_LEGEND:]:
            captions.insert(0, f"and {len(classes) - _CLASSES_IN_LEGEND:,} more classes")
        # Graphviz shares a long caption's width among the cells, so empty ones take most of it.
        margin = "<TD></TD>" * 12 * bool(captions)
        key = grid([f"{margin}<TD>{grid(rows)}</TD>{margin}"], 'BORDER="0" CELLPADDING="0"')
        cells = [key, *(written(wrapped(text, 100), 12, MUTED) for text in captions), ""]
        return "<" + grid(f'<TD HEIGHT="4">{cell}</TD>' for cell in cells) + ">"

    def _captions(self, top: Box, path: Sequence[int]) -> list[str]:
        model, tree, captions = self.model, self.model.tree, []
        if folded := [node for box, _, _ in top.walk() if box.hides for node in box.nodes]:
            total = plural(tree.leaves_below[top.node], "leaf", "leaves")
            captions.append(f"Dashed boxes hide {tree.leaves_below[folded].sum():,} of the {total}")
        if model.class_weight is not None:
            captions.append("Class weights chose each leaf's class. The rows shown are unweighted")
        elif any(_is_outvoted(model, box) for box, _, _ in top.walk()):
            captions.append("A leaf of few rows leans toward the class of the box above it")
        if path:
            end = path[-1]
            caption = f"The example's path gives {self._class(model.class_at(end))}"
            if tree.feature[end] != LEAF:
                caption += f", as its {show(model.column_at(end).name)} has no branch"
            captions.append(caption)
        return captions

    def _box(self, box: Box) -> str:
        model, counts = self.model, box.counts(self.model)
        border, fill, is_leaf = LINE, _FOLD if box.hides else WHITE, not (box.hides or box.children)
        if is_leaf:
            label = model.class_at(box.node)
            title, border = self._class(label), self._colours[label]
            purity = counts.get(label, 0) / sum(counts.values())
            fill = blend(border, WHITE, 0.97 - 0.22 * purity**2)
        else:
            title = "…" if box.is_overflow else _with_unit(model.column_at(box.node))
        heading = [written(wrapped(title), 14, bold=True), *self._note(box)]
        if not self.plain:
            cells = [*heading, self._bar(counts), self._tally(counts)]
        elif is_leaf:
            rate, share = self._rates(box, counts)
            figures = written(wrapped(rate), 14), written([share], 12, MUTED)
            cells = [*heading, self._bar(counts), *figures]
        else:  # the column comes last, next to its branches, or the rate would seem to be its own
            rates = written(packed(self._rates(box, counts), " · ", 32), 12)
            cells = [rates, self._bar(counts), *heading]
        if self._is_on_path(box):
            return framed(cells, fill, _PATH, 3)
        return framed(cells, fill, border, is_dashed=bool(box.hides))

    def _note(self, box: Box) -> list[str]:
        model, note = self.model, box.hides
        if box.children and not self.plain:
            impurity = fixed(model.impurity[box.node], self.digits)
            gain = fixed(model.gain[box.node], self.digits)
            note = f"{model.impurity_name} {impurity} · gain {gain}"
        return [written([note], 10.5, MUTED)] if note else []

    def _tally(self, counts: Mapping[Value, float]) -> str:
        named: dict[Value, float] = {self.names[label]: n for label, n in counts.items()}
        return written(packed(show_counts(named, 4, "\n").split("\n"), " · ", 32), 10.5, MUTED)

    def _rates(self, box: Box, counts: Mapping[Value, float]) -> tuple[str, str]:
        """If it can, every box gives the same class's rate, so that boxes can be compared."""
        classes = self.model.schema.classes
        if self.positive is not None:
            label = classes[self.positive]
        elif len(classes) <= 2:
            label = classes[self.model.positive_label()]
        elif box.hides or box.children:
            label = max(counts, key=counts.__getitem__)
        else:
            label = self.model.class_at(box.node)
        rate = _percent(counts.get(label, 0) / sum(counts.values()))
        return f"{rate} {self._class(label)}", f"{_percent(self._share_of_rows(box))} of rows"

    def _bar(self, counts: Mapping[Value, float]) -> str:
        total, cells, covered, edge = sum(counts.values()), "", 0.0, 0
        for label, count in counts.items():
            covered += count
            if width := round(_BAR_WIDTH * covered / total) - edge:
                cells += f'<TD BGCOLOR="{self._colours[label]}" WIDTH="{width}" HEIGHT="6"></TD>'
                edge += width
        size = f'FIXEDSIZE="TRUE" WIDTH="{_BAR_WIDTH}" HEIGHT="6"'
        return grid([cells], f'BORDER="0" CELLPADDING="0" {size}')

    def _branch(self, box: Box, parent: Box) -> list[str]:
        """The values that lead to a box. A long list is cut, but never so as to hide the blanks."""
        values = self._values(box)
        if box.is_overflow:
            return [f"{len(values):,} more values"]
        if len(values) <= _VALUES_ON_AN_EDGE:
            return values
        blanks = [text for text in values if text.endswith(MISSING)]
        siblings = (each for each in parent.children if each is not box)
        if all(not s.is_overflow and len(self._values(s)) <= _VALUES_ON_AN_EDGE for s in siblings):
            return [f"all {len(values) - len(blanks):,} others", *blanks]
        shown = [text for text in values if text not in blanks][: _VALUES_ON_AN_EDGE - 1]
        return [*shown, *blanks, f"and {len(values) - len(shown) - len(blanks):,} more"]

    def _values(self, box: Box) -> list[str]:
        values: list[str] = []
        for node in box.nodes:
            condition = condition_into(self.model, node)
            if isinstance(condition, OneOf):
                values += map(show, condition.values)
            else:
                values.append(condition.label().replace("<=", "≤"))
        return values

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


def _is_outvoted(model: Model, box: Box) -> bool:
    """Whether smoothing gave a leaf a class that is not its commonest."""
    counts = box.counts(model)
    is_leaf = not (box.children or box.hides)
    return is_leaf and counts.get(model.class_at(box.node), 0) < max(counts.values())


def _percent(share: float) -> str:
    """Whole, with decimals near either end, so that only none is 0% and only all is 100%."""
    gap = min(share, 1 - share)
    if 1e-12 < gap < 0.0001:
        return "<0.01%" if share < 0.5 else ">99.99%"
    decimals = 0 if not 1e-12 < gap < 0.0995 else 1 if gap >= 0.001 else 2
    return f"{share:.{decimals}%}"
