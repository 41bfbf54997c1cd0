"""Write files safely: each one is either written completely or left untouched."""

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
    """Open a temporary binary file, which replaces `path` only if the `with` block succeeds.

    A device or a pipe cannot be replaced, so it is written to directly.
    """
    check_writable(path)
    if (stream := _stream_at(Path(path))) is not None:
        if sys.stdout:
            sys.stdout.flush()  # What was printed earlier must come first.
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


def _stream_at(path: Path) -> int | Path | None:
    """Return what to open if `path` is a stream and not an ordinary file. That is an integer file
    descriptor for a path such as /dev/stdout, or `path` itself for another device or a pipe. Return
    None for an ordinary file or one that does not exist.

    /dev/stdout may lead to a log that the shell opened for appending. Opening that log again by
    name would erase it, so its descriptor is returned.
    """
    link = path
    while link.parent.resolve() != Path("/dev/fd").resolve():
        if not link.is_symlink():
            return path if path.exists() and not path.is_file() else None
        link = link.parent / link.readlink()
    return int(link.name) if link.name.isdecimal() else None


def write_bytes(path: PathLike, data: bytes) -> None:
    """Write `data` to `path`, replacing any existing file only when the new one is complete."""
    # A program such as head closes its pipe early. The other files must still be written.
    with suppress(BrokenPipeError), atomic_write(path) as file:
        file.write(data)


def check_writable(path: PathLike) -> None:
    """Raise an InputError if `path` is a folder, is read-only, or is in a folder that does not
    exist.
    """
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
    # The mode is checked too, because an administrator has access even to a read-only file.
    is_protected = not (mode & 0o222 and os.access(path, os.W_OK))
    if is_protected and _stream_at(Path(path)) is None:
        raise InputError(f"{path} is read-only. Choose another name, or make it writable.")


def refuse_document_ending(path: PathLike | None, suggestion: str, *others: str) -> None:
    """Raise an InputError if `path` has the extension of a picture or an office document, such as
    .png or .docx. Further positional arguments are more extensions to refuse. The text `suggestion`
    is added to the error message.

    Plain text that was saved under such a name would not open.
    """
    ending = Path(path or "").suffix.lower()
    if ending in (*_DOCUMENT_ENDINGS, *others):
        raise InputError(f"This output cannot be a {ending} file. {suggestion}")


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Raise an InputError if an output file cannot be written, or is also an input or another
    output.

    Commands call this before they start any work.
    """
    taken = [Path("/dev/stdin" if path == "-" else path) for path in inputs]
    for output in map(Path, filter(None, outputs)):
        check_writable(output)
        for other in taken:
            if _would_overwrite(output, other):
                raise InputError(
                    f"Writing {output} would overwrite a file that this command also reads or "
                    "writes. Choose another name."
                )
        taken.append(output)


def _would_overwrite(output: Path, other: Path) -> bool:
    """Return whether writing to the path `output` would overwrite the file at the path `other`."""
    if output.exists():  # A terminal or /dev/null can be shared.
        return output.is_file() and other.exists() and output.samefile(other)
    return os.path.realpath(output) == os.path.realpath(other)
