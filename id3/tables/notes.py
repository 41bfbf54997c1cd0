"""What reading a table has to tell its user."""

from id3.support.errors import Cure, InputError, Message
from id3.support.values import Value


class SafeNote(Message):
    """A note that quotes no cell, so a report without rows may show it. Any other note may."""


class CellError(InputError):
    """An error about one value of a column, to which a file's reader adds the line."""

    def __init__(self, value: Value, *parts: str | Cure) -> None:
        super().__init__(*parts)
        self.value = value

    def __reduce__(self) -> tuple[object, ...]:
        return InputError, self.args  # as it comes back from a worker of a parallel search
