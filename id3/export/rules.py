"""Write a tree as IF-THEN rules."""

import numpy as np

from id3.core.tree import LEAF
from id3.export.class_names import ClassNames, with_class_names
from id3.model.model import Fitted, Model, model_of
from id3.model.paths import paths_in_postorder
from id3.support import progress
from id3.support.display import show, show_count, show_percent

_FALLBACK_INTRODUCTION = (
    "If a row matches none of these rules, use the first rule below that applies:"
)


@progress.shown("Writing the rules")
def export_rules(model: Fitted, *, class_names: ClassNames = None) -> str:
    """Return the tree as text with one IF-THEN rule for each leaf.

    A rule's support is the number of training rows that meet its conditions. Its confidence is
    the share of those rows that have its class. The OTHERWISE rules at the end give the class of
    an example that has a value with no branch.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    class_names : dict or list, optional
        The names to show for the classes, such as ``{0: "died", 1: "survived"}``.

    Returns
    -------
    str
        The rules, one on each line.

    See Also
    --------
    export_text : Return the tree as indented text.
    export_sql : Return the tree as an SQL expression.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> for rule in id3.export_rules(model).splitlines()[:2]:
    ...     print(rule)
    IF Outlook = Overcast THEN Play = Yes  [support 4, confidence 100.0%]
    IF Outlook = Rain AND Wind = Strong THEN Play = No  [support 2, confidence 100.0%]
    """
    model = with_class_names(model_of(model), class_names)
    lines, fallback_rules = list_rules(model)
    if fallback_rules:
        lines += ["", _FALLBACK_INTRODUCTION, *fallback_rules]
    return "\n".join(lines) + "\n"


def list_rules(model: Model) -> tuple[list[str], list[str]]:
    """Return the tree as two lists of strings: an IF-THEN rule for each leaf, and fallback rules.
    The fallback rules start with OTHERWISE, and classify a row that reaches no leaf. They are in
    the order in which to try them.
    """
    conclusions = _conclusions(model)
    is_leaf = (model.tree.feature == LEAF).tolist()
    leaf_rules = []
    fallback_rules = []
    for node, conditions in paths_in_postorder(model, lambda condition: condition.describe()):
        conclusion = conclusions[node]
        if is_leaf[node]:
            leaf_rules.append(f"IF {' AND '.join(conditions) or 'anything'} THEN {conclusion}")
        elif node == 0:
            fallback_rules.append(f"OTHERWISE {conclusion}")
        elif model.differs_from_parent(node):
            fallback_rules.append(f"OTHERWISE, where {' AND '.join(conditions)}: {conclusion}")
    return leaf_rules, fallback_rules


def _conclusions(model: Model) -> list[str]:
    """Return a list with the text after THEN in each tree node's rule, such as "Play = Yes [support
    4, confidence 100.0%]". Support is the node's number of training rows, and confidence is the
    share of them that have the predicted class.

    Class weights and smoothing may choose a node's class, but they do not affect the two figures.
    """
    counts = model.tree.counts
    is_predicted_class = counts.label == model.label[counts.node]
    correct_rows = np.bincount(counts.node, counts.count * is_predicted_class)
    figures = list(zip(model.label.tolist(), counts.rows.tolist(), correct_rows.tolist()))

    # Many nodes of a large tree have the same figures, so each text is formatted only once.
    target = show(model.schema.target)
    texts = {}
    for label, rows, correct in set(figures):
        prediction = f"{target} = {show(model.schema.classes[label])}"
        evidence = f"support {show_count(rows)}, confidence {show_percent(correct / rows, 1)}"
        texts[label, rows, correct] = f"{prediction}  [{evidence}]"
    return [texts[each] for each in figures]
