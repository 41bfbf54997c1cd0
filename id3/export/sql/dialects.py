"""The SQL syntax of each supported database. syntax.py explains the fields and the templates."""

import math
import re

from id3.export.sql.syntax import Conversion, Dialect
from id3.support.errors import InputError, did_you_mean, quote

# Some casts ignore what they do not understand, such as PM, so text is cast only if it matches one
# of these regular expressions. Braces are doubled because the patterns are used in templates.
_DATE = "[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}"
_MINUTES_AND_SECONDS = ":[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
_TIME_AFTER_DATE = f"[ T]([01][0-9]|2[0-3]){_MINUTES_AND_SECONDS}"
_HOURS_AND_MINUTES = f"-?[0-9]+{_MINUTES_AND_SECONDS}"
_DURATION = f"([0-9]+ days?|([0-9]+ days? )?{_HOURS_AND_MINUTES})"

_TRY_CAST_TO_NUMBER = Conversion(
    cell="TRY_CAST({0} AS DOUBLE)",
    invalid_cell_value=math.inf,  # NaN compares as greater than every number.
    is_valid="NOT ISNAN(TRY_CAST({0} AS DOUBLE))",
    has_failed="TRY_CAST({0} AS DOUBLE) IS NULL",
)
_IS_NOT_TRUE_WITHOUT_BOOLEANS = "CASE WHEN {0} THEN 1 ELSE 0 END = 0"
_THRESHOLD_IN_UTC = Conversion(threshold="'{iso}+00'")  # A column with no time zone ignores +00.


def _null_on_failure(cell: str, threshold: str) -> Conversion:
    """Return a Conversion, which holds the SQL that casts a cell and a threshold to one type, for a
    database whose cast gives NULL if it fails. The arguments are the two SQL templates, such as
    "TRY_CAST({0} AS DATE)".
    """
    return Conversion(cell, threshold, has_failed=f"{cell} IS NULL")


_SQLITE_JULIAN_DAY = Conversion("JULIANDAY({0})", "JULIANDAY({0})")
_SQLITE_IS_ISO_DATE = (  # JULIANDAY alone also accepts 31 February and the hour 24.
    "DATE(SUBSTR({0}, 1, 10), '+0 days') IS SUBSTR({0}, 1, 10) AND (LENGTH(TRIM({0})) = 10 "
    "OR SUBSTR({0}, 11) GLOB '[ T][01][0-9]:*' OR SUBSTR({0}, 11) GLOB '[ T]2[0-3]:*') "
    "AND {0} NOT GLOB '*z*'"
)
_SQLITE_AFTER_HOURS = "LTRIM({0}, '0123456789')"
_SQLITE_IS_TIME = (
    "{0} GLOB '[0-9]*' AND {0} NOT GLOB '*[^0-9:.]*' AND {0} NOT GLOB '*.*[:.]*' "
    f"AND ({_SQLITE_AFTER_HOURS} GLOB ':[0-5][0-9]' "
    f"OR {_SQLITE_AFTER_HOURS} GLOB ':[0-5][0-9]:[0-5][0-9]' "
    f"OR {_SQLITE_AFTER_HOURS} GLOB ':[0-5][0-9]:[0-5][0-9].[0-9]*')"
)
_SQLITE_SECONDS = Conversion(  # SQLite's own time functions cannot read more than 24 hours.
    cell=f"IIF({_SQLITE_IS_TIME}, CAST({{0}} AS INTEGER) * 3600 + "
    "SUBSTR({0}, INSTR({0}, ':') + 1, 2) * 60 + SUBSTR({0}, INSTR({0}, ':') + 4), NULL)",
    threshold="{seconds}",
    has_failed=f"NOT ({_SQLITE_IS_TIME})",
)
_SQLITE = Dialect(
    name="sqlite",
    number=Conversion(
        cell="CAST({0} AS REAL)",
        invalid_cell_value=0,
        is_valid="{0} = CAST({0} AS NUMERIC)",
        has_failed="{0} <> CAST({0} AS NUMERIC)",
    ),
    timestamp=Conversion(
        cell="JULIANDAY(IIF({0} GLOB '[0-9]*', {0}, NULL))",  # SQLite would read "now" as a date.
        threshold="JULIANDAY({0})",
        has_failed=f"(JULIANDAY({{0}}) IS NULL OR NOT ({_SQLITE_IS_ISO_DATE}))",
    ),
    time=_SQLITE_SECONDS,
    plain_conversions={
        "date": Conversion("DATE({0})"),
        "datetime": _SQLITE_JULIAN_DAY,
        "time": _SQLITE_JULIAN_DAY,
        "duration": _SQLITE_SECONDS,
    },
    cast_to_double="{0}",
    character_from_code="CHAR({0})",
    contains_pattern="{0} GLOB JSON_EXTRACT({1}, '$')",
    raise_error="{2} THEN JSON_EXTRACT('0', {1} || {0})",  # The error quotes the invalid JSON path.
    has_text_type="TYPEOF({0}) = 'text'",
    has_digits="({0} GLOB '*[0-9]*' OR LTRIM({0}, '+- ') LIKE 'inf%')",
)

