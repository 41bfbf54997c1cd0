"""Declaring an option once, with its range and its help, for every front end to use."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from typing import Any

from id3.support.errors import InputError, Suggestion


@dataclass(frozen=True)
class AllowedValues:
    """The values that an option may take."""

    expected: str  # in words, to follow "must be"
    allows: Callable[[Any], bool]
    parse: Callable[[str], Any] = str  # what is typed; it raises ValueError on nonsense
    metavar: str = "TEXT"
    choices: tuple[str, ...] = ()


def one_of(*choices: str) -> AllowedValues:
    def parse(text: str) -> str:
        return text.replace("-", "_")

    expected = " or ".join([", ".join(map(repr, choices[:-1])), repr(choices[-1])])
    metavar = "|".join(choices).replace("_", "-")
    return AllowedValues(expected, choices.__contains__, parse, metavar, choices)


def whole_number(least: int, most: float = math.inf) -> AllowedValues:
    span = f", {least} or more" if most == math.inf else f" from {least} to {most:,}"
    return AllowedValues(
        f"a whole number{span}",
        lambda n: isinstance(n, Integral) and least <= int(n) <= most,
        int,
        "N",
    )


def number(expected: str, allows: Callable[[float], bool], metavar: str) -> AllowedValues:
    return AllowedValues(
        expected, lambda x: isinstance(x, Real) and allows(float(x)), float, metavar
    )


def text(metavar: str) -> AllowedValues:
    return AllowedValues("text", lambda value: isinstance(value, str), str, metavar)


YES_OR_NO = AllowedValues("True or False", lambda value: value in (True, False))


@dataclass(frozen=True)
class Setting:
    default: Any  # a tuple if the option may be repeated
    values: AllowedValues
    help: str
    flags: tuple[str, ...] = ()  # on the command line, if not simply its name


def setting(default: Any, values: AllowedValues, help: str, *flags: str) -> Any:
    """A field of a Settings dataclass."""
    return field(default=default, metadata={Setting: Setting(default, values, help, flags)})


@dataclass(frozen=True)
class Settings:
    """A group of options, each of which is checked against its declaration."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Setting]:
        return {each.name: each.metadata[Setting] for each in fields(cls)}

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            if (given := getattr(self, name)) is declared.default:
                continue
            for value in given if isinstance(declared.default, tuple) else [given]:
                if not declared.values.allows(value):
                    expected = declared.values.expected
                    raise InputError(Suggestion(name), f" must be {expected}, not {value!r}.")
