"""Charts that show how well a tree predicts. id3 positions their parts, and Graphviz draws them."""

from id3.export.charts.evaluation import draw_evaluation
from id3.export.charts.sizes import Size, size_curve

__all__ = ["Size", "draw_evaluation", "size_curve"]
