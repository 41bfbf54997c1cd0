"""The arithmetic of an impurity, a gain and a chi-square test, term by term."""

from collections.abc import Sequence

import numpy as np

from id3.gain import Impurity, error_rate, gini
from id3.reports.document import Formula, Fraction, Squared, Term
from id3.support.display import fixed, show_count

_MOST_TERMS = 12

Terms = list[Term]


def impurity_formula(counts: Sequence[float], impurity: Impurity, digits: int) -> Formula:
    """Such as H = -(9/14) log2(9/14) - (5/14) log2(5/14) = 0.940."""
    terms: Terms
    if impurity is error_rate:
        terms = ["error", "=", "1", "-", Fraction(show_count(max(counts)), show_count(sum(counts)))]
    elif impurity is gini:
        terms = ["Gini", "=", "1", *_subtracted([[Squared([p])] for p in shares(counts)])]
    else:
        terms = ["H", "=", *entropy_terms(shares(counts))]
    return Formula([*terms, "=", fixed(impurity(np.array(counts)).item(), digits)])


def shares(counts: Sequence[float]) -> list[Fraction]:
    return [Fraction(show_count(count), show_count(sum(counts))) for count in counts]


def entropy_terms(parts: Sequence[Fraction]) -> Terms:
    return _subtracted([[p, "log2", p] for p in parts])


def chi_square_terms(branches: Sequence[dict[int, float]], digits: int) -> Terms:
    """(observed - expected)² / expected for each branch and class."""
    classes = sorted({label for counts in branches for label in counts})
    observed = np.array([[counts.get(label, 0) for label in classes] for counts in branches])
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    terms: Terms = []
    for o, e in list(zip(observed.flat, expected.flat))[:_MOST_TERMS]:
        terms += ["+", Fraction(Squared([show_count(o), "-", fixed(e, digits)]), fixed(e, digits))]
    return terms[1:] + ["+", "…"] * (observed.size > _MOST_TERMS)


def _subtracted(parts: Sequence[Terms]) -> Terms:
    terms = [term for part in parts[:_MOST_TERMS] for term in ("-", *part)]
    return terms + ["-", "…"] * (len(parts) > _MOST_TERMS)
