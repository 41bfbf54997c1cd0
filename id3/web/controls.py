"""Describes the form control for each option, and reads options from a submitted form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.export.class_names import ClassNames
from id3.support.display import DIGITS
from id3.support.errors import InputError, Suggestion, quote
from id3.support.settings import (
    YES_OR_NO,
    AllowedValues,
    Setting,
    Settings,
    setting,
    text,
    whole_number,
)

SettingsType = TypeVar("SettingsType", bound=Settings)

# Labels for the options whose own names would be unclear on a page.
OPTION_LABELS = {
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
# Captions for the menu items whose own values would be unclear.
_VALUE_CAPTIONS = {
    ".": "point",
    ",": "comma",
    "dmy": "day first",
    "mdy": "month first",
    "gain": "information gain",
}
# No menu offers these values, because each means the same as another value.
_SYNONYMS = ("entropy",)
# Help for the options whose own help is written for the command line.
_PAGE_HELP = {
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
# The values of these options name columns or classes, as those of ColumnChoices do.
_OPTIONS_THAT_NAME_DATA = ("root", "outline", "class_weight", "positive")


@dataclass(frozen=True)
class DisplayOptions(Settings):
    """The options that change how a page shows a tree, but not how the tree is grown."""

    digits: int = setting(3, whole_number(DIGITS[0], DIGITS[-1]), "The number of decimal places.")
    positive: str | None = setting(None, text("CLASS"), "The class whose rate ranks the groups.")
    plain: bool | None = setting(None, YES_OR_NO, "Whether the picture leaves out the entropy.")
    class_names: ClassNames = setting(
        None, AllowedValues("names", bool), "The names to show for the classes."
    )


class Control(NamedTuple):
    """The form field for one option. Every field holds text, and is empty for the default."""

    option: str  # The option's name in Python.
    declared: Setting  # The option's default, allowed values and help.
    table: str = ""  # For an option on how to read a file, the name of the table that it is for.

    @property
    def name(self) -> str:
        """Return the HTML name of the form field, such as "max_depth" or "table-header"."""
        return f"{self.table}-{self.option}" if self.table else self.option

    @property
    def label(self) -> str:
        """Return the label that is shown beside the form field, such as "Max depth"."""
        flag = self.declared.flags[0] if self.declared.flags else self.option
        words = flag.replace("_", " ").replace("-", " ")
        return OPTION_LABELS.get(self.option, words.capitalize())

    @property
    def help(self) -> str:
        """Return the explanation that is shown under the form field."""
        return _PAGE_HELP.get(self.option, self.declared.help)

    @property
    def is_list(self) -> bool:
        """Return whether the form field takes several values, one on each line."""
        return isinstance(self.declared.default, tuple) or self.option == "count"

    @property
    def menu_source(self) -> str | None:
        """Return "columns" if this form field is a menu of the table's columns, "classes" if it is
        a menu of its classes, and otherwise None.
        """
        if self.is_list:
            return None
        return {"COLUMN": "columns", "CLASS": "classes"}.get(self.declared.values.metavar)

    @property
    def is_specific_to_table(self) -> bool:
        """Return whether the field must be cleared when the user switches to another table."""
        names_data = self.option in (*ColumnChoices.declared(), *_OPTIONS_THAT_NAME_DATA)
        return bool(self.table) or names_data

    @property
    def menu_items(self) -> dict[str, str]:
        """Return a dict from each value in this form field's drop-down menu to its caption. The
        dict is empty if the field is a text box.

        The empty value comes first, and stands for the default.
        """
        if self.option == "accurate":
            return {"": "textbook", "yes": "accurate"}
        if self.menu_source:  # The page's script adds the columns or classes.
            return {"": "automatic" if self.option in ("target", "positive") else "none"}
        allowed = self.declared.values
        values = ("yes", "no") if allowed is YES_OR_NO else allowed.choices
        if not values:
            return {}
        default = self.declared.default
        default_text = "automatic" if default is None else self.value_as_text(default)
        items = {"": _caption_for(default_text)}
        for value in values:
            if value != default_text and value not in _SYNONYMS:
                items[value] = _caption_for(value)
        return items

    def value_as_text(self, value: object) -> str:
        """Return an option's Python value as the text that its form field would hold."""
        if isinstance(value, Mapping):
            return ", ".join(f"{label}={weight:g}" for label, weight in value.items())
        if self.declared.values is YES_OR_NO:
            return "yes" if value else "no"
        return str(value)

    def describe(self, value: object) -> str:
        """Return the field's label followed by a value, such as "Max depth: 3"."""
        value_text = self.value_as_text(value)
        return f"{self.label}: {self.menu_items.get(value_text, value_text)}"

    def parse(self, typed: str, real_column_names: Mapping[str, str]) -> object:
        """Convert `typed`, the text in this form field, to the option's Python value, or raise
        InputError. `real_column_names` maps each column's name as the page shows it to its name in
        the table.
        """
        allowed = self.declared.values
        try:
            if allowed is YES_OR_NO:
                return {"yes": True, "no": False}[typed]
            if self.is_list:
                lines = [line for line in typed.splitlines() if line.strip()]
                items = tuple(allowed.parse(real_column_names.get(line, line)) for line in lines)
                if self.option == "count":  # This option is one text, with commas between names.
                    return ",".join(items) or None
                return items
            if self.option == "outline":
                return typed.replace("\r\n", "\n")  # Browsers send each line break as CR LF.
            if self.menu_source:
                return allowed.parse(real_column_names.get(typed, typed))
            return allowed.parse(typed.replace("−", "-"))
        except (KeyError, ValueError):
            raise InputError(
                Suggestion(self.option), f" must be {allowed.expected}, not {quote(typed)}."
            ) from None


def _caption_for(value: str) -> str:
    """Return the words that a menu shows for an option's value, such as "day first" for "dmy"."""
    return _VALUE_CAPTIONS.get(value, value).replace("_", " ")


def controls_for(settings_type: type[Settings], table: str = "") -> dict[str, Control]:
    """Return a dict from each option of a settings class to its Control, which describes the
    option's form field. For options on reading a file, `table` says which of the form's tables they
    apply to, and is a prefix of the fields' names.
    """
    declarations = settings_type.declared()
    return {option: Control(option, declared, table) for option, declared in declarations.items()}


# Every control except those on how to read a file, which exist once for each table.
CONTROLS = controls_for(ColumnChoices) | controls_for(Options) | controls_for(DisplayOptions)


def read_settings(
    settings_type: type[SettingsType],
    form: Mapping[str, str],
    table: str = "",
    real_column_names: Mapping[str, str] | None = None,
) -> SettingsType:
    """Return an instance of `settings_type` with the values in a submitted web form, and defaults
    for the empty fields. `table` is the prefix of the fields' names, for options on reading one
    table. `real_column_names` maps column names as the page shows them to their names in the table.
    """
    values = {}
    for option, control in controls_for(settings_type, table).items():
        if typed := form.get(control.name):
            values[option] = control.parse(typed, real_column_names or {})
    return settings_type(**values)
