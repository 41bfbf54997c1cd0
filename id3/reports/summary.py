"""The gain table and the summary of a fit, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

from id3.gain import entropy
from id3.model import Model
from id3.options import Options
from id3.reports.document import Block, Line, Table
from id3.reports.evaluation import Evaluation
from id3.reports.expectation import columns_that_matter, findings
from id3.reports.working import Working
from id3.schema import Column, Kind, Schema
from id3.support.display import abridged, fixed, shorten, show, show_counts
from id3.support.errors import Cure, Message, plural
from id3.tree import LEAF

_NAMES_OF_COUNTS = ("count", "counts", "freq", "instances")
_MANY_CATEGORIES = 50
_MOST_COLUMNS_LISTED = 30


def gains_as_data(working: Working) -> dict[str, Any]:
    work, model = working.nodes[0], working.model
    in_bits = working.plan.impurity is entropy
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


def describe_gains(working: Working, digits: int) -> list[Block]:
    work, measure = working.nodes[0], working.model.impurity_name
    ranked, in_bits = work.ranked(), working.plan.impurity is entropy
    figures = {
        "gain": [each.gain for each in ranked],
        f"{measure} after": [max(work.impurity - each.gain, 0) for each in ranked],
    }
    if in_bits:
        figures["split info"] = [each.split_info for each in ranked]
        figures["gain ratio"] = [each.gain_ratio for each in ranked]
    if any(each.charge for each in ranked):
        figures["charge"] = [each.charge for each in ranked]
    if working.plan.options.significance:
        figures["p"] = [each.p_value for each in ranked]
    columns = {"attribute": [each.column.name for each in ranked]}
    columns |= {name: [fixed(f, digits) for f in column] for name, column in figures.items()}
    if any(each.threshold for each in ranked):
        columns["threshold"] = [str(each.threshold or "") for each in ranked]
    where = f" where {' and '.join(work.path)}" if work.path else ""
    size = f"{plural(work.rows, 'row')} ({show_counts(work.counts)})"
    return [
        Line([f"{working.model.schema.target}{where}: {size}"]),
        Line([f"{measure} {fixed(work.impurity, digits)}" + " bits" * in_bits]),
        Table([list(columns), *zip(*columns.values())]),
    ]


def fit_as_data(model: Model, expected: Evaluation | None) -> dict[str, Any]:
    tree, schema = model.tree, model.schema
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
        "expected_accuracy": expected and expected.accuracy,
        "majority_accuracy": expected and expected.majority_accuracy,
        "importances": columns_that_matter(model),
    }


def describe_fit(model: Model, expected: Evaluation | None) -> Iterator[Block]:
    schema, rows = model.schema, plural(model.tree.counts.rows[0], "row")
    yield Line([f"Learned {schema.target} from {rows}: {describe_size(model)}."])
    if model.options.split == "auto":
        other = "binary" if model.split == "multiway" else "multiway"
        yield Line([f"Chose {model.split} splits over {other} by cross-validation."])
    columns = schema.columns
    if len(columns) > _MOST_COLUMNS_LISTED:
        for what, names in _by_kind(columns).items():
            more = f" and {len(names) - 10:,} more" if names[10:] else ""
            yield Line(
                [f"{plural(len(names), 'column')} ", what, f": {', '.join(names[:10])}{more}"]
            )
    else:
        yield Table(
            [["column", "read as"], *([abridged(c.name), describe_column(c)] for c in columns)],
            (0, 1),
        )
    yield from (Line([sentence]) for sentence in findings(model, expected))


def describe_size(model: Model) -> str:
    tree = model.tree
    leaves = plural(tree.n_leaves, "leaf", "leaves")
    return f"{plural(tree.node_count, 'node')}, {leaves}, depth {tree.max_depth}"


def describe_column(column: Column) -> str:
    if column.left_out:
        return "left out: " + ("an identifier" if column.kind is Kind.IDENTIFIER else "ignored")
    if column.kind is Kind.NUMERIC:
        unit = f", in {column.notation.unit}" if column.notation.unit else ""
        kinds = {"date": "dates", "datetime": "dates and times", "time": "times of day"}
        return f"{kinds.get(column.notation.time, 'numeric')}{unit}, split at thresholds"
    if column.values in ((), (None,)):
        return "blank, or categories too rare to tell apart"
    values = (" < " if column.ordered else ", ").join(
        shorten(show(v), 20) for v in column.values[:5]
    )
    more = ", …" if column.values[5:] else ""
    return f"{plural(len(column.values), 'category', 'categories')}: {values}{more}"


def column_notes(schema: Schema, options: Options) -> Iterator[str]:
    """A warning for each column whose gain may be high for a wrong reason."""
    for column in schema.columns:
        if column.name.lower() in _NAMES_OF_COUNTS and column.kind in (Kind.NUMERIC, Kind.NUMBERED):
            yield Message(
                f"Took {column.name} as an attribute. If it says how many rows each line stands "
                "for, use ",
                Cure("weight", column.name),
                ".",
            )
        if len(column.values) > _MANY_CATEGORIES and not options.searches:
            yield Message(
                f"{column.name} has {len(column.values):,} categories, which makes its gain high "
                "by chance. ",
                Cure("accurate", True),
                " allows for that, and ",
                Cure("ignore", column.name),
                " leaves it out.",
            )


def _by_kind(columns: tuple[Column, ...]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for column in columns:
        what = describe_column(column) if not column.values else "read as categories"
        groups.setdefault(what, []).append(column.name)
    return groups
