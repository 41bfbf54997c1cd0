"""The old home of these names."""

from id3.model.storage.format_1_pickle import (
    accept_format_1_pickles,  # noqa: F401
    convert_stored_model,  # noqa: F401
)
