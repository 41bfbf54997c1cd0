"""All that is asked of an engine: to keep a table's parts, and to run Python on them."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from id3.data.columns.raw import RawColumn
from id3.support.arrays import Array
from id3.support.threads import N_THREADS, thread_map

Result = TypeVar("Result")


class Chunk(NamedTuple):
    """Some rows, as they were read."""

    columns: dict[str, RawColumn]
    weight: Array | None


class Parts(Protocol):
    """Objects that are too many to hold at once. `work` gets a share of them, one at a time."""

    def map(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> "Parts":
        """Keep what `work` makes of each share."""

    def collect(self, work: Callable[[Iterator[Any]], Result]) -> list[Result]:
        """Bring back what `work` makes of each share."""


@dataclass(frozen=True)
class PartsOnDisk:
    folder: str
    paths: list[Path]

    def keep(self, parts: Iterable[Any]) -> "PartsOnDisk":
        paths = []
        for part in parts:
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
                pickle.dump(part, file, pickle.HIGHEST_PROTOCOL)
            paths.append(Path(file.name))
        return PartsOnDisk(self.folder, paths)

    def map(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> "PartsOnDisk":
        shares = self.collect(lambda parts: self.keep(work(parts)).paths)
        return PartsOnDisk(self.folder, [path for share in shares for path in share])

    def collect(self, work: Callable[[Iterator[Any]], Result]) -> list[Result]:
        shares = [self.paths[i::N_THREADS] for i in range(min(N_THREADS, len(self.paths)))]
        return thread_map(lambda paths: work(map(_load, paths)), shares, cells=2**40)


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


@contextmanager
def on_disk(chunks: Iterable[Chunk]) -> Iterator[Parts]:
    """The chunks in a private temporary folder, which goes when the block ends."""
    with tempfile.TemporaryDirectory(prefix="id3-") as folder:
        yield PartsOnDisk(folder, []).keep(chunks)
