"""The HTML report and the calculator, which share their templates, styles and scripts.

Both pages:

    view.py            collects everything that a page shows about one tree
    findings.py        the accuracy and the groups of rows that a report starts with
    plain_words.py     conditions in everyday words
    class_names.py     the names under which classes are shown
    steps.py           the step-by-step calculation
    pictures.py        the tree and the size curve as SVG
    tree_data.py       the tree as JSON data for the scripts
    right_to_left.py   the Arabic, Hebrew and Persian names that the scripts must isolate
    page_limits.py     how much of a large tree a page holds
    controls.py        a form control for each option
    suggestions.py     the wording of a suggested option
    pages.py           renders templates/ with the files in static/, and saves a report

Only the calculator:

    server.py          the local web server
    calculator.py      one function for each address that the page requests
    submitted_form.py  reads the tables and options of a request
    column_roles.py    shows how each column was read
    changes.py         turns a change made by hand into outline lines
    new_rows.py        classifies a second table
    downloads.py       the files that can be downloaded
"""
