"""Parse the text of an outline into nested lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from id3.data.cells.text import fold_case
from id3.data.cells.values import Value
from id3.model.condition_text import (
    ARROW,
    AT_WORD_START,
    QUOTED_TEXT,
    SPACED_OPERATOR,
    TREE_DRAWING,
    ParsedCondition,
    parse_condition,
)
from id3.support.display import show
from id3.support.errors import InputError, build_message

# These limits are far beyond any tree that a person edits. They bound the time spent on a file
# that was given as an outline by mistake.
MOST_LINES = 100_000
MOST_CHARACTERS = 20_000_000
MOST_DEPTH = 1_000

_TAB_WIDTH = 4
_COUNTS_START = r"\s\s\(\d"  # As in "  (3 Yes, 2 No)".
_OMISSION_START = r"\s…\s\d"  # As in " … 2 leaves collapsed".
# The condition runs up to an arrow, the counts or an omission, unless these are inside quotes.
_CONDITION = rf"(?:{AT_WORD_START}{QUOTED_TEXT}|(?!{ARROW}|{_COUNTS_START}|{_OMISSION_START}).)*+"
_INDENT_CONDITION_REST = re.compile(rf"^((?:\s|{TREE_DRAWING})*+)({_CONDITION})(.*)")
_ARROW_BEFORE_COUNTS = re.compile(rf"\s*{ARROW}\s*(.*)")
_ARROW_AFTER_COUNTS = re.compile(rf"\)\s*{ARROW}([^()]*)$")
_COLLAPSED = re.compile(rf"{_OMISSION_START}|[\d,]+ more values of ")
_SECOND_CONDITION = re.compile(r" and .+(?:[=<>]| in \{| is (?:not )?missing)", re.IGNORECASE)
_AND_OUTSIDE_QUOTES = re.compile(rf"{AT_WORD_START}{QUOTED_TEXT}|( and )", re.IGNORECASE)
_COUNTS = re.compile(rf"{_COUNTS_START}.*\)")


@dataclass(eq=False, repr=False)
class OutlineLine:
    """One line of an outline: either a branch's condition, or only the name of a column to test."""

    number: int  # The line's number in the text, from 1. It is 0 if the line is not in the text.
    text: str = ""  # The condition as it was typed, without the arrow and the counts.
    condition: ParsedCondition = field(default_factory=ParsedCondition)
    is_leaf: bool = False  # The line has an arrow.
    answer: str = ""  # The text after the arrow: usually a class, and perhaps its counts.
    is_collapsed: bool = False  # The line comes from a printed tree that hides some branches.
    has_counts: bool = False
    indent: int = -1
    below: list["OutlineLine"] = field(default_factory=list)  # The lines indented directly below.

    def walk(self) -> Iterator["OutlineLine"]:
        """Yield this line and all the lines nested below it, in the order of the text."""
        stack = [self]
        while stack:
            line = stack.pop()
            yield line
            stack.extend(reversed(line.below))

    def names_another_class(self, label: Value) -> bool:
        """Return whether the user wrote a class other than `label` on this line of a hand-written
        tree. For example, ``Wind = Weak -> Yes`` gives True for the label "No". A line with no
        class gives False.
        """
        written = fold_case(self.answer)
        if not without_counts(f" {written}").strip():
            return False
        after_the_class = written.removeprefix(fold_case(show(label).strip()))
        return after_the_class == written or bool(without_counts(after_the_class).strip())

    def refuse_joined_conditions(self) -> None:
        """Raise an InputError if this line seems to join several conditions with "and". The
        error's notes hold the indented lines to write instead.
        """
        if not _SECOND_CONDITION.search(self.text):
            return
        error = self.error(
            "A line can hold only one condition. Put each condition on its own line, and indent "
            "it more than the line above."
        )
        lines = _split_conditions(self.text)
        if self.is_leaf:
            lines[-1] += " ->"
        for depth, text in enumerate(lines):
            error.add_note(" " * (max(self.indent, 0) + depth * _TAB_WIDTH) + text)
        raise error

    def error(self, *parts: str) -> InputError:
        """Return an InputError about this line of a tree that the user wrote. Its message gives the
        line number, followed by the strings in `*parts`.
        """
        if self.number == 0:  # The line stands for the root option.
            return InputError(build_message("{root}: "), *parts)
        return InputError(build_message("{outline}, line {}: ", str(self.number)), *parts)


