"""A training table, encoded once and ready to be counted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from id3.core.counting.counts import Attributes
from id3.core.options import Options
from id3.core.tree import ClassCounts
from id3.data.cells.values import LARGEST_EXACT, Value
from id3.data.classes import has_weight
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.encoding import (
    DistinctionsOf,
    EncodedColumn,
    EncodingSettings,
    encode_classes,
    encode_column,
    ignored_column,
)
from id3.data.columns.kinds import infer_class_type
from id3.data.columns.raw import Frame, RawColumn
from id3.data.roles import Roles
from id3.data.schema import ColumnKind, LeftOutReason, Schema
from id3.data.tables.weights import Weights, repeats_of
from id3.support import limits
from id3.support.arrays import Array, whole_if_possible
from id3.support.errors import InputError, Suggestion, quote
from id3.support.histograms import count_keys
from id3.support.threads import thread_map

NO_WEIGHT = "Every weight is zero, so there is nothing to learn from."


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None = None
    notes: Sequence[str] = ()  # what the user should know about how the columns were read
    kept: Array | None = None  # the table's rows that these are, unless they are all of them
    groups: Array | None = None  # an integer for each row; rows that share one belong together

    @property
    def table_rows(self) -> Array:
        return np.arange(len(self.label)) if self.kept is None else self.kept

    def take(self, rows: Array) -> "Dataset":
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            label=self.label[rows],
            weight=None if self.weight is None else self.weight[rows],
            kept=rows if self.kept is None else self.kept[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def to_learn_from(self, options: Options) -> "Dataset":
        """Without the rows of any class that was given no weight."""
        if options.class_weight is None:
            return self
        counts = has_weight(options.class_weight, self.schema.classes)[self.label]
        if not counts.any():
            raise InputError(Suggestion("class_weight"), " gives every row a weight of zero.")
        return self if counts.all() else self.take(counts.nonzero()[0])

    def weighted(self, weight: Array) -> "Dataset":
        """A weight is a number of repeats, so a row with none is dropped."""
        dataset = self if weight.all() else self.take(weight.nonzero()[0])
        weight = weight[weight > 0]
        if not weight.max() < LARGEST_EXACT / len(weight):
            raise InputError("The weights are too large to add up exactly. Scale them down.")
        if (weight == 1).all():
            return replace(dataset, weight=None)
        return replace(dataset, weight=whole_if_possible(weight))

    @property
    def is_counted(self) -> bool:
        """Whether the weights are counts of rows, by the rule of weights.py."""
        is_whole = self.weight is not None and self.weight.dtype.kind == "i"
        return is_whole and self.schema.weight_of_a_row == 1

    def class_counts(self) -> ClassCounts:
        label, count = count_keys(self.label, self.weight, self.attributes.n_classes)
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
    reasons: Mapping[str, LeftOutReason] = field(
        default_factory=dict
    )  # for ignoring, if not as asked
    groups: Array | None = None  # an integer for each row; rows that share one belong together
    is_merged: bool = False  # the user said that each row stands for several identical rows

    def encode(self, options: Options, distinctions_of: DistinctionsOf) -> Dataset:
        """The table as codes, as finely as `options` asks. Weightless rows go."""
        check_names(self.frame.names_or_positions())
        # An identifier stays one however heavy its row is, unless the row stands for several.
        repeats = repeats_of(self.weight) if self.is_merged else None
        classes, label = encode_classes(self.target, replace(self.labels, repeats=repeats))
        coding, of_a_row = self._coding(options, distinctions_of)
        rows = slice(None) if coding.rows is None else coding.rows
        coded = self._encode_attributes(coding, repeats)
        schema, attributes = build_schema(coded, self.target, classes, self.roles)
        schema = replace(schema, has_names=self.frame.names is not None, weight_of_a_row=of_a_row)

        label = label[rows]
        used = [each.codes for each in coded if not each.column.left_out]
        dtype = np.min_scalar_type(attributes.width.max(initial=0))
        codes = np.array(used, dtype).reshape(len(used), len(label))
        _, notes = infer_class_type(self.target, self.labels, ReadingHints())
        notes += [note for each in coded for note in each.notes]
        groups = None if self.groups is None else self.groups[rows]
        dataset = Dataset(schema, attributes, codes, label, None, notes, coding.rows, groups)
        return dataset if coding.weight is None else dataset.weighted(coding.weight)

    def _coding(
        self, options: Options, distinctions_of: DistinctionsOf
    ) -> tuple[EncodingSettings, float]:
        """Which rows to code and with what weights; and what one row's evidence then weighs."""
        names = self.frame.names_or_positions()
        coding = EncodingSettings(
            options, distinctions_of, is_alone=len(names) == len(self.roles.ignored) + 1
        )
        if self.weight is None:
            return coding, 1.0
        if not self.weight.any():
            raise InputError(NO_WEIGHT)
        divisor, of_a_row = Weights.of(self.weight).scale(options)
        # The classes of weightless rows stay, as an ensemble expects each tree to know them all.
        rows = None if self.weight.all() else self.weight.nonzero()[0]
        return coding._replace(weight=self.weight[self.weight > 0] / divisor, rows=rows), of_a_row

    def _encode_attributes(
        self, coding: EncodingSettings, repeats: Array | None
    ) -> list[EncodedColumn]:
        names = self.frame.names_or_positions()

        def encode_one(index: int) -> EncodedColumn:
            if (name := names[index]) in self.roles.ignored:
                return ignored_column(name, self.reasons.get(name, LeftOutReason.ASKED))
            raw = self.frame.column(index)
            if repeats is not None:
                raw = replace(raw, repeats=repeats)
            return encode_column(name, raw, self.roles, coding)

        return thread_map(encode_one, range(len(names)), self.frame.n_rows * len(names))


