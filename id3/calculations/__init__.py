"""Shows the step-by-step calculation of each entropy and gain in a tree.

Collecting the numbers:
    records.py         calculates them for a gain table or a whole tree
    results.py         the classes that hold them
    candidates.py      the candidate tests at one node
    manual_choices.py  compares the nodes of an outline with the learner's own choices
    where.py           selects the rows of one node

Writing them for people:
    gain_table.py      the table that `id3 gain` prints
    writer.py          the calculation of each node, put together from the next four modules
    conclusions.py     the sentences on which test was chosen, or why a node is a leaf
    ranking.py         the table that compares the candidate tests
    arithmetic.py      the calculation of one candidate's gain
    formulas.py        the formulas for entropy, the Gini index and chi-square
    step_format.py     the settings that these modules share
    privacy.py         what a report must leave out
"""
