"""How one database writes names, values and the operations that an exported tree needs.

A template is a string for `str.format`. Unless its comment says otherwise, {0} is a column.
"""

import json
import math
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from types import ModuleType

from id3.data.cells.values import Value
from id3.export.sql.characters import Ranges
from id3.support.errors import InputError, quote

POSTGRES_MAX_NAME_BYTES = 63  # PostgreSQL ignores the rest of a longer name.
# A large tree writes the same values and dates many times, and sqlglot is slow to quote each one.
_STRINGS_TO_REMEMBER = 4096

_KEYWORDS_THAT_SQLGLOT_LACKS = (
    "autoincrement commit current_path current_schema delete_domain_id do_domain_ids escape "
    "ignore_domain_ids master_demote_to_replica master_demote_to_slave nothing page_checksum "
    "parse_vcol_expr portion raise ref_system_id stats_auto_recalc stats_persistent "
    "stats_sample_pages transaction"
)
_CONTROL_CHARACTER = r"[\x01-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
_LAST_16_BIT_CODE_POINT = 0xFFFF
_SQLITE_INTEGER_LIMIT = 2**63
_EXACT_DECIMAL_LENGTH = 15  # A double holds any decimal number of this many digits.


@dataclass(frozen=True)
class Conversion:
    """SQL templates that make a cell and a threshold comparable, whatever the column's type."""

    cell: str = "{0}"
    # Here {0} is the threshold as a literal. A time is also given as {iso} and as {seconds}.
    threshold: str = "{0}"
    # Some databases convert a word or NaN to a number and not to NULL. These two fields give that
    # number, and a condition that is true only where the cell is a real number.
    invalid_cell_value: float | None = None
    is_valid: str = ""
    # A condition that is true where the conversion fails without raising an error.
    has_failed: str = ""


