"""The names that pictures and text exports give to the classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from id3.data.cells.values import Value
from id3.data.classes import find_class
from id3.model.model import Model
from id3.support.display import show
from id3.support.errors import InputError, Suggestion, build_message, quote_list

ClassNames = Mapping[Any, str] | Sequence[str] | None


def names_of_classes(model: Model, asked: ClassNames) -> dict[Value, str]:
    """Return the name to show for each class. A class that was not renamed keeps its own."""
    classes = model.schema.classes
    names = {label: show(label) for label in classes}
    if asked is None:
        return names
    if not isinstance(asked, Mapping):
        if isinstance(asked, str) or len(asked) != len(classes):
            message = "{class_names} must be a dict, or a list with a name for each of {}."
            raise InputError(build_message(message, quote_list(classes)))
        asked = dict(zip(classes, asked))
    for label, name in asked.items():
        names[classes[find_class(label, classes, Suggestion("class_names"))]] = show(name)
    if len(set(names.values())) < len(names) or "" in names.values():
        raise InputError(
            build_message("{class_names} must leave each class with a name of its own.")
        )
    return names


def with_class_names(model: Model, asked: ClassNames) -> Model:
    """Return the same model with its classes renamed."""
    if asked is None:
        return model
    names = tuple(names_of_classes(model, asked).values())
    options = model.options
    if model.class_weight is not None:  # The option refers to the classes by name.
        options = replace(options, class_weight=dict(zip(names, model.class_weight.tolist())))
    return replace(model, schema=replace(model.schema, classes=names), options=options)
