"""The result of fitting: the model, and the record of how its shape was decided."""

from typing import NamedTuple

from id3.core.fixed_node import FixedNode
from id3.core.grown import GrownNodes
from id3.core.plan import Plan
from id3.core.pruning import PruningDecisions
from id3.core.search.knapsack import NodeDecision
from id3.core.tree import Tree
from id3.data.schema import Schema
from id3.model.model import Model
from id3.model.outline.nodes import OutlineNode, as_outline_node
from id3.model.outline.review import review_outline
from id3.support.errors import InputError, Suggestion, quote


class UntestableRootError(InputError):
    """The column that the user chose for the root cannot split the training rows."""


class FitResult(NamedTuple):
    """A fitted model, together with the decisions that the step-by-step calculation explains."""

    model: Model
    plan: Plan
    grown: Tree  # The tree before pruning.
    fixed: dict[int, FixedNode]  # What the outline fixes about each of the model's nodes.
    notes: list[str]  # Warnings about the parts of the outline that had no effect.
    verdicts: PruningDecisions | None = None  # Why each subtree was pruned or kept.
    decisions: list[NodeDecision] | None = None  # Why the search split each node, or did not.

    @property
    def written(self) -> dict[int, OutlineNode]:
        """Return a dict from the tree's node numbers to the matching nodes of the outline (the top
        of the tree, written by the user). Nodes that the outline does not cover are left out.
        """
        return {node: as_outline_node(fixed) for node, fixed in self.fixed.items()}

    def is_written(self, node: int) -> bool:
        """Return whether the user, and not the learning algorithm, decided to split `node` or to
        make it a leaf. The user does that in an outline, a hand-written top of the tree.
        """
        tree = self.model.tree
        fixed = self.fixed.get(node)
        if fixed is None:
            fixed_parent = self.fixed.get(tree.parent.item(node))
            return fixed_parent is not None and fixed_parent.stops
        return fixed.is_leaf or (fixed.attribute is not None and bool(tree.children(node)))


def make_fit_result(nodes: GrownNodes, plan: Plan, schema: Schema) -> FitResult:
    """Build a Model from the `nodes` that tree growing produced, and return it in a FitResult
    record. The record also holds the growth settings `plan`, and warnings about any splits that the
    user wrote by hand but that had no effect.

    An UntestableRootError is raised if the user chose the root's column but the tree is one leaf.
    """
    model = make_model(nodes, plan, schema)
    root_attribute = nodes.fixed[0].attribute
    if root_attribute is not None and model.tree.node_count == 1:
        name = quote(schema.column_of(root_attribute).name)
        raise UntestableRootError(
            Suggestion("outline" if plan.options.outline else "root"),
            f": {name} cannot be tested first. Either all the rows have the same class, or this "
            "column cannot split them within the limits that you set. A limit on the rows in a "
            "leaf applies to every branch, including the one for missing values.",
        )
    result = FitResult(model, plan, grown=model.tree, fixed=nodes.fixed, notes=[])
    return result._replace(notes=review_outline(model, result.written))


def make_model(nodes: GrownNodes, plan: Plan, schema: Schema) -> Model:
    """Return a Model built from the `nodes` that tree growing produced, the growth settings `plan`,
    and the columns and classes in `schema`. Each node must have at most one split, and not several
    candidates.
    """
    split = "binary" if plan.two_way else "multiway"
    return Model(schema, nodes.tree(plan), plan.options, split)
