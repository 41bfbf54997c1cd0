"""Reading a whole training file into memory."""

from dataclasses import replace

from id3.data.columns.raw import Columns, Frame
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.opening import open_table
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.table import Batch
from id3.data.files.training_reader import TrainingReader
from id3.data.tables.dataset import TrainingTable, group_numbers
from id3.data.tables.weights import repeats_of
from id3.support.arrays import Array


def read_training_table(
    source: Source, choices: ColumnChoices, options: ReadOptions
) -> TrainingTable:
    """Read the training file `source` into memory. Return a TrainingTable record of its parsed
    attribute columns, class labels, row weights and notes for the user. Rows that have no class are
    skipped. `choices` has the user's options for the columns, and `options` those for parsing the
    file.
    """
    reader = TrainingReader([open_table(source, options)], choices, options)
    usage = reader.usage
    (table,) = reader.tables
    read_as_text = usage.roles.categorical | {usage.target, usage.group, *usage.orders}
    text_indices = [index for index, name in enumerate(table.names) if name in read_as_text]
    all_rows = Batch(table.read(text_indices))

    columns, weights = reader.labelled_rows(table, all_rows, is_last_batch=True)
    if weights is not None:
        weights = weights / reader.finish_weights()
    if reader.weights_are_counts:
        # Each column gets the type that it would have if the counted rows were written out.
        columns = reader.infer_types(_with_repeats(columns, repeats_of(weights)))
        columns = _with_repeats(columns, None)
    else:
        columns = reader.infer_types(columns)

    labels = columns.pop(usage.target)
    return TrainingTable(
        frame=Frame.of(list(columns), list(columns.values()), len(labels.codes)),
        labels=labels,
        target=usage.target,
        roles=usage.roles,
        notes=reader.notes,
        weight=weights,
        reasons=usage.left_out_reasons,
        groups=None if usage.group is None else group_numbers(columns[usage.group]),
        is_merged=reader.weights_are_counts,
    )


def _with_repeats(columns: Columns, repeats: Array | None) -> Columns:
    """Return a copy of the dict `columns` in which each column records that row i stands for
    `repeats[i]` identical rows. If `repeats` is None, each row stands for one. No rows are
    duplicated.
    """
    return {name: replace(column, repeats=repeats) for name, column in columns.items()}
