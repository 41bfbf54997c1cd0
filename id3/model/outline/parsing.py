"""An outline's text as nested lines, and the quoting that lets any printed tree be read back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from id3.data.cells.spelling import parse_number
from id3.data.schema import Notation
from id3.support.display import MISSING, escape_unprintable
from id3.support.errors import InputError, build_message

MOST_LINES, MOST_CHARACTERS, MOST_DEPTH = 100_000, 20_000_000, 1_000

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ESCAPE = re.compile(r'\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt"\\])')
_DRAWING = r"[│├└─|]|[-+`*]+\s"  # as we print it, in ASCII, or as bullets
_ARROW = "(?:→|--?>|=>)"
# A question runs up to an arrow, counts or a fold, unless that is in quotes, which begin a word.
_QUESTION = rf"(?:(?<![^\s{{(=,]){_QUOTED}|(?!{_ARROW}|\s\s\(\d|\s…\s\d).)*+"
_PARTS = re.compile(rf"^((?:\s|{_DRAWING})*+)({_QUESTION})(.*)")
_IS_LEAF = re.compile(rf"^\s*{_ARROW}|\)\s*{_ARROW}[^()]*$")
_ANSWER = re.compile(rf"\s*{_ARROW}\s*(.*)")
_IS_FOLDED = re.compile(r"^\s…\s\d|^[\d,]+ more values of ")
_WORDS = r"is missing$|is filled$|(?:not )?in(?= *\{)"
_SIGNS = "<=|>=|!=|==|[=<>≤≥≠]"
# A printed sign has a space on each side, so a name such as age<30 needs no quotes.
_BRANCH = [
    re.compile(rf"({_QUOTED})\s*({_WORDS}|{_SIGNS})\s*(.*)"),
    re.compile(rf"(.*?\S)\s++({_WORDS}|(?:{_SIGNS})(?=\s))\s*(.*)"),
    re.compile(rf"(.*?\S)\s*+({_SIGNS})\s*(.*)"),
]
_OR_MISSING = re.compile(r"\((.*) or missing\)|((?>[^=]*?(?:<=|>))[^=]*) or missing")
_SAME_SIGN = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "=", "in": "=", "not in": "!="}
_LISTED = re.compile(rf"\s*({_QUOTED}(?=\s*(?:,|$))|[^,]+)")
_SPACED_SIGN = rf"\s(?:{_WORDS}|(?:{_SIGNS})\s)"

# What would be read as something else: an arrow, counts, a fold, or an opening quote.
_AWKWARD = rf'{_ARROW}|(?:^|\s)\s\(\d|^\(\d|…|(?<![^\s{{(=,])"'
_AWKWARD_VALUE = re.compile(_AWKWARD)
# A name also must not begin as a drawing does, nor hold or end in a sign.
_AWKWARD_START = rf"^(?:{_DRAWING}|\(|[-+`*]+$)"
_AWKWARD_END = rf"\s(?:{_SIGNS}|is|in|not)$"
_AWKWARD_NAME = re.compile(
    "|".join([_AWKWARD, _AWKWARD_START, _SPACED_SIGN, _AWKWARD_END, "more values of"])
)


def quote_value(text: str, in_list: bool = False) -> str:
    """A value as it is or, if it could be taken for part of the outline, in quotes."""
    is_awkward = text == MISSING or (in_list and "," in text) or _AWKWARD_VALUE.search(text)
    return _quoted_if(bool(is_awkward), text)


def quote_name(name: str) -> str:
    return _quoted_if(bool(_AWKWARD_NAME.search(name)), name)


def _quoted_if(is_awkward: bool, text: str) -> str:
    if text and not is_awkward and text == escape_unprintable(text).strip():
        return text
    return '"' + escape_unprintable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), text[1:-1])


@dataclass(eq=False, repr=False)
class OutlineLine:
    """A branch, or a column's name alone. The lines under it are its child's branches."""

    number: int
    text: str  # what it asks, as it was typed
    column: str = ""
    sign: str = ""  # = or != before values, <=, >, < or >= before a number, or none
    values: tuple[str | None, ...] = ()  # None is a blank
    or_missing: bool = False
    is_leaf: bool = False
    answer: str = ""  # all that follows its arrow
    is_folded: bool = False
    has_counts: bool = False
    indent: int = -1
    below: list["OutlineLine"] = field(default_factory=list)

    @property
    def compares(self) -> bool:
        return self.sign not in ("", "=", "!=")

    def walk(self) -> Iterator["OutlineLine"]:
        """This line and all under it, each before its own."""
        waiting = [self]
        while waiting:
            yield (line := waiting.pop())
            waiting.extend(reversed(line.below))

    def mistake(self, *parts: str) -> InputError:
        if not self.number:  # the option that stands for an outline of one line
            return InputError(build_message("{root}: "), *parts)
        return InputError(build_message("{outline}, line {}: ", str(self.number)), *parts)


@lru_cache(maxsize=1)  # every fold and every column asks
def parse_outline(text: str) -> OutlineLine:
    """A line that stands for the root, with the outline's lines nested under it."""
    if len(text) > MOST_CHARACTERS or text.count("\n") > MOST_LINES:
        limits = f"{MOST_LINES:,} lines and {MOST_CHARACTERS:,} characters"
        raise InputError(
            build_message("{outline} may have at most {}. Give only the tree's top.", limits)
        )
    root = OutlineLine(0, "")
    path = [root]
    for line in _tree_lines(text):
        sibling = line
        while path[-1].indent >= line.indent:
            sibling = path.pop()
        if sibling.indent != line.indent:
            raise line.mistake(f"it is not indented as line {sibling.number} is, nor under it.")
        if len(path) > MOST_DEPTH:
            raise line.mistake(f"an outline may be at most {MOST_DEPTH:,} tests deep.")
        parent = path[-1]
        if parent.is_leaf:
            raise parent.mistake(
                f"its arrow makes it a leaf, but line {line.number} is under it. Remove the arrow "
                "to keep that line, or the lines under it to cut the branch."
            )
        parent.below.append(line)
        path.append(line)
    return root


