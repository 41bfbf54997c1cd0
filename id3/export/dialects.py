"""How each database spells what an exported tree needs. In a template, {0} is the cell."""

import math
import re
from dataclasses import dataclass

from sqlglot import exp

from id3.support.errors import InputError, quote, suggest
from id3.support.values import Value


@dataclass(frozen=True)
class Reading:
    """How to compare a cell with a threshold, whichever type its column has."""

    cell: str = "{0}"
    threshold: str = "{0}"
    # Where a word or NaN is not read as NULL: what it compares like, and a test to keep it out.
    mistaken_for: float | None = None
    is_read: str = ""
    # True of a cell that was not read, where the database would not complain by itself.
    is_unread: str = ""


@dataclass(frozen=True)
class Dialect:
    name: str
    number: Reading
    moment: Reading  # a date or a timestamp. With a zone, it is compared in UTC.
    clock: Reading = Reading("CAST({0} AS TIME)", "CAST({0} AS TIME)")
    text: str = "CAST({0} AS TEXT)"
    exact: str = "{0}"  # text, compared letter for letter
    unless: str = "({0}) IS NOT TRUE"
    character: str = "CHR({0})"
    double: str = "CAST({0} AS DOUBLE)"
    # Only where text that the database cannot read would otherwise pass without an error:
    is_text: str = ""
    has_digits: str = ""
    fail: str = ""  # a case that raises the message {1} where {2} holds

    def column(self, name: str) -> str:
        if self.name == "spark" and "${" in name:
            raise InputError(
                f"Spark would expand the ${{...}} in {quote(name)}. Rename the column."
            )
        if self.name == "sqlite":  # it takes a double-quoted name that it lacks for a string
            return "`" + name.replace("`", "``") + "`"
        return exp.column(name, quoted=True).sql(self.name)

    def literal(self, value: Value) -> str:
        if isinstance(value, str):
            return self._string(value)
        if isinstance(value, bool):
            return str(int(value) if self.name in ("tsql", "sqlite") else value).upper()
        if isinstance(value, float) and math.isinf(value):
            if self.name in ("sqlite", "mysql", "tsql"):  # which have no name for it
                largest = "9e999" if self.name == "sqlite" else "1.7976931348623157e308"
                return "-" * (value < 0) + largest
            return self.double.format(f"'{value}'")
        # An exponent makes it a double. As a decimal, a long one would be rounded twice.
        is_long = isinstance(value, float) and "e" not in repr(value) and len(repr(value)) > 15
        return repr(value) + "e0" * is_long

    def _string(self, text: str) -> str:
        if "\0" in text:
            raise InputError(f"SQL cannot hold the NUL character in {quote(text)}. Remove it.")
        # Control codes are spelt by number. Spark would expand ${...} even inside a string.
        special = r"[\x01-\x1f\x7f]" + r"|(?<=\$)\{" * (self.name == "spark")
        pieces = [
            self.character.format(ord(part))
            if i % 2
            else "N" * (self.name == "tsql") + exp.Literal.string(part).sql(self.name)
            for i, part in enumerate(re.split(f"({special})", text))
            if part or not text
        ]
        if len(pieces) == 1:
            return pieces[0]
        if self.name in ("mysql", "tsql"):
            return f"CONCAT({', '.join(pieces)})"
        return f"({' || '.join(pieces)})"


_TRIED_NUMBER = Reading(
    "TRY_CAST({0} AS DOUBLE)",
    mistaken_for=math.inf,
    is_read="NOT ISNAN(TRY_CAST({0} AS DOUBLE))",
    is_unread="TRY_CAST({0} AS DOUBLE) IS NULL",
)
_UNLESS_BY_CASE = "CASE WHEN {0} THEN 1 ELSE 0 END = 0"
_POSTGRES_NUMBER = "NULLIF(NULLIF({0}::text, ''), 'NA')::float8"
_DUCKDB_MOMENT = (  # a cast alone would drop a zone
    "IF({0}::TEXT ~ '.*:.*[-+].*', TRY_CAST({0} AS TIMESTAMPTZ) AT TIME ZONE 'UTC', "
    "TRY_CAST({0} AS TIMESTAMP))"
)


def _or_null(cell: str, threshold: str) -> Reading:
    return Reading(cell, threshold, is_unread=f"{cell} IS NULL")


