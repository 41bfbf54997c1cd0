"""Accept tables in memory, and encode a whole training table as integer codes.

arguments.py         checks the X, y and groups arguments of the Python API
feature_choices.py   checks its categorical_features and numeric_features arguments
sample_weights.py    checks its sample_weight argument
python_messages.py   words warnings and suggestions for Python users
frames.py            converts pandas, Polars, NumPy and plain Python tables
arrow.py             converts Arrow columns
dataset.py           the training table, before and after encoding
weights.py           the rule for what row weights mean
row_hashes.py        hashes rows, to find duplicates
"""
