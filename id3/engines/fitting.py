"""Fitting a table that stays in an engine: count its values, encode them, and grow the tree."""

from dataclasses import replace
from functools import partial

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.nodes import Nodes
from id3.data.classes import has_weight
from id3.data.columns import class_column
from id3.data.columns.raw import Columns
from id3.data.tables.dataset import NO_WEIGHT, build_schema
from id3.data.tables.weights import Weights
from id3.engines.blocks import Coder, codes_by_value, encode_chunks
from id3.engines.encoder import AttributeEncoder, too_many_values_error
from id3.engines.job import EngineJob
from id3.engines.parts import Parts
from id3.engines.rows import EngineRows
from id3.engines.value_counts import ValueCounts, count_values, summarize_weights
from id3.model.fitting import fit_nodes, plan_for
from id3.model.model import Model
from id3.support import progress
from id3.support.arrays import whole_if_possible
from id3.support.errors import InputError, build_message, quote
from id3.support.tuning import tuning


def fit_in_engine(chunks: Parts, job: EngineJob) -> tuple[Model, list[str]]:
    """Fit a tree on a table whose `chunks` of rows stay on disk or in Spark. `job` holds the column
    names and the options. Return (the model, a list of messages for the user).
    """
    # Step 1: count the values of each column, and decide its type.
    progress.report("Counting the values in each column")
    value_counts = count_values(chunks)
    _check_class_column(job.target, value_counts.get(job.target))
    label_counts = value_counts[job.target]
    weights = summarize_weights(chunks) if job.is_weighted else Weights()
    weight_divisor, weight_of_a_row = weights.scale(job.options)
    if job.weights_are_counts:
        value_counts = {
            name: counts.with_weights_as_rows() for name, counts in value_counts.items()
        }
    columns = _columns_of_distinct_values(value_counts, job)

    # Step 2: give each value a code, and encode the rows inside the engine.
    classes, class_codes = class_column.encode_classes(job.target, columns[job.target])
    encoder = AttributeEncoder(job, weight_divisor)
    for name in job.names:
        encoder.add_column(name, columns.get(name), value_counts.get(name))
    chunks = encoder.find_bins(chunks)
    encoded_columns = list(encoder.encoded.values())
    schema, attributes = build_schema(encoded_columns, job.target, classes, job.roles)
    schema = replace(schema, weight_of_a_row=weight_of_a_row)

    coders: dict[str, Coder] = {}
    coders[job.target] = partial(codes_by_value, label_counts.column.values, class_codes)
    for index in attributes.column:
        name = job.names[index]
        coders[name] = encoder.coders[name]
    class_has_weight = has_weight(job.options.class_weight, classes)
    encode = partial(
        encode_chunks,
        coders=coders,
        dtype=np.min_scalar_type(attributes.width.max(initial=len(classes))),
        weight_divisor=weight_divisor,
        class_has_weight=class_has_weight,
        rows_per_block=int(tuning.cells_in_a_block * job.memory_fraction / len(coders)),
    )
    blocks = chunks.map(encode)

    # Step 3: grow the tree from the class counts that the engine sends back.
    rows = EngineRows(blocks, attributes, int(tuning.counts_in_a_pass * job.memory_fraction))
    label_weights = label_counts.weight / weight_divisor * class_has_weight[class_codes]
    at_root = np.zeros(len(class_codes), np.intp)
    root = ClassCounts.of_rows(at_root, class_codes, whole_if_possible(label_weights), len(classes))
    plan = plan_for(job.options, schema, attributes, root)
    fit = fit_nodes(Nodes.of(rows, root), plan, schema, job.validation(schema))

    notes = [note for column in encoded_columns for note in column.notes]
    if not job.typed:  # A file's reader has already reported on its weights.
        notes += weights.warnings()
    return fit.model, [*notes, *fit.notes]


def _check_class_column(target: str, counts: ValueCounts | None) -> None:
    """Raise InputError if the value counts of the class column `target` show that the table has no
    rows, that every weight is zero, or that there are far too many classes.
    """
    if counts is None:
        raise InputError(f"The table has no rows with a class in {quote(target)}.")
    if not counts.weight.any():
        raise InputError(NO_WEIGHT)
    if counts.is_sample:
        advice = build_message("Choose the class column with {target}.")
        raise too_many_values_error(target, counts, advice)


def _columns_of_distinct_values(value_counts: dict[str, ValueCounts], job: EngineJob) -> Columns:
    """Convert `value_counts` to a dict from column name to a RawColumn, which holds the column's
    distinct values and how many rows have each. If the table comes from files, the function
    `job.typed` also parses those values, for example from text to numbers.
    """
    columns = {
        name: replace(counts.column, sampled=0.5**counts.n_halvings)
        for name, counts in value_counts.items()
    }
    return job.typed(columns) if job.typed else columns
