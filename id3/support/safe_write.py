"""Writing a file so that it is either complete or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from id3.reading.source import PathLike
from id3.support.errors import InputError

_DOCUMENT_ENDINGS = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".doc", ".docx", ".xls", ".xlsx")


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once the block has ended well."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # /dev/stdout or a named pipe
        with Path(path).open("wb") as device:
            yield device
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


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def check_writable(path: PathLike) -> None:
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not Path(path).absolute().parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist. Create the folder.")


def refuse_document_ending(path: PathLike | None, cure: str, *others: str) -> None:
    """Text under such a name would not open."""
    ending = Path(path or "").suffix.lower()
    if ending in (*_DOCUMENT_ENDINGS, *others):
        raise InputError(f"This output cannot be a {ending} file. {cure}")


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuse, before any work, outputs that cannot be written or would overwrite an input."""
    taken = [Path("/dev/stdin" if path == "-" else path) for path in inputs]
    for output in map(Path, filter(None, outputs)):
        check_writable(output)
        for other in taken:
            same_file = output.is_file() and other.exists() and output.samefile(other)
            if same_file or output.resolve() == other.resolve():
                raise InputError(
                    f"Writing {output} would overwrite a file that this command also reads or "
                    "writes. Choose another name."
                )
        taken.append(output)
