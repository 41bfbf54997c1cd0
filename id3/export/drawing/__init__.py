"""The parts of a picture of a tree: boxes, branches, the legend, colours and fonts."""
