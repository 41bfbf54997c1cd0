"""A training table, encoded once and ready to be counted."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from id3.counting.counts import Attributes
from id3.options import Options, Roles
from id3.schema import Column, Kind, Notation, Schema
from id3.support import limits
from id3.support.arrays import Array, offsets
from id3.support.errors import InputError, quote
from id3.support.histograms import tally
from id3.support.threads import thread_map
from id3.support.values import LARGEST_EXACT, Value
from id3.tables.classes import encode_classes
from id3.tables.kinds import Coded, Coding, encode_column
from id3.tables.raw import Frame, RawColumn
from id3.tree import ClassCounts


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None = None

    def take(self, rows: Array) -> "Dataset":
        weight = None if self.weight is None else self.weight[rows]
        codes = self.codes.take(rows, axis=1)
        return replace(self, codes=codes, label=self.label[rows], weight=weight)

    def weighted(self, weight: Array) -> "Dataset":
        """A weight is a number of repeats, so a row with none is dropped."""
        dataset, positive = self, weight > 0
        if not positive.all():
            dataset, weight = self.take(positive.nonzero()[0]), weight[positive]
        if not len(weight):
            raise InputError("Every weight is zero, so there is nothing to learn from.")
        if not weight.max() < LARGEST_EXACT / len(weight):
            raise InputError("The weights are too large to add up exactly. Scale them down.")
        # Boosting's weights sum to 1. Limits and pruning count rows, so such weights are scaled.
        weight = weight / min(weight.mean(), 1)
        if (weight == 1).all():
            return replace(dataset, weight=None)
        is_whole = (weight % 1 == 0).all()
        return replace(dataset, weight=weight.astype(np.int64) if is_whole else weight)

    def class_counts(self) -> ClassCounts:
        label, count = tally(self.label, self.weight, self.attributes.n_classes)
        return ClassCounts(np.array([len(label)]), label.astype(np.intp), count)

    def cells(self, columns: Sequence[int]) -> Array:
        """Some of the schema's columns, in the form that Tree.descend takes."""
        chosen = self.attributes.column.searchsorted(columns)
        numeric = self.attributes.is_numeric[chosen]
        cells = self.codes[chosen].astype(float if numeric.any() else np.int32)
        for line in numeric.nonzero()[0]:
            numbers = self.attributes.lowest[self.attributes.first_number[chosen[line]] :]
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
    row_numbers: Array | None = None  # of the rows kept, if any were skipped
    notations: Mapping[str, Notation] = field(default_factory=dict)

    weight: Array | None = None  # how many rows each row stands for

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
        coding = Coding(options, None if weight is None else weight / min(weight.mean(), 1))
        dataset = encode_attributes(
            frame, self.target, classes, label, self.roles, coding, self.row_numbers, rows
        )
        dataset = replace(dataset, schema=dataset.schema.with_notations(self.notations))
        return dataset if weight is None else dataset.weighted(weight)


def encode_attributes(
    frame: Frame,
    target: str,
    classes: tuple[Value, ...],
    label: Array,
    roles: Roles,
    coding: Coding,
    row_numbers: Array | None = None,
    only_rows: Array | None = None,
) -> Dataset:
    names = frame.names_or_positions()

    def encode_one(index: int) -> Coded | None:
        if names[index] in roles.ignored:
            return None
        name, raw = names[index], frame.column(index)
        if only_rows is None:
            return encode_column(name, raw, roles, coding, row_numbers)
        coded = encode_column(name, raw.take(only_rows), roles, coding, only_rows)
        # A good column can look like an identifier in a bagging sample, so all rows must agree.
        if coded.is_identifier:
            whole = encode_column(name, raw, roles, Coding(coding.options), None)
            return coded._replace(is_identifier=whole.is_identifier)
        return coded

    coded = thread_map(encode_one, range(len(names)), frame.n_rows * len(names))
    columns, attributes = lay_out(names, coded, len(classes))
    dtype = np.min_scalar_type(attributes.width.max(initial=0))
    used = [each.codes for each, column in zip(coded, columns) if each and not column.left_out]
    codes = np.array(used, dtype).reshape(len(used), len(label))
    schema = Schema(columns, target, classes, frame.names is not None)
    return Dataset(schema, attributes, codes, label)


def lay_out(
    names: Sequence[str], coded: Sequence[Coded | None], n_classes: int
) -> tuple[tuple[Column, ...], Attributes]:
    """Leave out ignored columns (None) and, so long as another column remains, identifiers."""
    another_remains = any(each and not each.is_identifier for each in coded)
    columns, used = [], {}
    for index, (name, each) in enumerate(zip(names, coded)):
        if each is None:
            columns.append(Column(name, Kind.IGNORED))
        elif each.is_identifier and another_remains:
            columns.append(Column(name, Kind.IDENTIFIER))
        else:
            columns.append(each.column)
            used[index] = each
    return tuple(columns), Attributes(
        np.array(list(used), np.intp),
        np.array([each.width for each in used.values()], np.intp),
        np.array([each.column.kind is Kind.NUMERIC for each in used.values()], bool),
        np.array([e.column.kind is Kind.NUMERIC or e.column.ordered for e in used.values()], bool),
        np.array([each.blank for each in used.values()], np.intp),
        np.array([each.others for each in used.values()], np.intp),
        offsets(np.array([len(each.lowest) + 1 for each in used.values()], np.intp))[:-1],
        _end_to_end(each.lowest for each in used.values()),
        _end_to_end(each.highest for each in used.values()),
        n_classes,
    )


def _end_to_end(numbers: Iterable[Array]) -> Array:
    """Each attribute's numbers, followed by the NaN of its missing code."""
    return np.concatenate([[], *(part for each in numbers for part in (each, [np.nan]))])


def check_names(names: Sequence[str]) -> None:
    if len(names) > limits.COLUMNS:
        raise InputError(f"The table has {len(names):,} columns; the limit is {limits.COLUMNS:,}.")
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise InputError(f"{times} columns are named {quote(name)}. Give each its own name.")
