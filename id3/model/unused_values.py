"""Remove from a model the training values that its tests do not need.

A saved or exported model is then smaller, and does not reveal rare values such as addresses.
"""

from dataclasses import replace
from itertools import compress

import numpy as np

from id3.data.schema import Column, ColumnKind
from id3.model.model import Model
from id3.support.arrays import Array, run_offsets


def without_unused_values(model: Model) -> Model:
    """Return a copy of `model` that predicts the same, but stores fewer category names. A category
    is dropped if every split treats it like a value that was never seen in training.
    """
    tree, schema = model.tree, model.schema
    # The codes of all the columns are numbered in one sequence, and these numbers are called IDs.
    # The last ID of each column stands for any value that the column does not list.
    first_id = run_offsets(np.array([len(column.values) + 1 for column in schema.columns]))
    unlisted_id = first_id[1:] - 1
    parent = tree.parent[tree.branch_child]
    branches = np.flatnonzero(np.isnan(tree.threshold[parent]))  # Those of categorical tests.
    first_id_of_branch = first_id[tree.feature[parent[branches]]]
    branch_id = first_id_of_branch + tree.branch_code[branches]

    # A category is needed if it has a branch of its own anywhere, or if it is absent from one of
    # its column's "all others" branches.
    is_in_others = model.leads_to_others[branches]
    times_in_others = np.bincount(branch_id[is_in_others], minlength=first_id[-1])
    is_needed = times_in_others < times_in_others[unlisted_id].repeat(np.diff(first_id))
    is_needed[branch_id[~is_in_others]] = True
    is_needed[unlisted_id] = True
    columns = []
    for column, start, stop in zip(schema.columns, first_id, unlisted_id):
        is_needed[start:stop] = _values_to_keep(column, is_needed[start:stop])
        columns.append(_with_only_values(column, is_needed[start:stop]))

    # Renumber the codes that remain, and delete the branches of the others.
    new_id = run_offsets(is_needed)
    codes = tree.branch_code.copy()
    codes[branches] = new_id[branch_id] - new_id[first_id_of_branch]
    removed = branches[~is_needed[branch_id]]
    tree = replace(
        tree,
        branch_child=np.delete(tree.branch_child, removed),
        branch_code=np.delete(codes, removed),
    )
    return replace(model, schema=replace(schema, columns=tuple(columns)), tree=tree)


def _values_to_keep(column: Column, is_needed: Array) -> Array:
    """Return a boolean mask over the categories of `column` that marks those a saved model must
    keep. It marks the categories that the tree's splits need, given by the mask `is_needed`, and a
    few others without which new rows would be misread.

    The missing value is also kept. So is any text that would be read as a needed value once it
    was no longer listed, such as "1.0" when "1" is needed.
    """
    is_kept = is_needed | np.array([value is None for value in column.values], bool)
    if column.kind is ColumnKind.TEXT and is_needed.any():
        shortened = _with_only_values(column, is_kept)
        for code in np.flatnonzero(~is_kept):
            is_kept[code] = shortened.code_of(column.values[code]) < len(shortened.values)
    return is_kept


def _with_only_values(column: Column, is_kept: Array) -> Column:
    """Return a copy of the column description `column` that lists only the categories marked in the
    boolean mask `is_kept`. Its count of unlisted categories grows by the number removed.
    """
    values = tuple(compress(column.values, is_kept))
    n_removed = len(column.values) - len(values)
    return replace(column, values=values, pooled=column.pooled + n_removed)
