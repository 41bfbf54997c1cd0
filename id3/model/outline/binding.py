"""An outline's lines matched to a table: names become attributes, and values become codes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral

from id3.core.fixed_node import FixedNode
from id3.core.options import Options
from id3.core.tree import ABOVE, AT_MOST, MISSING
from id3.data.cells.spelling import TextMatcher, fold_case, parse_number
from id3.data.schema import Column, ColumnKind, Schema
from id3.model.outline.parsing import (
    OutlineLine,
    parse_outline,
    quote_name,
    read_threshold,
    without_counts,
)
from id3.support.errors import InputError, build_message, did_you_mean, quote


@dataclass(eq=False, repr=False, kw_only=True)
class OutlineNode(FixedNode):
    """A FixedNode that also knows its line of the outline, so that messages can quote it."""

    line: OutlineLine  # The line that leads to the node.
    # The values that the branches name but the column does not have, each with its line.
    unknown_values: list[tuple[OutlineLine, str]] = field(default_factory=list)

    @property
    def children(self) -> list["OutlineNode"]:
        """The branches, with their lines."""
        return list(map(with_line, self.branches))


# The branch for the values that no line names.
UNNAMED = OutlineNode(line=OutlineLine(0, ""))


def with_line(node: FixedNode) -> OutlineNode:
    """Return the outline's node for one that the core gives back, which may be REMAINDER."""
    return node if isinstance(node, OutlineNode) else UNNAMED


def bind_outline(options: Options, schema: Schema) -> OutlineNode:
    """What the options say of the root, and so of all that is written below it."""
    if options.root is None and not options.outline:
        return OutlineNode(line=OutlineLine(0, ""))
    binder = _Binder(schema)
    if options.root is not None:
        name = options.root
        if isinstance(name, Integral) and name in range(len(schema.names)):
            name = schema.names[name]
        line = OutlineLine(0, str(name), str(name))
        return OutlineNode(binder.attribute_of(line), line=line)
    top = _without_heading(parse_outline(options.outline or ""), schema)
    waiting = [root := OutlineNode(line=top)]
    while waiting:
        written = waiting.pop()
        binder.read_lines_under(written)
        waiting += reversed(written.children)
    return root


def _without_heading(root: OutlineLine, schema: Schema) -> OutlineLine:
    """A first line that names the class stands for the root itself."""
    if not root.below or root.below[0].sign:
        return root
    first, *others = root.below
    names_the_class = TextMatcher([schema.target, ""]).find(first.column) is not None
    if not (names_the_class or first.has_counts):
        return root
    if others and (first.below or first.is_leaf):
        raise others[0].mistake(f"it is beside the heading, line {first.number}. Indent it.")
    return OutlineLine(first.number, "", is_leaf=first.is_leaf, below=first.below + others)


class _Binder:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._columns = [schema.columns[index] for index in schema.used]
        self._attribute = {column.name: place for place, column in enumerate(self._columns)}
        self._find_name = cache(lambda: TextMatcher(schema.names))
        self._values_of = cache(lambda attribute: _ValueFinder(self._columns[attribute]))

    def attribute_of(self, line: OutlineLine) -> int:
        name = self._find_name().find(line.column)
        if name in self._attribute:
            return self._attribute[name]
        if name is not None:
            suggestion = build_message("To test it, keep it with {categorical} or {numeric}.")
            raise line.mistake(f"{quote(name)} is left out. ", suggestion)
        if line.sign == "<" and "<" in line.text.partition("<")[2]:
            raise line.mistake("a test has one threshold. Indent the second under the first.")
        if line.column == self._schema.target:
            raise line.mistake(f"{quote(line.column)} is the class, so it cannot be tested.")
        hint = did_you_mean(line.column, list(self._attribute))
        raise line.mistake(f"{quote(line.column)} is no attribute. {hint}")

    def read_lines_under(self, written: OutlineNode) -> None:
        lines = written.line.below
        if len(lines) == 1 and _introduces_its_branches(lines[0]):
            lines = lines[0].below
        lines = list(map(self._as_meant, lines))
        written.stops = written.line.is_leaf
        if not lines:
            return
        first = lines[0]
        written.attribute = self.attribute_of(first)
        for line in lines[1:]:
            if self.attribute_of(line) != written.attribute or not (first.sign and line.sign):
                raise line.mistake(
                    f"{quote(line.text)} is beside {quote(first.text)}, on line {first.number}, "
                    "but lines side by side are the branches of one test, of one column. To test "
                    "one after the other, indent it under a branch."
                )
        if first.sign:
            self._read_branches(written, written.attribute, lines)
        elif first.below:
            raise first.mistake(
                f"the lines under {quote(first.text)} must be its own branches, as in "
                f"{self._example(first)}."
            )
        else:
            written.stops = first.is_leaf

    def _as_meant(self, line: OutlineLine) -> OutlineLine:
        """A name such as age<30 may stand alone too."""
        if line.sign and line.text in self._attribute:
            return OutlineLine(
                line.number, line.text, line.text, is_leaf=line.is_leaf, below=line.below
            )
        return line

    def _example(self, line: OutlineLine) -> str:
        column = self._columns[self.attribute_of(line)]
        return quote_name(column.name) + (
            " <= ..." if column.kind is ColumnKind.NUMERIC else " = ..."
        )

    def _read_branches(
        self, written: OutlineNode, attribute: int, lines: Sequence[OutlineLine]
    ) -> None:
        column = self._columns[attribute]
        if column.kind is ColumnKind.NUMERIC:
            written.threshold = _shared_threshold(lines, column)
        for branch, line in enumerate(lines):
            if column.kind is ColumnKind.NUMERIC:
                answers = _sides(line, written.threshold)
            else:
                answers = self._values_of(attribute).codes(line, written.unknown_values)
            for answer in answers:
                if (other := written.branch_of.setdefault(answer, branch)) != branch:
                    raise _overlap(line, lines[other])
            written.branches.append(OutlineNode(line=line))


