"""An outline: the top of a tree as a user wrote it, in the form in which trees are printed."""
