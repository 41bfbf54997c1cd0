"""The interface of an engine, and the engine that keeps a table in a temporary folder."""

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

# thread_map uses threads only for a large job. Work on a table on disk always counts as large.
_SIZE_OF_LARGE_JOB = 2**40


class Chunk(NamedTuple):
    """Consecutive rows of a table, before their values are encoded."""

    # The columns by name, including the class.
    columns: dict[str, RawColumn]
    # The weight of each row, or None if the table has no weights.
    weight: Array | None


class Parts(Protocol):
    """A collection of Python objects, such as chunks of a table, that is too large for memory.

    The objects are divided among workers. Each worker calls `work` once, with an iterator over its
    own objects.
    """

    def map(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> "Parts":
        """Transform this collection of stored objects, and return a new collection. The objects are
        divided among parallel workers. Each worker calls `work` with an iterator over its objects,
        and whatever `work` yields is stored in the new collection.
        """

    def collect(self, work: Callable[[Iterator[Any]], Result]) -> list[Result]:
        """Run `work` on this collection of stored objects, and return a list with one result for
        each parallel worker. Each worker calls `work` once, with an iterator over its share of the
        objects.
        """


@dataclass(frozen=True)
class PartsOnDisk:
    """Parts that are stored as pickle files in a folder. The workers are threads."""

    folder: str
    # One file for each object.
    paths: list[Path]

    def map(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> "PartsOnDisk":
        """Transform this collection of pickled objects, and return a new collection. The objects
        are divided among threads. Each thread calls `work` with an iterator over its objects, and
        pickles whatever `work` yields to new files in the same folder.
        """
        paths_by_thread = self.collect(lambda parts: _save_parts(work(parts), self.folder))
        return PartsOnDisk(self.folder, [path for paths in paths_by_thread for path in paths])

    def collect(self, work: Callable[[Iterator[Any]], Result]) -> list[Result]:
        """Divide the stored objects among threads, run `work` on an iterator over each thread's
        objects, and return one result for each thread.
        """
        n_threads = min(N_THREADS, len(self.paths))
        paths_by_thread = [self.paths[thread::n_threads] for thread in range(n_threads)]
        return thread_map(
            lambda paths: work(map(_load_part, paths)), paths_by_thread, _SIZE_OF_LARGE_JOB
        )


def _save_parts(parts: Iterable[Any], folder: str) -> list[Path]:
    """Pickle each of `parts` to a new file in `folder`, and return the paths of the files."""
    paths = []
    for part in parts:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            pickle.dump(part, file, pickle.HIGHEST_PROTOCOL)
        paths.append(Path(file.name))
    return paths


def _load_part(path: Path) -> Any:
    """Return the object that is pickled in the file at `path`."""
    with path.open("rb") as file:
        return pickle.load(file)


@contextmanager
def stored_on_disk(chunks: Iterable[Chunk]) -> Iterator[Parts]:
    """Return a context manager that pickles a table's `chunks` of rows to a private temporary
    folder. The `with` block gets a Parts object, which runs functions on the stored chunks. The
    folder is deleted when the block ends.
    """
    with tempfile.TemporaryDirectory(prefix="id3-") as folder:
        yield PartsOnDisk(folder, _save_parts(chunks, folder))