def _introduces_its_branches(line: OutlineLine) -> bool:
    """As in the books, where a column's name stands above its values."""
    own = [
        each
        for each in line.below
        if each.sign and fold_case(each.column) == fold_case(line.column)
    ]
    return not line.sign and bool(own)


def _overlap(line: OutlineLine, other: OutlineLine) -> InputError:
    return line.mistake(
        f"{quote(line.text)} overlaps {quote(other.text)}, on line {other.number}. "
        "A row can take only one branch."
    )


def _shared_threshold(lines: Sequence[OutlineLine], column: Column) -> float:
    """The one number that these branches compare with. With none, they ask only for a blank."""
    name = quote_name(column.name)
    thresholds: dict[float, OutlineLine] = {}
    for line in lines:
        if line.compares:
            thresholds.setdefault(_threshold(line, column), line)
        elif line.values != (None,):
            suggestion = build_message(
                "To test each value, use {categorical}.", categorical=column.name
            )
            raise line.mistake(
                f"{quote(column.name)} is cut at a threshold: {name} <= .... ", suggestion
            )
    if len(thresholds) > 1:
        (one, first), (other, second), *_ = thresholds.items()
        if first.sign == second.sign or (first.sign == "<=") == (one > other):
            fault = "overlaps"
        else:
            fault = "leaves a gap beside"
        raise second.mistake(
            f"{quote(second.text)} {fault} {quote(first.text)}, on line {first.number}. A test has "
            "one threshold: write the same in both, and indent any other under a branch."
        )
    return next(iter(thresholds), math.inf)


def _threshold(line: OutlineLine, column: Column) -> float:
    number = read_threshold(line, column.notation)
    if number is None or number == math.inf:
        what = "date or time" if column.notation.time else "number"
        raise line.mistake(f"{quote(line.values[0] or '')} is no {what} of {quote(column.name)}.")
    if line.sign not in ("<=", ">"):
        raise line.mistake(
            f"a threshold belongs to the lower branch, so a test is written with <= and >, and not "
            f"with {line.sign}."
        )
    return number


def _sides(line: OutlineLine, threshold: float) -> list[int]:
    filled = [AT_MOST] if threshold == math.inf else [AT_MOST, ABOVE]
    sides = {"<=": [AT_MOST], ">": [ABOVE], "=": [MISSING], "!=": filled}[line.sign]
    return [*sides, MISSING] if line.or_missing else sides


class _ValueFinder:
    """Finds the codes of one column of categories."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self._code = {str(v): code for code, v in enumerate(column.values) if v is not None}
        self._matcher = TextMatcher(self._code)
        self._blank = [code for code, value in enumerate(column.values) if value is None]

    def codes(self, line: OutlineLine, unknown_values: list[tuple[OutlineLine, str]]) -> list[int]:
        """The codes that take this branch. The code after the last stands for any other value."""
        if line.compares and (code := self._find(line.sign + (line.values[0] or ""))) is not None:
            return [code]  # a category such as <=30
        named = []
        for text in line.values:
            if text is None:
                named += self._blank
            elif (code := self._find(text)) is not None:
                named.append(code)
            elif re.search(r" and .+(?:[=<>]| in \{| is missing)", text, re.IGNORECASE):
                raise line.mistake("a line asks one thing. Indent the second under the first.")
            elif " or " in text and self._find(text.partition(" or ")[0]) is not None:
                raise line.mistake(f"list values as in {line.column} in {{a, b}}, without or.")
            else:
                unknown_values.append((line, text))
        if line.compares:
            named = self._compared(line, named)
        elif line.sign == "!=":
            named = sorted(set(range(len(self._column.values) + 1)).difference(named))
        return named + self._blank if line.or_missing else named

    def _find(self, text: str) -> int | None:
        found = self._matcher.find(text) or self._matcher.find(without_counts(text))
        if found is None and self._column.kind is ColumnKind.NUMBERED:
            found = str(parse_number(text.removesuffix(".0")))
        return self._code.get(found or "")

    def _compared(self, line: OutlineLine, named: list[int]) -> list[int]:
        """Where values have an order, size <= M names a group of them."""
        name = quote(self._column.name)
        if not self._column.ordered:
            suggestion = build_message(
                "If they have an order, give it with {order}; or use {numeric}."
            )
            raise line.mistake(f"{name} holds categories, which are named by = or in. ", suggestion)
        if not named:
            hint = did_you_mean(str(line.values[0]), list(self._code), "values")
            raise line.mistake(f"{name} is never {quote(line.values[0])}. {hint}")
        first_above = named[0] + (line.sign in ("<=", ">"))
        codes = list(self._code.values())
        return codes[:first_above] if "<" in line.sign else codes[first_above:]
