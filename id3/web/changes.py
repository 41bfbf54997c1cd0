"""Turns a change that the user makes at one node into the lines of an outline."""

import json
from collections.abc import Mapping
from typing import Any

from id3.calculations.results import Calculation, StopReason
from id3.data.schema import Column, Schema
from id3.model.condition import OneOf
from id3.model.condition_text import quote_name
from id3.model.outline.writing import LEAF_MARK

_STOP_EXPLANATIONS = {
    StopReason.PURE: "All the rows here have the same class, so no attribute can gain anything.",
    StopReason.MAX_DEPTH: "The learner stopped here because of the limit on depth or leaves, so it "
    "calculated no gains. You can still choose an attribute to test.",
    StopReason.MIN_SAMPLES_SPLIT: "This leaf has too few rows to be split. To split it, lower Min "
    "samples split under Options, More options.",
}


def explain_unsplit_leaves(calculation: Calculation) -> dict[int, dict[str, Any]]:
    """Return why each leaf without gains was not split, and whether the user can still split it."""
    return {
        node.node: {
            "explanation": _STOP_EXPLANATIONS[node.stop],
            "canBeSplit": node.stop is StopReason.MAX_DEPTH,
        }
        for node in calculation.nodes
        if node.stop in _STOP_EXPLANATIONS
    }


def outline_lines_for_change(form: Mapping[str, str], schema: Schema) -> list[str]:
    """Return the outline lines for the test or leaf that the user chose for a node in the form.

    An empty list means that the learner should grow the node by itself.
    """
    if "column" not in form:
        return [LEAF_MARK] if form["becomes"] == "leaf" else []
    column = schema.columns[int(form["column"])]
    threshold = form.get("threshold", "").strip()
    if "groups" in form:
        lines = _lines_for_value_groups(column, json.loads(form["groups"]))
    elif threshold:
        lines = _lines_for_threshold(column, threshold, form.get("missing_side", ""))
    else:
        lines = [quote_name(column.name)]
    if form.get("growth"):  # The user will grow the new branches by hand.
        return [f"{line} {LEAF_MARK}" for line in lines]
    return lines


def _lines_for_value_groups(column: Column, code_groups: list[list[int]]) -> list[str]:
    """Return an outline line, such as "size in {S, M}", for each group of a column's codes."""
    lines = []
    for codes in code_groups:
        values = tuple(column.values[code] for code in codes)
        lines.append(OneOf(column, values).describe())
    return lines


def _lines_for_threshold(column: Column, threshold: str, missing_side: str) -> list[str]:
    """Return the outline lines that split a numeric column at a threshold, one for each branch.

    `missing_side` sends missing values to the "lower" or "upper" branch, or keeps them "apart".
    If it is empty, the lines do not mention missing values.
    """
    name = quote_name(column.name)
    lower = f"{name} <= {threshold}"
    upper = f"{name} > {threshold}"
    if missing_side == "lower":
        return [f"({lower} or missing)", upper]
    if missing_side == "upper":
        return [lower, f"({upper} or missing)"]
    if missing_side == "apart":
        return [lower, upper, OneOf(column, (None,)).describe()]
    return [lower, upper]
