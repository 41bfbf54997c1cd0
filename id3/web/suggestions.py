"""Words the options that messages suggest, so that a page never shows a command-line flag."""

from id3.data.files.read_options import ReadOptions
from id3.support.errors import Message, Suggestion
from id3.web.controls import CONTROLS, OPTION_LABELS, Control, controls_for

# Phrases for the suggestions that a report makes most often. The value replaces the braces.
_PHRASES = {
    "accurate": "the accurate method",
    "max_leaf_nodes": "a limit of {} leaves",
    "ignore": "a report without “{}”",
}


def suggests_value(suggestion: Suggestion) -> bool:
    """Return whether an option that a message suggests comes with a value. For example, it is True
    for "max_depth=3" and False for "max_depth" alone.
    """
    return suggestion.value is not ...


def control_for_suggestion(suggestion: Suggestion, table: str) -> Control | None:
    """Return the Control (the description of a form field) for an option that a message suggests,
    or None if the form has no such field. `table` says which of the form's tables the message is
    about, since each has its own options for reading files.
    """
    controls = CONTROLS | controls_for(ReadOptions, table)
    return controls.get(suggestion.option)


def suggestion_label(suggestion: Suggestion) -> str:
    """Return the caption of the button for a suggested option, such as "Max depth: 3"."""
    control = control_for_suggestion(suggestion, "table")
    if control is None:
        return OPTION_LABELS.get(suggestion.option, suggestion.option)
    return control.describe(suggestion.value) if suggests_value(suggestion) else control.label


def suggestion_in_words(suggestion: Suggestion) -> str:
    """Return a suggested option as a phrase for a sentence, such as "a limit of 8 leaves"."""
    if suggestion.option in _PHRASES and suggests_value(suggestion):
        return _PHRASES[suggestion.option].format(suggestion.value)
    return f"the setting “{suggestion_label(suggestion)}”"


def message_for_report(message: str) -> str:
    """Return a warning reworded for the reader of an HTML report, who cannot set options. A
    suggestion such as max_leaf_nodes=8 becomes a phrase such as "a limit of 8 leaves". If a
    sentence suggests an option without a value, that sentence and all later ones are dropped.
    """
    text = ""
    for part in Message(message).parts:
        if isinstance(part, str):
            text += part
        elif suggests_value(part):
            text += suggestion_in_words(part)
        else:
            return text[: text.rfind(". ") + 1]
    return text
