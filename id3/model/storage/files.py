"""Save a model to a file, and load it again."""

from id3.data.files.paths import existing_file
from id3.model.model import Model
from id3.model.storage.reading import from_json
from id3.model.storage.writing import to_json
from id3.support import limits, progress
from id3.support.errors import InputError, build_message
from id3.support.safe_write import PathLike, write_bytes

_SIZE_LIMIT = f"the limit of {limits.MODEL_BYTES // 2**20} MB"


def save_model(model: Model, path: PathLike) -> None:
    """Write a model to a JSON file, or raise an InputError if the file would be too large."""
    data = to_json(model)
    if len(data) > limits.MODEL_BYTES:
        message = (
            "The model file would exceed {}. Fit a smaller tree with {accurate} or {max_depth}."
        )
        raise InputError(build_message(message, _SIZE_LIMIT, accurate=True))
    write_bytes(path, data)


def load_model(path: PathLike) -> Model:
    """Read a model from a JSON file, or raise an InputError if it is not a valid model file."""
    progress.report(f"Loading {path}")
    file = existing_file(path)
    if file.stat().st_size > limits.MODEL_BYTES:
        raise InputError(f"{path} is larger than {_SIZE_LIMIT} for a model file.")
    with file.open("rb") as stream:
        # A pipe does not report its size, so the limit is applied while it is read.
        data = stream.read() if file.is_file() else stream.read(limits.MODEL_BYTES)
    return from_json(data, str(path))
