"""How each database spells what an exported tree needs. In a template, {0} is the cell."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType

from id3.data.cells.values import Value
from id3.export.sql_characters import Ranges
from id3.support.errors import InputError, did_you_mean, quote

_MORE_KEYWORDS = (  # than sqlglot lists
    "autoincrement commit current_path current_schema delete_domain_id do_domain_ids escape "
    "ignore_domain_ids master_demote_to_replica master_demote_to_slave nothing page_checksum "
    "parse_vcol_expr portion raise ref_system_id stats_auto_recalc stats_persistent "
    "stats_sample_pages transaction"
)


@dataclass(frozen=True)
class Reading:
    """How to compare a cell with a threshold, whichever type its column has."""

    cell: str = "{0}"
    threshold: str = "{0}"  # a time may also be had unquoted as {iso}, and as {seconds}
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
    clock: Reading = Reading("CAST({0} AS TIME)", "CAST({0} AS TIME)")  # a time or a duration
    # By Notation.time, wherever plain SQL cannot simply compare a column with a string.
    typed: Mapping[str, Reading] = field(default_factory=dict)
    text: str = "CAST({0} AS TEXT)"
    exact: str = ""  # as text that is compared letter for letter, where `text` is not
    ended: str = ""  # text with a bar after it, where 'a' would equal 'a ' even so
    unless: str = "({0}) IS NOT TRUE"
    character: str = "CHR({0})"
    double: str = "CAST({0} AS DOUBLE)"
    # A WHEN clause that raises the message {1} where {2} holds. By default a cast fails.
    fail: str = "CAST(CASE WHEN {2} THEN CONCAT({1}, {0}) END AS INT) = 0 THEN NULL"
    search: str = ""  # whether the text {0} contains a character of the class {1}
    has_offset: str = "({0} LIKE '%:%+%' OR {0} LIKE '%:%-%' OR {0} LIKE '%:%Z%')"
    # Only where a timestamp with a zone does not show its offset when it is cast to text:
    is_instant: str = ""
    instant: Reading | None = None
    # Only where text that the database cannot read would otherwise pass without an error:
    is_text: str = ""
    has_digits: str = ""

    def column(self, name: str, plain: bool, unquoted: bool = False) -> str:
        """Return a column's name as it is written in SQL."""
        if self.name == "spark" and "${" in name:
            raise InputError(
                f"Spark would expand the ${{...}} in {quote(name)}. Rename the column."
            )
        if plain and self._needs_no_quotes(name):
            return name
        if unquoted and _is_simple(name):
            return name
        if unquoted and _is_a_word(name):  # A keyword needs quotes, in the case that was stored.
            name = self._case_as_stored(name)
        if self.name == "sqlite":  # it takes a double-quoted name that it lacks for a string
            return "`" + name.replace("`", "``") + "`"
        return _sqlglot().column(name, quoted=True).sql(self.name)

    def _needs_no_quotes(self, name: str) -> bool:
        if self.name in ("tsql", "bigquery", "snowflake"):  # whose keywords no test can list
            return False
        if self.name == "postgres" and not name.islower():
            return False
        return _is_simple(name)

    def _case_as_stored(self, name: str) -> str:
        """Return a name as the database stores it when a table is created without quotes."""
        return {"postgres": name.lower(), "snowflake": name.upper()}.get(self.name, name)

    def name_as_stored(self, name: str, unquoted: bool) -> bytes:
        """Return the part of a name by which the database tells it from other names."""
        if unquoted and _is_a_word(name):
            name = self._case_as_stored(name)
        if self.name == "postgres":
            return name.encode()[:63].decode(errors="ignore").encode()
        if self.name == "snowflake":
            return name.encode()
        if self.name in ("sqlite", "duckdb"):
            return name.encode().lower()  # of ASCII letters only
        return name.lower().encode()

    def contains(self, text: str, ranges: Ranges) -> str:
        """Return the SQL that is true where the text has a character in one of the ranges."""
        parts = (
            self._in_class(first) + ("" if first == last else f"-{self._in_class(last)}")
            for first, last in ranges
        )
        pattern = f"[{''.join(parts)}]"
        if self.name == "sqlite":  # Only its JSON strings have escapes for characters.
            return self.search.format(text, self.literal(json.dumps(f"*{pattern}*")))
        return self.search.format(text, self.literal(pattern))

    def _in_class(self, code: int) -> str:
        """Return a character as it is written inside a pattern's square brackets."""
        if self.name == "tsql" and code > 0xFFFF:  # It sees the first half of a surrogate pair.
            return chr(0xD7C0 + (code >> 10))
        if self.name in ("sqlite", "tsql", "snowflake") or 0x20 <= code < 0x7F:
            return chr(code)
        if self.name == "postgres":
            return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"
        return f"\\x{{{code:X}}}"

    def literal(self, value: Value) -> str:
        if isinstance(value, str):
            return self._string(value)
        if isinstance(value, bool):
            return str(int(value) if self.name in ("tsql", "sqlite") else value).upper()
        if isinstance(value, int) and self.name == "sqlite" and abs(value) >= 2**63:
            return f"'{value}'"  # which it holds whole only as text
        if isinstance(value, float) and math.isinf(value):
            if self.name not in ("sqlite", "mysql", "tsql"):  # these have no name for it
                return self.double.format(f"'{value}'")
            largest = "9e999" if self.name == "sqlite" else "1.7976931348623157e308"
            return largest if value > 0 else f"-{largest}"
        # An exponent makes it a double. As a decimal, a long one would be rounded twice.
        is_long = isinstance(value, float) and "e" not in repr(value) and len(repr(value)) > 15
        return f"{value!r}e0" if is_long else repr(value)

    def _string(self, text: str) -> str:
        if "\0" in text:
            raise InputError(f"SQL cannot hold the NUL character in {quote(text)}. Remove it.")
        special = r"[\x01-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"  # These are spelt by number.
        if self.name == "spark":
            special += r"|(?<=\$)\{"  # it would expand ${...} even inside a string
        prefix = "N" if self.name == "tsql" else ""
        pieces = []
        for position, part in enumerate(re.split(f"({special})", text)):
            if position % 2:
                pieces.append(self.character.format(ord(part)))
            elif part or not text:
                pieces.append(prefix + _sqlglot().exp.Literal.string(part).sql(self.name))
        return self.concatenated(*pieces)

    def concatenated(self, *pieces: str) -> str:
        """Return the SQL that joins pieces of text."""
        if len(pieces) == 1:
            return pieces[0]
        if self.name in ("mysql", "tsql"):
            return f"CONCAT({', '.join(pieces)})"
        return f"({' || '.join(pieces)})"


