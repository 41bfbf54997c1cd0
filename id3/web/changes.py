"""Changing a tree by hand: what can be done at a node, and the outline lines for each change."""

import json
from collections.abc import Mapping
from typing import Any

from id3.calculations.records import Calculation, StopReason
from id3.data.schema import Column, Schema
from id3.export.text import LEAF_MARK
from id3.model.conditions import OneOf
from id3.model.outline.parsing import quote_name

_EXPLANATIONS = {
    StopReason.PURE: "All the rows here have the same class, so no attribute can gain anything.",
    StopReason.MAX_DEPTH: "The learner stopped here because of the limit on depth or leaves, so it "
    "calculated no gains. You can still choose an attribute to test.",
    StopReason.MIN_SAMPLES_SPLIT: "This leaf has too few rows to be split. To split it, lower Min "
    "samples split under Options, More options.",
}


def explain_stops(calculation: Calculation) -> dict[int, dict[str, Any]]:
    """For each leaf that has no gains, return the reason and whether a user can still split it."""
    return {
        work.node: {
            "explanation": _EXPLANATIONS[work.stop],
            "canBeSplit": work.stop is StopReason.MAX_DEPTH,
        }
        for work in calculation.nodes
        if work.stop in _EXPLANATIONS
    }


def lines_of_change(form: Mapping[str, str], schema: Schema) -> list[str]:
    """Return the outline lines to put under the changed node. With none, the learner grows it."""
    if "column" not in form:
        return [LEAF_MARK] if form["becomes"] == "leaf" else []
    column = schema.columns[int(form["column"])]
    threshold = form.get("threshold", "").strip()
    if "groups" in form:
        lines = _lines_for_groups(column, json.loads(form["groups"]))
    elif threshold:
        lines = _lines_for_threshold(column, threshold, form.get("missing_side", ""))
    else:
        lines = [quote_name(column.name)]
    if form.get("growth"):
        return [f"{line} {LEAF_MARK}" for line in lines]
    return lines


def _lines_for_groups(column: Column, groups: list[list[int]]) -> list[str]:
    """Return one branch for each group of codes."""
    values = (tuple(column.values[code] for code in group) for group in groups)
    return [OneOf(column, each).describe() for each in values]


def _lines_for_threshold(column: Column, threshold: str, missing_side: str) -> list[str]:
    """Return the branches of a threshold. `missing_side` says where missing values go."""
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