@dataclass(frozen=True)
class Dialect:
    """The SQL syntax of one database. An empty template means that the database needs none."""

    name: str
    number: Conversion
    timestamp: Conversion  # For dates and timestamps. One with a time zone is compared in UTC.
    # For times of day and durations.
    time: Conversion = Conversion("CAST({0} AS TIME)", "CAST({0} AS TIME)")
    # The conversions that even plain SQL needs, for each value of Notation.time.
    plain_conversions: Mapping[str, Conversion] = field(default_factory=dict)

    cast_to_text: str = "CAST({0} AS TEXT)"
    cast_to_double: str = "CAST({0} AS DOUBLE)"
    # Makes text compare character by character, in a database that ignores case or accents.
    binary_collation: str = ""
    # Adds "|" to text, in a database for which 'a' equals 'a ' even with a binary collation.
    append_bar: str = ""
    character_from_code: str = "CHR({0})"
    is_not_true: str = "({0}) IS NOT TRUE"  # True where the condition {0} is false or NULL.
    # True where the text {0} contains a character of the pattern {1}, such as [a-z].
    contains_pattern: str = ""
    # The part of a WHEN clause that raises the message {1}, followed by the cell {0}, where the
    # condition {2} is true. A database with no function for errors is given a cast that fails.
    raise_error: str = "CAST(CASE WHEN {2} THEN CONCAT({1}, {0}) END AS INT) = 0 THEN NULL"

    has_utc_offset: str = "({0} LIKE '%:%+%' OR {0} LIKE '%:%-%' OR {0} LIKE '%:%Z%')"
    # These two are for a database whose timestamps do not show their time zone when cast to text.
    has_zoned_type: str = ""
    zoned_timestamp: Conversion | None = None
    # These two are for a database that converts unreadable text without raising an error.
    has_text_type: str = ""
    has_digits: str = ""

    def column_name(self, name: str, plain: bool, unquoted: bool = False) -> str:
        """Return a column's name as an SQL identifier, which is quoted by default. `plain` omits
        the quotes if the name means the same without them. `unquoted` omits them whenever that is
        valid SQL, even if the database then changes the name's case.
        """
        if self.name == "spark" and "${" in name:
            raise InputError(
                f"Spark would treat the ${{...}} in the column name {quote(name)} as a variable. "
                "Rename the column and fit the tree again."
            )
        if plain and self._quotes_make_no_difference(name):
            return name
        if unquoted and _is_valid_without_quotes(name):
            return name
        if unquoted and _is_ascii_identifier(name):  # A keyword needs quotes and its stored case.
            name = self._with_stored_case(name)
        if self.name == "sqlite":  # SQLite reads an unknown name in double quotes as a string.
            return "`" + name.replace("`", "``") + "`"
        return _sqlglot().column(name, quoted=True).sql(self.name)

    def _quotes_make_no_difference(self, name: str) -> bool:
        """Return whether a column name means the same in this database with or without quotes."""
        if self.name in ("tsql", "bigquery", "snowflake"):  # Our tests cannot list their keywords.
            return False
        if self.name == "postgres" and not name.islower():
            return False
        return _is_valid_without_quotes(name)

    def _with_stored_case(self, name: str) -> str:
        """Return a name in the letter case that the database gives to an unquoted column name."""
        if self.name == "postgres":
            return name.lower()
        if self.name == "snowflake":
            return name.upper()
        return name

    def name_key(self, name: str, unquoted: bool) -> bytes:
        """Return a column name as bytes, normalised so that names that this database cannot tell
        apart are equal. For example, "Age" and "age" both give b"age" in SQLite. `unquoted` says
        whether the SQL leaves simple names without quotes.
        """
        if unquoted and _is_ascii_identifier(name):
            name = self._with_stored_case(name)
        if self.name == "postgres":
            truncated = name.encode()[:POSTGRES_MAX_NAME_BYTES]
            return truncated.decode(errors="ignore").encode()  # This drops a partial character.
        if self.name == "snowflake":
            return name.encode()
        if self.name in ("sqlite", "duckdb"):
            return name.encode().lower()  # This changes only the ASCII letters.
        return name.lower().encode()

    def contains(self, text_sql: str, ranges: Ranges) -> str:
        """Return an SQL condition that is true where the SQL expression `text_sql` contains a
        character from one of the `ranges`. Each range is a pair (first, last) of Unicode code
        points.
        """
        pattern = "["
        for first, last in ranges:
            pattern += self._pattern_character(first)
            if last != first:
                pattern += "-" + self._pattern_character(last)
        pattern += "]"
        if self.name == "sqlite":  # In SQLite, only JSON strings have escapes for characters.
            pattern = json.dumps(f"*{pattern}*")
        return self.contains_pattern.format(text_sql, self.literal(pattern))

    def _pattern_character(self, code_point: int) -> str:
        """Return a character as this database writes it inside the square brackets of a pattern."""
        character = chr(code_point)
        needs_32_bits = code_point > _LAST_16_BIT_CODE_POINT
        if self.name == "tsql" and needs_32_bits:  # SQL Server matches the first UTF-16 unit.
            first_unit = character.encode("utf-16-be")[:2]
            return chr(int.from_bytes(first_unit))
        is_printable_ascii = character.isascii() and character.isprintable()
        if is_printable_ascii or self.name in ("sqlite", "tsql", "snowflake"):
            return character
        if self.name == "postgres":
            return f"\\U{code_point:08X}" if needs_32_bits else f"\\u{code_point:04X}"
        return f"\\x{{{code_point:X}}}"

    def literal(self, value: Value) -> str:
        """Return a string, number or boolean as an SQL literal."""
        if isinstance(value, str):
            return self._string_literal(value)
        if isinstance(value, bool):
            has_no_booleans = self.name in ("tsql", "sqlite")
            return str(int(value)) if has_no_booleans else str(value).upper()
        if isinstance(value, float):
            return self._float_literal(value)
        if isinstance(value, int) and self.name == "sqlite" and abs(value) >= _SQLITE_INTEGER_LIMIT:
            return f"'{value}'"  # SQLite can store such a number exactly only as text.
        return repr(value)

    def _float_literal(self, number: float) -> str:
        """Return SQL for exactly this floating-point number, which may be infinite."""
        if math.isinf(number):
            sign = "-" if number < 0 else ""
            if self.name == "sqlite":
                return f"{sign}9e999"  # This overflows to infinity.
            if self.name in ("mysql", "tsql"):  # These databases have no infinity.
                return sign + repr(sys.float_info.max).replace("+", "")
            return self.cast_to_double.format(f"'{number}'")
        text = repr(number)
        # An exponent makes the literal a double. A long decimal literal would be rounded twice.
        if "e" not in text and len(text) > _EXACT_DECIMAL_LENGTH:
            return f"{text}e0"
        return text

    def _string_literal(self, text: str) -> str:
        """Return SQL for a string, in which control characters are written by their code points."""
        if "\0" in text:
            raise InputError(
                f"The text {quote(text)} contains a NUL character, which SQL does not allow. "
                "Remove that character from the table and fit the tree again."
            )
        written_by_code = _CONTROL_CHARACTER
        if self.name == "spark":  # Spark expands ${...} even inside a string.
            written_by_code += r"|(?<=\$)\{"
        prefix = "N" if self.name == "tsql" else ""
        pieces = []
        # The parts alternate between ordinary text and a single character that matched.
        for position, part in enumerate(re.split(f"({written_by_code})", text)):
            if position % 2 == 1:
                pieces.append(self.character_from_code.format(ord(part)))
            elif part or not text:
                pieces.append(prefix + _quoted_string(part, self.name))
        return self.concatenate(*pieces)

    def concatenate(self, *pieces: str) -> str:
        """Return an SQL expression that joins several SQL text expressions into one string."""
        if len(pieces) == 1:
            return pieces[0]
        if self.name in ("mysql", "tsql"):
            return f"CONCAT({', '.join(pieces)})"
        return f"({' || '.join(pieces)})"


@lru_cache(maxsize=_STRINGS_TO_REMEMBER)
def _quoted_string(text: str, dialect_name: str) -> str:
    """Return the text in quotes, escaped by the rules of the named SQL dialect."""
    return str(_sqlglot().exp.Literal.string(text).sql(dialect_name))


def _sqlglot() -> ModuleType:
    """Import the sqlglot library and return it. The import is slow, so it waits until first use."""
    import sqlglot

    return sqlglot


def _is_ascii_identifier(name: str) -> bool:
    """Return whether a name is an ASCII letter followed by letters, digits or underscores."""
    return re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) is not None


def _is_valid_without_quotes(name: str) -> bool:
    """Return whether a column name is a simple identifier and is not an SQL keyword."""
    return _is_ascii_identifier(name) and name.lower() not in _keywords()


@cache
def _keywords() -> set[str]:
    """Return the lower-case words that some database does not accept as an unquoted column name."""
    words = set(_KEYWORDS_THAT_SQLGLOT_LACKS.split())
    for name in "duckdb", "mysql", "redshift":
        words |= _sqlglot().Dialect.get_or_raise(name).generator().RESERVED_KEYWORDS
    return words
