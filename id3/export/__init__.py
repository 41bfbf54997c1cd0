"""Write a tree, or a result that was computed from it, in a form that people or programs read.

A tree can be written in these forms:

    graphviz.py      a picture
    text.py          indented text
    rules.py         IF-THEN rules
    mermaid.py       a Mermaid flowchart
    sql/             an SQL expression
    python/          a Python module

Other results are written by:

    predictions.py   classified rows, as CSV or Parquet
    charts/          the confusion matrix, the gains curve and the size curve
    document/        paragraphs, tables and formulas, as text, Markdown, LaTeX or HTML

The remaining modules are shared by several of these.
"""
