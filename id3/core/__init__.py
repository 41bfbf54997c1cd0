"""ID3 on integer codes. Nothing here knows about files, column names or outlines.

To learn the algorithm, read gain.py, builder.py and chooser.py, in that order.
The other parts are:

    tree.py        the fitted tree, as flat arrays
    options.py     the options for growing a tree
    plan.py        those options, resolved for one table
    driver.py      runs the builder's recursion and assembles the tree
    counting/      turns rows into class counts
    splitting/     turns counts into each attribute's best split
    pruning.py     removes subtrees that do not help on new rows
    search/        looks ahead for the best small tree
"""
