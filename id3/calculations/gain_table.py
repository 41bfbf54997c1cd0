"""Writes the table of every attribute's gain at one node, for people and as JSON data."""

from typing import Any

from id3.calculations.results import Calculation
from id3.core.gain import entropy
from id3.export.document import Block, Line, Table
from id3.support.display import show_counts, show_decimal
from id3.support.errors import plural


def gains_as_data(calculation: Calculation) -> dict[str, Any]:
    """Return the dictionary that `id3 gain` prints as JSON. It has the entropy of the class and a
    list with each attribute's information gain, best first. The numbers are those of the first tree
    node in `calculation`.
    """
    step = calculation.nodes[0]
    model = calculation.model
    uses_entropy = calculation.plan.impurity is entropy
    remainder_key = "conditional_entropy" if uses_entropy else "remainder"

    attributes = []
    for candidate in step.ranked():
        record = {
            "name": candidate.column.name,
            "gain": candidate.gain,
            remainder_key: step.impurity_after(candidate.gain),
            "split_info": candidate.split_info,
            "gain_ratio": candidate.gain_ratio,
            "threshold": candidate.threshold.value if candidate.threshold else None,
        }
        if model.options.significance:
            record["p_value"] = candidate.p_value
        attributes.append(record)

    return {
        "target": model.schema.target,
        "rows": step.rows,
        "entropy": entropy(model.weighted_counts.count).item(),
        "impurity": step.impurity,
        "attributes": attributes,
        "left_out": [column.name for column in model.schema.left_out],
    }


def describe_gains(calculation: Calculation, digits: int) -> list[Block]:
    """Return a list of what `id3 gain` prints for the first tree node in `calculation`: a line with
    its class counts, a line with its entropy, and a table of each attribute's gain. Numbers have
    `digits` decimal places.
    """
    step = calculation.nodes[0]
    model = calculation.model
    conditions = f" where {' and '.join(step.path)}" if step.path else ""
    size = f"{plural(step.rows, 'row')} ({show_counts(step.counts)})"
    unit = " bits" if calculation.plan.impurity is entropy else ""
    return [
        Line([f"{model.schema.target}{conditions}: {size}"]),
        Line([f"{model.impurity_name} {show_decimal(step.impurity, digits)}{unit}"]),
        _gain_table(calculation, digits),
    ]


def _gain_table(calculation: Calculation, digits: int) -> Table:
    """Return a printable table with one row for each attribute, best first. It gives the
    attribute's information gain at the first tree node in `calculation`, and related numbers such
    as the gain ratio, with `digits` decimal places.
    """
    step = calculation.nodes[0]
    candidates = step.ranked()
    after_heading = f"{calculation.model.impurity_name} after"
    numbers_by_heading = {
        "gain": [each.gain for each in candidates],
        after_heading: [step.impurity_after(each.gain) for each in candidates],
    }
    if calculation.plan.impurity is entropy:
        numbers_by_heading["split info"] = [each.split_info for each in candidates]
        numbers_by_heading["gain ratio"] = [each.gain_ratio for each in candidates]
    if any(each.penalty for each in candidates):
        numbers_by_heading["penalty"] = [each.penalty for each in candidates]
    if calculation.plan.options.significance:
        numbers_by_heading["p"] = [each.p_value for each in candidates]

    cells_by_heading = {"attribute": [each.column.name for each in candidates]}
    for heading, numbers in numbers_by_heading.items():
        cells_by_heading[heading] = [show_decimal(number, digits) for number in numbers]
    if any(each.threshold for each in candidates):
        cells_by_heading["threshold"] = [str(each.threshold or "") for each in candidates]
    return Table([list(cells_by_heading), *zip(*cells_by_heading.values())])
