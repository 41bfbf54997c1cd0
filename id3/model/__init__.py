"""A tree together with its columns: fit it, classify with it, explain it and save it.

fitting.py     fits a Model to an encoded table
predictor.py   classifies new examples
model.py       the Model, with its classes and probabilities
outline/       the top of a tree as the user wrote it
"""
