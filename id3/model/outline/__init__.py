"""Outlines: the top of a tree as a user writes it, in the same form in which trees are printed.

parsing.py       reads the text into nested lines
distinctions.py  tells the encoder which values and thresholds the lines use
binding.py       matches the lines to a table's columns, and gives the splits that the core follows
categories.py    matches the lines that test a categorical column
ranges.py        matches the lines that test a numeric column
nodes.py         holds a fixed split together with its line
review.py        reports the parts that the training rows could not follow
writing.py       writes the outline for a tree that the user changes at one node
"""
