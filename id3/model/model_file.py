"""The old home of these names."""

from id3.model.storage.files import (
    load_model,  # noqa: F401
    save_model,  # noqa: F401
)
from id3.model.storage.format import FORMAT  # noqa: F401
from id3.model.storage.reading import from_json  # noqa: F401
from id3.model.storage.writing import to_json  # noqa: F401
