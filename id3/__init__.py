"""Learn a decision tree from a table by information gain, draw it, and classify new examples.

The design has five parts:

    core/gain.py          entropy and information gain
    core/builder.py       the recursive ID3 builder
    model/predictor.py    the predictor, which classifies new examples
    export/graphviz.py    the Graphviz exporter, which draws the tree
    estimator.py          ID3Classifier, the scikit-learn estimator

The other public functions are in api/. docs/architecture.md describes every package.
"""

import lazy_loader

__version__ = "4.0.0"

# The public names are listed in __init__.pyi. Each is imported at first use, so that the command
# line never waits for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
