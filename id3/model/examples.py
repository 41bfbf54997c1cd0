"""The old home of these names."""

from id3.model.new_rows.labelled import read_labelled_batches  # noqa: F401
from id3.model.new_rows.tables import (
    Examples,  # noqa: F401
    open_examples,  # noqa: F401
)
from id3.model.new_rows.typed import (
    typed_example,  # noqa: F401
    typed_example_frame,  # noqa: F401
)