_DUCKDB_ISO_DATE = f"{_DATE}({_TIME_AFTER_DATE}(Z|[-+][01][0-9](:?[0-5][0-9])?)?)?"
_DUCKDB = Dialect(
    name="duckdb",
    number=_TRY_CAST_TO_NUMBER,
    timestamp=_null_on_failure(
        cell=f"CASE WHEN NOT REGEXP_FULL_MATCH(TRIM({{0}}::TEXT), '{_DUCKDB_ISO_DATE}') THEN NULL "
        "WHEN {0}::TEXT ~ '.*:.*[-+].*' THEN TRY_CAST({0} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' "
        "ELSE TRY_CAST({0} AS TIMESTAMP) END",
        threshold="TIMESTAMP {0}",
    ),
    time=_null_on_failure(
        cell="IF(TYPEOF({0}) = 'INTERVAL' "
        f"OR REGEXP_FULL_MATCH(TRIM({{0}}::TEXT), '{_DURATION}'), "
        "TRY_CAST({0}::TEXT AS INTERVAL), NULL)",
        threshold="INTERVAL {0}",
    ),
    plain_conversions={"datetime": _THRESHOLD_IN_UTC},
    contains_pattern="REGEXP_MATCHES({0}, {1})",
    raise_error="{2} THEN ERROR({1} || {0})",
    has_text_type="TYPEOF({0}) = 'VARCHAR'",
    has_digits="REGEXP_MATCHES(CAST({0} AS TEXT), '[0-9]')",
)

_POSTGRES = Dialect(
    name="postgres",
    number=Conversion(
        cell="CASE WHEN {0}::text NOT IN ('', 'NA') THEN {0}::float8 END",
        invalid_cell_value=math.inf,
        is_valid="{0}::text NOT ILIKE '%nan%'",
    ),
    timestamp=Conversion("EXTRACT(EPOCH FROM {0})", "EXTRACT(EPOCH FROM TIMESTAMP {0})"),
    time=Conversion(
        cell="CAST({0} AS INTERVAL)",
        threshold="INTERVAL {0}",
        has_failed="PG_TYPEOF({0}) <> 'interval'::regtype "
        f"AND {{0}}::text !~ '^ *{_DURATION} *$'",
    ),
    plain_conversions={"datetime": _THRESHOLD_IN_UTC},
    cast_to_double="CAST({0} AS DOUBLE PRECISION)",
    contains_pattern="{0} ~ {1}",
    raise_error="CASE WHEN {2} THEN CAST({1} || {0} AS BOOLEAN) END THEN NULL",
    has_text_type="PG_TYPEOF({0}) NOT IN ('int2', 'int4', 'int8', 'numeric', 'float4', 'float8')",
)

# In MySQL, a cell of the type BIT is a byte, so it looks like a control character as text.
_MYSQL = Dialect(
    name="mysql",
    number=Conversion(
        invalid_cell_value=0,
        is_valid="{0} REGEXP '[0-9]|^[[:cntrl:]]$'",
        has_failed="{0} NOT REGEXP '^ *[-+]?[0-9]*[.]?[0-9]*(e[-+]?[0-9]+)? *$'",
    ),
    timestamp=_null_on_failure(
        cell=f"IF({{0}} REGEXP '^{_DATE}({_TIME_AFTER_DATE})?$', CAST({{0}} AS DATETIME(6)), NULL)",
        threshold="CAST({0} AS DATETIME(6))",
    ),
    time=_null_on_failure(  # MySQL would silently shorten a duration of more than 838 hours.
        cell=f"IF({{0}} REGEXP '^-?[0-7]?[0-9]?[0-9]{_MINUTES_AND_SECONDS}$', "
        "CAST({0} AS TIME(6)), NULL)",
        threshold="TIME {0}",
    ),
    cast_to_text="IF(HEX(CONCAT({0})) IN ('00', '01'), HEX({0}), CAST({0} AS CHAR))",
    binary_collation="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin",
    append_bar="CONCAT({0}, '|')",
    character_from_code="CHAR({0} USING utf8mb4)",  # Without USING, the result is binary.
    contains_pattern="{0} REGEXP {1}",
    # No function raises an error, but a subquery that returns two rows does.
    raise_error="IF({2}, (SELECT {1} UNION ALL SELECT {1}), NULL) IS NOT NULL THEN NULL",
    has_text_type="CHARSET({0}) <> 'binary'",
    has_digits="{0} REGEXP '[0-9]|^ *[-+]?inf'",
)

