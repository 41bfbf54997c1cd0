"""Reading a table to learn from: the class column, the attributes, and notes for the user."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from id3.options import Roles
from id3.reading import odd_rows
from id3.reading.column_types import Speller
from id3.reading.names import find_name, find_names
from id3.reading.opening import open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.table import TableFile
from id3.support.arrays import Array
from id3.support.errors import InputError, plural, quote
from id3.support.settings import Settings, setting, text
from id3.tables.dataset import TrainingTable
from id3.tables.raw import Frame, RawColumn

_COLUMN = text("COLUMN")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class ColumnChoices(Settings):
    """Columns as the user typed them."""

    target: str | None = setting(
        None, _COLUMN, "The class column.  [default: the last]", "target", "t"
    )
    ignore: Sequence[str] = setting(
        (), _COLUMN, "Leave out a column. Repeat it, or join names by commas."
    )
    categorical: Sequence[str] = setting((), _COLUMN, "Keep a column, each value as a category.")
    numeric: Sequence[str] = setting(
        (), _COLUMN, "Keep a column, split at thresholds; words are missing."
    )

    def resolve(self, table: TableFile) -> tuple[str, Roles]:
        names = table.names
        roles = Roles(
            frozenset(find_names(self.categorical, names, "--categorical")),
            frozenset(find_names(self.numeric, names, "--numeric")),
            frozenset(find_names(self.ignore, names, "--ignore")),
        )
        target = names[-1] if self.target is None else find_name(self.target, names, "--target")
        for name in roles.categorical & roles.numeric:
            raise InputError(f"{quote(name)} cannot be both --categorical and --numeric.")
        if target in roles.ignored | roles.numeric:
            raise InputError(
                f"{quote(target)} is the class column, so it cannot be ignored or numeric. "
                "Name another class column with --target."
            )
        unasked = names[0] not in roles.categorical | roles.numeric | roles.ignored | {target}
        if table.has_row_labels and unasked and len(names) > len(roles.ignored) + 2:
            roles = replace(roles, ignored=roles.ignored | {names[0]})
            table.notes.append(
                "Left out the unnamed first column, as row labels. To keep it, name it, or use "
                f"--categorical {names[0]}."
            )
        if roles.ignored | {target} >= set(names):
            raise InputError("No column is left to learn from. Keep one besides the class.")
        return target, roles


def read_training_table(
    source: Source, choices: ColumnChoices, options: ReadOptions
) -> TrainingTable:
    table = open_table(source, options)
    refuse_one_column(table)
    target, roles = choices.resolve(table)
    as_text = [i for i, name in enumerate(table.names) if name in roles.categorical | {target}]
    columns = dict(zip(table.names, table.read(as_text)))
    if options.header is None and table.has_header_row:
        odd_rows.refuse_data_as_header(table, list(columns.values()), choices.target and target)

    rows, skipped = labelled_rows(columns[target], target)
    notes = table.notes + skipped
    if rows is not None:
        columns = {name: column.take(rows).compact() for name, column in columns.items()}

    def locate(row: int) -> str:
        return f"{table.name}, {table.locate(row if rows is None else rows[row])}"

    doubt_rows = not options.header and table.has_header_row
    if doubt_rows and (odd := odd_rows.find_odd_row(table.names, list(columns.values()))):
        raise InputError(f"{locate(odd[0])}: {odd[1]}")
    speller = Speller(
        table.delimiter, options, lambda _, column, value: locate(column.first_row_of(value))
    )
    columns = spell_columns(columns, target, roles, speller)
    labels = columns.pop(target)
    frame = Frame.of(list(columns), list(columns.values()), len(labels.codes))
    return TrainingTable(
        frame, labels, target, roles, notes + speller.notes, rows, speller.notations
    )


def spell_columns(
    columns: dict[str, RawColumn], target: str, roles: Roles, speller: Speller
) -> dict[str, RawColumn]:
    """Each column with its numbers as numbers and its spellings checked. Rows do not move."""
    as_typed = roles.ignored | roles.categorical | {target}
    candidates = {name: column for name, column in columns.items() if name not in as_typed}
    numbers = speller.read_numbers(candidates, roles.numeric)
    spelt = {}
    for name, column in columns.items():
        if name in numbers:
            column = speller.blank_out_words(name, numbers[name])
        elif name not in roles.ignored and isinstance(column.values, list):
            if name in candidates:
                speller.refuse_spoilt_measurements(name, column)
            column = speller.settle_case(name, column, name == target)
        spelt[name] = column
    labels = spelt[target].values
    if all(isinstance(label, str) and _WHOLE.fullmatch(label) for label in labels):
        # They print as they were typed, but sort as numbers and match a frame's integers.
        spelt[target] = replace(spelt[target], values=np.array(labels, np.int64).tolist())
    return spelt


def labelled_rows(labels: RawColumn, target: str) -> tuple[Array | None, list[str]]:
    """The rows that have a class, or None if all do; and the note about the others."""
    unlabelled = labels.blanks()
    if not unlabelled.any():
        return None, []
    if unlabelled.all():
        raise InputError(f"The class column {quote(target)} is empty. Name another with --target.")
    return (~unlabelled).nonzero()[0], [describe_skipped(int(unlabelled.sum()))]


def describe_skipped(rows: int) -> str:
    return f"Skipped {plural(rows, 'row')} with no class."


def refuse_one_column(table: TableFile) -> None:
    if len(table.names) > 1:
        return
    cure = "Name what separates the cells, as in --delimiter ';' or --delimiter space."
    first = next(table.batches(), None)
    if first is None:
        raise table.no_rows()
    words = {len(str(cell).split()) for cell in first.columns[0].values}
    if len(words) == 1 and min(words) > 1 and min(words) != len(table.names[0].split()):
        cure += " Also, line 1 seems to be a title above the header: skip it with --skip-lines 1."
    raise InputError(
        f"{table.name} comes out as one column, {quote(table.names[0])}, but a table needs an "
        f"attribute and a class. {cure}"
    )
