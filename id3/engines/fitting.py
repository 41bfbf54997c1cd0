"""Fitting a table that stays in its engine: survey the columns, encode them there, and grow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from id3.counting.nodes import Nodes
from id3.engines import coding
from id3.engines.coding import Coder
from id3.engines.parts import Chunk, Parts
from id3.engines.rows import Block, EngineRows
from id3.engines.survey import Tally, combined, survey
from id3.model import Model, has_weight
from id3.options import Options, Roles
from id3.schema import Kind, Reason, Schema
from id3.splitting.plan import plan_for
from id3.support import limits, progress
from id3.support.arrays import Array, whole_if_possible
from id3.support.errors import Cure, InputError, quote
from id3.support.tuning import tuning
from id3.tables.classes import encode_classes
from id3.tables.dataset import as_features, lay_out, weight_of_a_row
from id3.tables.kinds import Coded, Coding, encode_column, left_out
from id3.tables.raw import LabelledRows, RawColumn
from id3.training.fitting import fit_nodes
from id3.tree import ClassCounts

# Gives the columns' different values as a file's reader would spell them.
Respell = Callable[[dict[str, RawColumn]], dict[str, RawColumn]]


@dataclass(frozen=True)
class Job:
    names: list[str]  # of the attributes, in order
    target: str
    roles: Roles
    options: Options
    respell: Respell | None = None
    validation: Callable[[Schema], LabelledRows | None] = lambda schema: None
    share_of_memory: float = 1.0  # by which the sizes of blocks and passes are multiplied

    def __post_init__(self) -> None:
        if self.options.split == "auto":
            raise InputError(
                Cure("split", "auto"),
                " cannot run on an engine, as it needs the rows to cross-validate. Choose "
                "multiway or binary, or use ",
                Cure("accurate", True),
                ".",
            )


def fit_in_engine(chunks: Parts, job: Job) -> tuple[Model, list[str]]:
    """The model that the same rows would give in memory, and notes on how they were read."""
    progress.report("Surveying the columns")
    tallies = combined(chunks.collect(survey))
    of_classes = tallies.get(job.target)
    if of_classes is None or not of_classes.weight.any():
        raise InputError(
            f"The table has no rows with a class in {quote(job.target)} to learn from."
        )
    if of_classes.thinning:
        raise _too_many_values(
            job.target, of_classes, "Name the class column with ", Cure("target")
        )
    scale = 1.0
    if (of_classes.weight != of_classes.raw.frequencies()).any():
        n_rows, n_fractions = np.sum(list(chunks.collect(_count_weights)), axis=0)
        scale /= weight_of_a_row(of_classes.weight.sum() / n_rows, n_fractions > 0, job.options)
    tallies = {name: each.with_oddities() for name, each in tallies.items()}
    raws = {name: replace(each.raw, sampled=0.5**each.thinning) for name, each in tallies.items()}
    raws = job.respell(raws) if job.respell else raws
    classes, labels = encode_classes(job.target, raws[job.target])

    def encode(name: str, raw: RawColumn, weight: Array, roles: Roles, options: Options) -> Coded:
        held = None if weight.all() else weight.nonzero()[0]
        is_alone = len(job.names) == len(job.roles.ignored) + 1
        how = Coding(options, weight[weight > 0] * scale, held, bool(job.respell), is_alone)
        coded = encode_column(name, raw, roles, how)
        if held is None or coded.column.left_out:
            return coded
        return coded._replace(codes=coded.codes.take((weight > 0).cumsum() - 1, mode="clip"))

    coded, coders, marks = {}, {job.target: coding.by_value(of_classes, labels)}, {}
    for name in job.names:
        if name in job.roles.ignored:
            coded[name] = left_out(name, Reason.ASKED)
            continue
        tally, options = tallies[name], job.options
        options = (
            Options(missing=options.missing) if tally.thinning else options
        )  # with no bins yet
        coded[name] = encode(name, raws[name], tally.weight, job.roles, options)
        if coded[name].column.left_out:
            continue
        if not tally.thinning:
            coders[name] = coding.by_value(tally, coded[name].codes)
        elif coded[name].column.kind is not Kind.NUMERIC:
            raise _too_many_values(name, tally, "Leave it out with ", Cure("ignore", name))
        elif job.options.bins is None:
            raise _too_many_values(name, tally, "Put them into bins with ", Cure("max_bins", 255))
        else:
            marks[name] = coded[name].scale()[0]
    if marks and job.options.bins:
        progress.report("Finding the bins")
        chunks = chunks.map(partial(coding.with_numbers, [coded[name].column for name in marks]))
        for name, tally in coding.summaries(chunks, marks, job.options.bins).items():
            binned = encode(
                name, tally.raw, tally.weight, Roles(numeric=frozenset([name])), job.options
            )
            coded[name] = binned._replace(column=coded[name].column, notes=coded[name].notes)
            coders[name] = coding.by_bin(binned.scale()[0])

    columns, attributes = lay_out(list(coded.values()), len(classes))
    schema = Schema(columns, job.target, classes, True, *as_features(job.roles, columns))
    order = [job.target, *(job.names[index] for index in attributes.column)]
    dtype = np.min_scalar_type(attributes.width.max(initial=len(classes)))
    counts = has_weight(job.options.class_weight, classes)
    rows_in_a_block = int(tuning.cells_in_a_block * job.share_of_memory / len(order))
    blocks = chunks.map(
        partial(_blocks, {n: coders[n] for n in order}, dtype, scale, counts, rows_in_a_block)
    )
    rows = EngineRows(blocks, attributes, int(tuning.counts_in_a_pass * job.share_of_memory))

    weight = of_classes.weight * scale * counts[labels]
    root = ClassCounts.tallied(
        0 * labels.astype(np.intp), labels, whole_if_possible(weight), len(classes)
    )
    plan = plan_for(job.options, schema, attributes, root)
    model = fit_nodes(Nodes.of(rows, root), schema, plan, job.validation(schema)).model
    return model, [note for each in coded.values() for note in each.notes]


def _count_weights(chunks: Iterator[Chunk]) -> Array:
    """How many rows have some weight, and how many have one that is not whole."""
    weights = (chunk.weight for chunk in chunks if chunk.weight is not None)
    return sum((np.count_nonzero([each, each % 1], axis=1) for each in weights), np.zeros(2, int))


def _blocks(
    coders: dict[str, Coder],
    dtype: np.dtype[np.generic],
    scale: float,
    counts: Array,
    n_rows: int,
    chunks: Iterator[Chunk],
) -> Iterator[Block]:
    """Blocks of about `n_rows`. The first coder is for the class, which `counts` or not."""
    lines: list[Array] = []
    weights: list[Array] = []

    def block() -> Block:
        codes = np.concatenate(lines, axis=1)
        weight = whole_if_possible(np.concatenate(weights) * scale) if weights else None
        lines.clear()
        weights.clear()
        return codes[1:], codes[0], weight

    for chunk in chunks:
        codes = np.array([code(chunk.columns[name]) for name, code in coders.items()], dtype)
        if chunk.weight is not None or not counts.all():
            is_kept = counts[codes[0]] & (chunk.weight is None or chunk.weight > 0)
            codes = codes.compress(is_kept, axis=1)
            weights.extend([] if chunk.weight is None else [chunk.weight[is_kept]])
        lines.append(codes)
        if sum(each.shape[1] for each in lines) >= n_rows:
            yield block()
    if lines:
        yield block()


def _too_many_values(name: str, tally: Tally, *cure: str | Cure) -> InputError:
    distinct = len(tally.raw.values) << tally.thinning
    return InputError(
        f"Column {quote(name)} has about {float(f'{distinct:.2g}'):,.0f} different values, and an "
        f"engine keeps at most {limits.ENGINE_DISTINCT_VALUES:,} apart. ",
        *cure,
        ".",
    )
