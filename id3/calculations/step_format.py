"""The settings and small formatting tools that all parts of a written calculation share."""

from collections.abc import Iterable, Iterator, Mapping

from id3.calculations.formulas import impurity_formula
from id3.calculations.privacy import Privacy
from id3.calculations.results import Calculation
from id3.data.cells.values import Value
from id3.export.document import Formula
from id3.support.display import abbreviate, show, show_counts, show_decimal

_MAX_NAMES_LISTED = 10  # in one sentence; chosen by judgement


class StepFormat:
    """Formats the numbers and class counts of one step-by-step calculation."""

    def __init__(self, calculation: Calculation, digits: int, min_rows: float) -> None:
        """Store the settings for printing the step-by-step `calculation` of a tree, whose numbers
        get `digits` decimal places. If `min_rows` is more than 1, details that describe fewer rows
        than that are hidden, for privacy.
        """
        self.model = calculation.model
        self.plan = calculation.plan
        self.options = calculation.plan.options
        self.digits = digits
        self.uses_gain_ratio = calculation.plan.ranks_by_ratio
        self.score_name = "gain ratio" if self.uses_gain_ratio else "gain"
        self.privacy = Privacy(calculation, min_rows) if min_rows > 1 else None
        self._sentences_written: set[str] = set()

    def format_number(self, number: float) -> str:
        """Return a number as text, rounded to `self.digits` decimal places."""
        return show_decimal(number, self.digits)

    def apply_class_weights(self, counts: Mapping[Value, float]) -> dict[Value, float]:
        """Return a copy of `counts`, a dictionary from class to number of rows, with each number
        multiplied by the weight of its class. If the tree was trained without class weights, the
        numbers are unchanged.
        """
        class_weights = self.plan.class_weight
        if class_weights is None:
            return dict(counts)
        classes = self.model.schema.classes
        return {
            label: count * class_weights.item(classes.index(label))
            for label, count in counts.items()
        }

    def format_counts(self, counts: Mapping[Value, float]) -> str:
        """Return a dictionary of class counts as text, such as "9 Yes, 5 No". If the tree was
        trained with class weights, the weighted counts follow, as in "9 Yes, 5 No, which weigh 9
        Yes, 10 No".
        """
        if self.plan.class_weight is None:
            return show_counts(counts)
        return f"{show_counts(counts)}, which weigh {show_counts(self.apply_class_weights(counts))}"

    def format_impurity(self, counts: Mapping[Value, float]) -> Formula:
        """Return a printable formula that works out the entropy of `counts`, a dictionary from
        class to number of rows. If the tree was trained with another impurity measure or with class
        weights, the formula uses them.
        """
        weighted_counts = list(self.apply_class_weights(counts).values())
        return impurity_formula(weighted_counts, self.plan.impurity, self.digits)

    def only_once(self, sentence: str) -> Iterator[str]:
        """Yield `sentence` if this is the first time that it is passed to this method of this
        object. Otherwise, yield nothing.
        """
        if sentence not in self._sentences_written:
            self._sentences_written.add(sentence)
            yield sentence


def format_list(values: Iterable[Value], separator: str = ", ") -> str:
    """Return `values` as one string, joined by `separator`. Only the first 10 are listed, and the
    rest are replaced by "and N more". Long values are shortened.
    """
    names = [abbreviate(show(value)) for value in values]
    phrase = separator.join(names[:_MAX_NAMES_LISTED])
    if len(names) > _MAX_NAMES_LISTED:
        phrase += f" and {len(names) - _MAX_NAMES_LISTED:,} more"
    return phrase
