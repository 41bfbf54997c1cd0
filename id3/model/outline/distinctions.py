"""Tell the encoder which values and thresholds an outline uses, so that it keeps them apart."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial

from id3.core.options import Options
from id3.data.cells.spelling import fold_case
from id3.data.columns.encoding import Distinctions, DistinctionsOf
from id3.data.schema import Notation
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.model.outline.parsing import OutlineLine, parse_outline, read_threshold

_NONE = Distinctions()


def encode_table(table: TrainingTable, options: Options) -> Dataset:
    """Return the table as integer codes, with every distinction that the options' outline needs."""
    return table.encode(options, distinctions_in(options.outline))


@lru_cache(maxsize=1)
def distinctions_in(outline: str | None) -> DistinctionsOf:
    """Return a function that gives, for a column's name, what the outline tests about it."""
    lines_by_column: dict[str, list[OutlineLine]] = {}
    for line in parse_outline(outline).walk() if outline else ():
        if line.sign:
            lines_by_column.setdefault(fold_case(line.column), []).append(line)
    by_column = {name: _distinctions(lines) for name, lines in lines_by_column.items()}
    return lambda name: by_column.get(fold_case(name), _NONE) if by_column else _NONE


def _distinctions(lines: Sequence[OutlineLine]) -> Distinctions:
    """Return what these lines, which are all about one column, test about it."""
    values = frozenset(fold_case(value) for line in lines for value in line.values if value)
    is_compared = any(line.compares for line in lines)
    return Distinctions(values, is_compared, partial(_cut_points, lines))


def _cut_points(lines: Sequence[OutlineLine], notation: Notation) -> list[float]:
    """Return the greatest number on the lower side of each threshold in these lines."""
    cut_points = []
    for line in lines:
        if line.compares and (number := read_threshold(line, notation)) is not None:
            is_excluded = line.sign in ("<", ">=")
            cut_points.append(math.nextafter(number, -math.inf) if is_excluded else number)
    return cut_points
