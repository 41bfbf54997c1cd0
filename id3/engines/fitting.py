"""Fitting a table that stays in its engine: survey the columns, encode them there, and grow."""

from collections.abc import Callable
from typing import Any

import narwhals as nw
import numpy as np

from id3.builder import grow
from id3.counting.engine import EngineRows, Packing
from id3.engines import survey
from id3.engines.adapter import Adapter
from id3.model import Model
from id3.options import Options, Roles
from id3.schema import Kind, Schema
from id3.support import limits, progress
from id3.support.errors import InputError, plural, quote
from id3.tables.classes import encode_classes
from id3.tables.dataset import check_names, lay_out
from id3.tables.kinds import ROWS_TO_SHOW_NO_REPEATS, Coded, Coding, encode_column, numbers_of
from id3.tables.raw import RawColumn
from id3.training.pruning import judge, prune
from id3.tree import ClassCounts

# Gives the columns' distinct values as a file's reader would spell them.
Respell = Callable[[dict[str, RawColumn]], dict[str, RawColumn]]


def refuse_unsupported(options: Options) -> None:
    if options.split == "auto":
        raise InputError(
            "split='auto' (--split auto, which is part of --accurate) cannot run on a query "
            "engine, as it needs the rows to cross-validate. Choose multiway or binary."
        )


def adapter_for(frame: Any) -> Adapter:
    library = type(frame).__module__.lstrip("_").split(".")[0]
    if library == "duckdb" and hasattr(frame, "columns"):
        from id3.engines.duckdb import DuckDB

        return DuckDB(frame)
    if library == "pyspark" and hasattr(frame, "toDF"):
        from id3.engines.spark import Spark

        return Spark(frame)
    raise InputError(
        f"fit_lazy takes a DuckDB relation or a Spark DataFrame, not {type(frame).__name__}. "
        "For a table in memory, use ID3Classifier().fit."
    )


def fit_in_engine(
    engine: Adapter, target: str, roles: Roles, options: Options, respell: Respell | None = None
) -> tuple[Model, int]:
    """The model, and how many rows had no class. Those are skipped only for a file's reader."""
    refuse_unsupported(options)
    check_names(engine.names)
    column_of = {name: f"c{i}" for i, name in enumerate(engine.names) if name not in roles.ignored}
    label = nw.col(column_of[target])
    progress.report("Surveying the columns")
    everything = survey.comparable(engine.frame.select(column_of.values()))
    sizes = engine.fetch(everything.select(all=nw.len(), labelled=label.count())).to_pylist()[0]
    n_rows, skipped = sizes["labelled"], sizes["all"] - sizes["labelled"]
    if not n_rows:
        raise InputError(f"The table has no rows with a class in {quote(target)} to learn from.")
    if skipped and respell is None:
        raise InputError(
            f"{quote(target)} has {plural(skipped, 'row')} with no class. Filter them out."
        )
    frame = everything.filter(~label.is_null())

    # Estimates can be a third out, so only a clear excess keeps a column from being fetched.
    estimates = dict(zip(column_of, engine.estimate_distinct(frame)))
    narrow = [name for name in column_of if estimates[name] <= 2 * limits.ENGINE_DISTINCT_VALUES]
    if target not in narrow:
        raise InputError(
            f"The class column {quote(target)} is an identifier or a measurement, with about "
            f"{estimates[target]:,} different values. Name the class column with --target."
        )
    tallies = survey.tally_columns(engine, frame, [column_of[name] for name in narrow], n_rows)
    raws = {name: tallies[column_of[name]].raw for name in narrow}
    raws = respell(raws) if respell else raws
    classes, labels = encode_classes(target, raws[target])

    names = [name for name in engine.names if name != target]
    coded: dict[str, Coded] = {}
    codes: dict[str, nw.Expr | None] = {}
    for name in (name for name in names if name in column_of):
        if name in raws:
            coded[name] = _encode_narrow(engine, column_of[name], name, raws[name], roles, options)
        else:
            progress.report(f"Examining {name}")
            coded[name], codes[name] = survey.examine_wide(
                engine, frame, column_of[name], name, n_rows, roles, options.max_bins
            )
    columns, attributes = lay_out(names, [coded.get(name) for name in names], len(classes))

    progress.report("Encoding the rows")
    expressions = []
    for name in (names[index] for index in attributes.column):
        if name in raws:
            if coded[name].width > limits.ENGINE_DISTINCT_VALUES + 1:
                raise survey.too_many_values(
                    name, len(raws[name].values), coded[name].column.kind is Kind.NUMERIC
                )
            keys = tallies[column_of[name]].keys
            frame, codes[name] = survey.look_up(
                engine, frame, column_of[name], keys, coded[name].codes
            )
        if (code := codes[name]) is None:
            raise InputError(f"Only identifiers, such as {quote(name)}, are left to learn from.")
        expressions.append(code)
    frame, label = survey.look_up(
        engine, frame, column_of[target], tallies[column_of[target]].keys, labels
    )
    packing = Packing.of(attributes)
    encoded = frame.with_columns(node=nw.lit(0), label=label, **packing.pack(expressions))
    level = engine.store(encoded.select("node", "label", *packing.words))
    rows = EngineRows(engine, attributes, packing, level)

    at_root = np.zeros(len(labels), np.intp)
    root = ClassCounts.tallied(at_root, labels, raws[target].repeats, len(classes))
    tree = grow(rows, root, options)
    if options.prune:
        tree = prune(tree, judge(tree, options.confidence))
    return Model(Schema(columns, target, classes), tree, options, options.split), skipped


def _encode_narrow(
    engine: Adapter, column: str, name: str, raw: RawColumn, roles: Roles, options: Options
) -> Coded:
    coded = encode_column(name, raw, roles, Coding(options), None)
    if name in roles.categorical | roles.numeric or (raw.frequencies() > 1).any():
        return coded
    # Counts hold no row order, so the engine is asked about numbers that never repeat.
    numbers = numbers_of(raw.values)
    if numbers is None or len(numbers) < ROWS_TO_SHOW_NO_REPEATS or (numbers % 1 != 0).any():
        return coded
    return coded._replace(is_identifier=engine.goes_up_by_one(column))