@lru_cache(maxsize=1)  # The same outline is needed again for every cross-validation fold.
def parse_outline(text: str) -> OutlineLine:
    """Parse an outline: the top of a tree, written by the user with one indented line for each
    branch. Return an OutlineLine object for the root, which has no text of its own. Each object's
    `below` list holds the lines that are indented directly below it.
    """
    if len(text) > MOST_CHARACTERS or text.count("\n") > MOST_LINES:
        limits = f"{MOST_LINES:,} lines and {MOST_CHARACTERS:,} characters"
        message = "{outline} may have at most {}. Write only the top of the tree."
        raise InputError(build_message(message, limits))

    root = OutlineLine(0)
    ancestors = [root]
    for line in _lines_of_the_tree(text):
        previous_sibling = line
        while ancestors[-1].indent >= line.indent:
            previous_sibling = ancestors.pop()
        if previous_sibling.indent != line.indent:
            raise line.error(
                "The indentation matches no line above. Indent this line exactly as much as line "
                f"{previous_sibling.number}, or exactly as much as a line that contains it."
            )
        if len(ancestors) > MOST_DEPTH:
            raise line.error(f"An outline may be at most {MOST_DEPTH:,} tests deep.")
        parent = ancestors[-1]
        if parent.is_leaf:
            raise parent.error(
                f"The arrow makes this line a leaf, but line {line.number} is indented below it. "
                "Remove either the arrow or the lines below it."
            )
        parent.below.append(line)
        ancestors.append(line)
    return root


def _lines_of_the_tree(text: str) -> Iterator[OutlineLine]:
    """Yield a parsed OutlineLine for each non-empty line of `text`, a tree that the user wrote or
    pasted. If the text is the output of the command `id3 fit`, the messages before and after the
    tree are skipped.

    A printed tree starts at its heading, and ends at the next paragraph that is not indented.
    """
    texts = text.removeprefix("\ufeff").expandtabs(_TAB_WIDTH).splitlines()
    lines = [_parse_line(number, line_text) for number, line_text in enumerate(texts, 1)]
    heading = next((index for index, line in enumerate(lines) if _is_printed_heading(line)), None)

    follows_an_empty_line = False
    for line in lines[heading:]:
        if heading is not None and follows_an_empty_line and line.text and not line.indent:
            return
        if line.is_collapsed:
            raise line.error(
                "This printed tree is collapsed, so some branches are not shown. Save the model "
                "and export it as text to get the whole tree, or remove the collapsed part."
            )
        follows_an_empty_line = not (line.text or line.is_leaf)
        if not follows_an_empty_line:
            yield line


def _is_printed_heading(line: OutlineLine) -> bool:
    """Return whether a line is the first line of a printed tree, such as "Play  (9 Yes, 5 No)"."""
    outside_quotes = re.sub(QUOTED_TEXT, "quoted", line.text)
    return line.has_counts and not line.indent and not re.search(SPACED_OPERATOR, outside_quotes)


def _parse_line(number: int, text: str) -> OutlineLine:
    """Parse one line of a tree that is written as text, such as ``Wind = Weak -> Yes``. Return an
    OutlineLine record of its line `number`, indentation and condition, and of any class after the
    arrow, which marks a leaf.
    """
    indent, condition, rest = _INDENT_CONDITION_REST.findall(text)[0]
    condition = condition.strip()
    arrow = _ARROW_BEFORE_COUNTS.match(rest) or _ARROW_AFTER_COUNTS.search(rest)
    return OutlineLine(
        number=number,
        text=condition,
        condition=parse_condition(condition),
        is_leaf=arrow is not None,
        answer=arrow[1].strip() if arrow else "",
        is_collapsed=bool(_COLLAPSED.match(rest) or _COLLAPSED.match(condition)),
        has_counts=_COUNTS.search(rest) is not None,
        indent=len(indent),
    )


def _split_conditions(text: str) -> list[str]:
    """Return a list of the conditions that `text` joins with "and". An "and" inside a value, as in
    ``Plan = TV and phone``, does not separate two conditions.
    """
    separators = [match for match in _AND_OUTSIDE_QUOTES.finditer(text) if match[1]]
    ends = [match.start() for match in separators[1:]] + [len(text)]
    conditions = []
    start = 0
    for separator, end in zip(separators, ends):
        before, after = text[start : separator.start()], text[separator.end() : end]
        if not (parse_condition(before).is_name_only or parse_condition(after).is_name_only):
            conditions.append(before)
            start = separator.end()
    return [*conditions, text[start:]]


def without_counts(text: str) -> str:
    """Return text without any class counts at its end, such as " (3 Yes, 2 No)".

    Printed counts follow two spaces and are removed earlier, but a person may type only one.
    """
    return re.sub(r"\s\(\d.*\)$", "", text)
