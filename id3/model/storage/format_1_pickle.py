"""Convert the model inside an estimator that version 1.1.0 pickled.

Later versions pickle the model as JSON. Version 1.1.0 pickled its own objects, so its pickles name
classes that no longer exist. Here each of those names leads to an empty class that only receives
the stored fields, and the fields are then read as a model file of format 1.
"""

import json
import sys
from types import ModuleType
from typing import Any

import numpy as np

from id3.model.model import Model
from id3.model.storage.format import FORMAT
from id3.model.storage.reading import from_json


class StoredObject:
    """The fields of one object in a pickle of version 1.1.0."""


_CLASSES_BY_MODULE: dict[str, dict[str, type]] = {
    "id3.model": {"Model": StoredObject},
    "id3.options": {"Options": StoredObject},
    "id3.schema": {
        "Schema": StoredObject,
        "Column": StoredObject,
        "Notation": StoredObject,
        "Kind": str,
    },
    "id3.tree": {"Tree": StoredObject, "ClassCounts": StoredObject},
}


def accept_format_1_pickles() -> None:
    """Make it possible to unpickle estimators that id3 1.1.0 saved. Their pickles refer to classes
    that no longer exist, so this registers placeholder classes under the old module and class
    names.
    """
    for name, classes in _CLASSES_BY_MODULE.items():
        module = sys.modules.setdefault(name, ModuleType(name))
        vars(module).update(classes)


def convert_stored_model(stored: Any) -> Model:
    """Convert a model that id3 1.1.0 pickled to a current Model, and return it. `stored` is the
    unpickled placeholder object that holds the old model's attributes.
    """
    schema, tree = stored.schema, stored.tree
    is_numeric = ~np.isnan(tree.threshold)
    document = {
        "format": FORMAT,
        "version": 1,
        "target": schema.target,
        "classes": schema.classes,
        "has_names": schema.has_names,
        "options": vars(stored.options),
        "split": stored.split,
        "columns": [
            {"name": column.name, "kind": column.kind, "values": column.values}
            | vars(column.notation)
            for column in schema.columns
        ],
        "tree": {
            "parent": tree.parent,
            "feature": tree.feature,
            "threshold": tree.threshold[is_numeric],
            "threshold_digits": tree.threshold_digits[is_numeric],
            "classes_present": tree.counts.present,
            "class": tree.counts.label,
            "count": tree.counts.count,
            "branch_child": tree.branch_child,
            "branch_code": tree.branch_code,
        },
    }
    text = json.dumps(document, default=lambda numpy_value: numpy_value.tolist())
    return from_json(text.encode(), "The pickle")
