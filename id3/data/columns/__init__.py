"""Decide what each column holds, and encode its values as integers.

A column starts as a RawColumn (raw.py). Then kinds.py infers its type, with these modules:

    text_conversion.py  decides whether text is numbers, dates or neither
    bulk_parsing.py     parses a long column of plain numbers quickly
    numbers.py          reads numbers with units and thousands separators
    times.py            reads dates, times and durations (with time_zones.py and centuries.py)
    readings.py         reads a column with both decimal marks, or both orders of day and month
    conventions.py      chooses between those two readings
    unreadable.py       reports the words in a column of numbers or dates
    spellings.py        merges categories that differ only in case
    identifiers.py      recognises columns that only name the rows (with name_hints.py)

Finally encoding.py gives each row a code, and returns an EncodedColumn (encoded_column.py):

    ratings.py          decides whether numbers are categories
    category_codes.py   encodes categories
    number_codes.py     encodes numbers by rank
    class_column.py     checks and encodes the class column
"""
