"""The options of one picture of a tree, and the figures that its boxes and legend share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from id3.data.cells.values import Value
from id3.export.collapsing import Box
from id3.export.drawing.colours import class_colour
from id3.model.model import Model
from id3.support.display import show_percent

# A class with a smaller share of the rows is predicted by few leaves, so colouring the leaves by
# class would say little. The share was chosen by judgement.
_RARE_CLASS_SHARE = 0.2
# If no leaf's training rate is further than this from its expected rate, only training rates are
# shown. The difference was chosen by judgement.
_NEGLIGIBLE_RATE_DIFFERENCE = 0.02


@dataclass
class TreeView:
    """A tree together with the choices about how to draw it.

    A box's training rate is the share of its training rows that have one class. Its expected rate
    is the model's estimate of that share in new rows.
    """

    model: Model
    root: Box
    class_names: Mapping[Value, str]  # The name to show for each class.
    path: Sequence[int]  # The nodes that a highlighted example passes through.
    digits: int  # The number of decimal places for impurity and gain.
    plain: bool  # Whether to show percentages in place of counts, impurity and gain.
    positive: int | None  # The index of the class that the user chose to see the rates of.
    forced_nodes: Collection[int]  # The nodes that are marked as chosen by hand.
    threshold: float | None  # The probability threshold that chose the leaves' classes, if any.
    shows_segments: bool  # Whether each leaf shows its segment number.

    def __post_init__(self) -> None:
        """Store each class's colour and the list of the picture's boxes that show leaves. Also set
        up a cache for the model's estimates of each class's share in new rows.
        """
        colours = map(class_colour, self.model.class_rank)
        self.class_colours = dict(zip(self.class_names, colours))
        self.leaf_boxes = [box for box, _, _ in self.root.walk() if box.is_leaf]
        self._expected_rates_of_class = cache(self.model.expected)

    @cached_property
    def is_shaded_by_rate(self) -> bool:
        """Return whether the picture shades each leaf by the positive class's estimated share,
        instead of colouring it by its predicted class. It does if the user chose a positive class.
        It also does if the option `plain` is set and one of two classes has under 20% of the rows.
        """
        if self.positive is not None:
            return True
        if not self.plain or len(self.class_names) != 2:
            return False
        class_rows = self.model.class_rows
        return bool(class_rows[self.model.rarest_label] < _RARE_CLASS_SHARE * class_rows.sum())

    @cached_property
    def shows_expected_rates(self) -> bool:
        """Return whether the leaves in the picture show a class's estimated share of new rows, as
        in "expect 12%". They do if the leaves are shaded by that estimate. With the option `plain`,
        they also do if some leaf's estimate is far from its share in training.
        """
        if self.is_shaded_by_rate:
            return True
        return self.plain and any(map(self._training_rate_misleads, self.leaf_boxes))

    def shows_expected_rate(self, leaf: Box) -> bool:
        """Return whether one leaf in the picture has a line such as "expect 12%", which estimates a
        class's share of new rows. A plain picture leaves the line out if it would only repeat the
        percentage for the leaf's training rows.
        """
        if not (self.shows_expected_rates and self.plain):
            return self.shows_expected_rates
        training_rate = self.training_rate(leaf, self.class_for_rate(leaf))
        return show_percent(self.expected_rate(leaf)) != show_percent(training_rate)

    @cached_property
    def highest_expected_rate(self) -> float:
        """Return the largest `expected_rate` of any leaf that is drawn, or 0 if no leaf is drawn.
        That rate is the estimated share of a leaf's new rows that have the class whose percentage
        it shows.
        """
        return max(map(self.expected_rate, self.leaf_boxes), default=0)

    def class_for_rate(self, box: Box) -> Value:
        """Return the label of the class whose percentage is shown in a box of the tree picture. It
        is the positive class if the user chose one, or else the rarer class if there are only two.
        Otherwise a leaf uses its predicted class, and any other box uses its most common class.
        """
        if self.positive is not None or len(self.class_names) == 2:
            return self.positive_class
        if box.is_leaf:
            return self.model.class_at(box.node)
        counts = box.counts(self.model)
        return max(counts, key=counts.__getitem__)

    @property
    def positive_class(self) -> Value:
        """Return the class that the user chose as positive, or by default the rarest class."""
        index = self.model.rarest_label if self.positive is None else self.positive
        return self.model.schema.classes[index]

    def training_rate(self, box: Box, label: Value) -> float:
        """Return the share, from 0 to 1, of the training rows in a box of the tree picture that
        have the class `label`.
        """
        counts = box.counts(self.model)
        return counts.get(label, 0) / sum(counts.values())

    def expected_rate(self, box: Box) -> float:
        """Return the model's estimate, from 0 to 1, of one class's share among new rows that reach
        a box of the tree picture. The class is `self.class_for_rate(box)`.

        For a box with several nodes, this is their average, weighted by their training rows.
        """
        class_index = self.model.schema.classes.index(self.class_for_rate(box))
        rates = self._expected_rates_of_class(class_index)[box.nodes]
        rows = self.model.tree.counts.rows[box.nodes]
        return float(np.average(rates, weights=rows))

    def _training_rate_misleads(self, leaf: Box) -> bool:
        """Return whether a class's share of a leaf's training rows differs by more than 0.02 from
        its estimated share of new rows. The class is the one whose percentage the picture shows for
        that leaf.
        """
        training_rate = self.training_rate(leaf, self.class_for_rate(leaf))
        return abs(training_rate - self.expected_rate(leaf)) > _NEGLIGIBLE_RATE_DIFFERENCE

    def share_of_all_rows(self, box: Box) -> float:
        """Return the share, from 0 to 1, of all training rows that reach the nodes in a box of the
        tree picture.
        """
        rows = self.model.tree.counts.rows
        return rows[box.nodes].sum() / rows[0]

    def is_on_path(self, box: Box) -> bool:
        """Return whether a box of the tree picture has a node in `self.path`, the path of the
        example that the picture highlights.
        """
        return any(node in self.path for node in box.nodes)

    def class_text(self, label: Value) -> str:
        """Return the name to show for a class, with the word "class" before a numeric name."""
        name = self.class_names[label]
        starts_with_digit = name.lstrip("+-")[:1].isdigit()
        return f"class {name}" if starts_with_digit else name
