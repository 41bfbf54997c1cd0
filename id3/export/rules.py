"""The tree as IF-THEN rules."""

import numpy as np

from id3.conditions import paths_from_the_bottom
from id3.model import Fitted, Model, model_of
from id3.support import progress
from id3.support.display import show, show_count
from id3.tree import LEAF

_FALLBACKS = "A row with an unseen value matches no rule. It takes the first of these that fits:"


@progress.shown("Writing the rules")
def export_rules(model: Fitted) -> str:
    """A rule for each leaf, then what happens to rows that match none.

    Support is the training rows that meet a rule's conditions, and confidence the share of them
    that have its class.
    """
    model = model_of(model)
    rules, fallbacks = list_rules(model)
    return "\n".join(rules + (["", _FALLBACKS, *fallbacks] if fallbacks else [])) + "\n"


def list_rules(model: Model) -> tuple[list[str], list[str]]:
    """The leaves' rules, and those for rows that stop early, in the order to try them."""
    tree, counts, target = model.tree, model.tree.counts, show(model.schema.target)
    # Weights and smoothing choose a node's class, but these figures are of its true rows.
    agreeing = np.bincount(counts.node, counts.count * (counts.label == model.label[counts.node]))
    figures = list(zip(model.label.tolist(), counts.rows.tolist(), agreeing.tolist()))
    outcomes = {
        (label, rows, right): f"{target} = {show(model.schema.classes[label])}  "
        f"[support {show_count(rows)}, confidence {right / rows:.1%}]"
        for label, rows, right in set(figures)
    }
    is_leaf = (tree.feature == LEAF).tolist()
    rules, fallbacks = [], []
    for node, conditions in paths_from_the_bottom(model, lambda condition: condition.describe()):
        outcome = outcomes[figures[node]]
        if is_leaf[node]:
            rules.append(f"IF {' AND '.join(conditions) or 'anything'} THEN {outcome}")
        elif node == 0:
            fallbacks.append(f"OTHERWISE {outcome}")
        elif model.differs_from_parent(node):
            fallbacks.append(f"OTHERWISE, where {' AND '.join(conditions)}: {outcome}")
    return rules, fallbacks
