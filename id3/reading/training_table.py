"""Reading a table to learn from: the class column, the attributes, and notes for the user."""

import csv
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from id3.options import Roles
from id3.reading import odd_rows
from id3.reading.column_types import Speller, located
from id3.reading.names import end_of_name, find_name, find_names
from id3.reading.opening import open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.table import TableFile
from id3.schema import Notation
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError, plural, quote
from id3.support.settings import Settings, one_of, setting, text
from id3.support.spelling import Matcher, folded, tidy_text
from id3.support.values import Value, is_missing_mark, is_number
from id3.tables import conventions
from id3.tables.classes import UNKNOWN_CLASS
from id3.tables.dataset import TrainingTable
from id3.tables.notes import CellError, SafeNote
from id3.tables.raw import Frame, RawColumn

_CLASS_NAMES = ("class", "label", "target")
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
    order: Sequence[str] = setting(
        (), text("COLUMN=a,b,c"), "The order of a column's values. Repeat it for more columns."
    )
    dates: str | None = setting(
        None, one_of("dmy", "mdy"), "Whether 03/04/2024 has the day or the month first."
    )
    weight: str | None = setting(None, _COLUMN, "The column of how many rows each row stands for.")

    def weight_column(self, names: Sequence[str]) -> str | None:
        return None if self.weight is None else find_name(self.weight, names, Cure("weight"))

    def orders(self, names: Sequence[str]) -> dict[str, list[str]]:
        """The values of each column that was given an order."""
        orders, matcher = {}, Matcher(names)
        for typed in self.order:
            end = end_of_name(typed, matcher)
            name = find_name(typed[:end], names, Cure("order"), matcher)
            cells = next(csv.reader([typed[end + 1 :]], skipinitialspace=True), [])
            orders[name] = values = list(map(tidy_text, cells))
            if len(set(values) - {""}) < max(len(values), 2):
                raise InputError(
                    Cure("order"),
                    " takes a column and two values or more, each once, as in size=S,M,L; not "
                    f"{quote(typed)}.",
                )
        return orders

    def resolve(self, table: TableFile) -> tuple[str, Roles]:
        """The class column, and the roles of the others. Notes go to the table's."""
        names, weight = table.names, self.weight_column(table.names)
        roles = Roles(
            frozenset(find_names(self.categorical, names, Cure("categorical"))),
            frozenset(find_names(self.numeric, names, Cure("numeric"))),
            frozenset(find_names(self.ignore, names, Cure("ignore"))),
        )
        ordered = set(self.orders(names))
        for name in sorted((roles.categorical | ordered) & roles.numeric):
            other = Cure("order" if name in ordered else "categorical")
            raise InputError(
                f"{quote(name)} cannot take both ", other, " and ", Cure("numeric"), "."
            )
        named = roles.categorical | roles.numeric | roles.ignored | ordered
        if self.target is None:
            target = _assumed_class(table, weight, named)
        else:
            target = find_name(self.target, names, Cure("target"))
        if target in roles.ignored | roles.numeric | {weight}:
            raise InputError(
                f"{quote(target)} is the class column, so it cannot be ignored, numeric or a "
                "weight. Name another class column with ",
                Cure("target"),
                ".",
            )
        others = set(names) - roles.ignored - {target, weight}
        if table.has_row_labels and names[0] in others - named and len(others) > 1:
            roles = replace(roles, ignored=roles.ignored | {names[0]})
            left_out = (
                "Left out the unnamed first column, as row labels. To keep it, name it, or use "
            )
            table.notes.append(SafeNote(left_out, Cure("categorical", names[0]), "."))
        if not others:
            raise InputError("No column is left to learn from. Keep one besides the class.")
        return target, roles


def _assumed_class(table: TableFile, weight: str | None, named: Collection[str]) -> str:
    *others, last = [name for name in table.names if name != weight]
    if table.declares_class or folded(last) in _CLASS_NAMES:
        return last
    for name in others:
        if folded(name) in _CLASS_NAMES and name not in named:
            raise InputError(
                f"The class is usually the last column, here {quote(last)}, but {table.name} also "
                f"has a column called {quote(name)}. Choose with ",
                Cure("target", name),
                " or ",
                Cure("target", last),
                ".",
            )
    took = f"Took the last column, {quote(last)}, as the class. To learn another, use "
    table.notes.append(SafeNote(took, Cure("target"), "."))
    return last


@dataclass
class Labelled:
    """Sifts a file's rows, all at once or a batch at a time, for those that have a class."""

    choices: ColumnChoices
    options: ReadOptions
    target: str
    roles: Roles
    skipped: int = 0

    @property
    def notes(self) -> list[str]:
        return [describe_skipped(self.skipped)] if self.skipped else []

    def rows_of(
        self, table: TableFile, cells: list[RawColumn], rows_before: int = 0, is_end: bool = True
    ) -> tuple[dict[str, RawColumn], Array | None, Callable[[int], int]]:
        """Their columns, their weights, and each one's place in the table."""
        columns, target = dict(zip(table.names, cells)), self.target
        if self.options.header is None and table.has_header_row and not rows_before:
            odd_rows.refuse_data_as_header(table, cells, self.choices.target and target)
        if target in self.roles.categorical:
            columns[target] = replace(columns[target], declared_categorical=True)
        else:
            columns[target] = without_unknown(columns[target])
        rows = (~columns[target].blanks()).nonzero()[0]
        if unlabelled := len(columns[target].codes) - len(rows):
            self.skipped += unlabelled
            columns = {name: column.take(rows).compact() for name, column in columns.items()}
        rows += rows_before

        doubt_rows = len(rows) and not self.options.header and table.has_header_row
        kept = list(columns.values())
        doubt_first = not rows_before and self.options.header is None
        if doubt_rows and (odd := odd_rows.find_odd_row(table.names, kept, doubt_first, is_end)):
            raise InputError(f"{table.name}, {table.locate(rows[odd[0]])}: ", odd[1])
        name = self.choices.weight_column(table.names)
        weight = (
            None
            if name is None
            else read_weights(name, columns.pop(name), table, self.options, rows)
        )
        return columns, weight, rows.item


