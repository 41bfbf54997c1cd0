"""A training table, encoded once and ready to be counted."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from id3.counting.counts import Attributes
from id3.model import has_weight
from id3.options import Options, Roles
from id3.schema import Column, Kind, Reason, Schema
from id3.support import limits
from id3.support.arrays import Array, whole_if_possible
from id3.support.errors import Cure, InputError, quote, quote_some
from id3.support.histograms import tally
from id3.support.threads import thread_map
from id3.support.values import LARGEST_EXACT, Value
from id3.tables.classes import encode_classes
from id3.tables.kinds import Coded, Coding, encode_column, left_out
from id3.tables.notes import SafeNote
from id3.tables.raw import Frame, RawColumn
from id3.tables.variants import variant_notes
from id3.tree import ClassCounts

_MOST_REPEATS = 3  # of the average row, before it is doubtful that weights are repeats
_WEIGHTS_ARE_REPEATS = SafeNote(
    "Took each weight for that many like rows. If they are a survey's weights or amounts, divide "
    "them by their mean, or the search will take chance for evidence."
)


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None = None
    notes: Sequence[str] = ()  # what the user should know about how the columns were read
    kept: Array | None = None  # the table's rows that these are, unless they are all of them

    @property
    def table_rows(self) -> Array:
        return np.arange(len(self.label)) if self.kept is None else self.kept

    def take(self, rows: Array) -> "Dataset":
        weight = None if self.weight is None else self.weight[rows]
        codes, kept = self.codes.take(rows, axis=1), rows if self.kept is None else self.kept[rows]
        return replace(self, codes=codes, label=self.label[rows], weight=weight, kept=kept)

    def to_learn_from(self, options: Options) -> "Dataset":
        """Without the rows of any class that was given no weight."""
        if options.class_weight is None:
            return self
        counts = has_weight(options.class_weight, self.schema.classes)[self.label]
        if not counts.any():
            raise InputError(Cure("class_weight"), " gives every row a weight of zero.")
        return self if counts.all() else self.take(counts.nonzero()[0])

    def weighted(self, weight: Array) -> "Dataset":
        """A weight is a number of repeats, so a row with none is dropped."""
        dataset, positive = self, weight > 0
        if not positive.all():
            dataset, weight = self.take(positive.nonzero()[0]), weight[positive]
        if not len(weight):
            raise InputError("Every weight is zero, so there is nothing to learn from.")
        if not weight.max() < LARGEST_EXACT / len(weight):
            raise InputError("The weights are too large to add up exactly. Scale them down.")
        if (weight == 1).all():
            return replace(dataset, weight=None)
        return replace(dataset, weight=whole_if_possible(weight))

    @property
    def is_counted(self) -> bool:
        """Whether the weights are plainly counts, rather than perhaps a survey's or amounts.

        Such a table has lines for most combinations of its categories, and no line twice.
        """
        attributes, n_lines = self.attributes, len(self.label)
        if self.weight is None or self.weight.dtype.kind != "i" or attributes.is_numeric.any():
            return False
        if 2 * n_lines < math.prod(attributes.width.tolist()):
            return False
        return np.unique(np.vstack([self.label, self.codes]), axis=1).shape[1] == n_lines

    def class_counts(self) -> ClassCounts:
        label, count = tally(self.label, self.weight, self.attributes.n_classes)
        return ClassCounts(np.array([len(label)]), label.astype(np.intp), count)

    def cells(self, columns: Sequence[int]) -> Array:
        """Some of the schema's columns, in the form that Tree.descend takes."""
        chosen = self.attributes.column.searchsorted(columns)
        numeric = self.attributes.is_numeric[chosen]
        cells = self.codes[chosen].astype(float if numeric.any() else np.int32)
        for line in numeric.nonzero()[0]:
            numbers = np.append(self.attributes.scale[chosen[line]]()[0], np.nan)
            cells[line] = numbers.take(self.codes[chosen[line]])
        return cells


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """A table and its classes, before encoding."""

    frame: Frame
    labels: RawColumn
    target: str
    roles: Roles
    notes: Sequence[str] = ()
    weight: Array | None = None  # how many rows each row stands for
    from_file: bool = False  # see Coding
    row_labels: str | None = None  # a column that the reader, and not the user, chose to ignore

    def encode(self, options: Options) -> Dataset:
        """The table as codes, as finely as `options` asks. Weightless rows go."""
        frame, weight = self.frame, self.weight
        check_names(frame.names_or_positions())
        if len(self.labels.codes) != frame.n_rows:
            raise InputError(
                f"X and y have inconsistent numbers of samples: {frame.n_rows:,} rows, "
                f"but {len(self.labels.codes):,} classes."
            )
        if not frame.n_rows:
            raise InputError("The table has no rows to learn from.")
        classes, label = encode_classes(self.target, self.labels)
        rows = None
        if weight is not None and not weight.all():
            # Their classes stay, as an ensemble expects each of its trees to know every class.
            rows = weight.nonzero()[0]
            label, weight = label[rows], weight[rows]
        if weight is not None and len(weight):
            weight = weight / weight_of_a_row(weight.mean(), bool((weight % 1).any()), options)
        coding = Coding(options, weight, rows, self.from_file)
        dataset = encode_attributes(
            frame, self.target, classes, label, self.roles, coding, self.row_labels
        )
        if not self.from_file and (notes := variant_notes(self.target, self.labels)):
            dataset = replace(dataset, notes=[*notes, *dataset.notes])
        if weight is not None:
            dataset = replace(dataset, kept=rows).weighted(weight)
            if options.searches and weight.mean() > _MOST_REPEATS and not dataset.is_counted:
                dataset = replace(dataset, notes=[*dataset.notes, _WEIGHTS_ARE_REPEATS])
        return dataset


