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
    """Return a dict from a leaf's node index to {"explanation": text, "canBeSplit": boolean}, for
    the web page. It covers the leaves at which no split was tried, because they were pure, too
    small, or at the size limit. Only the last kind can still be split by hand.
    """
    return {
        node.node: {
            "explanation": _STOP_EXPLANATIONS[node.stop],
            "canBeSplit": node.stop is StopReason.MAX_DEPTH,
        }
        for node in calculation.nodes
        if node.stop in _STOP_EXPLANATIONS
    }


def outline_lines_for_change(form: Mapping[str, str], schema: Schema) -> list[str]:
    """Convert the user's edit of one tree node, from a submitted web form, to a list of outline
    lines. An outline is text that sets splits by hand, with lines such as "age <= 30". The result
    ["->"] makes the node a leaf, and [] lets the learner choose its split.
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
    """Return a list with one condition, such as "size in {S, M}", for each group of categories.
    Each item of `code_groups` lists one group's indices in `column.values`.
    """
    lines = []
    for codes in code_groups:
        values = tuple(column.values[code] for code in codes)
        lines.append(OneOf(column, values).describe())
    return lines


def _lines_for_threshold(column: Column, threshold: str, missing_side: str) -> list[str]:
    """Return the conditions of the branches that split a numeric column, such as ["age <= 30", "age
    > 30"]. `missing_side` adds missing values to the "lower" or "upper" branch, or to a third
    branch if it is "apart". If it is "", the conditions do not mention missing values.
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
