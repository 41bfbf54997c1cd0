"""Fitting tables that are larger than memory.

An engine stores the table in parts and runs Python functions on them. It is either Spark, or a
temporary folder on this machine with rows from files or from DuckDB. A fit has three steps:

1. Count the values of each column, to decide its type (`value_counts.py`, `bin_edges.py`).
2. Replace each value by an integer code, inside the engine (`encoder.py`, `blocks.py`).
3. Grow the tree with the usual builder. The engine sends back only class counts (`rows.py`).

`fitting.py` runs these steps, and `parts.py` says what an engine must provide.
"""
