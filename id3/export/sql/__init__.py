"""Write a tree as one SQL expression that gives the same answers as `predict`.

expression.py    the CASE expression for the whole tree
column.py        the conditions on one column, with categorical.py and numeric.py for each kind
characters.py    the characters that `predict` and a database treat differently
syntax.py        how one database writes names, values and the operations that a tree needs
dialects.py      the syntax of each supported database
"""

from id3.export.sql.expression import export_sql

__all__ = ["export_sql"]
