"""Builds the formulas for entropy, the Gini index, the error rate and chi-square."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from id3.core.gain import Impurity, error_rate, gini
from id3.export.document import Formula, Fraction, Squared, Term
from id3.support.display import show_count, show_decimal

_MAX_TERMS_SHOWN = 12  # a longer sum ends with "…"; chosen by judgement


def impurity_formula(counts: Sequence[float], impurity: Impurity, digits: int) -> Formula:
    """Return a printable formula that works out the impurity of some class counts, such as H =
    -(9/14) log2(9/14) - (5/14) log2(5/14) = 0.940 for [9, 5]. `impurity` is the function to use:
    entropy, Gini index or error rate. The result is shown with `digits` decimal places.
    """
    total = show_count(sum(counts))
    shares = [Fraction(show_count(count), total) for count in counts]
    terms: list[Term]
    if impurity is error_rate:
        terms = ["error", "=", "1", "-", Fraction(show_count(max(counts)), total)]
    elif impurity is gini:
        terms = ["Gini", "=", "1", *_subtract_each([[Squared([share])] for share in shares])]
    else:
        terms = ["H", "=", *entropy_terms(shares)]
    value = impurity(np.array(counts)).item()
    return Formula([*terms, "=", show_decimal(value, digits)])


def entropy_terms(shares: Sequence[Fraction]) -> list[Term]:
    """Return the entropy formula as a flat list of symbols for printing. Each fraction p in
    `shares` adds the four items "-", p, "log2" and p. After 12 fractions, the rest are replaced by
    "…".
    """
    return _subtract_each([[share, "log2", share] for share in shares])


def chi_square_terms(branch_counts: Sequence[dict[int, float]], digits: int) -> list[Term]:
    """Return the chi-square sum for printing, as a list of fractions (observed - expected)² /
    expected with "+" between them. There is one fraction for each branch and class, and "…"
    replaces those after the twelfth. `branch_counts` has a dictionary of class counts for each
    branch. Expected counts have `digits` decimal places.
    """
    labels = sorted({label for counts in branch_counts for label in counts})
    observed = np.array([[counts.get(label, 0) for label in labels] for counts in branch_counts])
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()

    terms: list[Term] = []
    count_pairs = zip(observed.flat, expected.flat)
    for observed_count, expected_count in islice(count_pairs, _MAX_TERMS_SHOWN):
        expected_text = show_decimal(expected_count, digits)
        squared_difference = Squared([show_count(observed_count), "-", expected_text])
        terms += ["+", Fraction(squared_difference, expected_text)]
    if observed.size > _MAX_TERMS_SHOWN:
        terms += ["+", "…"]
    return terms[1:]  # without the first plus sign


def _subtract_each(expressions: Sequence[list[Term]]) -> list[Term]:
    """Join lists of formula symbols into one flat list, with "-" before each of them. For example,
    [["a"], ["b", "c"]] gives ["-", "a", "-", "b", "c"]. After 12 lists, the rest are replaced by
    "…".
    """
    terms: list[Term] = []
    for expression in expressions[:_MAX_TERMS_SHOWN]:
        terms += ["-", *expression]
    if len(expressions) > _MAX_TERMS_SHOWN:
        terms += ["-", "…"]
    return terms
