"""Declare each option once, with its allowed values and its help, for every interface to use."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from typing import Any

from id3.support.errors import InputError, Suggestion


@dataclass(frozen=True)
class AllowedValues:
    """The values that an option accepts, and how to read one from text that a user typed."""

    expected: str  # The allowed values in words, to follow "must be".
    allows: Callable[[Any], bool]
    parse: Callable[[str], Any] = str  # Reads typed text, or raises ValueError.
    metavar: str = "TEXT"
    choices: tuple[str, ...] = ()


def one_of(*choices: str) -> AllowedValues:
    """Return a validator (AllowedValues) for an option whose value must be one of the strings given
    as arguments.
    """

    def parse(text: str) -> str:
        """Return the text with its hyphens replaced by underscores, so that a user may type
        "gain-ratio" for "gain_ratio".
        """
        return text.replace("-", "_")

    expected = " or ".join([", ".join(map(repr, choices[:-1])), repr(choices[-1])])
    metavar = "|".join(choices).replace("_", "-")
    return AllowedValues(expected, choices.__contains__, parse, metavar, choices)


def whole_number(least: int, most: float = math.inf) -> AllowedValues:
    """Return a validator (AllowedValues) for an option that takes an integer from `least` to
    `most`, inclusive.
    """
    span = f", {least} or more" if most == math.inf else f" from {least} to {most:,}"
    return AllowedValues(
        f"a whole number{span}",
        lambda n: isinstance(n, Integral) and least <= int(n) <= most,
        int,
        "N",
    )


def number(expected: str, allows: Callable[[float], bool], metavar: str) -> AllowedValues:
    """Return a validator (AllowedValues) for an option that takes any real number for which the
    function `allows` returns True. `expected` describes those numbers in error messages, and
    `metavar` is the value's placeholder in the command-line help.
    """
    return AllowedValues(
        expected, lambda x: isinstance(x, Real) and allows(float(x)), float, metavar
    )


def text(metavar: str) -> AllowedValues:
    """Return a validator (AllowedValues) for an option that takes any string. `metavar` is the
    value's placeholder in the command-line help, such as "FILE".
    """
    return AllowedValues("text", lambda value: isinstance(value, str), str, metavar)


YES_OR_NO = AllowedValues("True or False", lambda value: value in (True, False))


@dataclass(frozen=True)
class Setting:
    """The declaration of one option: its default, its allowed values, its help and its flags."""

    default: Any  # A tuple, if the option may be repeated.
    values: AllowedValues
    help: str
    flags: tuple[str, ...] = ()  # Its names on the command line, if they differ from its own.


def setting(default: Any, values: AllowedValues, help: str, *flags: str) -> Any:
    """Return a dataclass field that declares a user option, with its `default`, a validator of its
    allowed `values`, and its `help` text. Further arguments are the option's names on the command
    line, if they differ from the field's name.
    """
    return field(default=default, metadata={Setting: Setting(default, values, help, flags)})


@dataclass(frozen=True)
class Settings:
    """The base of a dataclass of options, which checks each value against its declaration."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Setting]:
        """Return a dictionary from the name of each option (each field of this dataclass) to a
        Setting record with its default, allowed values and help text.
        """
        return {each.name: each.metadata[Setting] for each in fields(cls)}

    def __post_init__(self) -> None:
        """Check each option (each field of this dataclass) against the values that are allowed for
        it, and raise an InputError for the first invalid one.
        """
        for name, declared in self.declared().items():
            if (given := getattr(self, name)) is declared.default:
                continue
            for value in given if isinstance(declared.default, tuple) else [given]:
                if not declared.values.allows(value):
                    expected = declared.values.expected
                    raise InputError(Suggestion(name), f" must be {expected}, not {value!r}.")
