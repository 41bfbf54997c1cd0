"""The search for the best small tree, which the options `accurate` and `max_leaf_nodes` start.

ID3 takes the best split at each node and never reconsiders it. The search tries a few splits at
each node, grows a subtree under each of them, and then picks the tree with the lowest cost. This
follows Blanc et al. (2023) and Kohler et al. (2025).

    lookahead.py   how many splits are tried at each depth
    plan.py        the settings with which the builder grows all those subtrees
    rounding.py    the round numbers that the search uses as thresholds
    costs.py       the cost of a tree
    knapsack.py    picks the tree with the lowest cost, within a limit on its leaves
"""
