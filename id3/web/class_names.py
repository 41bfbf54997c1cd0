"""Gives the classes the names under which a page shows them."""

from dataclasses import replace

import numpy as np

from id3.calculations.results import Calculation
from id3.data.cells.values import Value
from id3.data.tables.dataset import Dataset
from id3.export.class_names import ClassNames, names_of_classes
from id3.model.model import Model
from id3.web.findings import count_rows_by_key


def shown_class_names(
    model: Model,
    dataset: Dataset,
    given_names: ClassNames,
    chosen_class: int | None,
    min_rows: int,
) -> list[str]:
    """Return a list with the name to display for each class, taken from `given_names` if it renames
    that class. For privacy, a class with fewer than `min_rows` rows becomes "rare class #1" and so
    on. A class is never hidden if the tree predicts it, if its index is `chosen_class`, or if there
    are only two classes.
    """
    names = list(names_of_classes(model, given_names).values())
    if len(names) <= 2:
        return names
    class_rows = count_rows_by_key(dataset, dataset.label, len(names))
    rare_classes = set(np.flatnonzero(class_rows < min_rows).tolist())
    hidden_classes = rare_classes - {*model.label.tolist(), chosen_class}
    for number, label in enumerate(sorted(hidden_classes), start=1):
        names[label] = f"rare class #{number}"
    return names


def with_renamed_classes(calculation: Calculation, names: list[str]) -> Calculation:
    """Return a copy of `calculation`, a fitted model with the gains worked out at each node, in
    which the classes are renamed. `names` has a new name for each class, in the model's order.
    """
    model = calculation.model
    new_name_of: dict[Value, Value] = dict(zip(model.schema.classes, names))
    options = model.options
    if model.class_weight is not None:
        options = replace(options, class_weight=dict(zip(names, model.class_weight.tolist())))
    schema = replace(model.schema, classes=tuple(names))
    model = replace(model, schema=schema, options=options)

    nodes = []
    for node in calculation.nodes:
        counts = {new_name_of[label]: rows for label, rows in node.counts.items()}
        nodes.append(replace(node, counts=counts, label=new_name_of[node.label]))
    return replace(calculation, fit=calculation.fit._replace(model=model), nodes=nodes)
