"""Notes for the user that several of the file readers share."""

from id3.support.errors import ShareableNote


class RoutineNote(ShareableNote):
    """A note that reports an ordinary default, such as using the last column as the class.

    Output that already shows the same fact may leave the note out.
    """
