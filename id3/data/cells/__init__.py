"""Read the text of one table cell as a category, a number, a date or a time.

    values.py          the types of a cell's value, and the reader of new cells
    text.py            tidies and compares text
    numbers.py         parses numbers
    units.py           separates a number from its unit or currency
    times.py           parses dates, times of day and durations
    time_zones.py      the offsets of time zones
    date_patterns.py   parses dates whose file declares their format

Exported Python modules contain copies of these definitions. So this package imports only the
standard library, and no two of its modules may define the same name.
"""
