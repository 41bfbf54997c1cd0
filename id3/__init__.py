"""Learn a decision tree from a table by information gain, draw it, and classify new examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "1.1.0"

if TYPE_CHECKING:
    from id3.api import compare as compare
    from id3.api import conditional_entropy as conditional_entropy
    from id3.api import entropy as entropy
    from id3.api import fit_lazy as fit_lazy
    from id3.api import gain_ratio as gain_ratio
    from id3.api import gain_table as gain_table
    from id3.api import information_gain as information_gain
    from id3.api import load as load
    from id3.api import read_examples as read_examples
    from id3.api import read_table as read_table
    from id3.api import report as report
    from id3.api import save as save
    from id3.api import split_information as split_information
    from id3.api import steps as steps
    from id3.errors import InputError as InputError
    from id3.estimator import ID3Classifier as ID3Classifier
    from id3.export.graphviz import draw as draw
    from id3.export.graphviz import export_graphviz as export_graphviz
    from id3.export.mermaid import export_mermaid as export_mermaid
    from id3.export.python import export_python as export_python
    from id3.export.rules import export_rules as export_rules
    from id3.export.sql import export_sql as export_sql
    from id3.export.text import export_text as export_text

# Each name is imported at first use, so that the command line never waits for scikit-learn.
_NAMES_BY_MODULE = {
    "api": [
        "compare",
        "conditional_entropy",
        "entropy",
        "fit_lazy",
        "gain_ratio",
        "gain_table",
        "information_gain",
        "load",
        "read_examples",
        "read_table",
        "report",
        "save",
        "split_information",
        "steps",
    ],
    "errors": ["InputError"],
    "estimator": ["ID3Classifier"],
    "export.graphviz": ["draw", "export_graphviz"],
    "export.mermaid": ["export_mermaid"],
    "export.python": ["export_python"],
    "export.rules": ["export_rules"],
    "export.sql": ["export_sql"],
    "export.text": ["export_text"],
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'id3' has no attribute {name!r}")
    return getattr(import_module(f"id3.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