def read_training_table(
    source: Source, choices: ColumnChoices, options: ReadOptions
) -> TrainingTable:
    """A file's attributes, classes and weights. Rows with no class are skipped."""
    table = open_table(source, options)
    refuse_one_column(table)
    target, roles = choices.resolve(table)
    orders = choices.orders(table.names)
    as_text = roles.categorical | {target, *orders}
    labelled = Labelled(choices, options, target, roles)
    columns, weight, place = labelled.rows_of(
        table, table.read([i for i, name in enumerate(table.names) if name in as_text])
    )
    if not len(columns[target].codes):
        raise InputError(
            f"The class column {quote(target)} is empty. Name another with ", Cure("target"), "."
        )
    if choices.target is None and labelled.skipped > 4 * len(columns[target].codes):
        raise InputError(
            f"The last column, {quote(target)}, is mostly blank. Name the class column with ",
            Cure("target"),
            ".",
        )
    if weight is not None and not weight.any():
        name = quote(choices.weight_column(table.names))
        raise InputError(f"Every weight in {name} is zero, so there is nothing to learn.")

    def locate(name: str, column: RawColumn, row: int) -> str:
        return f"{table.name}, {table.locate(place(row))}"

    speller = Speller(table.delimiter, options, locate, choices.dates, orders)
    columns = spell_columns(columns, target, roles, speller)
    labels = columns.pop(target)
    frame = Frame.of(list(columns), list(columns.values()), len(labels.codes))
    is_asked = table.names[0] in find_names(choices.ignore, table.names, Cure("ignore"))
    return TrainingTable(
        frame,
        labels,
        target,
        roles,
        table.notes + labelled.notes + speller.notes,
        weight=weight,
        from_file=True,
        row_labels=None if is_asked else table.names[0],
    )


def spell_columns(
    columns: dict[str, RawColumn], target: str, roles: Roles, speller: Speller
) -> dict[str, RawColumn]:
    """A file's columns, or their distinct values and counts, as encode_column takes them."""
    spelt = speller.spell(columns, target, roles)
    labels = spelt[target].values
    if all(isinstance(label, str) and _WHOLE.fullmatch(label) for label in labels):
        # They print as they were typed, but sort as numbers and match a frame's integers.
        spelt[target] = replace(spelt[target], values=np.array(labels, np.int64).tolist())
    return spelt


def read_weights(
    name: str, column: RawColumn, table: TableFile, options: ReadOptions, rows: Array | None
) -> Array:
    """Each row's weight. `rows` gives their places in the table, if they are not all of it."""
    column = column.compact().listed()
    readings = conventions.read_as(Notation(), conventions.filled_texts(column.values))
    with located(column, lambda i: f"{table.name}, {table.locate(i if rows is None else rows[i])}"):
        hints = conventions.Hints(options.decimal, None, table.delimiter)
        number_of = readings.numbers[conventions.settle(name, readings, hints) or "."]
        weights = [number_of.get(v) if isinstance(v, str) else v for v in column.values]
        for value, weight in zip(column.values, weights):
            if weight is None or not 0 <= weight < np.inf:
                fault = "is missing" if value is None else f"is {quote(value)}"
                fault += ", which is negative" if weight and weight < 0 else ""
                cure = "Each weight must be a number, 0 or more."
                raise CellError(value, f"the weight in column {quote(name)} {fault}. {cure}")
    return np.array(weights, float).take(column.codes)


def without_unknown(labels: RawColumn, classes: Collection[Value] = ()) -> RawColumn:
    """A class of ? is missing, and so is NA among numbers, unless it is a known class."""
    if isinstance(labels.values, np.ndarray):
        return labels
    others = [each for each in (*labels.values, *classes) if not is_missing_mark(each)]
    are_numbers = bool(others) and all(map(is_number, others))

    def is_unknown(label: Value) -> bool:
        is_mark = is_missing_mark(label) if are_numbers else label == UNKNOWN_CLASS
        return is_mark and label not in classes

    return labels.rewritten([None if is_unknown(value) else value for value in labels.values])


def describe_skipped(rows: int) -> str:
    return SafeNote(f"Skipped {plural(rows, 'row')} with no class.")


def refuse_one_column(table: TableFile) -> None:
    if len(table.names) > 1:
        return
    first = next(table.batches(), None)
    if first is None:
        raise table.no_rows()
    one = f"{table.name} comes out as one column, {quote(table.names[0])}, but a table needs an "
    parts: list[str | Cure] = [one, "attribute and a class."]
    if table.has_header_row:  # delimited text, as a workbook of one column is refused sooner
        parts += [" Name what separates the cells, as in ", Cure("delimiter", ";"), " or "]
        parts += [Cure("delimiter", "space"), "."]
        words = {len(str(cell).split()) for cell in first.columns[0].values}
        if len(words) == 1 and min(words) > 1 and min(words) != len(table.names[0].split()):
            parts += [" Also, line 1 seems to be a title above the header: skip it with "]
            parts += [Cure("skip_lines", 1), "."]
    raise InputError(*parts)
