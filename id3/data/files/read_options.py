"""The options that say how to read a table file."""

from dataclasses import dataclass

from id3.support.settings import YES_OR_NO, Settings, one_of, setting, text, whole_number

# No file has more lines than this above its table, so a larger number is a typing mistake.
_MAX_LINES_TO_SKIP = 10**9


@dataclass(frozen=True)
class ReadOptions(Settings):
    """The user's choices of how to read a table file. An option that is None is detected."""

    delimiter: str | None = setting(
        None,
        text("CHARACTER"),
        "The character that separates the columns, or the word tab or space. By default it is "
        "detected.",
    )
    encoding: str | None = setting(
        None,
        text("NAME"),
        "The text encoding of the file, such as utf-8 or cp1252. By default it is detected.",
    )
    decimal: str | None = setting(
        None,
        one_of(".", ","),
        "The decimal mark in numbers: a point as in 1.5, or a comma as in 1,5.",
    )
    dates: str | None = setting(
        None,
        one_of("dmy", "mdy"),
        "How to read a date such as 03/04/2024: day first (dmy) or month first (mdy).",
    )
    header: bool | None = setting(
        None,
        YES_OR_NO,
        "Whether the first row holds the column names. If it does, every other row is used as an "
        "example, even one that looks like units or totals.",
    )
    skip_lines: int = setting(
        0,
        whole_number(0, _MAX_LINES_TO_SKIP),
        "The number of lines to skip above the table, such as a title.",
    )
    sheet: str | None = setting(
        None,
        text("NAME"),
        "The name or number of the sheet to read from a workbook. By default it is the first.",
    )
    case: str | None = setting(
        None,
        one_of("fold", "keep"),
        "Whether values such as Yes and yes are the same value (fold) or different values (keep).",
    )
