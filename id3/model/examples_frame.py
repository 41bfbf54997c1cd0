"""The old home of this name."""

from id3.model.new_rows.to_pandas import read_examples  # noqa: F401
