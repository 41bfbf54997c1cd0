"""From class counts to the best split of each attribute at each node.

    candidates.py        counts all the attributes, and passes each to the right module below
    multiway.py          the textbook's split, with one branch for each value
    thresholds.py        the split of a numeric or ordered attribute at a threshold
    groups.py            the split of a categorical attribute into two groups of values
    scores.py            the result that those three modules share

They are supported by:

    cuts.py              finds the best cut in a sorted list of values
    threshold_values.py  turns a cut between two codes into a number
    principal.py         sorts values for grouping when there are more than two classes
    screening.py         computes only the gains of two-way splits, which is faster
    missing_values.py    implements the option missing="common"
    significance.py      implements the chi-square test

Terms
-----
The docstring of counting/ explains dense counts, sparse counts, entries and pairs. In short, a
*pair* is one attribute at one node, and every function here handles many pairs at once.

A *cut* divides a pair's sorted values into a left side and a right side. Suppose that the values
10, 20 and 30 have the class counts (2, 0), (1, 1) and (0, 2). Then there is a cut after each value:

    cut        left side    right side
    after 10   (2, 0)       (1, 3)
    after 20   (3, 1)       (0, 2)
    after 30   (3, 3)       (0, 0)        This cut stands for making no split.

The counts on the left are cumulative sums, so one pass scores all the cuts. A threshold is a cut in
numeric order. A split into two groups is a cut in the order of one class's share of the rows.

By default, each answer to a test has its own branch. A *join* is a triple (test, answer, branch)
that sends an answer to another branch. Joins describe groups of values, and missing values that
go to one side of a threshold.
"""
