"""Options as the page spells them: a control for each declared setting, and cures that name one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from id3.core.options import Options
from id3.data.files.source import ReadOptions
from id3.data.files.training_table import ColumnChoices
from id3.export.graphviz import ClassNames
from id3.support.display import DIGITS
from id3.support.errors import InputError, Message, Suggestion, quote
from id3.support.settings import (
    YES_OR_NO,
    AllowedValues,
    Setting,
    Settings,
    setting,
    text,
    whole_number,
)

Group = TypeVar("Group", bound=Settings)

_LABELS = {
    "target": "Class column",
    "accurate": "Method",
    "positive": "Class of interest",
    "digits": "Decimals",
    "decimal": "Decimal mark",
    "ignore": "Leave out",
    "weight": "Weight column",
    "count": "Count columns",
    "group": "Group column",
    "validation": "Validation table",
}
_CURES_IN_WORDS = {
    "accurate": "the accurate method",
    "max_leaf_nodes": "a limit of {} leaves",
    "ignore": "a report without “{}”",
}
_WORDS = {
    ".": "point",
    ",": "comma",
    "dmy": "day first",
    "mdy": "month first",
    "gain": "information gain",
}
_SYNONYMS = ("entropy",)  # values that mean the same as another, and so are not offered
# Explanations for the page, where an option's own help is written for the command line.
_HELP = {
    "target": "The column that the tree predicts.",
    "digits": "Decimal places in the results.",
    "criterion": "The measure by which the best attribute is chosen at each node.",
    "accurate": "The textbook method takes the best attribute at each node. The accurate method "
    "looks ahead for the best small tree, which suits real data.",
    "max_leaf_nodes": "Find the best tree with at most this many leaves, by the accurate method.",
    "positive": "The class that you want to find. Groups of rows are ranked by its rate.",
    "ignore": "Columns that the tree must not use.",
    "order": "The order of a column's values, such as size=S,M,L.",
    "count": "One column that says how many identical rows each row stands for. If each class "
    "has its own column of counts, name all of those columns.",
}


@dataclass(frozen=True)
class Display(Settings):
    """What a page shows of a tree, whichever way it was grown."""

    digits: int = setting(3, whole_number(DIGITS[0], DIGITS[-1]), "Decimals shown.")
    positive: str | None = setting(None, text("CLASS"), "The class whose rate ranks the groups.")
    plain: bool | None = setting(None, YES_OR_NO, "Whether the picture leaves out the entropy.")
    class_names: ClassNames = setting(
        None, AllowedValues("names", bool), "What to call the classes."
    )


class Control(NamedTuple):
    """A field of the form. Whatever its kind, it holds text, and is empty for the default."""

    option: str
    declared: Setting
    table: str = ""  # for a reading option, the table that it is about

    @property
    def name(self) -> str:
        return f"{self.table}-{self.option}" if self.table else self.option

    @property
    def label(self) -> str:
        words = (self.declared.flags or [self.option])[0].replace("_", " ").replace("-", " ")
        return _LABELS.get(self.option, words.capitalize())

    @property
    def help(self) -> str:
        return _HELP.get(self.option, self.declared.help)

    @property
    def is_list(self) -> bool:
        """Whether it takes several values, one on each line."""
        return isinstance(self.declared.default, tuple) or self.option == "count"

    @property
    def offers(self) -> str | None:
        """What of the table it chooses among, if anything."""
        kinds = {"COLUMN": "columns", "CLASS": "classes"}
        return None if self.is_list else kinds.get(self.declared.values.metavar)

    @property
    def suits_one_table(self) -> bool:
        """Whether its value would mean nothing, or mislead, for the next table."""
        others = "root", "outline", "class_weight", "positive"
        return bool(self.table) or self.option in (*ColumnChoices.declared(), *others)

    @property
    def choices(self) -> dict[str, str]:
        """The words for each text that it may hold. There are none if the text is typed."""
        default, values = self.declared.default, self.declared.values
        if self.option == "accurate":
            return {"": "textbook", "yes": "accurate"}
        if self.offers:
            return {"": "automatic" if self.option in ("target", "positive") else "none"}
        texts = ("yes", "no") if values is YES_OR_NO else values.choices
        usual = "automatic" if default is None else self.text_of(default)
        if not texts:
            return {}
        offered = {"": usual} | {each: each for each in texts if each not in (usual, *_SYNONYMS)}
        return {each: _WORDS.get(word, word).replace("_", " ") for each, word in offered.items()}

    def text_of(self, value: object) -> str:
        if isinstance(value, Mapping):
            return ", ".join(f"{label}={weight:g}" for label, weight in value.items())
        return ("no", "yes")[bool(value)] if self.declared.values is YES_OR_NO else str(value)

    def describe(self, value: object) -> str:
        typed = self.text_of(value)
        return f"{self.label}: {self.choices.get(typed, typed)}"

    def parse(self, typed: str, names: Mapping[str, str]) -> object:
        values = self.declared.values
        try:
            if values is YES_OR_NO:
                return bool(("no", "yes").index(typed))
            if self.is_list:
                lines = filter(str.strip, typed.splitlines())
                parsed = tuple(values.parse(names.get(line, line)) for line in lines)
                return ",".join(parsed) or None if self.option == "count" else parsed
            if self.option == "outline":
                return typed.replace("\r\n", "\n")  # as a form sends its line breaks
            return values.parse(names.get(typed, typed) if self.offers else typed.replace("−", "-"))
        except ValueError:
            raise InputError(
                Suggestion(self.option), f" must be {values.expected}, not {quote(typed)}."
            ) from None


def controls_of(group: type[Settings], table: str = "") -> dict[str, Control]:
    return {option: Control(option, each, table) for option, each in group.declared().items()}


CONTROLS = controls_of(ColumnChoices) | controls_of(Options) | controls_of(Display)


def read_form(
    group: type[Group],
    form: Mapping[str, str],
    table: str = "",
    names: Mapping[str, str] | None = None,
) -> Group:
    """The settings that a form's controls hold. `names` has the columns, by how they are shown."""
    filled = (each for each in controls_of(group, table).values() if form.get(each.name))
    return group(**{each.option: each.parse(form[each.name], names or {}) for each in filled})


def control_for(suggestion: Suggestion, table: str) -> Control | None:
    """The control that a message about one of the tables means."""
    return (CONTROLS | controls_of(ReadOptions, table)).get(suggestion.option)


def label_of(suggestion: Suggestion) -> str:
    control = control_for(suggestion, "table")
    if control is None:
        return _LABELS.get(suggestion.option, suggestion.option)
    return control.label if suggestion.value is ... else control.describe(suggestion.value)


def in_words(suggestion: Suggestion) -> str:
    """For text that has no controls beside it."""
    if suggestion.option in _CURES_IN_WORDS and suggestion.value is not ...:
        return _CURES_IN_WORDS[suggestion.option].format(suggestion.value)
    return f"the setting “{label_of(suggestion)}”"


def for_a_reader(text: str) -> str:
    """A message on a report. It stops before the first sentence that only its maker could use."""
    said = ""
    for part in Message(text).parts:
        if isinstance(part, Suggestion) and part.value is ...:
            return said[: said.rfind(". ") + 1]
        said += part if isinstance(part, str) else in_words(part)
    return said
