"""Turn files and data frames into typed columns, and typed columns into integer codes.

All guessing about the input happens in this package, which knows nothing about fitted models.

    files/         reads CSV, Excel, Parquet, JSON, ARFF and Orange files
    tables/        accepts tables in memory, and holds the encoded training table
    columns/       decides what each column holds, and encodes it
    cells/         reads the text of one cell as a category, a number or a time
    schema.py      describes the columns and the classes of a table
"""