def _sqlglot() -> ModuleType:
    import sqlglot  # slow to import, and the calculator starts by only listing the dialects

    return sqlglot


def _is_a_word(name: str) -> bool:
    return re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) is not None


def _is_simple(name: str) -> bool:
    """Return whether a name is valid SQL without quotes."""
    return _is_a_word(name) and name.lower() not in _keywords()


@cache
def _keywords() -> set[str]:
    """Words that some database would not take for a column's name."""
    words = set(_MORE_KEYWORDS.split())
    for name in "duckdb", "mysql", "redshift":
        words |= _sqlglot().Dialect.get_or_raise(name).generator().RESERVED_KEYWORDS
    return words


_TRIED_NUMBER = Reading(
    "TRY_CAST({0} AS DOUBLE)",
    mistaken_for=math.inf,
    is_read="NOT ISNAN(TRY_CAST({0} AS DOUBLE))",
    is_unread="TRY_CAST({0} AS DOUBLE) IS NULL",
)
_UNLESS_BY_CASE = "CASE WHEN {0} THEN 1 ELSE 0 END = 0"
_POSTGRES_NUMBER = "CASE WHEN {0}::text NOT IN ('', 'NA') THEN {0}::float8 END"
_SQLITE_DAYS = Reading("JULIANDAY({0})", "JULIANDAY({0})")
_SQLITE_IS_ISO = (  # JULIANDAY alone also accepts 31 February and the hour 24.
    "DATE(SUBSTR({0}, 1, 10), '+0 days') IS SUBSTR({0}, 1, 10) AND (LENGTH(TRIM({0})) = 10 "
    "OR SUBSTR({0}, 11) GLOB '[ T][01][0-9]:*' OR SUBSTR({0}, 11) GLOB '[ T]2[0-3]:*') "
    "AND {0} NOT GLOB '*z*'"
)
_SQLITE_AFTER_HOURS = "LTRIM({0}, '0123456789')"
_SQLITE_IS_CLOCK = (
    "{0} GLOB '[0-9]*' AND {0} NOT GLOB '*[^0-9:.]*' AND {0} NOT GLOB '*.*[:.]*' "
    f"AND ({_SQLITE_AFTER_HOURS} GLOB ':[0-5][0-9]' "
    f"OR {_SQLITE_AFTER_HOURS} GLOB ':[0-5][0-9]:[0-5][0-9]' "
    f"OR {_SQLITE_AFTER_HOURS} GLOB ':[0-5][0-9]:[0-5][0-9].[0-9]*')"
)
_SQLITE_CLOCK = Reading(  # its own functions know no hour past 24
    f"IIF({_SQLITE_IS_CLOCK}, CAST({{0}} AS INTEGER) * 3600 + "
    "SUBSTR({0}, INSTR({0}, ':') + 1, 2) * 60 + SUBSTR({0}, INSTR({0}, ':') + 4), NULL)",
    "{seconds}",
    is_unread=f"NOT ({_SQLITE_IS_CLOCK})",
)
_SPARK_SPANS = ", ".join(
    f"TRY_CAST(STRING({{0}}) AS INTERVAL {fields})"
    for fields in ("DAY TO SECOND", "HOUR TO SECOND", "HOUR TO MINUTE")
)
_IN_UTC = {"datetime": Reading(threshold="'{iso}+00'")}  # a column with no zone ignores it
# Some casts ignore what they do not understand, such as PM, so only text in these forms is cast.
# Braces are doubled because the patterns go into templates.
_DAY = "[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}"
_MINUTES_AND_SECONDS = ":[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
_TIME_OF_DAY = f"[ T]([01][0-9]|2[0-3]){_MINUTES_AND_SECONDS}"
_CLOCK = f"-?[0-9]+{_MINUTES_AND_SECONDS}"
_SPAN = f"([0-9]+ days?|([0-9]+ days? )?{_CLOCK})"
_DUCKDB_ISO = f"{_DAY}({_TIME_OF_DAY}(Z|[-+][01][0-9](:?[0-5][0-9])?)?)?"
_DUCKDB_SPAN = (
    "IF(TYPEOF({0}) = 'INTERVAL' "
    f"OR REGEXP_FULL_MATCH(TRIM({{0}}::TEXT), '{_SPAN}'), "
    "TRY_CAST({0}::TEXT AS INTERVAL), NULL)"
)
_DUCKDB_MOMENT = (
    f"CASE WHEN NOT REGEXP_FULL_MATCH(TRIM({{0}}::TEXT), '{_DUCKDB_ISO}') THEN NULL "
    "WHEN {0}::TEXT ~ '.*:.*[-+].*' THEN TRY_CAST({0} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' "
    "ELSE TRY_CAST({0} AS TIMESTAMP) END"
)
_SPARK_SPAN = (
    f"IF(TYPEOF({{0}}) <> 'string' OR TRIM(STRING({{0}})) RLIKE '^{_CLOCK}$', "
    f"COALESCE({_SPARK_SPANS}), NULL)"
)
_SPARK_MOMENT = (
    f"IF(TRIM(STRING({{0}})) RLIKE '^{_DAY}({_TIME_OF_DAY})?$', "
    "TRY_CAST({0} AS TIMESTAMP_NTZ), NULL)"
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
            "JULIANDAY(IIF({0} GLOB '[0-9]*', {0}, NULL))",  # It would read "now" as a date.
            "JULIANDAY({0})",
            is_unread=f"(JULIANDAY({{0}}) IS NULL OR NOT ({_SQLITE_IS_ISO}))",
        ),
        _SQLITE_CLOCK,
        typed={
            "date": Reading("DATE({0})"),
            "datetime": _SQLITE_DAYS,
            "time": _SQLITE_DAYS,
            "duration": _SQLITE_CLOCK,
        },
        character="CHAR({0})",
        search="{0} GLOB JSON_EXTRACT({1}, '$')",
        double="{0}",
        is_text="TYPEOF({0}) = 'text'",
        has_digits="({0} GLOB '*[0-9]*' OR LTRIM({0}, '+- ') LIKE 'inf%')",
        fail="{2} THEN JSON_EXTRACT('0', {1} || {0})",  # an error that quotes what it was given
    ),
    Dialect(
        "duckdb",
        _TRIED_NUMBER,
        _or_null(_DUCKDB_MOMENT, "TIMESTAMP {0}"),
        _or_null(_DUCKDB_SPAN, "INTERVAL {0}"),
        typed=_IN_UTC,
        search="REGEXP_MATCHES({0}, {1})",
        is_text="TYPEOF({0}) = 'VARCHAR'",
        has_digits="REGEXP_MATCHES(CAST({0} AS TEXT), '[0-9]')",
        fail="{2} THEN ERROR({1} || {0})",
    ),
    Dialect(
        "postgres",
        Reading(_POSTGRES_NUMBER, mistaken_for=math.inf, is_read="{0}::text NOT ILIKE '%nan%'"),
        Reading("EXTRACT(EPOCH FROM {0})", "EXTRACT(EPOCH FROM TIMESTAMP {0})"),
        Reading(
            "CAST({0} AS INTERVAL)",
            "INTERVAL {0}",
            is_unread=f"PG_TYPEOF({{0}}) <> 'interval'::regtype AND {{0}}::text !~ '^ *{_SPAN} *$'",
        ),
        typed=_IN_UTC,
        double="CAST({0} AS DOUBLE PRECISION)",
        search="{0} ~ {1}",
        is_text="PG_TYPEOF({0}) NOT IN ('int2', 'int4', 'int8', 'numeric', 'float4', 'float8')",
        fail="CASE WHEN {2} THEN CAST({1} || {0} AS BOOLEAN) END THEN NULL",
    ),
    Dialect(
        "mysql",
        Reading(
            mistaken_for=0,
            is_read="{0} REGEXP '[0-9]|^[[:cntrl:]]$'",  # a BIT is a byte
            is_unread="{0} NOT REGEXP '^ *[-+]?[0-9]*[.]?[0-9]*(e[-+]?[0-9]+)? *$'",
        ),
        _or_null(
            f"IF({{0}} REGEXP '^{_DAY}({_TIME_OF_DAY})?$', CAST({{0}} AS DATETIME(6)), NULL)",
            "CAST({0} AS DATETIME(6))",
        ),
        _or_null(  # it would clip a time of more than 838 hours
            f"IF({{0}} REGEXP '^-?[0-7]?[0-9]?[0-9]{_MINUTES_AND_SECONDS}$', "
            "CAST({0} AS TIME(6)), NULL)",
            "TIME {0}",
        ),
        text="IF(HEX(CONCAT({0})) IN ('00', '01'), HEX({0}), CAST({0} AS CHAR))",  # for a BIT
        exact="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin",
        ended="CONCAT({0}, '|')",
        search="{0} REGEXP {1}",
        character="CHAR({0} USING utf8mb4)",  # without USING it is binary
        is_text="CHARSET({0}) <> 'binary'",
        has_digits="{0} REGEXP '[0-9]|^ *[-+]?inf'",
        # No function raises an error, but a subquery of two rows does.
        fail="IF({2}, (SELECT {1} UNION ALL SELECT {1}), NULL) IS NOT NULL THEN NULL",
    ),
    Dialect(
        "tsql",
        Reading("CAST({0} AS FLOAT)"),
        Reading("CAST({0} AS DATETIMEOFFSET)", "CAST({0} AS DATETIMEOFFSET)"),
        typed={  # SQL Server would read a bare date in the order of the login's language.
            "date": Reading(threshold="CAST({0} AS DATE)"),
            "datetime": Reading(threshold="CAST({0} AS DATETIME2)"),
        },
        search="{0} LIKE CONCAT(N'%', {1}, N'%')",
        text="CAST({0} AS NVARCHAR(MAX))",
        exact="{0} COLLATE Latin1_General_100_BIN2",
        ended="{0} + '|'",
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
        search="REGEXP_CONTAINS({0}, {1})",
        fail="{2} THEN ERROR(CONCAT({1}, CAST({0} AS STRING)))",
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
        search="REGEXP_INSTR({0}, {1}) > 0",
        unless=_UNLESS_BY_CASE,
    ),
    Dialect(
        "spark",
        _TRIED_NUMBER,
        # Spark's own timestamps are in the session's zone, as toPandas gives them.
        _or_null(_SPARK_MOMENT, "TIMESTAMP_NTZ {0}"),
        _or_null(_SPARK_SPAN, "INTERVAL {0} HOUR TO SECOND"),
        typed={"duration": Reading(threshold="INTERVAL {0} HOUR TO SECOND")},
        text="CAST({0} AS STRING)",
        search="{0} RLIKE {1}",
        is_instant="TYPEOF({0}) = 'timestamp'",
        instant=Reading("TRY_CAST({0} AS TIMESTAMP)", "TIMESTAMP '{iso}+00:00'"),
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
        hint = did_you_mean(name, list(DIALECTS), "dialects")
        raise InputError(f"{quote(typed)} is no dialect. {hint}")
    return DIALECTS[name]
