"""A training table before encoding (TrainingTable), and as integer codes (Dataset)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.counts import Attributes
from id3.core.options import Options
from id3.data.cells.values import LARGEST_EXACT, Value
from id3.data.classes import has_weight, no_class_weight_error
from id3.data.columns.class_column import encode_classes
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.encoded_column import DistinctionsOf, EncodedColumn, EncodingSettings
from id3.data.columns.encoding import encode_column, ignored_column
from id3.data.columns.kinds import infer_class_type
from id3.data.columns.raw import Frame, RawColumn
from id3.data.roles import Roles
from id3.data.schema import ColumnKind, LeftOutReason, Schema
from id3.data.tables.weights import Weights, repeats_of
from id3.support import limits
from id3.support.arrays import Array, whole_if_possible
from id3.support.errors import InputError, quote
from id3.support.histograms import count_keys
from id3.support.threads import thread_map

NO_WEIGHT = (
    "Every weight is zero, so there is nothing to learn from. Give some rows a positive weight."
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A training table as integer codes, ready for a tree to be grown from it."""

    schema: Schema
    attributes: Attributes
    codes: Array  # The shape is [attribute, row].
    label: Array  # The index of each row's class.
    weight: Array | None = None  # The weight of each row, or None if all are 1.
    notes: Sequence[str] = ()  # What the user should know about how the columns were read.
    kept: Array | None = None  # Each row's index in the original table, if some rows were dropped.
    groups: Array | None = None  # The group of each row. A group's rows stay in the same fold.

    @property
    def table_rows(self) -> Array:
        """Return, for each row of this dataset, its index in the original table."""
        return np.arange(len(self.label)) if self.kept is None else self.kept

    def take(self, rows: Array) -> "Dataset":
        """Return a dataset that has only the rows at the given indices."""
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            label=self.label[rows],
            weight=None if self.weight is None else self.weight[rows],
            kept=rows if self.kept is None else self.kept[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def to_learn_from(self, options: Options) -> "Dataset":
        """Return this dataset without the rows whose class has a weight of zero in
        `options.class_weight`. Raise InputError if no row would remain.
        """
        if options.class_weight is None:
            return self
        is_kept = has_weight(options.class_weight, self.schema.classes)[self.label]
        if not is_kept.any():
            raise no_class_weight_error()
        return self if is_kept.all() else self.take(np.flatnonzero(is_kept))

    def weighted(self, weight: Array) -> "Dataset":
        """Return this dataset with the given row weights, and without rows whose weight is zero."""
        dataset = self if weight.all() else self.take(np.flatnonzero(weight))
        weight = weight[weight > 0]
        if not weight.max() < LARGEST_EXACT / len(weight):
            raise InputError("The weights are too large to add up exactly. Scale them down.")
        if (weight == 1).all():
            return replace(dataset, weight=None)
        return replace(dataset, weight=whole_if_possible(weight))

    @property
    def is_counted(self) -> bool:
        """Return whether this dataset's row weights are counts, so that a weight of 3 means three
        identical rows. It is False for relative weights, and if there are no weights.
        """
        are_whole = self.weight is not None and self.weight.dtype.kind == "i"
        return are_whole and self.schema.weight_of_a_row == 1

    def class_counts(self) -> ClassCounts:
        """Return a ClassCounts record with the number of this dataset's rows in each class, or
        their total weight if the rows are weighted.
        """
        label, count = count_keys(self.label, self.weight, self.attributes.n_classes)
        return ClassCounts(np.array([len(label)]), label.astype(np.intp), count)

    def cells(self, columns: Sequence[int]) -> Array:
        """Return the data of the given columns as an array of shape [column, row], the form in
        which a tree classifies rows. `columns` are indices into `self.schema.columns`. A
        categorical cell holds the index of its category, and a numeric cell holds its number, or
        NaN if it is missing.

        A binned number is the lowest of its bin.
        """
        attributes = self.attributes.column.searchsorted(columns)
        is_numeric = self.attributes.is_numeric[attributes]
        values = self.codes[attributes].astype(float if is_numeric.any() else np.int32)
        for index in np.flatnonzero(is_numeric):
            attribute = attributes[index]
            lowest, _ = self.attributes.scale[attribute]()
            number_of_code = np.append(lowest, np.nan)
            values[index] = number_of_code.take(self.codes[attribute])
        return values


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """A table and its classes, before they are encoded as integers."""

    frame: Frame  # Every column except the class column.
    labels: RawColumn  # The class of each row.
    target: str  # The name of the class column.
    roles: Roles
    notes: Sequence[str] = ()  # What the user should know about how the table was read.
    weight: Array | None = None  # The weight of each row.
    # Why a column is ignored, by name, if the reason is not that the user asked for it.
    reasons: Mapping[str, LeftOutReason] = field(default_factory=dict)
    groups: Array | None = None  # The group of each row. A group's rows stay in the same fold.
    is_merged: bool = False  # Whether the user said that the weights count identical rows.

    def encode(self, options: Options, distinctions_of: DistinctionsOf) -> Dataset:
        """Encode this table's cells and class labels as integers, and return them as a Dataset,
        without the rows whose weight is zero. `distinctions_of(name)` returns the categories and
        thresholds of a column that the user's own conditions test. Merging rare categories and
        binning numbers must preserve those.
        """
        check_names(self.frame.names_or_positions())
        # Weights affect the columns' types only if they count identical rows. Otherwise an
        # identifier would seem to repeat.
        repeats = repeats_of(self.weight) if self.is_merged else None
        classes, label = encode_classes(self.target, replace(self.labels, repeats=repeats))
        settings, weight_of_a_row = self._encoding_settings(options, distinctions_of)
        columns = self._encode_columns(settings, repeats)
        schema, attributes = build_schema(columns, self.target, classes, self.roles)
        has_names = self.frame.names is not None

        rows = slice(None) if settings.rows is None else settings.rows
        label = label[rows]
        used_codes = [encoded.codes for encoded in columns if not encoded.column.left_out]
        dtype = np.min_scalar_type(attributes.width.max(initial=0))
        _, notes = infer_class_type(self.target, self.labels, ReadingHints())
        notes += [note for encoded in columns for note in encoded.notes]
        dataset = Dataset(
            schema=replace(schema, has_names=has_names, weight_of_a_row=weight_of_a_row),
            attributes=attributes,
            codes=np.array(used_codes, dtype).reshape(len(used_codes), len(label)),
            label=label,
            notes=notes,
            kept=settings.rows,
            groups=None if self.groups is None else self.groups[rows],
        )
        return dataset if settings.weight is None else dataset.weighted(settings.weight)

    def _encoding_settings(
        self, options: Options, distinctions_of: DistinctionsOf
    ) -> tuple[EncodingSettings, float]:
        """Return an EncodingSettings record for encoding this table's columns as integers, and the
        amount of row weight that counts as one observation (1.0 without weights). The arguments are
        stored in the record unchanged.

        The settings list the rows whose weight is above zero, and their scaled weights.
        """
        n_attributes = self.frame.n_columns - len(self.roles.ignored)
        settings = EncodingSettings(options, distinctions_of, is_alone=n_attributes == 1)
        if self.weight is None:
            return settings, 1.0
        if not self.weight.any():
            raise InputError(NO_WEIGHT)
        divisor, weight_of_a_row = Weights.of(self.weight).scale(options)
        # The classes of dropped rows stay, because an ensemble expects each tree to know them all.
        rows = None if self.weight.all() else np.flatnonzero(self.weight)
        weight = self.weight[self.weight > 0] / divisor
        return settings._replace(weight=weight, rows=rows), weight_of_a_row

    def _encode_columns(
        self, settings: EncodingSettings, repeats: Array | None
    ) -> list[EncodedColumn]:
        """Encode every column of this table except the class as integers, and return a list of
        EncodedColumn records. `repeats` says how many identical rows each row stands for, or is
        None for one each. A large table is encoded in parallel.
        """
        names = self.frame.names_or_positions()

        def encode_one(index: int) -> EncodedColumn:
            """Encode the column at `index` of the enclosing TrainingTable as integers, and return
            it as an EncodedColumn. An ignored column gives a placeholder with no row data.
            """
            name = names[index]
            if name in self.roles.ignored:
                return ignored_column(name, self.reasons.get(name, LeftOutReason.ASKED))
            raw = self.frame.column(index)
            if repeats is not None:
                raw = replace(raw, repeats=repeats)
            return encode_column(name, raw, self.roles, settings)

        return thread_map(encode_one, range(len(names)), self.frame.n_rows * len(names))


def group_numbers(labels: RawColumn) -> Array:
    """Return an integer array that numbers the group of each row, given a column of group `labels`
    such as customer IDs. Rows with equal labels get the same number. Each row whose label is
    missing gets a number of its own.
    """
    numbers = labels.distinct_codes().astype(np.intp)
    has_no_label = labels.is_missing()
    numbers[has_no_label] = len(labels.values) + np.arange(has_no_label.sum())
    return numbers


def build_schema(
    encoded_columns: Sequence[EncodedColumn], target: str, classes: tuple[Value, ...], roles: Roles
) -> tuple[Schema, Attributes]:
    """Describe a training table whose columns have been encoded as integers, and return two
    records. The Schema describes every column, the class column's name `target` and the `classes`.
    The Attributes has arrays that describe only the columns used for splits. `roles` has the column
    types that the user chose.

    Raise InputError if only identifiers are left.
    """
    columns = tuple(encoded.column for encoded in encoded_columns)
    used = [encoded for encoded in encoded_columns if not encoded.column.left_out]
    identifiers = [
        encoded for encoded in encoded_columns if encoded.column.kind is ColumnKind.IDENTIFIER
    ]
    if identifiers and not used:
        raise InputError(
            "There is nothing to learn from: only identifiers are left. Add a column that "
            "describes the rows. ",
            identifiers[0].notes[-1],
        )

    numeric_names = tuple(column.name for column in columns if column.name in roles.numeric)
    schema = Schema(columns, target, classes, numeric_features=numeric_names or None)
    if roles.categorical or not roles.ratings_are_categories:
        categorical_names = tuple(
            column.name
            for column in columns
            if column.name in roles.categorical or column.kind is ColumnKind.NUMBERED
        )
        schema = replace(schema, categorical_features=categorical_names)

    is_numeric = np.array([encoded.column.kind is ColumnKind.NUMERIC for encoded in used], bool)
    has_declared_order = np.array([encoded.column.ordered for encoded in used], bool)
    return schema, Attributes(
        np.array(schema.used, np.intp),
        np.array([encoded.n_codes for encoded in used], np.intp),
        is_numeric,
        is_numeric | has_declared_order,
        np.array([encoded.missing_code for encoded in used], np.intp),
        np.array([encoded.rare_values_code for encoded in used], np.intp),
        [encoded.scale for encoded in used],
        len(classes),
    )


def check_names(names: Sequence[str]) -> None:
    """Raise InputError if a table has no columns, too many, or two with the same name."""
    if not names:
        raise InputError("The table is empty: it has no columns to learn from. Add at least one.")
    limits.check("The table", len(names), "columns", limits.COLUMNS)
    if len(set(names)) < len(names):
        name, n_columns = Counter(names).most_common(1)[0]
        raise InputError(f"{n_columns} columns are named {quote(name)}. Give each its own name.")
