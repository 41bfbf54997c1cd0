"""The SQL conditions on a column of numbers, dates or times."""

import math
import re
from collections.abc import Sequence

from id3.data.cells.times import DAY, seconds_ahead
from id3.data.cells.values import LARGEST_EXACT, Value
from id3.data.schema import Column
from id3.export.dialects import Dialect, Reading
from id3.export.sql_characters import as_ranges, other_digits, unusual_spaces
from id3.export.sql_column import ColumnSql, all_of, any_of
from id3.model.conditions import Condition, Interval
from id3.support.display import show_time

_DIGITS = as_ranges("0123456789")
# Some databases read 0x10, 1_000 or 5d as a number, which `predict` does not.
_PROGRAMMING_MARKS = as_ranges("xXbB_dDfF")


class NumberSql(ColumnSql):
    """A column of numbers, dates or times, which the database may hold as text."""

    def __init__(self, column: Column, name: str, sql: Dialect, plain: bool) -> None:
        super().__init__(column, name, sql, plain)
        notation = column.notation
        readings = {"": sql.number, "time": sql.clock, "duration": sql.clock}
        self._reading = readings.get(notation.time, sql.moment)
        self._digits = self.name
        has_day = notation.time in ("date", "datetime")
        self._has_fixed_offset = has_day and notation.zone.startswith(("UTC+", "UTC-"))
        if plain:
            self._reading = sql.typed.get(notation.time, Reading())
        elif sql.has_digits:
            self._digits = self._without_notation()
        elif notation.decimal == ",":  # uncast, a column of text is refused, and 1.200 not misread
            self._reading = Reading("{0}", "{0}", self._reading.mistaken_for, self._reading.is_read)
        self._value = self._reading.cell.format(self._digits)

    def _without_notation(self) -> str:
        notation, digits = self.column.notation, self.text
        if notation.unit:
            digits = f"REPLACE({digits}, {self.sql.literal(notation.unit)}, '')"
        if notation.decimal == ",":
            digits = f"REPLACE({digits}, ',', '.')"
        return self.name if digits == self.text else digits

    def meets(self, condition: Condition) -> str:
        if not isinstance(condition, Interval):
            return super().meets(condition)
        low = condition.above.value if condition.above else -math.inf
        high = condition.at_most.value if condition.at_most else math.inf
        ends = {">": condition.above, "<=": condition.at_most}
        terms = [self._compared(sign, end.value) for sign, end in ends.items() if end]
        if not terms:
            is_number = f"{self._value} = {self._value}"  # false for NULL and, in some, NaN
            terms.append(f"{self.name} IS NOT NULL" if self.plain else is_number)
        mistaken_for = self._reading.mistaken_for
        if mistaken_for is not None and low < mistaken_for <= high:
            terms.append(self._reading.is_read.format(self._digits))
        within = all_of(terms)
        return any_of([within, self.is_missing()]) if condition.or_missing else within

    def _compared(self, sign: str, bound: float) -> str:
        time = self.column.notation.time
        if not time:
            number = self.sql.literal(bound).removesuffix(".0")
            # DuckDB would round a decimal, but not a double, to the 32 bits of a FLOAT column.
            if self.plain and self.sql.name == "duckdb" and re.search(r"\.(?!5$)\d+$", number):
                number += "e0"
            return f"{self._value} {sign} {number}"
        if time == "date" and not self.plain:  # a column of dates ignores the hour
            sign = {">": ">=", "<=": "<"}[sign]
            bound = (bound // DAY + 1) * DAY
        local = f"{self._value} {sign} {self._threshold(self._reading, bound, time)}"
        if not self._has_fixed_offset:
            return local
        # The thresholds are local times. A cell that states its own offset is compared in UTC.
        reading = self.sql.instant or self.sql.moment
        bound -= seconds_ahead(self.column.notation.zone)
        threshold = self._threshold(reading, bound, "datetime")
        in_utc = f"{reading.cell.format(self.name)} {sign} {threshold}"
        is_instant = self.sql.is_instant.format(self.name) or self.sql.has_offset.format(self.text)
        return f"({is_instant} AND {in_utc} OR NOT ({is_instant}) AND {local})"

    def _threshold(self, reading: Reading, bound: float, time: str) -> str:
        iso = _as_hours(bound) if time == "duration" else show_time(bound, time)
        return reading.threshold.format(self.sql.literal(iso), iso=iso, seconds=bound)

    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        if self.plain:
            return self.is_among(self.name, values, negated)
        tests = []
        if short := [value for value in values if not _is_long(value)]:
            tests.append(self.is_among(self._value, short))
        if self._reading.mistaken_for in short:
            tests[0] += f" AND {self._reading.is_read.format(self._digits)}"
        if long := [str(value) for value in values if _is_long(value)]:
            tests.append(self.is_among(f"TRIM({self.sql.text.format(self._digits)})", long))
        return any_of(tests)

    def requirement(self) -> str:
        time = self.column.notation.time
        if time == "duration":
            return "a duration such as 30:00:00"
        return f"an ISO {time}" if time else "a plain number"

    def doubts(self) -> list[str]:
        sql, text, notation = self.sql, self.text, self.column.notation
        doubts = []
        if is_unread := self._reading.is_unread.format(self._digits):
            has_digits = sql.has_digits.format(self.name)
            doubts.append(f"{is_unread} AND {has_digits}" if has_digits else is_unread)
        if notation.zone not in ("", "UTC") and not self._has_fixed_offset:
            doubts.append(sql.has_offset.format(text))  # It is not converted to a named zone.
        if self.plain:
            return doubts
        doubts += self._doubts_about_characters(is_unread)
        if notation.zone:  # A database may drop a name such as PST.
            doubts.append(f"{text} LIKE '%T'")
        if notation.decimal == "," and sql.is_text:  # a point may mark thousands
            doubts.append(f"{sql.is_text.format(self.name)} AND {text} LIKE '%.%'")
        if notation.unit and sql.has_digits:
            doubts.append(f"TRIM({self._digits}) = '-' AND TRIM({text}) <> '-'")  # $- means zero.
            doubts.append(self._has_misplaced_unit())
        if notation.unit == "%":  # 0.9 may mean 90%
            is_bare = f"{text} = REPLACE({text}, '%', '')"
            doubts.append(f"ABS({self._value}) > 0 AND ABS({self._value}) < 1 AND {is_bare}")
        if notation.minutes:  # a database takes 5:30 for hours and minutes
            doubts.append(f"{text} LIKE '%:%' AND {text} NOT LIKE '%:%:%'")
        if any(map(_is_long, self.column.values)):  # a double has lost the code's last digits
            is_double = f"({text} LIKE '%.%' OR LOWER({text}) LIKE '%e%')"
            doubts.append(f"ABS({self._value}) >= {LARGEST_EXACT} AND {is_double}")
        return doubts

    def _has_misplaced_unit(self) -> str:
        """Return the SQL that is true unless the unit is written once, beside the number.

        Otherwise, removing the unit m would turn 15 mm into 15, and 1m80 into 180.
        """
        sql = self.sql
        unit = self.column.notation.unit
        text = f"TRIM({self.text})"
        number = f"TRIM(REPLACE({text}, {sql.literal(unit)}, ''))"
        forms = [
            number,
            sql.concatenated(number, sql.literal(unit)),
            sql.concatenated(number, sql.literal(f" {unit}")),
            sql.concatenated(sql.literal(unit), number),
            sql.concatenated(sql.literal(f"{unit} "), number),
            sql.concatenated(sql.literal(f"-{unit}"), f"REPLACE({number}, '-', '')"),
        ]
        is_misplaced = any_of([f"{text} NOT IN ({', '.join(forms)})", f"{number} LIKE '%.'"])
        return f"{sql.has_digits.format(self.name)} AND {is_misplaced}"

    def _doubts_about_characters(self, is_unread: str) -> list[str]:
        """Return the conditions that find invisible characters and other ways to write digits."""
        sql = self.sql
        text = sql.exact.format(self.text) or self.text
        has_digit = sql.contains(text, _DIGITS)
        is_word = any_of([*filter(None, [is_unread]), f"NOT ({has_digit})"])
        is_unusual = sql.contains(text, as_ranges(unusual_spaces() | other_digits()))
        notation = self.column.notation
        # A cast reads a bare number correctly even if a tab or a line break pads it.
        is_bare = not (notation.time or notation.unit)
        doubts = [f"{is_word} AND {is_unusual}" if is_bare else is_unusual]
        if not notation.time:
            has_mark = sql.contains(sql.text.format(self._digits), _PROGRAMMING_MARKS)
            doubts.append(f"{has_mark} AND {has_digit}")
        return list(map(self.if_stored_as_text, doubts))


def _is_long(value: Value) -> bool:
    """Whether it is a whole number that a double would confuse with its neighbours."""
    return isinstance(value, int) and abs(value) >= LARGEST_EXACT


def _as_hours(seconds: float) -> str:
    """A duration as every database reads it, such as 30:00:00."""
    hours, rest = divmod(round(abs(seconds), 6), 3600)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{hours:02.0f}{show_time(rest, 'time')[2:]}"
