"""The loop that runs the builder's recursive calls from a queue, one level after another."""

from collections import deque

from id3.core.builder import Call
from id3.core.counting.nodes import Nodes, Split
from id3.core.fixed_node import FixedNode
from id3.core.fixed_splits import calls_for
from id3.core.grown import GrownNodes, LocatedSplit, join_splits
from id3.core.plan import Plan
from id3.support import progress
from id3.support.threads import CallQueue


def grow(root: Nodes, plan: Plan, top: FixedNode) -> GrownNodes:
    """Run ID3 from the root until no node is left to split, and return all the nodes and splits as
    a GrownNodes record. `plan` has the settings. `top` describes any splits at the top of the tree
    that the user specified in advance.

    Large calls run on threads, but their results are read in order, so the tree is the same on any
    number of cores.
    """
    first_calls = list(calls_for(root, [top], plan))
    # For each call in the queue: the first child made by the call that yielded it, and the depth.
    waiting = deque((0, 0) for _ in first_calls)
    splits: list[LocatedSplit] = []
    n_nodes = 1
    with CallQueue(_run_call, root.rows.n_local_codes) as queue:
        queue.put(first_calls)
        while waiting:
            first_node, depth = waiting.popleft()
            progress.report(f"Growing level {depth + 1}, with {n_nodes:,} nodes so far")
            recursive_calls, split = queue.get()
            queue.put(recursive_calls)
            if split is not None:
                waiting.extend([(n_nodes, depth + 1)] * len(recursive_calls))
                splits.append(LocatedSplit(split, first_node, depth))
                n_nodes += len(split.children.test)
    return join_splits(root.counts, top, splits)


def _run_call(call: Call) -> tuple[list[Call], Split | None]:
    """Run the generator `call` to its end, and return (a list of what it yielded, its return
    value). The generator is one step of tree growing. It yields its recursive calls, and returns a
    record of the splits that it made, or None.
    """
    recursive_calls = []
    try:
        while True:
            recursive_calls.append(next(call))
    except StopIteration as end:
        return recursive_calls, end.value
