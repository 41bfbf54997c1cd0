"""Fitting a table that stays in its engine: survey the columns, encode them there, and grow."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from id3.core.counting.nodes import Nodes
from id3.core.options import Options
from id3.core.tree import ClassCounts
from id3.data.cells.values import Value
from id3.data.classes import has_weight
from id3.data.columns import encoding
from id3.data.columns.encoding import EncodedColumn, EncodingSettings
from id3.data.columns.raw import Columns, LabelledRows, RawColumn
from id3.data.roles import Roles
from id3.data.schema import Column, ColumnKind, LeftOutReason, Schema
from id3.data.tables.dataset import NO_WEIGHT, build_schema
from id3.data.tables.weights import Weights
from id3.engines.parts import Chunk, Parts
from id3.engines.rows import CodedRows, EngineRows
from id3.engines.survey import ValueCounts, summaries, survey, total_weights
from id3.model.fitting import fit_nodes, plan_for
from id3.model.model import Model
from id3.model.outline.distinctions import distinctions_in
from id3.model.predictor import read_column
from id3.support import limits, progress
from id3.support.arrays import Array, whole_if_possible
from id3.support.errors import InputError, Message, build_message, quote
from id3.support.tuning import tuning

_BINS_IN_A_SEARCH = 1024  # of a column that has too many values to keep apart

Coder = Callable[[RawColumn], Array]  # from a chunk's column to each row's code


@dataclass(frozen=True)
class EngineJob:
    names: list[str]  # of the attributes, in order
    target: str
    roles: Roles
    options: Options
    typed: Callable[[Columns], Columns] | None = None  # as a file's reader would type them
    validation: Callable[[Schema], LabelledRows | None] = lambda schema: None
    share_of_memory: float = 1.0  # by which the sizes of blocks and passes are multiplied
    reasons: Mapping[str, LeftOutReason] = field(
        default_factory=dict
    )  # for ignoring, if not as asked
    is_weighted: bool = False  # whether the chunks have weights
    is_merged: bool = False  # the user said that each row stands for several identical rows

    def __post_init__(self) -> None:
        if self.options.split == "auto":
            fault = (
                "{split} needs all the rows in memory, because it uses cross-validation. "
                "Choose multiway or binary splits, or use {accurate}."
            )
            raise InputError(build_message(fault, split="auto", accurate=True))

    @property
    def bins(self) -> int | None:
        return self.options.max_bins or (_BINS_IN_A_SEARCH if self.options.searches else None)


def fit_in_engine(chunks: Parts, job: EngineJob) -> tuple[Model, list[str]]:
    """The model that the same rows would give in memory, and notes on how they were read."""
    tallies = _survey(chunks, job)
    of_classes = tallies[job.target]
    weights = total_weights(chunks) if job.is_weighted else Weights()
    divisor, of_a_row = weights.scale(job.options)
    if job.is_merged:
        tallies = {name: each.counted() for name, each in tallies.items()}
    raws = {name: replace(each.raw, sampled=0.5**each.thinning) for name, each in tallies.items()}
    if job.typed:
        raws = job.typed(raws)
    classes, labels = encoding.encode_classes(job.target, raws[job.target])

    encoder = _Encoder(job, divisor)
    encoder.coders[job.target] = partial(_code_by_value, of_classes.raw.values, labels)
    for name in job.names:
        encoder.add(name, raws.get(name), tallies.get(name))
    chunks = encoder.find_bins(chunks)
    schema, attributes = build_schema(list(encoder.coded.values()), job.target, classes, job.roles)
    schema = replace(schema, weight_of_a_row=of_a_row)

    is_weighed = has_weight(job.options.class_weight, classes)
    order = [job.target, *(job.names[index] for index in attributes.column)]
    dtype = np.min_scalar_type(attributes.width.max(initial=len(classes)))
    blocks = encoder.blocks(chunks, order, dtype, is_weighed)
    rows = EngineRows(blocks, attributes, int(tuning.counts_in_a_pass * job.share_of_memory))
    weight = whole_if_possible(of_classes.weight / divisor * is_weighed[labels])
    root = ClassCounts.tallied(np.zeros(len(labels), np.intp), labels, weight, len(classes))
    plan = plan_for(job.options, schema, attributes, root)
    fit = fit_nodes(Nodes.of(rows, root), plan, schema, job.validation(schema))
    notes = [note for each in encoder.coded.values() for note in each.notes]
    if not job.typed:  # a file's reader has already settled what its weights are
        notes += weights.warnings()
    return fit.model, [*notes, *fit.notes]


def _survey(chunks: Parts, job: EngineJob) -> dict[str, ValueCounts]:
    progress.report("Counting the values in each column")
    tallies = survey(chunks)
    of_classes = tallies.get(job.target)
    if of_classes is None:
        raise InputError(f"The table has no rows with a class in {quote(job.target)}.")
    if not of_classes.weight.any():
        raise InputError(NO_WEIGHT)
    if of_classes.thinning:
        suggestion = build_message("Choose the class column with {target}.")
        raise _too_many_values(job.target, of_classes, suggestion)
    return tallies


class _Encoder:
    """Settles each column from its tally, and how the engine is to give its rows their codes."""

    def __init__(self, job: EngineJob, divisor: float) -> None:
        self.job = job
        self.divisor = divisor  # of the weights
        self.coded: dict[str, EncodedColumn] = {}
        self.coders: dict[str, Coder] = {}
        self._samples: dict[str, Array] = {}  # of the columns that still need bins

    def add(self, name: str, raw: RawColumn | None, tally: ValueCounts | None) -> None:
        job = self.job
        if raw is None or tally is None or name in job.roles.ignored:
            self.coded[name] = encoding.ignored_column(
                name, job.reasons.get(name, LeftOutReason.ASKED)
            )
            return
        options = Options(missing=job.options.missing) if tally.thinning else job.options
        coded = self.coded[name] = self._encode(name, raw, tally.weight, job.roles, options)
        if coded.column.left_out:
            return
        if not tally.thinning:
            self.coders[name] = partial(_code_by_value, tally.raw.values, coded.codes)
        elif coded.column.kind is not ColumnKind.NUMERIC:
            raise _too_many_values(
                name, tally, build_message("Leave it out with {ignore}.", ignore=name)
            )
        elif job.bins is None:
            suggestion = build_message(
                ("Group the values into ranges with {max_bins}."), max_bins=255
            )
            raise _too_many_values(name, tally, suggestion)
        else:
            self._samples[name] = coded.scale()[0]

    def find_bins(self, chunks: Parts) -> Parts:
        """Gives the chunks back with the binned columns parsed, so that it is done only once."""
        if not self._samples or not self.job.bins:
            return chunks
        progress.report("Finding the bins")
        options = replace(self.job.options, max_bins=self.job.bins)
        columns = [self.coded[name].column for name in self._samples]
        chunks = chunks.map(partial(_with_numbers, columns))
        distinctions_of = distinctions_in(options.outline)
        cuts = {each.name: distinctions_of(each.name).cut_points(each.notation) for each in columns}
        for name, tally in summaries(chunks, self._samples, self.job.bins, cuts).items():
            sampled = self.coded[name]
            raw = replace(tally.raw, notation=sampled.column.notation)
            roles = Roles(numeric=frozenset([name]))
            binned = self._encode(name, raw, tally.weight, roles, options)
            self.coded[name] = binned._replace(column=sampled.column, notes=sampled.notes)
            self.coders[name] = partial(_code_by_bin, binned.scale()[0])
        return chunks

    def blocks(
        self, chunks: Parts, order: list[str], dtype: np.dtype[np.generic], is_weighed: Array
    ) -> Parts:
        coders = {name: self.coders[name] for name in order}
        n_rows = int(tuning.cells_in_a_block * self.job.share_of_memory / len(order))
        return chunks.map(partial(_blocks, coders, dtype, self.divisor, is_weighed, n_rows))

    def _encode(
        self, name: str, raw: RawColumn, weight: Array, roles: Roles, options: Options
    ) -> EncodedColumn:
        """A code for each of a tally's values. One of no weight gets any, as its rows will go."""
        is_held = weight > 0
        rows = None if is_held.all() else is_held.nonzero()[0]
        is_alone = len(self.job.names) == len(self.job.roles.ignored) + 1
        coding = EncodingSettings(
            options,
            distinctions_in(options.outline),
            weight[is_held] / self.divisor,
            rows,
            is_alone,
        )
        coded = encoding.encode_column(name, raw, roles, coding)
        if rows is None or coded.column.left_out:
            return coded
        return coded._replace(codes=coded.codes.take(is_held.cumsum() - 1, mode="clip"))


