"""Read new rows in the same way as a model's training table was read.

values.py     reads the values of one column
encoding.py   turns a frame's columns into the array that the tree descends with
tables.py     reads a file of rows to classify
labelled.py   reads a file of rows whose classes are known
typed.py      reads one row that was typed as COLUMN=VALUE pairs
to_pandas.py  gives the rows of a file to Python users as a data frame
"""
