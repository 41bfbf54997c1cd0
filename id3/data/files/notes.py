"""Notes for the user that the file readers share with other modules."""

from id3.support.errors import ShareableNote, plural

EMPTY_ROWS_NOTE = "Skipped the rows whose cells are all empty."


class RoutineNote(ShareableNote):
    """A note that reports an ordinary default, such as using the last column as the class.

    Output that already shows the same fact may leave the note out.
    """


def describe_rows_without_class(n_rows: int) -> str:
    """Return a note that says that `n_rows` rows were skipped because their class is missing."""
    return ShareableNote(f"Skipped {plural(n_rows, 'row')} with no class.")
