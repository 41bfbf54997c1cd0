"""EngineJob, which describes a fit of a table that is not held in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from id3.core.options import Options
from id3.data.columns.raw import Columns, LabelledRows
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason, Schema
from id3.support.errors import InputError, build_message

# The tree search bins a numeric column with too many values even without max_bins. So many bins
# are meant to be too fine to affect the tree much. Chosen by judgement.
_DEFAULT_BINS_IN_SEARCH = 1024


@dataclass(frozen=True)
class EngineJob:
    """The columns and the options for fitting a table that stays in an engine."""

    # The names of the attribute columns, in order.
    names: list[str]
    # The name of the class column.
    target: str
    # The columns that must be categorical, numeric or ignored.
    roles: Roles
    options: Options
    # For a table from files, the file reader's function that gives each column its type.
    typed: Callable[[Columns], Columns] | None = None
    # Takes the schema, and returns the validation rows for pruning, if there are any.
    validation: Callable[[Schema], LabelledRows | None] = lambda schema: None
    # The factor by which the default sizes of blocks and passes are multiplied.
    memory_fraction: float = 1.0
    # Why a column is ignored, if the reason is not simply that the user asked.
    left_out_reasons: Mapping[str, LeftOutReason] = field(default_factory=dict)
    # True if the chunks have row weights.
    is_weighted: bool = False
    # True if the user said that each row stands for several identical rows.
    weights_are_counts: bool = False

    def __post_init__(self) -> None:
        """Raise InputError if the split option is "auto", which needs all rows in memory."""
        if self.options.split == "auto":
            template = (
                "{split} needs all the rows in memory, because it uses cross-validation. Choose "
                "multiway or binary splits, or use {accurate}."
            )
            raise InputError(build_message(template, split="auto", accurate=True))

    @property
    def n_bins(self) -> int | None:
        """The number of bins for a numeric column that has too many different values to keep them
        all, or None if the options do not allow binning.
        """
        if self.options.max_bins:
            return self.options.max_bins
        return _DEFAULT_BINS_IN_SEARCH if self.options.searches else None
