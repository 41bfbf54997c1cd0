"""Choose the names that pictures and text exports show for the classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from id3.data.cells.values import Value
from id3.data.classes import find_class
from id3.model.model import Model
from id3.support.display import show
from id3.support.errors import InputError, Suggestion, build_message, quote_list

# New names for some classes as a dict, or for all classes as a list in the model's order.
ClassNames = Mapping[Any, str] | Sequence[str] | None


def names_of_classes(model: Model, new_names: ClassNames) -> dict[Value, str]:
    """Return a dict from each class label to the text to display for it. `new_names` is a dict that
    renames some classes, a list that renames all of them, or None. A class that is not renamed is
    displayed as its label.
    """
    classes = model.schema.classes
    names = {label: show(label) for label in classes}
    if new_names is None:
        return names

    if not isinstance(new_names, Mapping):
        if isinstance(new_names, str) or len(new_names) != len(classes):
            message = "{class_names} must be a dict, or a list with one name for each class: {}."
            raise InputError(build_message(message, quote_list(classes)))
        new_names = dict(zip(classes, new_names))
    for label, name in new_names.items():
        index = find_class(label, classes, Suggestion("class_names"))
        names[classes[index]] = show(name)

    has_duplicates = len(set(names.values())) < len(names)
    if has_duplicates or "" in names.values():
        message = "In {class_names}, a name is empty or repeated. Give each class its own name."
        raise InputError(build_message(message))
    return names


def with_class_names(model: Model, new_names: ClassNames) -> Model:
    """Return a copy of the model with its classes renamed. `new_names` is a dict from class labels
    to names, or a list with a name for every class. If it is None, the model itself is returned.
    """
    if new_names is None:
        return model
    names = tuple(names_of_classes(model, new_names).values())
    options = model.options
    if model.class_weight is not None:  # The option refers to the classes by name.
        options = replace(options, class_weight=dict(zip(names, model.class_weight.tolist())))
    return replace(model, schema=replace(model.schema, classes=names), options=options)
