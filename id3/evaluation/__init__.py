"""Measure how good a tree is.

The modules are:

    training_job.py          a training table with its options
    accuracy_estimate.py     the cross-validated accuracy
    related_rows.py          columns that link rows, such as a customer ID or a date
    assessment.py            the findings about a fitted tree
    tree_warnings.py         overfitting, target leakage and other problems
    summary.py               the summary of a fit, with column_descriptions.py
    metrics.py               accuracy, precision and recall, with auc.py and metrics_text.py
    significance.py          whether a difference is larger than chance
    saved_model.py           the metrics of a fitted model on a test table
    sizes.py                 the accuracy of the best tree of each size
    segments.py              the leaves as segments
    segment_check.py         the segments on new rows, with drift.py
    calibration.py           corrected rates for rows that are not independent
    groups.py                the few nodes that a report highlights
    comparison.py            the comparison with baselines.py, printed by comparison_result.py
    batch_prediction.py      the predictions for a table of new rows
"""