def weight_of_a_row(mean: float, has_fractions: bool, options: Options) -> float:
    """What the weights are divided by, so that they count rows as limits and pruning expect.

    Boosting's weights sum to 1. A survey's are large, and a search would take them for evidence.
    """
    return mean if mean < 1 or (has_fractions and options.searches) else 1


def encode_attributes(
    frame: Frame,
    target: str,
    classes: tuple[Value, ...],
    label: Array,
    roles: Roles,
    coding: Coding,
    row_labels: str | None = None,
) -> Dataset:
    """Every column of a frame as codes, beside classes that are already encoded."""
    names = frame.names_or_positions()
    if len(names) == len(roles.ignored) + 1:
        coding = coding._replace(is_alone=True)

    def encode_one(index: int) -> Coded:
        if (name := names[index]) in roles.ignored:
            return left_out(name, Reason.ROW_LABELS if name == row_labels else Reason.ASKED)
        return encode_column(name, frame.column(index), roles, coding)

    coded = thread_map(encode_one, range(len(names)), frame.n_rows * len(names))
    columns, attributes = lay_out(coded, len(classes))
    dtype = np.min_scalar_type(attributes.width.max(initial=0))
    used = [each.codes for each in coded if not each.column.left_out]
    codes = np.array(used, dtype).reshape(len(used), len(label))
    schema = Schema(columns, target, classes, frame.names is not None, *as_features(roles, columns))
    return Dataset(schema, attributes, codes, label, None, [n for c in coded for n in c.notes])


def as_features(roles: Roles, columns: Sequence[Column]) -> tuple[Any, Any]:
    """The estimator's categorical_features and numeric_features that stand for these roles."""
    numeric = tuple(c.name for c in columns if c.name in roles.numeric) or None
    if roles.ratings_are_categories and not roles.categorical:
        return "auto", numeric
    named = (c.name for c in columns if c.name in roles.categorical or c.kind is Kind.NUMBERED)
    return tuple(named), numeric


def lay_out(coded: Sequence[Coded], n_classes: int) -> tuple[tuple[Column, ...], Attributes]:
    """The schema's columns, and the attributes that remain."""
    columns = [each.column for each in coded]
    used = {index: each for index, each in enumerate(coded) if not each.column.left_out}
    if not used and (found := [c.name for c in columns if c.kind is Kind.IDENTIFIER]):
        raise InputError(
            f"There is nothing to learn from: only identifiers are left ({quote_some(found)}), "
            "which say nothing of new rows. Add a column that describes the rows or, if this is "
            "one, use ",
            Cure("categorical", found[0]),
            " or ",
            Cure("numeric", found[0]),
            ".",
        )
    return tuple(columns), Attributes(
        np.array(list(used), np.intp),
        np.array([each.width for each in used.values()], np.intp),
        np.array([each.column.kind is Kind.NUMERIC for each in used.values()], bool),
        np.array([e.column.kind is Kind.NUMERIC or e.column.ordered for e in used.values()], bool),
        np.array([each.blank for each in used.values()], np.intp),
        np.array([each.others for each in used.values()], np.intp),
        [each.scale for each in used.values()],
        n_classes,
    )


def check_names(names: Sequence[str]) -> None:
    if len(names) > limits.COLUMNS:
        raise InputError(f"The table has {len(names):,} columns; the limit is {limits.COLUMNS:,}.")
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise InputError(f"{times} columns are named {quote(name)}. Give each its own name.")
