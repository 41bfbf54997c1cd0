"""Limits on how much of a large tree one page holds.

The values were chosen by judgement, so that a report opens quickly and can be sent by email.
"""

# The step-by-step calculation covers at most this many nodes and candidate splits.
MAX_CALCULATED_NODES = 1500
MAX_CALCULATED_CANDIDATES = 2500
# A calculation that cannot be complete anyway has its limits divided by this, to save space.
INCOMPLETE_CALCULATION_DIVISOR = 3

# A tree with more leaves than this has no list of rules, and lists only its first segments.
MAX_LISTED_LEAVES = 2000
SEGMENTS_LISTED_FOR_LARGE_TREE = 100

# The list of branches and the classify form cover at most this many nodes.
MAX_EMBEDDED_NODES = 100_000
