"""Learn a decision tree from a table by information gain, draw it, and classify new examples."""

import lazy_loader

__version__ = "3.0.0"

# The public names are listed in __init__.pyi. Each is imported at first use, so that the command
# line never waits for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
