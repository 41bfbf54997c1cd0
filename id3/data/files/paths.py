"""Checking a path that the user gave for a file to read."""

import stat
from pathlib import Path

from id3.support.errors import InputError, closest_match, quote
from id3.support.safe_write import PathLike

# On difflib's scale, this still matches two swapped letters in a name of four letters.
_LEAST_SIMILARITY = 0.75


def existing_file(path: PathLike) -> Path:
    """Return `path` as a Path, or raise InputError if it does not exist or is a folder."""
    path = Path(path)
    try:
        # Unlike Path.exists, this raises OSError for a loop of links or a forbidden folder.
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path}: no such file. {_advice_for_missing_file(path)}") from None
    if stat.S_ISDIR(mode):
        raise InputError(f"{path} is a folder. Give the name of a file inside it.")
    return path


def _advice_for_missing_file(path: Path) -> str:
    """Return a sentence that suggests a similar file name in the same folder, or general advice."""
    others = [other for other in path.parent.glob("*") if other.name != path.name]
    # The stems are compared first, because a shared ending such as ".csv" makes any names similar.
    similar_stem = closest_match(path.stem, [other.stem for other in others], _LEAST_SIMILARITY)
    candidates = [other.name for other in others if other.stem == similar_stem]
    if similar_name := closest_match(path.name, candidates, cutoff=0):
        return f"Did you mean {quote(similar_name)}?"
    return "Check the spelling of the name, and which folder you are in."
