"""Write the SQL conditions on a column of numbers, dates or times."""

import math
import re
from collections.abc import Sequence

from id3.data.cells.time_zones import seconds_ahead
from id3.data.cells.times import SECONDS_PER_DAY
from id3.data.cells.values import LARGEST_EXACT, Value
from id3.data.schema import Column
from id3.export.sql.characters import as_ranges, non_ascii_digits, unusual_spaces
from id3.export.sql.column import ColumnSql, all_of, any_of
from id3.export.sql.syntax import Conversion, Dialect
from id3.model.condition import Condition, Interval
from id3.support.display import show_time

_DIGITS = as_ranges("0123456789")
# Some databases read 0x10, 1_000 or 5d as a number, but `predict` does not.
_PROGRAMMING_NOTATION = as_ranges("xXbB_dDfF")
# Any fraction except one half may be rounded when it is stored in binary.
_INEXACT_FRACTION = re.compile(r"\.(?!5$)\d+$")
_SECONDS_PER_HOUR = 3600
_MICROSECOND_DIGITS = 6


class NumberSql(ColumnSql):
    """Writes the SQL conditions on a column of numbers, dates or times, which may be text."""

    def __init__(self, column: Column, sql_name: str, dialect: Dialect, plain: bool) -> None:
        """Prepare to write SQL conditions on a column of numbers, dates or times, by building the
        expression that converts its cells to that type. `sql_name` is the column's SQL identifier.
        `plain` asks for short SQL that assumes clean data.
        """
        super().__init__(column, sql_name, dialect, plain)
        notation = column.notation
        has_date = notation.time in ("date", "datetime")
        self._has_fixed_utc_offset = has_date and notation.zone.startswith(("UTC+", "UTC-"))

        conversion = dialect.number
        if notation.time:
            conversion = dialect.timestamp if has_date else dialect.time
        self._cleaned_cell = sql_name  # The cell without a unit, and with a decimal point.
        if plain:
            conversion = dialect.plain_conversions.get(notation.time, Conversion())
        elif dialect.has_digits:
            self._cleaned_cell = self._without_unit_or_decimal_comma()
        elif notation.decimal == ",":
            # Without a cast, the database refuses a text column and so cannot misread 1.200.
            conversion = Conversion(
                invalid_cell_value=conversion.invalid_cell_value, is_valid=conversion.is_valid
            )
        self._conversion = conversion
        self._value = conversion.cell.format(self._cleaned_cell)

    def _without_unit_or_decimal_comma(self) -> str:
        """Return SQL for the cell with its unit removed and a decimal comma changed to a point."""
        notation = self.column.notation
        if not notation.unit and notation.decimal != ",":
            return self.sql_name
        cell = self.as_text
        if notation.unit:
            cell = f"REPLACE({cell}, {self.dialect.literal(notation.unit)}, '')"
        if notation.decimal == ",":
            cell = f"REPLACE({cell}, ',', '.')"
        return cell

    def meets(self, condition: Condition) -> str:
        """Return the SQL that is true where the cell is in a branch's range or list of values."""
        if not isinstance(condition, Interval):
            return super().meets(condition)
        lower = condition.above.value if condition.above else -math.inf
        upper = condition.at_most.value if condition.at_most else math.inf
        tests = []
        if condition.above:
            tests.append(self._compare(">", lower))
        if condition.at_most:
            tests.append(self._compare("<=", upper))
        if not tests:
            # A value equals itself unless it is NULL or, in some databases, NaN.
            is_number = f"{self._value} = {self._value}"
            tests.append(f"{self.sql_name} IS NOT NULL" if self.plain else is_number)

        invalid_cell_value = self._conversion.invalid_cell_value
        if invalid_cell_value is not None and lower < invalid_cell_value <= upper:
            tests.append(self._conversion.is_valid.format(self._cleaned_cell))
        is_in_range = all_of(tests)
        return any_of([is_in_range, self.is_missing()]) if condition.or_missing else is_in_range

    def _compare(self, operator: str, threshold: float) -> str:
        """Return the SQL that compares the cell with a threshold by the operator ">" or "<="."""
        if self.column.notation.time:
            return self._compare_time(operator, threshold)
        literal = self.dialect.literal(threshold).removesuffix(".0")
        # DuckDB would round a decimal literal, but not a double, to the 32 bits of a FLOAT column.
        if self.plain and self.dialect.name == "duckdb" and _INEXACT_FRACTION.search(literal):
            literal += "e0"
        return f"{self._value} {operator} {literal}"

    def _compare_time(self, operator: str, seconds: float) -> str:
        """Return an SQL condition that compares this date or time column with a threshold, by the
        operator ">" or "<=". The threshold is in `seconds`: since 1970 for a date, since midnight
        for a time of day, or the length of a duration.
        """
        dialect = self.dialect
        notation = self.column.notation
        if notation.time == "date" and not self.plain:
            # A column of dates ignores the time of day, so the threshold is the next midnight.
            operator = {">": ">=", "<=": "<"}[operator]
            seconds = (seconds // SECONDS_PER_DAY + 1) * SECONDS_PER_DAY
        local_threshold = self._time_literal(self._conversion, seconds, notation.time)
        local_test = f"{self._value} {operator} {local_threshold}"
        if not self._has_fixed_utc_offset:
            return local_test

        # The thresholds are local times. A cell that has its own offset is compared in UTC.
        conversion = dialect.zoned_timestamp or dialect.timestamp
        utc_seconds = seconds - seconds_ahead(notation.zone)
        utc_threshold = self._time_literal(conversion, utc_seconds, "datetime")
        utc_test = f"{conversion.cell.format(self.sql_name)} {operator} {utc_threshold}"
        if dialect.has_zoned_type:
            has_zone = dialect.has_zoned_type.format(self.sql_name)
        else:
            has_zone = dialect.has_utc_offset.format(self.as_text)
        return f"({has_zone} AND {utc_test} OR NOT ({has_zone}) AND {local_test})"

    def _time_literal(self, conversion: Conversion, seconds: float, time_kind: str) -> str:
        """Return an SQL expression for a threshold that is given in `seconds`, such as `TIMESTAMP
        '2020-01-31'`. `time_kind` is "date", "datetime", "time" or "duration".
        `conversion.threshold` is the database's template for the expression.
        """
        text = (
            _format_duration(seconds) if time_kind == "duration" else show_time(seconds, time_kind)
        )
        return conversion.threshold.format(self.dialect.literal(text), iso=text, seconds=seconds)

    def has_value_in(self, values: Sequence[Value], negated: bool = False) -> str:
        """Return an SQL condition that is true where this column's cell equals one of the numbers
        in `values`. `negated` reverses the condition, but only if `self.plain` asks for short SQL,
        and is ignored otherwise.

        Whole numbers that are too large for a double are compared as text.
        """
        if self.plain:
            return self.equals_any(self.sql_name, values, negated)
        numbers = [value for value in values if not _is_too_large_for_a_double(value)]
        large_numbers = [str(value) for value in values if _is_too_large_for_a_double(value)]
        tests = []
        if numbers:
            test = self.equals_any(self._value, numbers)
            if self._conversion.invalid_cell_value in numbers:
                test += f" AND {self._conversion.is_valid.format(self._cleaned_cell)}"
            tests.append(test)
        if large_numbers:
            text = self.dialect.cast_to_text.format(self._cleaned_cell)
            tests.append(self.equals_any(f"TRIM({text})", large_numbers))
        return any_of(tests)

    def required_format(self) -> str:
        """Return a phrase such as "a plain number" or "an ISO date" that says how this column's
        cells must be written. Exported SQL puts it in the error that it raises for any other
        cell.
        """
        time_kind = self.column.notation.time
        if time_kind == "duration":
            return "a duration such as 30:00:00"
        return f"an ISO {time_kind}" if time_kind else "a plain number"

    def error_conditions(self) -> list[str]:
        """Return a list of SQL conditions that make the exported query raise an error. Each is true
        for numbers, dates or times that the database might read differently from the model's
        `predict`, such as "0x10".
        """
        dialect = self.dialect
        conditions = []
        has_failed = self._conversion.has_failed.format(self._cleaned_cell)
        if has_failed:  # A word with no digits is not an error, because `predict` skips it too.
            has_digits = dialect.has_digits.format(self.sql_name)
            conditions.append(f"{has_failed} AND {has_digits}" if has_digits else has_failed)
        has_named_zone = self.column.notation.zone not in ("", "UTC")
        if has_named_zone and not self._has_fixed_utc_offset:  # SQL cannot convert to such a zone.
            conditions.append(dialect.has_utc_offset.format(self.as_text))
        if self.plain:
            return conditions
        return conditions + self._character_errors(has_failed) + self._notation_errors()

    def _character_errors(self, has_failed: str) -> list[str]:
        """Return a list of SQL conditions that detect characters that the database might misread in
        this numeric column. These are invisible characters, non-ASCII digits, and forms such as
        0x10. `has_failed` is an SQL condition that is true where a cell could not be converted, or
        "" if the database has none.
        """
        contains = self.dialect.contains
        notation = self.column.notation
        has_digit = contains(self.as_exact_text, _DIGITS)
        is_unusual = contains(self.as_exact_text, as_ranges(unusual_spaces() | non_ascii_digits()))
        if notation.time or notation.unit:
            conditions = [is_unusual]
        else:  # A cast reads a simple number correctly even with a tab or a line break beside it.
            signs_of_a_word = [has_failed] if has_failed else []
            signs_of_a_word.append(f"NOT ({has_digit})")
            conditions = [f"{any_of(signs_of_a_word)} AND {is_unusual}"]
        if not notation.time:
            cleaned_text = self.dialect.cast_to_text.format(self._cleaned_cell)
            conditions.append(f"{contains(cleaned_text, _PROGRAMMING_NOTATION)} AND {has_digit}")
        return list(map(self.only_for_text_type, conditions))

    def _notation_errors(self) -> list[str]:
        """Return a list of SQL conditions that detect cells of this column whose unit, decimal
        mark, time or precision is ambiguous. Examples are "0.9" in a column of percentages, and
        "1.200" in a column with decimal commas.
        """
        dialect = self.dialect
        notation = self.column.notation
        text = self.as_text
        magnitude = f"ABS({self._value})"
        conditions = []
        if notation.zone:  # A database may ignore the name of a time zone, such as PST.
            conditions.append(f"{text} LIKE '%T'")
        if notation.decimal == "," and dialect.has_text_type:  # A point may separate thousands.
            conditions.append(self.only_for_text_type(f"{text} LIKE '%.%'"))
        if notation.unit and dialect.has_digits:
            # Accountants write zero as $-, which looks like a missing value without its unit.
            conditions.append(f"TRIM({self._cleaned_cell}) = '-' AND TRIM({text}) <> '-'")
            conditions.append(self._has_misplaced_unit())
        if notation.unit == "%":  # The number 0.9 might mean 90%.
            has_no_percent_sign = f"{text} = REPLACE({text}, '%', '')"
            conditions.append(f"{magnitude} > 0 AND {magnitude} < 1 AND {has_no_percent_sign}")
        if notation.minutes:  # A database reads 5:30 as hours and minutes.
            conditions.append(f"{text} LIKE '%:%' AND {text} NOT LIKE '%:%:%'")
        if any(map(_is_too_large_for_a_double, self.column.values)):
            # A long code that is stored as a double has lost its last digits.
            is_double = f"({text} LIKE '%.%' OR LOWER({text}) LIKE '%e%')"
            conditions.append(f"{magnitude} >= {LARGEST_EXACT} AND {is_double}")
        return conditions

    def _has_misplaced_unit(self) -> str:
        """Return an SQL condition that is true where a cell repeats this column's unit or has it
        inside the number. For the unit m, examples are "15 mm" and "1m80", which would be misread
        as 15 and 180 when the unit is removed.
        """
        literal = self.dialect.literal
        concatenate = self.dialect.concatenate
        unit = self.column.notation.unit
        text = f"TRIM({self.as_text})"
        number = f"TRIM(REPLACE({text}, {literal(unit)}, ''))"
        valid_forms = [
            number,
            concatenate(number, literal(unit)),
            concatenate(number, literal(f" {unit}")),
            concatenate(literal(unit), number),
            concatenate(literal(f"{unit} "), number),
            concatenate(literal(f"-{unit}"), f"REPLACE({number}, '-', '')"),
        ]
        is_invalid = any_of([f"{text} NOT IN ({', '.join(valid_forms)})", f"{number} LIKE '%.'"])
        return f"{self.dialect.has_digits.format(self.sql_name)} AND {is_invalid}"


def _is_too_large_for_a_double(value: Value) -> bool:
    """Return whether a value is a whole number that a double cannot tell from its neighbours."""
    return isinstance(value, int) and abs(value) >= LARGEST_EXACT


def _format_duration(seconds: float) -> str:
    """Return a duration as hours, minutes and seconds, which every database can read.

    >>> _format_duration(30 * 3600)
    '30:00:00'
    """
    hours, remainder = divmod(round(abs(seconds), _MICROSECOND_DIGITS), _SECONDS_PER_HOUR)
    minutes_and_seconds = show_time(remainder, "time")[len("00") :]
    sign = "-" if seconds < 0 else ""
    return f"{sign}{hours:02.0f}{minutes_and_seconds}"
