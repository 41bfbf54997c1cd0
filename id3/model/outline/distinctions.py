"""Tell the encoder which values and thresholds an outline uses, so that it keeps them apart."""

from collections.abc import Sequence
from functools import lru_cache, partial

from id3.core.options import Options
from id3.data.cells.text import fold_case
from id3.data.cells.values import Notation
from id3.data.columns.encoded_column import Distinctions, DistinctionsOf
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.model.condition_text import Comparison, ParsedCondition
from id3.model.outline.parsing import parse_outline
from id3.model.outline.ranges import threshold_of

_NO_DISTINCTIONS = Distinctions()


def encode_table(table: TrainingTable, options: Options) -> Dataset:
    """Encode the cells of a training `table` as integers, and return the Dataset. Encoding may
    merge rare categories or bin numbers. It keeps the categories and thresholds that are used in
    `options.outline`, the top of the tree as the user wrote it.
    """
    return table.encode(options, distinctions_in(options.outline))


@lru_cache(maxsize=1)
def distinctions_in(outline: str | None) -> DistinctionsOf:
    """Return a function that takes a column's name and returns a record of the categories and
    thresholds that `outline` uses for that column. `outline` is the top of a tree, written by the
    user as text, or None.
    """
    if not outline:
        return lambda name: _NO_DISTINCTIONS
    conditions_by_name: dict[str, list[ParsedCondition]] = {}
    for line in parse_outline(outline).walk():
        conditions_by_name.setdefault(fold_case(line.condition.column), []).append(line.condition)
    by_name = {name: _distinctions_of(each) for name, each in conditions_by_name.items()}
    return lambda name: by_name.get(fold_case(name), _NO_DISTINCTIONS)


def _distinctions_of(conditions: Sequence[ParsedCondition]) -> Distinctions:
    """Return a Distinctions record of the categories and thresholds that appear in `conditions`,
    which are all on one column. Encoding uses it to avoid merging values that the conditions
    separate.
    """
    comparisons = [each for condition in conditions for each in condition.comparisons]
    texts = [value for condition in conditions for value in condition.values if value]
    texts += [comparison.limit for comparison in comparisons]  # These may be ordered categories.
    values = frozenset(map(fold_case, texts))
    return Distinctions(values, bool(comparisons), partial(_thresholds_of, comparisons))


def _thresholds_of(comparisons: Sequence[Comparison], notation: Notation) -> list[float]:
    """Return a list of the split thresholds, as floats, for `comparisons` such as ``<= 24``.
    `notation` is the column's number or date format. A comparison whose limit cannot be read as a
    number or date is skipped.
    """
    thresholds = [threshold_of(comparison, notation) for comparison in comparisons]
    return [threshold for threshold in thresholds if threshold is not None]
