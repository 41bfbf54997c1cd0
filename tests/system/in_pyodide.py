"""Runs pytest inside Pyodide, for test_pyodide.py.

scikit-learn, SciPy and pandas have no wheels there. To fit and predict, the estimator needs only
two base classes. Every other name is a placeholder, and a test that uses one is skipped.
"""

import subprocess
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

import pytest

ABSENT = {"duckdb", "pandas", "pygraphviz", "scipy", "sklearn"}


class BaseEstimator:
    """A stand-in for scikit-learn's base class of the same name."""

    def __setstate__(self, state):
        """Restore an estimator's attributes from a pickle."""
        vars(self).update(state)


class ClassifierMixin:
    """A stand-in for scikit-learn's mixin of the same name."""

    def score(self, X, y):
        """Return the share of the rows that are classified correctly."""
        return (self.predict(X) == y).mean()


class Placeholder(ModuleType):
    """A stand-in for a module or name that Pyodide lacks. Calling it skips the test."""

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("BaseEstimator", "ClassifierMixin"):
            return globals()[name]
        return Placeholder(f"{self.__name__}.{name}")

    def __call__(self, *_, **__):
        pytest.skip(f"Pyodide has no {self.__name__}")


class Plugin:
    """Placeholders are for imports at the top of a file. Any later import skips its test."""

    is_collecting = True

    def find_spec(self, name, path, target=None):
        """Offer to import an absent module as a placeholder, or skip the running test."""
        if name.partition(".")[0] not in ABSENT:
            return None
        if not self.is_collecting:
            Placeholder(name)()
        return ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        """Return a placeholder for the module that is being imported."""
        return Placeholder(spec.name)

    def exec_module(self, module):
        """Do nothing, because a placeholder has no code to run."""

    def pytest_collection_finish(self):
        """Forget the placeholders, so that importing one inside a test skips that test."""
        import_module("id3.estimator")
        self.is_collecting = False
        for name, module in list(sys.modules.items()):
            if isinstance(module, Placeholder):
                del sys.modules[name]


if __name__ == "__main__":
    plugin = Plugin()
    sys.meta_path.append(plugin)
    subprocess.run = Placeholder("processes")
    if status := pytest.main(sys.argv[1:], [plugin]):
        raise RuntimeError(f"pytest ended with {status!r}")