_SQL_SERVER = Dialect(
    name="tsql",
    number=Conversion("CAST({0} AS FLOAT)"),
    timestamp=Conversion("CAST({0} AS DATETIMEOFFSET)", "CAST({0} AS DATETIMEOFFSET)"),
    plain_conversions={  # Without a cast, the user's language decides the order of day and month.
        "date": Conversion(threshold="CAST({0} AS DATE)"),
        "datetime": Conversion(threshold="CAST({0} AS DATETIME2)"),
    },
    cast_to_text="CAST({0} AS NVARCHAR(MAX))",
    cast_to_double="CAST({0} AS FLOAT)",
    binary_collation="{0} COLLATE Latin1_General_100_BIN2",
    append_bar="{0} + '|'",
    character_from_code="NCHAR({0})",
    is_not_true=_IS_NOT_TRUE_WITHOUT_BOOLEANS,
    contains_pattern="{0} LIKE CONCAT(N'%', {1}, N'%')",
)

_BIGQUERY = Dialect(
    name="bigquery",
    number=Conversion(),
    timestamp=Conversion("CAST({0} AS TIMESTAMP)", "TIMESTAMP {0}"),
    cast_to_text="CAST({0} AS STRING)",
    cast_to_double="CAST({0} AS FLOAT64)",
    contains_pattern="REGEXP_CONTAINS({0}, {1})",
    raise_error="{2} THEN ERROR(CONCAT({1}, CAST({0} AS STRING)))",
)

_SNOWFLAKE = Dialect(
    name="snowflake",
    number=Conversion(
        cell="CAST({0} AS DOUBLE)",
        invalid_cell_value=math.inf,
        is_valid="CAST({0} AS DOUBLE) <> 'NaN'",
    ),
    timestamp=Conversion(
        cell="DATE_PART(EPOCH_MICROSECOND, {0})",
        threshold="DATE_PART(EPOCH_MICROSECOND, CAST({0} AS TIMESTAMP_NTZ))",
    ),
    is_not_true=_IS_NOT_TRUE_WITHOUT_BOOLEANS,
    contains_pattern="REGEXP_INSTR({0}, {1}) > 0",
)

_SPARK_INTERVAL_CASTS = ", ".join(
    f"TRY_CAST(STRING({{0}}) AS INTERVAL {fields})"
    for fields in ("DAY TO SECOND", "HOUR TO SECOND", "HOUR TO MINUTE")
)
_SPARK = Dialect(
    name="spark",
    number=_TRY_CAST_TO_NUMBER,
    # Spark's own timestamps are read in the session's time zone, which is what toPandas gives.
    timestamp=_null_on_failure(
        cell=f"IF(TRIM(STRING({{0}})) RLIKE '^{_DATE}({_TIME_AFTER_DATE})?$', "
        "TRY_CAST({0} AS TIMESTAMP_NTZ), NULL)",
        threshold="TIMESTAMP_NTZ {0}",
    ),
    time=_null_on_failure(
        cell=f"IF(TYPEOF({{0}}) <> 'string' OR TRIM(STRING({{0}})) RLIKE '^{_HOURS_AND_MINUTES}$', "
        f"COALESCE({_SPARK_INTERVAL_CASTS}), NULL)",
        threshold="INTERVAL {0} HOUR TO SECOND",
    ),
    plain_conversions={"duration": Conversion(threshold="INTERVAL {0} HOUR TO SECOND")},
    cast_to_text="CAST({0} AS STRING)",
    contains_pattern="{0} RLIKE {1}",
    raise_error="{2} THEN RAISE_ERROR({1} || {0})",
    has_zoned_type="TYPEOF({0}) = 'timestamp'",
    zoned_timestamp=Conversion("TRY_CAST({0} AS TIMESTAMP)", "TIMESTAMP '{iso}+00:00'"),
    has_text_type="TYPEOF({0}) = 'string'",
    has_digits="CAST({0} AS STRING) RLIKE '[0-9]'",
)

DIALECTS = {
    dialect.name: dialect
    for dialect in (_SQLITE, _DUCKDB, _POSTGRES, _MYSQL, _SQL_SERVER, _BIGQUERY, _SNOWFLAKE, _SPARK)
}
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "sqlserver": "tsql", "mssql": "tsql"}


def find_dialect(typed_name: str) -> Dialect:
    """Return the SQL dialect for a database's name, such as "PostgreSQL", or raise InputError."""
    name = re.sub("[ _-]", "", typed_name.lower())
    name = _OTHER_NAMES.get(name, name)
    if name not in DIALECTS:
        hint = did_you_mean(name, list(DIALECTS), "dialects")
        raise InputError(f"{quote(typed_name)} is not a supported SQL dialect. {hint}")
    return DIALECTS[name]
