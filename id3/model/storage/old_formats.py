"""Upgrade the JSON document of an earlier release to the current format.

This is the only module that knows how the versions of the format differ.
"""

from typing import Any

# Later releases added these keys. Each value is the one that earlier models behaved as having.
_DEFAULTS_OF_LATER_KEYS = {
    "categorical_features": "auto",
    "numeric_features": None,
    "weight_of_a_row": 1.0,
    "trust": 1.0,
}


def upgrade_document(document: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of `document`, the parsed JSON of a model file, in the current file format.
    Keys that an older file lacks are added with values that keep the model's behaviour.
    """
    upgraded = _DEFAULTS_OF_LATER_KEYS | document
    if document["version"] == 1:
        upgraded["smoothing"] = 0.0  # Format 1 did not smooth the probabilities.
    return upgraded
