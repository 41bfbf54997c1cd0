"""From rows to class counts, which are all that ID3 needs. Most of the code for speed is here.

    nodes.py          a batch of nodes, and the interface to the rows that reach them
    memory.py         that interface for rows that are held in memory
    counts.py         the attributes, and the two layouts of their counts
    grids.py          fast dense counting
    memoised_gain.py  fast gains from dense counts
    sparse.py         impurities from sparse counts
    cut_points.py     sums over the two sides of a cut
    branches.py       the chosen tests, and the children that they make

Layouts
-------
All the attributes are counted at all the nodes of a batch at once. Take one attribute and two
nodes, with two rows at node 0 and three at node 1:

>>> import numpy as np
>>> from id3.core.counting.counts import Attributes
>>> from id3.core.counting.memory import MemoryRows
>>> node  = np.array([0, 0, 1, 1, 1])
>>> value = np.array([0, 1, 1, 1, 1])
>>> label = np.array([0, 1, 0, 0, 1])
>>> no, none = np.array([False]), np.array([-1])
>>> attributes = Attributes(np.array([0]), np.array([2]), no, no, none, none, [], n_classes=2)
>>> rows = MemoryRows(attributes, value[None], label, None, node, n_nodes=2)

*Dense counts* are one array [value, class, attribute, node] that includes the zeros. They are the
faster layout when there are few values and classes. At node 1, value 0 has no rows, and value 1
has two rows of class 0 and one row of class 1:

>>> (count,) = rows.counters(dense=True)
>>> count().weight[:, :, 0, 1].tolist()
[[0, 0], [2, 1]]

*Sparse counts* list only the counts that are not zero, in parallel arrays. Each position in those
arrays is an *entry*. An entry's *pair* is one number for its attribute and its node together:
(the attribute's position) * (the number of nodes) + node. The entries are sorted by pair, then by
value and then by class, so the sum over a pair or over a value is a sum of neighbouring entries.

>>> (count,) = rows.counters(dense=False)
>>> counts = count()
>>> print(np.array([counts.pair, counts.value, counts.label, counts.weight]))
[[0 0 1 1]
 [0 1 1 1]
 [0 1 0 1]
 [1 1 2 1]]

Once the tests are chosen, each row gives an *answer* to its node's test: its value's code, or its
side of a threshold. An *answer key* is one number for a test and an answer together, so that one
lookup finds the row's child.
"""