def group_numbers(labels: RawColumn) -> Array:
    """An integer for each row's label. A row with no label belongs with no other."""
    numbers = labels.distinct_codes().astype(np.intp)
    blank = labels.blanks()
    numbers[blank] = len(labels.values) + np.arange(blank.sum())
    return numbers


def build_schema(
    coded: Sequence[EncodedColumn], target: str, classes: tuple[Value, ...], roles: Roles
) -> tuple[Schema, Attributes]:
    """The schema, and the attributes that remain."""
    columns = tuple(each.column for each in coded)
    used = [each for each in coded if not each.column.left_out]
    identifiers = [each for each in coded if each.column.kind is ColumnKind.IDENTIFIER]
    if identifiers and not used:
        fault = "There is nothing to learn from: only identifiers are left. Add a column that"
        raise InputError(fault, " describes the rows. ", identifiers[0].notes[-1])
    numeric = tuple(c.name for c in columns if c.name in roles.numeric) or None
    schema = Schema(columns, target, classes, numeric_features=numeric)
    if roles.categorical or not roles.ratings_are_categories:
        named = (
            c.name for c in columns if c.name in roles.categorical or c.kind is ColumnKind.NUMBERED
        )
        schema = replace(schema, categorical_features=tuple(named))
    return schema, Attributes(
        np.array(schema.used, np.intp),
        np.array([each.width for each in used], np.intp),
        np.array([each.column.kind is ColumnKind.NUMERIC for each in used], bool),
        np.array(
            [each.column.kind is ColumnKind.NUMERIC or each.column.ordered for each in used], bool
        ),
        np.array([each.blank for each in used], np.intp),
        np.array([each.others for each in used], np.intp),
        [each.scale for each in used],
        len(classes),
    )


def check_names(names: Sequence[str]) -> None:
    if not names:
        raise InputError("The table is empty: it has no columns to learn from.")
    limits.check("The table", len(names), "columns", limits.COLUMNS)
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise InputError(f"{times} columns are named {quote(name)}. Give each its own name.")
