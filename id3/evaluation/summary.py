"""The gain table and the summary of a fit, for people and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from id3.calculations.records import Calculation
from id3.core.gain import entropy
from id3.core.options import Options
from id3.core.tree import LEAF
from id3.data.schema import Column, ColumnKind, LeftOutReason, Schema
from id3.evaluation.assessment import Assessment, ranked_importances
from id3.export.document import Block, Line, Table
from id3.export.labels import quote_in_list
from id3.model.model import Model
from id3.support.display import abbreviate, shorten, show, show_counts, show_decimal, show_percent
from id3.support.errors import build_message, plural, quote

_NAMES_OF_COUNTS = ("count", "counts", "freq", "instances")
_MANY_CATEGORIES = 50
_MOST_COLUMNS_LISTED = 30
_MOST_COLUMNS_NAMED = 5
_TIMES = {
    "date": "dates",
    "datetime": "dates and times",
    "time": "times of day",
    "duration": "durations",
}


def gains_as_data(calculation: Calculation) -> dict[str, Any]:
    """Return the gain table as the data that `id3 gain` prints as JSON."""
    work, model = calculation.nodes[0], calculation.model
    in_bits = calculation.plan.impurity is entropy
    attributes = [
        {
            "name": each.column.name,
            "gain": each.gain,
            "conditional_entropy" if in_bits else "remainder": max(work.impurity - each.gain, 0.0),
            "split_info": each.split_info,
            "gain_ratio": each.gain_ratio,
            "threshold": each.threshold and each.threshold.value,
        }
        | ({"p_value": each.p_value} if model.options.significance else {})
        for each in work.ranked()
    ]
    return {
        "target": model.schema.target,
        "rows": work.rows,
        "entropy": entropy(model.weighted_counts.count).item(),
        "impurity": work.impurity,
        "attributes": attributes,
        "left_out": [column.name for column in model.schema.left_out],
    }


def describe_gains(calculation: Calculation, digits: int) -> list[Block]:
    """Return the gain table as blocks of a document."""
    work, measure = calculation.nodes[0], calculation.model.impurity_name
    ranked = work.ranked()
    in_bits = calculation.plan.impurity is entropy
    figures = {
        "gain": [each.gain for each in ranked],
        f"{measure} after": [max(work.impurity - each.gain, 0) for each in ranked],
    }
    if in_bits:
        figures["split info"] = [each.split_info for each in ranked]
        figures["gain ratio"] = [each.gain_ratio for each in ranked]
    if any(each.charge for each in ranked):
        figures["charge"] = [each.charge for each in ranked]
    if calculation.plan.options.significance:
        figures["p"] = [each.p_value for each in ranked]
    columns = {"attribute": [each.column.name for each in ranked]}
    columns |= {name: [show_decimal(f, digits) for f in column] for name, column in figures.items()}
    if any(each.threshold for each in ranked):
        columns["threshold"] = [str(each.threshold or "") for each in ranked]
    where = f" where {' and '.join(work.path)}" if work.path else ""
    size = f"{plural(work.rows, 'row')} ({show_counts(work.counts)})"
    unit = " bits" if in_bits else ""
    return [
        Line([f"{calculation.model.schema.target}{where}: {size}"]),
        Line([f"{measure} {show_decimal(work.impurity, digits)}{unit}"]),
        Table([list(columns), *zip(*columns.values())]),
    ]


def fit_as_data(model: Model, expected: Assessment) -> dict[str, Any]:
    """Return the summary of a fit as the data that `id3 fit` prints as JSON."""
    tree, schema = model.tree, model.schema
    held_out = expected.lead and expected.lead.evaluation
    usual = expected.other or expected.lead
    return {
        "target": schema.target,
        "rows": tree.counts.rows.item(0),
        "root": None if tree.feature[0] == LEAF else model.column_at(0).name,
        "nodes": tree.node_count,
        "leaves": tree.n_leaves,
        "depth": tree.max_depth,
        "left_out": [column.name for column in schema.left_out],
        "split": model.split,
        "classes": schema.classes,
        "columns": {column.name: column.kind for column in schema.columns},
        "expected_accuracy": held_out and held_out.accuracy,
        "expected_auc": held_out and held_out.auc,
        "majority_accuracy": held_out and held_out.majority_accuracy,
        "held_out": expected.lead and expected.lead.column,
        "grouped_by": usual and usual.folds.identifier,
        "shuffled_accuracy": expected.other and expected.other.evaluation.accuracy,
        "rivals": list(expected.rivals),
        "importances": ranked_importances(model),
    }


def describe_fit(model: Model, expected: Assessment) -> Iterator[Block]:
    """Yield the summary that `id3 fit` prints below the tree."""
    rows = plural(model.tree.counts.rows[0], "row")
    yield Line([f"Learned {model.schema.target} from {rows}: {describe_size(model)}."])
    yield from (Line([warning]) for warning in expected.warnings)
    if model.options.split == "auto":
        other = "binary" if model.split == "multiway" else "multiway"
        yield Line([f"Chose {model.split} splits over {other} by cross-validation."])
    yield from _how_they_were_read(model.schema.columns)
    yield from (Line([sentence]) for sentence in _findings(model, expected))


def _how_they_were_read(columns: Sequence[Column]) -> Iterator[Block]:
    """Yield a table of how each column was read. Many columns are listed by kind instead."""
    if len(columns) <= _MOST_COLUMNS_LISTED:
        lines = ([abbreviate(each.name), describe_column(each)] for each in columns)
        yield Table([["column", "read as"], *lines], (0, 1))
        return
    by_kind: dict[str, list[str]] = {}
    for column in columns:
        kind = "read as categories" if column.values else describe_column(column)
        by_kind.setdefault(kind, []).append(column.name)
    for kind, names in by_kind.items():
        more = f" and {len(names) - 10:,} more" if names[10:] else ""
        yield Line([f"{plural(len(names), 'column')} {kind}: {', '.join(names[:10])}{more}"])


def _findings(model: Model, expected: Assessment) -> Iterator[str]:
    """Yield the sentences on the most important columns and on the cross-validated accuracy."""
    if matter := list(ranked_importances(model).items())[:_MOST_COLUMNS_NAMED]:
        listed = ", ".join(f"{show(name)} ({show_percent(part, 0)})" for name, part in matter)
        yield f"The columns that matter most, by share of the gain: {listed}."
    if expected.settled:
        yield expected.settled
    if expected.by_ranking and expected.ranking:
        yield expected.ranking
    if lead := expected.lead:
        held_out = lead.evaluation
        yield (
            f"{lead.title}: {show_percent(held_out.accuracy, 1)}. "
            f"Always guessing {show(held_out.commonest)} gets "
            f"{show_percent(held_out.majority_accuracy, 1)}."
        )
    if lead and expected.other:
        low, high = (show_percent(each, 0) for each in lead.evaluation.interval)
        yield f"Its 95% confidence interval is {low} to {high}."
        yield (
            f"Rows held out at random give {show_percent(expected.other.evaluation.accuracy, 1)}, "
            f"but that applies only to more rows with the same values of {quote(lead.column)}."
        )


def describe_size(model: Model) -> str:
    tree = model.tree
    leaves = plural(tree.n_leaves, "leaf", "leaves")
    return f"{plural(tree.node_count, 'node')}, {leaves}, depth {tree.max_depth}"


def describe_column(column: Column) -> str:
    """Return a phrase that says how a column was read, or why it was left out."""
    if column.reason is LeftOutReason.GROUP:
        return "left out: groups the rows"
    if column.left_out:
        return "left out: " + (
            "an identifier" if column.kind is ColumnKind.IDENTIFIER else "ignored"
        )
    stated_in = column.notation.unit or column.notation.zone
    unit = f", in {stated_in}" if stated_in else ""
    if column.kind is ColumnKind.NUMERIC:
        return f"{_TIMES.get(column.notation.time, 'numeric')}{unit}, split at thresholds"
    values = [value for value in column.values if value is not None or column.has_blanks]
    count = plural(len(values) + column.pooled, "category", "categories")
    if values in ([], [None]):
        return f"{count}, too rare to tell apart" if column.pooled else "blank"
    rare = f" ({column.pooled:,} rare ones pooled)" if column.pooled else ""
    names = (shorten(show(value), 20) for value in values[:5])
    listed = (" < " if column.ordered else ", ").join(map(quote_in_list, names))
    more = ", …" if values[5:] else ""
    return f"{count}{unit}{rare}: {listed}{more}"


def column_notes(schema: Schema, options: Options) -> Iterator[str]:
    """Yield a warning for each column whose gain may be high for a wrong reason."""
    for column in schema.columns:
        if column.name.lower() in _NAMES_OF_COUNTS and column.kind in (
            ColumnKind.NUMERIC,
            ColumnKind.NUMBERED,
        ):
            yield build_message(
                "Took {} as an attribute. If it says how many rows each line stands for, use "
                "{count}.",
                column.name,
                count=column.name,
            )
        if len(column.values) > _MANY_CATEGORIES and not options.searches:
            yield build_message(
                "{} has {} categories, which makes its gain high by chance. {accurate} allows for "
                "that. If it identifies something with several rows, such as a customer, use "
                "{group}.",
                column.name,
                f"{len(column.values):,}",
                accurate=True,
                group=column.name,
            )
