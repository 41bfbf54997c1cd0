"""The public Python functions, which accept users' tables and call the rest of the package.

information.py    entropy and information gain of plain sequences
calculations.py   the gain table, and the step-by-step calculation of a tree
evaluation.py     evaluate, segments, sizes, compare and report
model_files.py    save and load
large_tables.py   fit_lazy, for DuckDB and Spark
"""
