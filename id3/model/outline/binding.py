"""Match the lines of an outline to a table's columns, to get the splits that the core follows."""

from dataclasses import replace
from functools import cached_property
from numbers import Integral

from id3.core.options import Options
from id3.data.cells.text import TextMatcher, fold_case
from id3.data.schema import ColumnKind, Schema
from id3.model.condition_text import ParsedCondition, quote_name
from id3.model.outline.categories import CategoryBinder
from id3.model.outline.nodes import OutlineNode
from id3.model.outline.parsing import OutlineLine, parse_outline
from id3.model.outline.ranges import bind_ranges
from id3.support.errors import build_message, did_you_mean, quote


def bind_outline(options: Options, schema: Schema) -> OutlineNode:
    """Convert the splits that the user asked for to a tree of OutlineNode objects, and return its
    root. They come from `options.root` (the column to split on first) or `options.outline` (the top
    of the tree, written as text). Names and categories become their indices in `schema`. If neither
    option is set, the root has no split.
    """
    if options.root is not None:
        name = options.root
        if isinstance(name, Integral) and name in range(len(schema.names)):
            name = schema.names[name]
        line = OutlineLine(0, str(name), ParsedCondition(str(name)))
        return OutlineNode(_Binder(schema).attribute_of(line), line=line)
    if not options.outline:
        return OutlineNode(line=OutlineLine(0))

    binder = _Binder(schema)
    root = OutlineNode(line=_without_heading(parse_outline(options.outline), schema))
    stack = [root]
    while stack:
        node = stack.pop()
        binder.bind_lines_below(node)
        stack += reversed(node.children)
    return root


def _without_heading(root: OutlineLine, schema: Schema) -> OutlineLine:
    """Remove the heading from a parsed outline (the top of a tree, written by the user), and return
    the outline's new root. A heading is a first line that names the class column, such as "Play (9
    Yes, 5 No)". If there is none, `root` is returned unchanged.
    """
    if not root.below or not root.below[0].condition.is_name_only:
        return root
    first, *others = root.below
    names_the_class = TextMatcher([schema.target, ""]).find(first.condition.column) is not None
    if not (names_the_class or first.has_counts):
        return root
    if others and (first.below or first.is_leaf):
        raise others[0].error(f"This line must be indented below the heading, line {first.number}.")
    return replace(first, text="", condition=ParsedCondition(), below=first.below + others)


class _Binder:
    """Fills in OutlineNodes from the lines below them, using the columns of one table."""

    def __init__(self, schema: Schema) -> None:
        """Prepare to look up the column names in a tree that the user wrote as text. Build a dict
        from the name of each column in `schema` that the tree may split on to its attribute index.
        """
        self._schema = schema
        self._attribute_of_name = {
            schema.columns[index].name: attribute for attribute, index in enumerate(schema.used)
        }
        self._category_binders: dict[int, CategoryBinder] = {}

    @cached_property
    def _name_matcher(self) -> TextMatcher:
        """Return a matcher that finds a column's name despite differences in case or spacing."""
        return TextMatcher(self._schema.names)

    def attribute_of(self, line: OutlineLine) -> int:
        """Return the attribute index of the column that `line` names, where `line` is one line of a
        tree that the user wrote, such as ``Wind = Weak``. Raise an InputError if the column does
        not exist, is the class column, or was left out of training.
        """
        written = line.condition.column
        name = self._name_matcher.find(written)
        if name in self._attribute_of_name:
            return self._attribute_of_name[name]
        if name is not None:
            suggestion = build_message("To test it, use {categorical} or {numeric}.")
            raise line.error(f"The column {quote(name)} was left out of training. ", suggestion)
        if written == self._schema.target:
            raise line.error(f"{quote(written)} is the class column, so it cannot be tested.")
        line.refuse_joined_conditions()
        hint = did_you_mean(written, list(self._attribute_of_name))
        raise line.error(f"The table has no column {quote(written)}. {hint}")

    def bind_lines_below(self, node: OutlineNode) -> None:
        """Fill in the split of `node`, a node of a tree that the user wrote as indented text. The
        lines directly below the node's own line give the attribute to split on and the branches.
        For example, ``Wind = Weak`` and ``Wind = Strong`` give a split on Wind with two branches.
        """
        node.stops = node.line.is_leaf
        lines = node.line.below
        if len(lines) == 1 and _is_name_above_its_branches(lines[0]):
            lines = lines[0].below
        if not lines:
            return
        lines = [self._as_name_if_it_is_one(line) for line in lines]
        first = lines[0]
        attribute = node.attribute = self._shared_attribute(lines)
        column = self._schema.column_of(attribute)
        is_numeric = column.kind is ColumnKind.NUMERIC

        if first.condition.is_name_only and first.below:
            example = quote_name(column.name) + (" <= ..." if is_numeric else " = ...")
            raise first.error(
                f"The lines below {quote(first.text)} must be its branches, as in {example}"
            )
        if first.condition.is_name_only:
            node.stops = first.is_leaf
        elif is_numeric:
            bind_ranges(node, column, lines)
        else:
            if attribute not in self._category_binders:
                self._category_binders[attribute] = CategoryBinder(column)
            self._category_binders[attribute].bind(node, lines)

    def _shared_attribute(self, siblings: list[OutlineLine]) -> int:
        """Return the index of the attribute that all the `siblings` test. They are the lines for
        the branches of one split, in a tree that the user wrote as text. Raise an InputError if
        they are not branches of the same column.
        """
        first, *others = siblings
        attribute = self.attribute_of(first)
        for line in others:
            are_branches = not (first.condition.is_name_only or line.condition.is_name_only)
            if self.attribute_of(line) != attribute or not are_branches:
                raise line.error(
                    f"{quote(line.text)} has the same indentation as {quote(first.text)} on line "
                    f"{first.number}, so both must be branches of the same column. To make one "
                    "test after another, indent the second test below a branch of the first."
                )
        return attribute

    def _as_name_if_it_is_one(self, line: OutlineLine) -> OutlineLine:
        """Correct a parsed `line` of a user-written tree whose whole text is really a column's
        name. For example, if a column is called "age<30", return a copy of the line that names that
        column instead of comparing age with 30. Any other line is returned unchanged.
        """
        if line.text in self._attribute_of_name and not line.condition.is_name_only:
            return replace(line, condition=ParsedCondition(line.text))
        return line


def _is_name_above_its_branches(line: OutlineLine) -> bool:
    """Return whether `line`, in a tree that the user wrote as text, is just a column's name with a
    condition on that column indented below it. An example is ``Wind`` above ``Wind = Weak``.
    """
    name = fold_case(line.condition.column)
    return line.condition.is_name_only and any(
        not below.condition.is_name_only and fold_case(below.condition.column) == name
        for below in line.below
    )
