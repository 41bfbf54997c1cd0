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
    """Return the AllowedValues for an option that takes one of these words."""

    def parse(text: str) -> str:
        """Return a typed choice with underscores for its hyphens, to accept "gain-ratio"."""
        return text.replace("-", "_")

    expected = " or ".join([", ".join(map(repr, choices[:-1])), repr(choices[-1])])
    metavar = "|".join(choices).replace("_", "-")
    return AllowedValues(expected, choices.__contains__, parse, metavar, choices)


def whole_number(least: int, most: float = math.inf) -> AllowedValues:
    """Return the AllowedValues for an option that takes an integer from `least` to `most`."""
    span = f", {least} or more" if most == math.inf else f" from {least} to {most:,}"
    return AllowedValues(
        f"a whole number{span}",
        lambda n: isinstance(n, Integral) and least <= int(n) <= most,
        int,
        "N",
    )


def number(expected: str, allows: Callable[[float], bool], metavar: str) -> AllowedValues:
    """Return the AllowedValues for an option that takes any real number for which `allows` is true.

    `expected` describes those numbers in error messages, and `metavar` stands for one in the help.
    """
    return AllowedValues(
        expected, lambda x: isinstance(x, Real) and allows(float(x)), float, metavar
    )


def text(metavar: str) -> AllowedValues:
    """Return the AllowedValues for an option that takes any text (`metavar` in the help)."""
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
    """Return a dataclass field that declares an option, for use in a subclass of Settings.

    `flags` are the option's names on the command line, if they differ from the field's name.
    """
    return field(default=default, metadata={Setting: Setting(default, values, help, flags)})


@dataclass(frozen=True)
class Settings:
    """The base of a dataclass of options, which checks each value against its declaration."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Setting]:
        """Return the declaration of each of this class's options, keyed by the option's name."""
        return {each.name: each.metadata[Setting] for each in fields(cls)}

    def __post_init__(self) -> None:
        """Raise an InputError if any option has a value that its declaration does not allow."""
        for name, declared in self.declared().items():
            if (given := getattr(self, name)) is declared.default:
                continue
            for value in given if isinstance(declared.default, tuple) else [given]:
                if not declared.values.allows(value):
                    expected = declared.values.expected
                    raise InputError(Suggestion(name), f" must be {expected}, not {value!r}.")