def _too_many_values(name: str, tally: ValueCounts, suggestion: Message) -> InputError:
    distinct = len(tally.raw.values) << tally.thinning
    return InputError(
        (
            f"Column {quote(name)} has about {float(f'{distinct:.2g}'):,.0f} "
            f"different values, but the limit is {limits.ENGINE_DISTINCT_VALUES:,} "
            "for a table that is not held in memory. "
        ),
        suggestion,
    )


# The rest runs in the engine.


def _with_numbers(columns: list[Column], chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    for chunk in chunks:
        numbers = {}
        for column in columns:
            cells, _, codes = read_column(column, chunk.columns[column.name])
            numbers[column.name] = RawColumn(cells + 0.0, codes)
        yield chunk._replace(columns=chunk.columns | numbers)


def _code_by_value(values: list[Value] | Array, codes: Array, column: RawColumn) -> Array:
    """For a column whose every value is among `values`, and has its entry of `codes`."""
    if isinstance(values, np.ndarray):  # which a tally sorts
        table = codes.take(values.searchsorted(np.asarray(column.values)), mode="clip")
    else:
        code_of = dict(zip(values, codes.tolist()))
        column = column.listed()
        table = np.array([code_of.get(value, 0) for value in column.values], codes.dtype)
    is_unchanged = np.array_equal(table, np.arange(len(table)))
    return column.codes if is_unchanged else table.take(column.codes)


def _code_by_bin(lowest: Array, column: RawColumn) -> Array:
    edges = np.append(lowest[1:], np.nan)  # NaN sorts last, and so gets the last code
    return edges.searchsorted(np.asarray(column.values), "right").take(column.codes)


def _blocks(
    coders: dict[str, Coder],
    dtype: np.dtype[np.generic],
    divisor: float,
    is_weighed: Array,
    n_rows: int,
    chunks: Iterator[Chunk],
) -> Iterator[CodedRows]:
    """Blocks of about `n_rows`, without the weightless. The first coder is for the class."""
    lines: list[Array] = []
    weights: list[Array] = []

    def block() -> CodedRows:
        codes = np.concatenate(lines, axis=1)
        weight = whole_if_possible(np.concatenate(weights) / divisor) if weights else None
        lines.clear()
        weights.clear()
        return codes[1:], codes[0], weight

    for columns, weight in chunks:
        codes = np.array([code(columns[name]) for name, code in coders.items()], dtype)
        if weight is not None:
            is_kept = is_weighed[codes[0]] & (weight > 0)
            codes = codes.compress(is_kept, axis=1)
            weights.append(weight[is_kept])
        elif not is_weighed.all():
            codes = codes.compress(is_weighed[codes[0]], axis=1)
        lines.append(codes)
        if sum(each.shape[1] for each in lines) >= n_rows:
            yield block()
    if lines:
        yield block()
