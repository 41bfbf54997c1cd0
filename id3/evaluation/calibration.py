"""Correct a model's expected rates when its training rows are not independent."""

from dataclasses import replace

import numpy as np

from id3.core.gain import TIE_TOLERANCE
from id3.core.tree import LEAF
from id3.evaluation.assessment import Assessment
from id3.model.duplicate_rows import NO_GROUP
from id3.model.model import Model

# The slope is measured on only this many of the most common classes, to limit the time it takes.
_MOST_CLASSES_MEASURED = 10
# The folds are too noisy to tell a higher slope from 1. The limit was chosen by judgement.
_SLOPE_THAT_NEEDS_NO_CORRECTION = 0.8


def calibrated(model: Model, assessment: Assessment) -> Model:
    """Return `model`, or a copy whose estimated class proportions at each node are shrunk towards
    those of the whole table. They are shrunk only if the cross-validation in `assessment` held out
    related rows together, such as the rows of one customer, and showed the proportions to be too
    extreme.

    Related rows make a tree's rates too extreme. The training counts cannot show this, but folds
    that keep such rows together can. The rates are shrunk by the calibration slope: the covariance
    of the expected rates and the classes on held-out rows, divided by the variance of the expected
    rates.
    """
    cross_validation = assessment.primary
    if cross_validation is None or not assessment.has_enough_rows:
        return model
    if (cross_validation.folds.group == NO_GROUP).all():
        return model

    labels = np.argsort(model.class_rank)[:_MOST_CLASSES_MEASURED].tolist()
    covariance = 0.0
    variance = 0.0
    for result in cross_validation.evaluation.fold_results:
        fold_model = result.classifier.model
        if fold_model is None:
            continue
        leaf_rows = fold_model.tree.counts.rows * (fold_model.tree.feature == LEAF)
        for label in labels:
            expected_rate = fold_model.expected(label)
            squared_deviation = (expected_rate - expected_rate[0]) ** 2
            variance += result.weight.sum() * np.average(squared_deviation, weights=leaf_rows)

            has_class = result.true_label == label
            residual = has_class - np.average(has_class, weights=result.weight)
            covariance += result.weight @ (expected_rate[result.predictions.node] * residual)
    if covariance >= _SLOPE_THAT_NEEDS_NO_CORRECTION * variance - TIE_TOLERANCE:
        return model
    slope = round(float(covariance / variance), 2)
    return replace(model, calibration_slope=max(slope, 0.0))
