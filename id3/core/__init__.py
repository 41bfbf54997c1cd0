"""ID3 on integer codes. Nothing here knows about files, column names or outlines.

To learn the algorithm, read gain.py, builder.py and chooser.py, in that order. Those three files
are supported by:

    counting/              counts the classes of the rows, for each value of each attribute
    splitting/             finds each attribute's best split from those counts
    driver.py              runs the builder's recursive calls
    grown.py               joins the results of those calls
    tree.py                the fitted tree, as flat arrays
    class_counts.py        the class counts of its nodes

The rest serves optional features, and can be skipped at first:

    options.py             the options for growing a tree
    plan.py                those options, resolved for one table
    eligibility.py         rules out the splits that the options forbid
    fixed_node.py          the splits that the user has fixed in advance
    fixed_splits.py        makes those splits
    pruning.py             removes subtrees that do not help on new rows
    search/                looks ahead for the best small tree
    description_length.py  measures the complexity of a split in bits
    smoothing.py           shrinks each node's class rates towards its parent's
    smoothed_votes.py      finds each node's class after that shrinkage

Every value is an integer *code*, and every class is an integer *label*. An array's shape is written
as the names of its axes: [attribute, node] has one number for each attribute at each node.
"""
