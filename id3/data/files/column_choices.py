"""The options that say what each column of a training file is used for."""

from collections.abc import Sequence
from dataclasses import dataclass

from id3.support.settings import Settings, setting, text

_COLUMN = text("COLUMN")


@dataclass(frozen=True)
class ColumnChoices(Settings):
    """The user's choices of how to use the columns, with the column names exactly as typed."""

    target: str | None = setting(
        None,
        _COLUMN,
        "The column that holds the class to predict. By default it is the last column.",
        "target",
        "t",
    )
    ignore: Sequence[str] = setting(
        (),
        _COLUMN,
        "Do not use this column. To leave out several columns, separate their names with commas.",
    )
    categorical: Sequence[str] = setting(
        (),
        _COLUMN,
        "Treat each value of this column as a category, even if the values are numbers or look "
        "like IDs.",
    )
    numeric: Sequence[str] = setting(
        (),
        _COLUMN,
        "Treat this column as numeric, and split it at thresholds. A value that is not a number "
        "counts as missing.",
    )
    order: Sequence[str] = setting(
        (),
        text("COLUMN=a,b,c"),
        "Give a column's values from lowest to highest, as in size=S,M,L. Repeat the option for "
        "more columns.",
    )
    weight: str | None = setting(
        None,
        _COLUMN,
        "The column that holds the weight of each row, such as a survey weight. Rows with larger "
        "weights matter more.",
    )
    group: str | None = setting(
        None,
        _COLUMN,
        "Keep rows with the same value, such as a customer ID, in the same cross-validation fold. "
        "The column is not used for splits.",
    )
    count: str | None = setting(
        None,
        _COLUMN,
        "The column that says how many identical rows each row stands for. If each class has its "
        "own column of counts, name them all, as in Yes,No.",
    )
