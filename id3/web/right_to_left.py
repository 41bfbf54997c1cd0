"""Lists the names in a table that contain Arabic, Hebrew or Persian letters.

A browser can reorder the words of such a name, or swap the name with a number beside it. The
page's script prevents that by wrapping each listed name in one <bdi> element.
"""

import unicodedata

from id3.data.cells.values import Value
from id3.data.tables.dataset import Dataset
from id3.model.model import Model
from id3.support.display import show
from id3.web.findings import count_rows_by_key

_RIGHT_TO_LEFT_CLASSES = ("R", "AL")  # These are Unicode's bidirectional classes for the letters.
_MAX_NAMES = 2000  # The script searches for all the names at once, so the list must stay short.


def right_to_left_names(model: Model, dataset: Dataset, min_rows: int) -> list[str]:
    """Return a list of the column names, classes and categories that contain right-to-left letters,
    as in Arabic. For privacy, a category is included only if `model` lists it for a tested column,
    or if at least `min_rows` rows of the dataset have it.
    """
    schema = model.schema
    names: list[Value] = [schema.target, *schema.classes, *schema.names]
    for index in model.tree.tested_columns:
        names.extend(schema.columns[index].values)
    for attribute, codes in enumerate(dataset.codes):
        values = dataset.schema.column_of(attribute).values
        if any(map(_has_right_to_left_letter, values)):
            value_rows = count_rows_by_key(dataset, codes, len(values))
            names.extend(value for value, rows in zip(values, value_rows) if rows >= min_rows)
    distinct_names = dict.fromkeys(show(name) for name in names if _has_right_to_left_letter(name))
    return list(distinct_names)[:_MAX_NAMES]


def _has_right_to_left_letter(value: Value) -> bool:
    """Return whether a value is text that contains a letter written from right to left."""
    if not isinstance(value, str) or value.isascii():
        return False
    return any(unicodedata.bidirectional(letter) in _RIGHT_TO_LEFT_CLASSES for letter in value)
