"""Writing a file so that it is either complete or untouched."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from id3.support.errors import InputError

PathLike = str | os.PathLike[str]
_DOCUMENT_ENDINGS = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".doc", ".docx", ".xls", ".xlsx")


@contextmanager
def atomic_write(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once the block has ended well."""
    check_writable(path)
    if (stream := _stream_named(Path(path))) is not None:
        if sys.stdout:
            sys.stdout.flush()  # what was printed earlier comes first
        with open(stream, "wb", closefd=not isinstance(stream, int)) as file:
            yield file
        return
    final = Path(path).resolve()
    draft = final.with_name(f".id3-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if final.exists():
                shutil.copymode(final, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _stream_named(path: Path) -> int | Path | None:
    """What to write into, if `path` must not be replaced: a descriptor, a device or a pipe.

    /dev/stdout may lead to a log that the shell opened for appending, which reopening would erase.
    """
    link = path
    while link.parent.resolve() != Path("/dev/fd").resolve():
        if not link.is_symlink():
            return path if path.exists() and not path.is_file() else None
        link = link.parent / link.readlink()
    return int(link.name) if link.name.isdecimal() else None


def write_bytes(path: PathLike, data: bytes) -> None:
    # A reader that has seen enough, such as head, is no reason to leave other files unwritten.
    with suppress(BrokenPipeError), atomic_write(path) as file:
        file.write(data)


def check_writable(path: PathLike) -> None:
    """Refuse a path that cannot, or should not, be written. A loop of links is an OSError."""
    try:
        mode = Path(path).stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        if not Path(path).resolve().parent.is_dir():
            raise InputError(
                f"Cannot write {path}: its folder does not exist. Create the folder."
            ) from None
        return
    if stat.S_ISDIR(mode):
        raise InputError(f"{path} is a folder. Name a file to write.")
    # Renaming a draft over it would succeed, and an administrator has access to any file.
    is_protected = not (mode & 0o222 and os.access(path, os.W_OK))
    if is_protected and _stream_named(Path(path)) is None:
        raise InputError(f"{path} is read-only. Choose another name, or make it writable.")


def refuse_document_ending(path: PathLike | None, suggestion: str, *others: str) -> None:
    """Text under such a name would not open."""
    ending = Path(path or "").suffix.lower()
    if ending in (*_DOCUMENT_ENDINGS, *others):
        raise InputError(f"This output cannot be a {ending} file. {suggestion}")


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuse, before any work, outputs that cannot be written or would overwrite an input."""
    taken = [Path("/dev/stdin" if path == "-" else path) for path in inputs]
    for output in map(Path, filter(None, outputs)):
        check_writable(output)
        for other in taken:
            if _is_one_file(output, other):
                raise InputError(
                    f"Writing {output} would overwrite a file that this command also reads or "
                    "writes. Choose another name."
                )
        taken.append(output)


def _is_one_file(output: Path, other: Path) -> bool:
    if output.exists():  # a terminal or /dev/null can be shared
        return output.is_file() and other.exists() and output.samefile(other)
    return os.path.realpath(output) == os.path.realpath(other)
