"""Turns the options that the library declares in Settings classes into click options.

A command receives each group of options as one object: a ColumnChoices, Options or ReadOptions.
"""

import shlex
from collections.abc import Callable
from functools import partial, wraps
from itertools import islice
from typing import Any, NamedTuple

import click

from id3.cli.command import COLUMNS_SECTION, LEARNING_SECTION, READING_SECTION, SectionOption
from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.text import TextFile
from id3.model.outline.parsing import MOST_LINES
from id3.support.errors import Suggestion
from id3.support.safe_write import check_outputs
from id3.support.settings import YES_OR_NO, Setting, Settings

CommandFunction = Callable[..., None]
Decorator = Callable[[CommandFunction], CommandFunction]


class _OptionGroup(NamedTuple):
    """Where the options of one Settings class appear on the command line."""

    parameter: str  # the parameter of a command's function that receives the Settings object
    section: str  # the heading in --help-all


_OPTION_GROUPS: dict[type[Settings], _OptionGroup] = {
    ColumnChoices: _OptionGroup("choices", COLUMNS_SECTION),
    Options: _OptionGroup("options", LEARNING_SECTION),
    ReadOptions: _OptionGroup("reading", READING_SECTION),
}
_SETTING_BY_NAME = {
    name: setting
    for settings_class in _OPTION_GROUPS
    for name, setting in settings_class.declared().items()
}


def training_options(function: CommandFunction) -> CommandFunction:
    """Add the click options that are needed to train a tree to a command's function, and return the
    decorated function. It receives their values as three objects: `choices` (how columns are used),
    `options` (how the tree is learned) and `reading` (how the file is read).
    """
    function = reading_options(function)
    function = _add_option_group(Options, function)
    return _add_option_group(ColumnChoices, function)


def reading_options(function: CommandFunction) -> CommandFunction:
    """Decorate a command with the options for reading a table file, such as --delimiter."""
    return _add_option_group(ReadOptions, function)


def format_as_flag(suggestion: Suggestion) -> str:
    """Return the command-line text for `suggestion`, a record with the Python name of an option and
    a value for it. For example, max_leaf_nodes with 8 gives "--max-leaves 8". The value True, or no
    value, gives the flag alone, and False gives its "--no-" form.
    """
    flag = _flags_of(suggestion.option)[0]
    if suggestion.value is False:
        return flag.replace("--", "--no-")
    if suggestion.value is True or suggestion.value is ...:
        return flag
    return f"{flag} {shlex.quote(str(suggestion.value))}"


def _flags_of(option_name: str) -> list[str]:
    """Return a list of the command-line flags of the option with this Python name. For example,
    "target" gives ["--target", "-t"].
    """
    setting = _SETTING_BY_NAME.get(option_name)
    words = setting.flags if setting and setting.flags else [option_name.replace("_", "-")]
    return [f"-{word}" if len(word) == 1 else f"--{word}" for word in words]


def _add_option_group(settings_class: type[Settings], function: CommandFunction) -> CommandFunction:
    """Add one click option for each field of `settings_class` to a command's `function`, and return
    the decorated function. The function receives the values of these options together, as one
    instance of `settings_class`.
    """
    group = _OPTION_GROUPS[settings_class]

    @wraps(function)
    def call_with_settings(**parameters: Any) -> None:
        """Call the command's `function` with the values that click parsed. The values that are
        fields of `settings_class` are first combined into one instance of that class, and the
        others are passed on unchanged. `function` and `settings_class` come from the enclosing
        function.
        """
        values = {name: parameters.pop(name) for name in settings_class.declared()}
        given = {name: value for name, value in values.items() if value is not None}
        if "outline" in given:
            check_outputs([parameters.get("output"), parameters.get("image")], [given["outline"]])
            given["outline"] = _read_outline(given["outline"])
        settings = settings_class(**given)
        if isinstance(settings, Options):
            # Only the command line can tell a typed "--split multiway" from the default.
            settings.refuse_with_search(split=given.get("split") == "multiway")
        function(**parameters, **{group.parameter: settings})

    decorated: CommandFunction = call_with_settings
    for name, setting in reversed(settings_class.declared().items()):
        add_option = _click_option(name, setting, group.section)
        decorated = add_option(decorated)
    return decorated


def _click_option(name: str, setting: Setting, section: str) -> Decorator:
    """Return a decorator that adds one click option to a command. `name` is the option's Python
    name, and `setting` is a record of its allowed values, default and help text. `section` is the
    heading under which --help-all lists it.
    """
    flags = _flags_of(name)
    option = partial(click.option, name, cls=SectionOption, section=section)
    if setting.values is YES_OR_NO:
        if setting.default is None:  # the default is automatic, so "no" needs a flag too
            flags[0] += "/" + format_as_flag(Suggestion(name, False))
        return option(*flags, is_flag=True, default=None, help=setting.help)

    def parse_value(text: str) -> Any:
        """Convert the `text` that was typed after an option to the option's value, such as a
        number, with the parser of the enclosing function's `setting`. Raise click.BadParameter if
        the text is not valid.
        """
        try:
            return setting.values.parse(text)
        except ValueError:
            expected = setting.values.expected
            raise click.BadParameter(f"It must be {expected}, not {text!r}.") from None

    default_note = f"  [default: {setting.default}]" if setting.default else ""
    return option(
        *flags,
        type=parse_value,
        multiple=isinstance(setting.default, tuple),
        metavar=setting.values.metavar,
        help=setting.help + default_note,
    )


def _read_outline(path: str) -> str:
    """Return the text of the --outline file, in which the user wrote the top of the tree.

    Reading stops one line past the limit, which is enough for the parser to reject the file.
    """
    lines = TextFile.of(Source.of_path(path), None).lines()
    return "".join(islice(lines, MOST_LINES + 1))
