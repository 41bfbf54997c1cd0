"""The model file, which is JSON. Its format is described in docs/reference/model-format.md.

files.py            saves and loads a file
writing.py          converts a Model to JSON
reading.py          converts JSON to a Model, and checks everything but the tree
reading_tree.py     reads and checks the tree
format.py           holds what writing and reading share
old_formats.py      upgrades a document from an earlier release, before it is read
format_1_pickle.py  turns a pickle from version 1.1.0 into such a document
"""
