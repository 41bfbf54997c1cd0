"""Growing the part of a tree that an outline has written, and handing the rest to ID3.

It is the builder's recursion with nothing to choose: split as written, and recur.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from id3.builder import Call, id3
from id3.counting.branches import Tests
from id3.counting.counts import Attributes, Cells
from id3.counting.nodes import Nodes
from id3.model import Model
from id3.outline.binding import Written
from id3.outline.parsing import OutlineLine
from id3.splitting.candidates import join_commonest
from id3.splitting.plan import Plan
from id3.support.arrays import Array
from id3.support.errors import nearest, plural, quote, quote_some
from id3.tree import MISSING, Tree, side_of

UNNAMED = Written(OutlineLine(0, ""))  # the branch of the values that no line names
_LINES_NAMED = 5
_ALIKE = 0.65  # Yse and Yes are, and Cool and Mild are not


def calls(nodes: Nodes, written: Sequence[Written], plan: Plan) -> Iterator[Call]:
    """The calls that grow these nodes, in order. Neighbours that are grown alike share one."""

    def how(node: int) -> tuple[bool, int | None, bool]:
        each = written[node]
        return (True, None, False) if each.branches else (False, each.attribute, each.ends)

    growing = (node for node, each in enumerate(written) if not each.is_leaf)
    for (is_written, attribute, ends), alike in groupby(growing, how):
        run = list(alike)
        some = nodes if len(run) == len(nodes) else nodes.take(np.array(run))
        if is_written:
            yield follow(some, [written[node] for node in run], plan)
        else:
            yield id3(some, plan.starting_at(nodes.depth, attribute, ends))


def follow(nodes: Nodes, written: Sequence[Written], plan: Plan) -> Call:
    """Make the written test at each node, whatever it gains and whatever the limits."""
    every = np.arange(len(nodes))
    attribute = np.array([each.attribute for each in written])
    threshold = np.array([_codes_round(each, plan.attributes) for each in written]).T
    cells = nodes.rows.cells_of(every, attribute)

    joins, below = [], []
    for node, each in enumerate(written):
        branch_of, taken = _branches(each, cells.of_pair(node), threshold.item(0, node), plan)
        joins += [(node, answer, branch) for answer, branch in branch_of.items()]
        below += taken

    tests = Tests(plan.attributes, every, attribute, 0 * every, threshold, np.array(joins).T)
    split, batches = nodes.split(tests)
    for children in batches:
        yield from calls(children, [below[place] for place in children.place.tolist()], plan)
    return split and split._replace(written=below)


def _codes_round(written: Written, attributes: Attributes) -> tuple[int, int]:
    """A threshold as Tests has it."""
    if math.isnan(written.threshold):
        return -1, -1
    _, highest = attributes.scale[written.attribute or 0]()
    above = int(highest.searchsorted(written.threshold, "right"))
    return above - 1, above


def _branches(
    written: Written, cells: Cells, below: int, plan: Plan
) -> tuple[dict[int, int], list[Written]]:
    """The branch of each answer, and what is written of each branch that some row takes."""
    attributes = plan.attributes
    attribute = cells.attributes.item()
    blank = attributes.blank.item(attribute)
    is_numeric = attributes.is_numeric[attribute]

    def answers_of(codes: Array) -> list[int]:
        if is_numeric:
            codes = side_of(codes.astype(np.intp), np.array(below), codes == blank)
        return list(dict.fromkeys(codes.tolist()))

    branch_of = dict(written.branch_of)
    unnamed = len(written.branches)
    answers = answers_of(cells.value)
    as_blank = MISSING if is_numeric else blank
    if plan.options.missing == "common":
        (commonest,) = answers_of(join_commonest(cells, 1, attributes)[1])
        branch_of.setdefault(as_blank, branch_of.get(commonest, unnamed))
    others = [answer for answer in answers if answer not in branch_of]
    if len(others) > 1 and not is_numeric:  # "all others", which spells out no one's rare value
        others = list(range(len(plan.column_of(attribute).values) + 1))
    branch_of = dict.fromkeys(others, unnamed) | branch_of

    # The branches go in the order of their first values, as those that are learned do.
    taken = list(dict.fromkeys(branch_of[answer] for answer in answers))
    place = {branch: place for place, branch in enumerate(taken)}
    ways = {answer: place[branch] for answer, branch in branch_of.items() if branch in place}
    return ways, [UNNAMED if branch == unnamed else written.branches[branch] for branch in taken]


def give_up_idle_tests(tree: Tree, written: Mapping[int, Written]) -> bool:
    """A test none of whose lines any row meets parts nothing. Says whether there was one."""
    parents = (tree.parent.item(node) for node, each in written.items() if each is UNNAMED)
    idle = [node for node in parents if len(tree.children(node)) == 1]
    for node in idle:
        written[node].give_up()
    return bool(idle)


def review(model: Model, written: Mapping[int, Written]) -> list[str]:
    """Notes on what of an outline the rows could not follow. A misspelt value is an error."""
    tree = model.tree
    dropped: list[OutlineLine] = []
    untested: list[OutlineLine] = []
    strangers: list[tuple[OutlineLine, str]] = []
    for node, each in written.items():
        children = {written.get(child): child for child in tree.children(node)}
        for branch, child in children.items():
            if each.strangers and branch and (branch is UNNAMED or branch.line.sign == "!="):
                _refuse_misspellings(each, model, child)
        if each.attribute is not None and not children:
            untested += each.line.below
        lost = [branch.line for branch in each.branches if branch not in children]
        dropped += lost
        strangers += [(line, text) for line, text in each.strangers if line not in lost]
    notes = []
    if dropped:
        notes.append(f"No row reaches {_listed(dropped)} of the outline, so that was dropped.")
    if strangers:
        values = quote_some(list(dict.fromkeys(text for _, text in strangers)))
        notes.append(f"No row holds {values}, which the outline names, so that was left out.")
    if untested:
        notes.append(
            f"No test was made for {_listed(untested)} of the outline. The rows there are of one "
            "class, or that column does not divide them within the limits."
        )
    return notes


def _listed(lines: Sequence[OutlineLine]) -> str:
    named = [f"{quote(line.text)} on line {line.number}" for line in lines[:_LINES_NAMED]]
    if len(lines) > len(named):
        named.append(plural(len(lines) - len(named), "more line"))
    return ", ".join(named)


def _refuse_misspellings(written: Written, model: Model, unnamed: int) -> None:
    """A value that the column lacks is misspelt if one much like it is here, and has no line.

    Codes such as B12 and B13 are alike by design, so other digits are never a slip.
    """
    values = model.column_at(model.tree.parent.item(unnamed)).values
    here = [str(values[code]) for code in model.tree.codes_into(unnamed) if code < len(values)]
    for line, text in written.strangers:
        digits = re.findall(r"\d", text)
        alike = [value for value in here if re.findall(r"\d", value) == digits]
        if meant := nearest(text, alike, cutoff=_ALIKE):
            raise line.mistake(
                f"{quote(line.column)} is never {quote(text)}. Did you mean {quote(meant)}?"
            )
