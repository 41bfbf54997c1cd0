"""Write a tree as a Python module that needs only the standard library.

module.py     the text of the exported module
readers.py    the functions with which that module reads cells
copying.py    copies the source code of those functions into the module
"""

from id3.export.python.module import export_python

__all__ = ["export_python"]
