"""Read one example that was typed as COLUMN=VALUE arguments."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from id3.data.cells.text import TextMatcher, tidy_text
from id3.data.cells.values import Value
from id3.data.columns.raw import Frame, RawColumn
from id3.data.files.name_matching import end_of_name, find_name
from id3.data.files.read_options import ReadOptions
from id3.data.files.table import Batch, TableFile
from id3.data.schema import ColumnKind, Schema
from id3.model.model import Model
from id3.model.new_rows.tables import Examples
from id3.model.predictor import predict
from id3.support.errors import InputError, quote

_NAME_AFTER_A_SEPARATOR = re.compile(r"[,;]([^,;=]+)=")


def typed_example(assignments: Sequence[str], schema: Schema) -> TableFile:
    """Parse `assignments` such as ["Outlook=Sunny", "Wind=Weak"], and return them as a table with
    one row. The names must match the training columns in `schema`.
    """
    known_names = [*schema.names, schema.target]
    matcher = TextMatcher(known_names)
    text_columns = {column.name for column in schema.columns if column.kind is ColumnKind.TEXT}
    cells: dict[str, Value] = {}
    for text in assignments:
        # Textbooks have categories such as "<=30", and write age<=30 to mean age=<=30.
        end = end_of_name(text, matcher, "<=>")
        if text[end : end + 1] in ("<", ">") and matcher.find(text[:end]) in text_columns:
            text = f"{text[:end]}={text[end:]}"
        if "=" not in text:
            raise InputError(f"Expected COLUMN=VALUE, not {quote(text)}.")

        end = end_of_name(text, matcher)
        name = find_name(text[:end], known_names, text)
        value = text[end + 1 :]
        if any(map(matcher.find, _NAME_AFTER_A_SEPARATOR.findall(value))):
            raise InputError(f"Separate the pairs of {quote(text)} with spaces.")
        _refuse_separator_after_pair(name, value, schema)
        if name in cells:
            raise InputError(f"{quote(name)} is given twice. Give each column one value.")
        cells[name] = tidy_text(value) or None
    return _table_with_one_row(cells)


def _refuse_separator_after_pair(name: str, value: str, schema: Schema) -> None:
    """Raise an InputError if the `value` that the user typed for the column `name` ends in a comma
    or a semicolon, as in "Outlook=Sunny, Wind=Weak". A value is accepted if `schema` lists it, with
    that ending, as a category of the column.
    """
    value = tidy_text(value)
    if not value.endswith((",", ";")):
        return
    categories = [
        category
        for column in schema.columns
        if column.name == name
        for category in column.values
        if isinstance(category, str) and category.endswith(value[-1])
    ]
    if TextMatcher(categories).find(value) is None:
        separator = "comma" if value.endswith(",") else "semicolon"
        raise InputError(
            f"Remove the {separator} at the end of {quote(f'{name}={value}')}. Separate the pairs "
            "with spaces only."
        )


def typed_example_frame(table: TableFile, model: Model, options: ReadOptions) -> Frame:
    """Convert `table`, the single row that the user typed as COLUMN=VALUE arguments, to a Frame (an
    in-memory table) that `model` can classify.

    The user may omit any column that the example's own path through the tree does not test.
    Omitting a column that is tested raises an InputError.
    """
    tree = model.tree
    typed = {name: column.cell(0) for name, column in zip(table.names, table.read())}
    all_missing = {model.schema.columns[index].name: None for index in tree.tested_columns}
    complete = replace(_table_with_one_row({**all_missing, **typed}), notes=table.notes)
    ((_, frame),) = Examples(complete, model.schema, tree.tested_columns, options)

    final_node = int(predict(model, frame).node[0])
    for node in tree.path(final_node):
        if tree.children(node) and (name := model.column_at(node).name) not in typed:
            raise InputError(
                f"The tree needs the example's {quote(name)}. Add {shlex.quote(f'{name}=VALUE')}, "
                f"or just {shlex.quote(f'{name}=')} if the value is missing."
            )
    return frame


def _table_with_one_row(cells: dict[str, Value]) -> TableFile:
    """Return an in-memory table with one row, from `cells`, a dict from column name to value."""
    batch = Batch([RawColumn.of([value]) for value in cells.values()])
    return TableFile("the example", list(cells), lambda: iter([batch]), lambda _: "the example")
