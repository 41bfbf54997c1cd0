"""Copying id3's own functions into an exported module, with only the code that they need."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple


class Statement(NamedTuple):
    """A top-level statement of a module."""

    source: str
    defines: frozenset[str]
    uses: frozenset[str]
    is_import: bool = False


def copy_definitions(module: str, user: str) -> tuple[str, str]:
    """Return the imports and the definitions that the source code `user` needs from a module.

    Definitions that the module imports from elsewhere in id3 are copied too.
    """
    statements = list(dict.fromkeys(_statements(module)))
    needed = _names_used(ast.parse(user))
    while True:
        chosen = [each for each in statements if each.defines & needed]
        with_theirs = needed.union(*(each.uses for each in chosen))
        if with_theirs == needed:
            break
        needed = with_theirs
    imports = _merged([each.source for each in chosen if each.is_import])
    definitions = "".join(each.source for each in chosen if not each.is_import)
    return imports, definitions.replace("\n" * 5, "\n" * 3).strip()


def _merged(imports: list[str]) -> str:
    """Return the import statements in order, with one line for each module."""
    names_from: dict[str, list[str]] = {}
    lines = []
    for line in sorted(imports):
        start, is_from, name = line.partition(" import ")
        if is_from:
            names_from.setdefault(start, []).append(name)
        else:
            lines.append(line)
    lines += [f"{start} import {', '.join(names)}" for start, names in names_from.items()]
    return "\n".join(lines)


@cache
def _statements(module: str) -> tuple[Statement, ...]:
    """Return a module's statements, after those of the id3 modules that it imports."""
    source = inspect.getsource(import_module(module))
    lines = source.split("\n")
    statements: list[Statement] = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("id3."):
            statements += _statements(str(node.module))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            statements += _imports(node)
        else:
            statements.append(
                Statement(_source(node, lines), _names_defined(node), _names_used(node))
            )
    return tuple(statements)


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[Statement]:
    """Yield a separate import statement for each name."""
    start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
    for alias in node.names:
        name = alias.asname or alias.name
        yield Statement(f"{start} {ast.unparse(alias)}", frozenset([name]), frozenset(), True)


def _source(node: ast.stmt, lines: list[str]) -> str:
    """Return a statement's text, with its decorators and the comment above it."""
    first = node.lineno - 1
    while first and lines[first - 1].startswith(("@", "#")):
        first -= 1
    text = "\n".join(lines[first : node.end_lineno]) + "\n"
    return f"\n\n{text}\n\n" if isinstance(node, ast.FunctionDef | ast.ClassDef) else text


def _names_defined(node: ast.stmt) -> frozenset[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return frozenset([node.name])
    if isinstance(node, ast.Assign):
        return frozenset().union(*(_names(target, ast.Store) for target in node.targets))
    if isinstance(node, ast.AnnAssign | ast.AugAssign):
        return _names(node.target, ast.Store)
    return frozenset()


def _names_used(node: ast.AST) -> frozenset[str]:
    return _names(node, ast.Load)


def _names(node: ast.AST, context: type[ast.expr_context]) -> frozenset[str]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return frozenset(name.id for name in names if isinstance(name.ctx, context))
