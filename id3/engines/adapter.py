"""What narwhals cannot do, and each engine must do in its own way."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Self

import narwhals as nw

from id3.support.errors import InputError

Lazy = nw.LazyFrame[Any]


class StoredTable:
    def __init__(self, frame: Lazy) -> None:
        self.frame = frame


class Adapter(ABC):
    """Use it in a `with` block, which frees all that was stored and words the engine's errors."""

    name: str
    errors: tuple[type[BaseException], ...]
    names: list[str]  # the user's; in `frame` the columns are c0, c1, ..., which need no quoting
    frame: Lazy

    def __init__(self) -> None:
        self._releases: list[Callable[[], object]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        while self._releases:
            self._releases.pop()()
        cause = error
        while cause and not isinstance(cause, self.errors):  # narwhals wraps some errors
            cause = cause.__cause__
        if cause:
            raise InputError(
                f"{self.name} could not run a query: {self.describe(cause)}"
            ) from error

    def store(self, frame: Lazy) -> StoredTable:
        computed, release = self.compute(frame)
        stored = StoredTable(computed)
        self._releases.append(weakref.finalize(stored, release))
        return stored

    def describe(self, error: BaseException) -> str:
        return str(error).strip().split("\n")[0]

    @abstractmethod
    def compute(self, frame: Lazy) -> tuple[Lazy, Callable[[], object]]:
        """The frame's rows with no query behind them, and the way to free them."""

    @abstractmethod
    def lookup_table(self, columns: Mapping[str, Any]) -> Lazy: ...

    @abstractmethod
    def fetch(self, frame: Lazy) -> Any: ...

    @abstractmethod
    def estimate_distinct(self, frame: Lazy) -> list[int]:
        """Roughly how many values each column has, in one scan and little memory."""

    @abstractmethod
    def goes_up_by_one(self, column: str) -> bool:
        """Whether a column of different whole numbers does so in the table's own order."""
