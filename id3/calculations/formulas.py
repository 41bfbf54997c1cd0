"""Builds the formulas for entropy, the Gini index, the error rate and chi-square."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from id3.core.gain import Impurity, error_rate, gini
from id3.export.document import Formula, Fraction, Squared, Term
from id3.support.display import show_count, show_decimal

_MAX_TERMS_SHOWN = 12  # a longer sum ends with "…"; chosen by judgement


def impurity_formula(counts: Sequence[float], impurity: Impurity, digits: int) -> Formula:
    """Return the formula for the entropy, Gini index or error rate of some class counts.

    An example is H = -(9/14) log2(9/14) - (5/14) log2(5/14) = 0.940. `impurity` is the function
    that calculates the result, which is shown with `digits` decimal places.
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
    """Return the terms of the entropy formula, which are "- p log2 p" for each share p."""
    return _subtract_each([[share, "log2", share] for share in shares])


def chi_square_terms(branch_counts: Sequence[dict[int, float]], digits: int) -> list[Term]:
    """Return the sum of (observed - expected)² / expected over every branch and class, as terms.

    `branch_counts` has the class counts of each branch.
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
    """Return the terms of the expressions in one list, with a minus sign before each expression."""
    terms: list[Term] = []
    for expression in expressions[:_MAX_TERMS_SHOWN]:
        terms += ["-", *expression]
    if len(expressions) > _MAX_TERMS_SHOWN:
        terms += ["-", "…"]
    return terms
