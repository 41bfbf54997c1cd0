"""Measure how good a tree is: cross-validation, metrics, sizes, segments and comparisons."""