_ALL = (
    Dialect(
        "sqlite",
        Reading(
            "CAST({0} AS REAL)",
            mistaken_for=0,
            is_read="{0} = CAST({0} AS NUMERIC)",
            is_unread="{0} <> CAST({0} AS NUMERIC)",
        ),
        Reading(
            "JULIANDAY({0})",
            "JULIANDAY({0})",
            is_unread="(JULIANDAY({0}) IS NULL OR {0} NOT LIKE '____-__-__%')",
        ),
        Reading(
            "JULIANDAY({0})",
            "JULIANDAY({0})",
            is_unread="(JULIANDAY({0}) IS NULL OR {0} NOT LIKE '__:__%')",
        ),
        character="CHAR({0})",
        double="{0}",
        is_text="TYPEOF({0}) = 'text'",
        has_digits="({0} GLOB '*[0-9]*' OR LTRIM({0}, '+-') LIKE 'inf%')",
        fail="{2} THEN JSON_EXTRACT('0', {1} || {0})",  # an error that quotes what it was given
    ),
    Dialect(
        "duckdb",
        _TRIED_NUMBER,
        Reading(
            _DUCKDB_MOMENT,
            "TIMESTAMP {0}",
            is_unread=f"({_DUCKDB_MOMENT} IS NULL OR {{0}}::TEXT NOT LIKE '____-%')",
        ),
        _or_null("TRY_CAST({0} AS TIME)", "TIME {0}"),
        is_text="TYPEOF({0}) = 'VARCHAR'",
        has_digits="REGEXP_MATCHES(CAST({0} AS TEXT), '[0-9]')",
        fail="{2} THEN ERROR({1} || {0})",
    ),
    Dialect(
        "postgres",
        Reading(_POSTGRES_NUMBER, mistaken_for=math.inf, is_read="{0}::text NOT ILIKE 'nan'"),
        Reading("EXTRACT(EPOCH FROM {0})", "EXTRACT(EPOCH FROM TIMESTAMP {0})"),
        double="CAST({0} AS DOUBLE PRECISION)",
    ),
    Dialect(
        "mysql",
        Reading(
            mistaken_for=0,
            is_read="{0} REGEXP '[0-9]'",
            is_unread="{0} NOT REGEXP '^ *[-+]?[0-9]*[.]?[0-9]*(e[-+]?[0-9]+)? *$'",
        ),
        _or_null(
            "IF({0} REGEXP '^[0-9]{{4}}-..-..[ T]?[0-9:.]*$', CAST({0} AS DATETIME(6)), NULL)",
            "CAST({0} AS DATETIME(6))",
        ),
        _or_null("IF({0} REGEXP '^[0-9]+:[0-9:.]+$', CAST({0} AS TIME(6)), NULL)", "TIME {0}"),
        text="CAST({0} AS CHAR)",
        exact="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin",
        character="CHAR({0} USING utf8mb4)",  # without USING it is binary
        is_text="CHARSET({0}) <> 'binary'",
        has_digits="{0} REGEXP '[0-9]|^[-+]?inf'",
        # No function raises an error, but a subquery of two rows does.
        fail="IF({2}, (SELECT {1} UNION ALL SELECT {1}), NULL) IS NOT NULL THEN NULL",
    ),
    Dialect(
        "tsql",
        Reading("CAST({0} AS FLOAT)"),
        Reading("CAST({0} AS DATETIMEOFFSET)", "CAST({0} AS DATETIMEOFFSET)"),
        text="CAST({0} AS NVARCHAR(MAX))",
        exact="CAST({0} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
        unless=_UNLESS_BY_CASE,
        character="NCHAR({0})",
        double="CAST({0} AS FLOAT)",
    ),
    Dialect(
        "bigquery",
        Reading(),
        Reading("CAST({0} AS TIMESTAMP)", "TIMESTAMP {0}"),
        text="CAST({0} AS STRING)",
        double="CAST({0} AS FLOAT64)",
    ),
    Dialect(
        "snowflake",
        Reading(
            "CAST({0} AS DOUBLE)", mistaken_for=math.inf, is_read="CAST({0} AS DOUBLE) <> 'NaN'"
        ),
        Reading(
            "DATE_PART(EPOCH_MICROSECOND, {0})",
            "DATE_PART(EPOCH_MICROSECOND, CAST({0} AS TIMESTAMP_NTZ))",
        ),
        unless=_UNLESS_BY_CASE,
    ),
    Dialect(
        "spark",
        _TRIED_NUMBER,
        Reading(  # Spark's own timestamps are in the session's zone, as toPandas gives them
            "TRY_CAST({0} AS TIMESTAMP_NTZ)",
            "TIMESTAMP_NTZ {0}",
            is_unread="(TRY_CAST({0} AS TIMESTAMP_NTZ) IS NULL OR STRING({0}) RLIKE ':.*[-+]')",
        ),
        _or_null(
            "TRY_CAST('1970-01-01 ' || {0} AS TIMESTAMP_NTZ)",
            "CAST('1970-01-01 ' || {0} AS TIMESTAMP_NTZ)",
        ),
        text="CAST({0} AS STRING)",
        is_text="TYPEOF({0}) = 'string'",
        has_digits="CAST({0} AS STRING) RLIKE '[0-9]'",
        fail="{2} THEN RAISE_ERROR({1} || {0})",
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "sqlserver": "tsql", "mssql": "tsql"}


def find_dialect(typed: str) -> Dialect:
    name = re.sub("[ _-]", "", typed.lower())
    name = _OTHER_NAMES.get(name, name)
    if name not in DIALECTS:
        hint = suggest(name, list(DIALECTS), "dialects")
        raise InputError(f"{quote(typed)} is no dialect. {hint}")
    return DIALECTS[name]
