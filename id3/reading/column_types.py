"""Turning a file's text columns into numbers or categories, or saying why that would be a guess."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from id3.reading import numbers
from id3.reading.source import ReadOptions
from id3.schema import Notation
from id3.support.errors import InputError, plural, quote
from id3.support.values import Value
from id3.tables.kinds import is_identifying, is_rating
from id3.tables.raw import RawColumn

_MONTH = r"[^\W\d_]{3,9}\.?"
_DATE_SPELLINGS = [
    re.compile(pattern + r"(?:[ T].*)?")
    for pattern in (
        *(rf"\d{{4}}{mark}\d\d?{mark}\d\d?" for mark in ("-", "/", r"\.")),
        *(rf"\d\d?{mark}\d\d?{mark}\d{{4}}" for mark in ("-", "/", r"\.")),
        r"\d\d?/\d\d?/\d\d",
        rf"\d\d?\.?[ -]{_MONTH}[ -]\d\d(?:\d\d)?",
        rf"{_MONTH} \d\d?,? \d{{4}}",
    )
]


@dataclass
class Speller:
    delimiter: str | None
    options: ReadOptions
    locate: Callable[[str, RawColumn, Value], str]  # the file and line where a value first is
    notes: list[str] = field(default_factory=list)
    notations: dict[str, Notation] = field(default_factory=dict)  # found so far, or in training

    def read_numbers(
        self, columns: Mapping[str, RawColumn], insisted: Collection[str]
    ) -> dict[str, RawColumn]:
        """The columns that hold numbers, as numbers. In `insisted` columns, words stay words."""
        columns, texts, readings = dict(columns), {}, {}
        converted, evidence = {}, set()
        for name, column in columns.items():
            if bulk := self._read_in_bulk(name, column):
                converted[name] = bulk[0]
                evidence.add(bulk[1])
            elif isinstance(column.values, list):
                if name in insisted:
                    column = columns[name] = self._without_unit(name, column)
                filled = numbers.filled_texts(column.values)
                if name in insisted:
                    filled = [text for text in filled if _is_some_number(text)]
                if name in insisted or any(map(_has_digit, filled)):
                    texts[name], readings[name] = filled, numbers.examine(filled)
        evidence |= {min(each.marks) for each in readings.values() if len(each.marks) == 1}
        for name, reading in readings.items():
            if reading.marks or name in insisted:
                mark = self._mark(name, columns[name], texts[name], reading, evidence)
                values = numbers.to_numbers(columns[name].values, mark)
                converted[name] = columns[name].rewritten(values)
        return converted

    def check_bare_numbers(self, name: str, column: RawColumn, unit: str) -> None:
        """Numbers without the unit that training had may be on another scale."""
        texts = numbers.filled_texts(numbers.spelt_out(column.listed().values))
        sizes = {text: numbers.parse(text, ".") or numbers.parse(text, ",") for text in texts}
        bare = {text: abs(size) for text, size in sizes.items() if size}
        fractions = [text for text, size in bare.items() if size < 1]
        if unit == "%" and len(fractions) > len(bare) / 2:
            raise InputError(
                f"Column {quote(name)} held percentages in training, and {fractions[0]} could be "
                f"{fractions[0]}% or {bare[fractions[0]] * 100:g}%. Write the % sign; a sheet "
                "keeps it if saved as CSV."
            )
        if bare:
            self.notes.append(
                f"Column {quote(name)}: took {next(iter(bare))} to be in {quote(unit)}, the unit "
                "in training."
            )

    def blank_out_words(self, name: str, column: RawColumn) -> RawColumn:
        if isinstance(column.values, np.ndarray):
            return column
        is_word = [isinstance(value, str) for value in column.values]
        if not any(is_word):
            return column
        cells, word = column.frequencies()[is_word].sum(), column.values[is_word.index(True)]
        self.notes.append(
            f"Column {quote(name)}: read {plural(cells, 'cell')} with no number, such as "
            f"{quote(word)}, as missing."
        )
        return column.rewritten([None if w else v for v, w in zip(column.values, is_word)])

    def refuse_spoilt_measurements(self, name: str, column: RawColumn) -> None:
        """Text that is mostly numbers or dates must not quietly become a category for each."""
        texts = numbers.filled_texts(numbers.spelt_out(column.values))
        glance = texts[:: len(texts) // 1000 + 1]
        if sum(map(_could_be_a_figure, glance)) < len(glance) / 2:
            return
        self._refuse_mixed_dates(name, column, texts)
        readings = ({text: numbers.parse(text, mark) for text in texts} for mark in ".,")
        parsed = max(readings, key=_hits)
        odd = [text for text, number in parsed.items() if number is None]
        found = np.array([number for number in parsed.values() if number is not None], float)
        if not odd or (any(map(_is_code, odd)) and not (found % 1 > 0).any()):
            return  # codes, such as 01234 and 98765
        units = [unit for bare, unit in map(numbers.split_unit, odd) if _is_some_number(bare)]
        figures, rows = len(found) + len(units), column.frequencies().sum()
        if len(found):
            varied = figures > 10 or (len(found) > max(3, rows / 2) and not is_rating(found))
        else:  # 12 kg, 15 kg; but 1st, 2nd and 1A, 1B are labels
            varied = figures > (min(10, max(rows * 0.8, 5)) if len(set(units)) == 1 else 50)
        if varied and len(texts) - figures <= max(10, figures / 5):
            raise self.spoilt(name, column, odd[0])

    def spoilt(self, name: str, column: RawColumn, word: Value) -> InputError:
        return self._error(
            name,
            column,
            word,
            f"column {quote(name)} holds measurements, but {quote(word)} is not a plain number. "
            f"Correct it; or use --numeric {quote(name)} to drop a shared unit and read words as "
            f"missing, or --categorical {quote(name)} to keep every spelling.",
        )

    def settle_case(self, name: str, column: RawColumn, is_class: bool) -> RawColumn:
        if self.options.case == "keep" or not isinstance(column.values, list):
            return column
        spellings: dict[object, list[int]] = defaultdict(list)
        for code, value in enumerate(column.values):
            if isinstance(value, str):
                number = numbers.parse(value, ".") if is_class else None
                folded = unicodedata.normalize("NFKC", value).casefold()
                spellings[folded if number is None else number].append(code)
        clashes = [codes for codes in spellings.values() if len(codes) > 1]
        if not clashes:
            return column
        values, rows = list(column.values), column.frequencies()
        if not is_class and is_identifying(len(spellings), math.inf, rows.sum()):
            return column
        for codes in clashes:
            usual, other, *_ = sorted(codes, key=lambda code: (-rows[code], str(values[code])))
            if self.options.case is None:
                how = (
                    "case"
                    if str(values[usual]).casefold() == str(values[other]).casefold()
                    else "spelling"
                )
                raise self._error(
                    name,
                    column,
                    values[other],
                    f"{quote(values[other])} and {quote(values[usual])} in column {quote(name)} "
                    f"differ only in {how}. Use --case fold if they mean the same, or --case keep "
                    "if they do not.",
                )
            for code in codes:
                values[code] = column.values[usual]
        return column.rewritten(values)

    def _read_in_bulk(self, name: str, column: RawColumn) -> tuple[RawColumn, str] | None:
        for mark in self.options.decimal or ".," if isinstance(column.values, list) else ():
            if (floats := numbers.parse_in_bulk(list(column.values), mark)) is not None:
                self.notations.setdefault(name, Notation(decimal=mark.strip(".")))
                return replace(column, values=floats), mark
        return None

    def _mark(
        self,
        name: str,
        column: RawColumn,
        texts: list[str],
        reading: numbers.Reading,
        evidence: set[str],
    ) -> str:
        allowed = reading.marks & set(self.options.decimal or ".,")
        if not allowed:
            mark = self.options.decimal or "."
            odd = next(text for text in texts if numbers.parse(text, mark) is None)
            raise self._error(
                name,
                column,
                odd,
                f"{quote(odd)} in column {quote(name)} is no number if {quote(mark)} is the "
                "decimal mark. Use one decimal mark throughout, and name it with --decimal.",
            )
        known = self.notations.get(name, Notation())
        settled = self.options.decimal or numbers.decimal_mark(
            texts, reading, evidence, self.delimiter, known.decimal
        )
        if settled is None:
            raise self._error(
                name,
                column,
                reading.doubtful,
                f"{quote(reading.doubtful)} in column {quote(name)} could be a fraction or "
                "thousands. Name the decimal mark: --decimal . or --decimal ,",
            )
        if reading.doubtful and not self.options.decimal and settled not in reading.doubtful:
            number = numbers.parse(reading.doubtful, settled)
            self.notes.append(
                f"Column {quote(name)}: read {quote(reading.doubtful)} as {number}. If that is "
                "wrong, use --decimal."
            )
        if any("," in text or ("." in text and settled == ",") for text in texts):
            self.notations[name] = replace(known, decimal=known.decimal or settled)
        return settled

    def _without_unit(self, name: str, column: RawColumn) -> RawColumn:
        split = {text: numbers.split_unit(text) for text in numbers.filled_texts(column.values)}
        if known := self.notations.get(name):
            split = {text: parts for text, parts in split.items() if parts[1] == known.unit}
        with_unit = {unit: text for text, (_, unit) in split.items() if unit}
        if len(with_unit) > 1:
            first, second, *_ = with_unit.values()
            raise self._error(
                name,
                column,
                second,
                f"{quote(second)} and {quote(first)} in column {quote(name)} have different "
                "units. Convert them to one.",
            )
        self.notations.setdefault(name, Notation(unit=min(with_unit, default="")))
        return column.with_values(split[v][0] if v in split else v for v in column.values)

    def _refuse_mixed_dates(self, name: str, column: RawColumn, texts: list[str]) -> None:
        spelling = {
            text: index
            for index, pattern in enumerate(_DATE_SPELLINGS)
            for text in filter(pattern.fullmatch, texts)
        }
        tally = Counter(spelling.values()).most_common()
        if len(tally) > 1 and len(spelling) > len(texts) / 2:
            usual, odd = (next(t for t in spelling if spelling[t] == i) for i, _ in tally[:2])
            raise self._error(
                name,
                column,
                odd,
                f"column {quote(name)} spells dates in more than one way: {quote(odd)} and "
                f"{quote(usual)}. Use one spelling, or --ignore {quote(name)}, or --categorical "
                f"{quote(name)} to keep every spelling.",
            )

    def _error(self, name: str, column: RawColumn, value: Value, message: str) -> InputError:
        return InputError(f"{self.locate(name, column, value)}: {message}")


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _could_be_a_figure(text: str) -> bool:
    """Numbers and dates have digits, and no letter straight before the first, as in user42."""
    return bool(re.match(r"(?:\D*[\W_])?\d", text))


def _is_code(text: str) -> bool:
    return len(text) > 1 and text[0] == "0" and text.isdigit()


def _is_some_number(text: str) -> bool:
    return numbers.parse(text, ".") is not None or numbers.parse(text, ",") is not None


def _hits(parsed: Mapping[str, float | None]) -> int:
    return sum(number is not None for number in parsed.values())
