"""Turn the sibling lines that test a categorical column into one split."""

from collections.abc import Sequence

from id3.data.cells.numbers import parse_number
from id3.data.cells.text import TextMatcher
from id3.data.schema import Column, ColumnKind
from id3.model.condition_text import Comparison, quote_name
from id3.model.outline.nodes import OutlineNode, overlap_error
from id3.model.outline.parsing import OutlineLine, without_counts
from id3.support.errors import build_message, did_you_mean, quote


class CategoryBinder:
    """Matches the values in an outline's lines to the codes of one categorical column."""

    def __init__(self, column: Column) -> None:
        """Prepare to look up the categories of `column` that the user names in a hand-written tree.
        Build a dict from each category's text to its index in `column.values`.
        """
        self._column = column
        self._code_of_text = {
            str(value): code for code, value in enumerate(column.values) if value is not None
        }
        self._matcher = TextMatcher(self._code_of_text)
        self._missing_codes = [code for code, value in enumerate(column.values) if value is None]

    def bind(self, node: OutlineNode, lines: Sequence[OutlineLine]) -> None:
        """Add a branch to `node` for each of `lines`, which are conditions that the user wrote,
        such as ``Wind = Weak``. Record in `node.branch_of` which branch each category follows.
        Raise an InputError if two lines accept the same category.
        """
        for branch, line in enumerate(lines):
            for code in self._codes_accepted_by(line, node):
                earlier_branch = node.branch_of.setdefault(code, branch)
                if earlier_branch != branch:
                    raise overlap_error(line, lines[earlier_branch])
            node.branches.append(OutlineNode(line=line))

    def _codes_accepted_by(self, line: OutlineLine, node: OutlineNode) -> list[int]:
        """Return a list of the indices of this column's categories that meet the condition on
        `line`, such as ``Wind != Weak``. Any value that the line names but the column lacks is
        recorded in `node.unknown_values`.
        """
        condition = line.condition
        if condition.comparisons:
            codes = self._codes_in_range(line)
        else:
            codes = self._codes_named_by(line, node)
        if condition.is_negated:
            # The code after the last one stands for every value that the column does not list.
            all_codes = range(len(self._column.values) + 1)
            codes = sorted(set(all_codes).difference(codes))
        return codes + self._missing_codes if condition.or_missing else codes

    def _codes_named_by(self, line: OutlineLine, node: OutlineNode) -> list[int]:
        """Return a list of the indices of the categories that are named on `line`, such as Rain and
        Sunny in ``Outlook in {Rain, Sunny}``. A name that is not a category of this column is
        appended to `node.unknown_values` instead.
        """
        codes = []
        for text in line.condition.values:
            if text is None:
                codes += self._missing_codes
            elif (code := self._find_code(text)) is not None:
                codes.append(code)
            elif " or " in text and self._find_code(text.partition(" or ")[0]) is not None:
                example = f"{quote_name(self._column.name)} in {{a, b}}"
                raise line.error(f'Do not join values with "or". List them, as in {example}.')
            else:
                line.refuse_joined_conditions()
                node.unknown_values.append((line, text))
        return codes

    def _codes_in_range(self, line: OutlineLine) -> list[int]:
        """Return a list of the indices of this column's categories that are in the range on `line`,
        such as ``size <= medium``. Raise an InputError if the categories have no order. But if a
        category is literally called "<=30", then ``age <= 30`` selects just that one.
        """
        comparisons = line.condition.comparisons
        if len(comparisons) == 1:
            # Textbooks have categories such as "<=30", and write the condition as age<=30.
            code = self._find_code(comparisons[0].sign + comparisons[0].limit)
            if code is not None:
                return [code]
        line.refuse_joined_conditions()
        if not self._column.ordered:
            raise line.error(
                f"{quote(self._column.name)} is categorical, so test it with = or in. ",
                build_message("To compare its values, use {order} or {numeric}."),
            )
        codes = list(self._code_of_text.values())
        for comparison in comparisons:
            first_above = self._first_code_above(comparison, line)
            if comparison.is_upper_limit:
                codes = [code for code in codes if code < first_above]
            else:
                codes = [code for code in codes if code >= first_above]
        return codes

    def _first_code_above(self, comparison: Comparison, line: OutlineLine) -> int:
        """Return the index of the first ordered category above the boundary that `comparison`
        draws. With the categories low, medium and high, ``<= medium`` and ``> medium`` give 2,
        whereas ``< medium`` and ``>= medium`` give 1. `line` is used only in the error for an
        unknown category.
        """
        code = self._find_code(comparison.limit)
        if code is None:
            hint = did_you_mean(comparison.limit, list(self._code_of_text), "values")
            name = quote(self._column.name)
            raise line.error(f"{name} has no value {quote(comparison.limit)}. {hint}")
        return code + 1 if comparison.sign in ("<=", ">") else code

    def _find_code(self, text: str) -> int | None:
        """Return the index of this column's category that `text` names, or None if there is
        none.
        """
        found = self._matcher.find(text) or self._matcher.find(without_counts(text))
        if found is None and self._column.kind is ColumnKind.NUMBERED:
            found = str(parse_number(text.removesuffix(".0")))
        return self._code_of_text.get(found or "")
