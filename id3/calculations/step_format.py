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
        """Store the settings for writing a calculation with `digits` decimal places.

        If `min_rows` is more than 1, details that describe fewer rows than that are hidden.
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
        """Return a number as text, rounded to the chosen number of decimal places."""
        return show_decimal(number, self.digits)

    def apply_class_weights(self, counts: Mapping[Value, float]) -> dict[Value, float]:
        """Return the class counts, each multiplied by its class weight if there are weights."""
        class_weights = self.plan.class_weight
        if class_weights is None:
            return dict(counts)
        classes = self.model.schema.classes
        return {
            label: count * class_weights.item(classes.index(label))
            for label, count in counts.items()
        }

    def format_counts(self, counts: Mapping[Value, float]) -> str:
        """Return class counts as text such as "9 Yes, 5 No", and the weighted counts if any."""
        if self.plan.class_weight is None:
            return show_counts(counts)
        return f"{show_counts(counts)}, which weigh {show_counts(self.apply_class_weights(counts))}"

    def format_impurity(self, counts: Mapping[Value, float]) -> Formula:
        """Return the formula that calculates the entropy, or other impurity, of class counts."""
        weighted_counts = list(self.apply_class_weights(counts).values())
        return impurity_formula(weighted_counts, self.plan.impurity, self.digits)

    def only_once(self, sentence: str) -> Iterator[str]:
        """Yield a sentence the first time that it is given, and nothing at later times."""
        if sentence not in self._sentences_written:
            self._sentences_written.add(sentence)
            yield sentence


def format_list(values: Iterable[Value], separator: str = ", ") -> str:
    """Return names or values joined into one phrase. A long list ends with "and N more"."""
    names = [abbreviate(show(value)) for value in values]
    phrase = separator.join(names[:_MAX_NAMES_LISTED])
    if len(names) > _MAX_NAMES_LISTED:
        phrase += f" and {len(names) - _MAX_NAMES_LISTED:,} more"
    return phrase