def _tree_lines(text: str) -> Iterator[OutlineLine]:
    """The lines, without the paragraphs that a fit prints round its tree."""
    raws = text.removeprefix("\ufeff").expandtabs(4).splitlines()
    lines = [_read_line(number, raw) for number, raw in enumerate(raws, 1)]
    headings = (place for place, line in enumerate(lines) if _is_printed_heading(line))
    heading = next(headings, None)
    follows_a_gap = False
    for line in lines[heading:]:
        if heading is not None and follows_a_gap and not line.indent and line.text:
            return
        follows_a_gap = not (line.text or line.is_leaf)
        if line.is_folded:
            raise line.mistake(
                "this printout is folded, so some of it is lost. Save the model and export it as "
                "text, which gives the whole tree, or remove what is folded."
            )
        if not follows_a_gap:
            yield line


def _is_printed_heading(line: OutlineLine) -> bool:
    outside_quotes = re.sub(_QUOTED, "quoted", line.text)
    return line.has_counts and not line.indent and not re.search(_SPACED_SIGN, outside_quotes)


def _read_line(number: int, raw: str) -> OutlineLine:
    indent, question, rest = _PARTS.findall(raw)[0]
    line = OutlineLine(number, question.strip(), indent=len(indent))
    line.is_leaf = bool(_IS_LEAF.search(rest))
    if answer := _ANSWER.match(rest):
        line.answer = answer[1]
    line.is_folded = bool(_IS_FOLDED.match(rest) or _IS_FOLDED.match(line.text))
    line.has_counts = bool(re.search(r"\s\s\(\d.*\)", rest))
    _read_question(line)
    return line


def _read_question(line: OutlineLine) -> None:
    text = line.text
    if either := _OR_MISSING.fullmatch(text):
        text = either[1] or either[2]
        line.or_missing = True
    found = (pattern.fullmatch(text) for pattern in _BRANCH)
    branch = None if re.fullmatch(_QUOTED, text) else next(filter(None, found), None)
    if branch is None:
        line.column = _unquoted(text)
        return
    name, sign, answer = branch.groups()
    line.column = _unquoted(name)
    if sign.startswith("is"):
        line.sign = "=" if sign == "is missing" else "!="
        line.values = (None,)
        return
    line.sign = _SAME_SIGN.get(sign, sign)
    answers = [answer]
    if sign.endswith("in"):
        answers = _LISTED.findall(answer[1:].removesuffix("}"))
    line.values = tuple(_value(each.strip()) for each in answers)


def _value(text: str) -> str | None:
    return None if text in ("", MISSING) else _unquoted(text)


def read_threshold(line: OutlineLine, notation: Notation) -> float | None:
    """The number that a line compares with: as a tree prints it, or as its table writes it."""
    text = without_counts(line.values[0] or "")
    is_as_printed = "," not in text and (notation.time or parse_number(text) is not None)
    number = Notation(time=notation.time).read(text) if is_as_printed else None
    if number is None:
        number = notation.read(text)
    return None if number is None else float(number)


def without_counts(text: str) -> str:
    """Counts are set off by two spaces, but a person may type one."""
    return re.sub(r"\s\(\d.*\)$", "", text)
