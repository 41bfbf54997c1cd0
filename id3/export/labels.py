"""These names have moved to id3.export.drawing."""

from id3.export.drawing.colours import class_colour  # noqa: F401
from id3.export.drawing.labels import quote_in_list  # noqa: F401
