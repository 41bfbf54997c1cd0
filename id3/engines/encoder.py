"""Choosing the integer codes of each attribute from its value counts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from id3.core.options import Options
from id3.data.columns import encoding
from id3.data.columns.encoded_column import EncodedColumn, EncodingSettings
from id3.data.columns.raw import RawColumn
from id3.data.roles import Roles
from id3.data.schema import Column, ColumnKind, LeftOutReason
from id3.engines.bin_edges import count_values_for_binning
from id3.engines.blocks import Coder, codes_by_bin, codes_by_value
from id3.engines.job import EngineJob
from id3.engines.parts import Chunk, Parts
from id3.engines.value_counts import ValueCounts
from id3.model.new_rows.values import encode_values
from id3.model.outline.distinctions import distinctions_in
from id3.support import limits, progress
from id3.support.arrays import Array
from id3.support.errors import InputError, Message, build_message, quote

# With this many bins and a code for missing values, each code still fits in one byte.
_SUGGESTED_MAX_BINS = 255


class AttributeEncoder:
    """Chooses the codes of each attribute, and the function with which workers encode its rows."""

    def __init__(self, job: EngineJob, weight_divisor: float) -> None:
        """Create an encoder that assigns integers to the values of each attribute, with no columns
        added yet. `job` holds the column names and options of the fit. All row weights will be
        divided by `weight_divisor`.
        """
        self._job = job
        self._weight_divisor = weight_divisor
        # Each column's description, with a code for each of its distinct values.
        self.encoded: dict[str, EncodedColumn] = {}
        # For each column that is used, the function that returns the codes of a chunk's rows.
        self.coders: dict[str, Coder] = {}
        # For each numeric column that still needs bins, a sorted sample of its values.
        self._samples_to_bin: dict[str, Array] = {}

    def add_column(self, name: str, column: RawColumn | None, counts: ValueCounts | None) -> None:
        """Choose the integer that stands for each value of the attribute `name`, and store the
        result in this encoder. `column` holds the attribute's distinct values, and `counts` says
        how often each occurs. Both are None for a column that was not read, which is recorded as
        ignored.

        A numeric column with too many values gets its codes later, from `find_bins`. Any other
        column with too many values raises InputError.
        """
        job = self._job
        if column is None or counts is None or name in job.roles.ignored:
            reason = job.left_out_reasons.get(name, LeftOutReason.ASKED)
            self.encoded[name] = encoding.ignored_column(name, reason)
            return
        # A sample only decides the column's type, so it must not be binned here.
        options = Options(missing=job.options.missing) if counts.is_sample else job.options
        encoded = self._encode_values(name, column, counts.weight, job.roles, options)
        self.encoded[name] = encoded
        if encoded.column.left_out:
            return
        if not counts.is_sample:
            self.coders[name] = partial(codes_by_value, counts.column.values, encoded.codes)
        elif encoded.column.kind is not ColumnKind.NUMERIC:
            advice = build_message("Leave it out with {ignore}.", ignore=name)
            raise too_many_values_error(name, counts, advice)
        elif job.n_bins is None:
            template = "Group the values into ranges with {max_bins}."
            advice = build_message(template, max_bins=_SUGGESTED_MAX_BINS)
            raise too_many_values_error(name, counts, advice)
        else:
            self._samples_to_bin[name] = encoded.scale()[0]

    def find_bins(self, chunks: Parts) -> Parts:
        """Find quantile bins for the numeric columns in which `add_column` found too many distinct
        values, and store the bins in this encoder. `chunks` is the stored table. Return that table
        with the cells of those columns parsed as floats.
        """
        n_bins = self._job.n_bins
        if not self._samples_to_bin or not n_bins:
            return chunks
        progress.report("Finding the bins")
        options = replace(self._job.options, max_bins=n_bins)
        columns = [self.encoded[name].column for name in self._samples_to_bin]
        chunks = chunks.map(partial(_parse_numeric_columns, columns))
        distinctions_of = distinctions_in(options.outline)
        required_edges = {
            column.name: distinctions_of(column.name).cut_points(column.notation)
            for column in columns
        }
        all_counts = count_values_for_binning(chunks, self._samples_to_bin, n_bins, required_edges)
        for name, counts in all_counts.items():
            from_sample = self.encoded[name]
            values = replace(counts.column, notation=from_sample.column.notation)
            roles = Roles(numeric=frozenset([name]))
            binned = self._encode_values(name, values, counts.weight, roles, options)
            self.encoded[name] = binned._replace(column=from_sample.column, notes=from_sample.notes)
            self.coders[name] = partial(codes_by_bin, binned.scale()[0])
        return chunks

    def _encode_values(
        self, name: str, column: RawColumn, weights: Array, roles: Roles, options: Options
    ) -> EncodedColumn:
        """Decide the type of the attribute `name`, and choose an integer to stand for each of its
        distinct values in `column`. Return both in an EncodedColumn record. `weights` gives each
        value's total row weight, and `roles` says which columns must be numeric, categorical or
        ignored.

        A value with no weight gets an arbitrary code, because its rows will be dropped.
        """
        is_used = weights > 0
        used_values = None if is_used.all() else is_used.nonzero()[0]
        is_only_attribute = len(self._job.names) - len(self._job.roles.ignored) == 1
        settings = EncodingSettings(
            options,
            distinctions_in(options.outline),
            weights[is_used] / self._weight_divisor,
            used_values,
            is_only_attribute,
        )
        encoded = encoding.encode_column(name, column, roles, settings)
        if used_values is None or encoded.column.left_out:
            return encoded
        position_among_used = is_used.cumsum() - 1
        return encoded._replace(codes=encoded.codes.take(position_among_used, mode="clip"))


def too_many_values_error(name: str, counts: ValueCounts, advice: Message) -> InputError:
    """Return the error that says the column `name` has too many different values for a table that
    is not held in memory. The message ends with `advice`.
    """
    estimate = len(counts.column.values) * 2**counts.n_halvings
    rounded = float(f"{estimate:.2g}")
    return InputError(
        f"Column {quote(name)} has about {rounded:,.0f} different values, but the limit is "
        f"{limits.ENGINE_DISTINCT_VALUES:,} for a table that is not held in memory. ",
        advice,
    )


def _parse_numeric_columns(columns: list[Column], chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Yield each chunk of rows with the cells of the given numeric `columns` parsed as floats."""
    for chunk in chunks:
        parsed = {}
        for column in columns:
            numbers, _, codes = encode_values(column, chunk.columns[column.name])
            parsed[column.name] = RawColumn(numbers + 0.0, codes)  # Adding 0.0 turns -0.0 into 0.0.
        yield chunk._replace(columns=chunk.columns | parsed)
