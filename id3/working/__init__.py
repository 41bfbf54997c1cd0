"""The working behind a tree, as records with no formatting."""
