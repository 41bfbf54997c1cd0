"""A tree together with its columns: fit it, classify with it, explain it and save it.

Start with these three:

    model.py             the Model: a tree, its columns, and each node's class
    fitting.py           fits a Model, through greedy.py or searching.py, and gives a fit_result.py
    predictor.py         classifies new rows

The other modules:

    rates.py             class probabilities, and the class rates to expect in new rows
    new_rows/            reads new rows in the same way as the training table was read
    unseen.py            warns about new values for which the tree has no branch
    explain.py           says why a row was given its class
    condition.py         the condition on a branch; condition_text.py prints and parses it
    paths.py             the conditions that lead to a node
    outline/             the top of a tree as the user wrote it
    cross_validation.py  tests a model on the folds from folds.py; see also duplicate_rows.py
    class_codes.py       matches the classes of labelled rows to the model's classes
    unused_values.py     removes the training values that a model does not need to list
    storage/             the model file
"""
