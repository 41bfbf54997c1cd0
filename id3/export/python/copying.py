"""Copy id3's own functions into an exported module, together with only the code that they need."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple


class _Statement(NamedTuple):
    """A top-level statement of a Python module."""

    source: str
    defined_names: frozenset[str]
    used_names: frozenset[str]
    is_import: bool = False


def copy_definitions(module_name: str, calling_code: str) -> tuple[str, str]:
    """Return two strings of source code, (imports, definitions), that let `calling_code` run
    without id3. `calling_code` is Python source that uses names from the module `module_name`. Only
    the definitions that it needs are copied, including those from other id3 modules.
    """
    statements = list(dict.fromkeys(_module_statements(module_name)))
    needed_names = _names_in(ast.parse(calling_code), ast.Load)
    while True:  # Add the names that the chosen statements use, until there are no new ones.
        chosen = [statement for statement in statements if statement.defined_names & needed_names]
        more_names = needed_names.union(*(statement.used_names for statement in chosen))
        if more_names == needed_names:
            break
        needed_names = more_names

    imports = _merge_imports([statement.source for statement in chosen if statement.is_import])
    definitions = "".join(statement.source for statement in chosen if not statement.is_import)
    # Each function has two empty lines on both sides, so neighbours have two too many.
    return imports, definitions.replace("\n" * 5, "\n" * 3).strip()


def _merge_imports(import_lines: list[str]) -> str:
    """Return sorted import statements as source code, with one line for each imported module."""
    lines = []
    names_by_prefix: dict[str, list[str]] = {}
    for line in sorted(import_lines):
        if line.startswith("from "):
            prefix, name = line.split(" import ")
            names_by_prefix.setdefault(prefix, []).append(name)
        else:
            lines.append(line)
    lines += [f"{prefix} import {', '.join(names)}" for prefix, names in names_by_prefix.items()]
    return "\n".join(lines)


@cache
def _module_statements(module_name: str) -> tuple[_Statement, ...]:
    """Return a tuple of records, one for each top-level statement of a module, with its source and
    the names that it defines and uses. An import from another id3 module is replaced by all the
    statements of that module.
    """
    source = inspect.getsource(import_module(module_name))
    lines = source.split("\n")
    statements: list[_Statement] = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("id3."):
            statements += _module_statements(str(node.module))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            statements += _split_import(node)
        else:
            statement = _Statement(
                source=_statement_source(node, lines),
                defined_names=_names_defined_by(node),
                used_names=_names_in(node, ast.Load),
            )
            statements.append(statement)
    return tuple(statements)


def _split_import(node: ast.Import | ast.ImportFrom) -> Iterator[_Statement]:
    """Yield a _Statement record for each name in a parsed import statement. For example, "from a
    import b, c" gives records for "from a import b" and "from a import c".
    """
    prefix = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
    for alias in node.names:
        yield _Statement(
            source=f"{prefix} {ast.unparse(alias)}",
            defined_names=frozenset([alias.asname or alias.name]),
            used_names=frozenset(),
            is_import=True,
        )


def _statement_source(node: ast.stmt, module_lines: list[str]) -> str:
    """Return the source code of a parsed statement, with the decorators and comments above it."""
    first = node.lineno - 1
    while first > 0 and module_lines[first - 1].startswith(("@", "#")):
        first -= 1
    text = "\n".join(module_lines[first : node.end_lineno]) + "\n"
    return f"\n\n{text}\n\n" if isinstance(node, ast.FunctionDef | ast.ClassDef) else text


def _names_defined_by(node: ast.stmt) -> frozenset[str]:
    """Return the names of the function, class or variables that a parsed statement defines."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return frozenset([node.name])
    if isinstance(node, ast.Assign):
        return frozenset().union(*(_names_in(target, ast.Store) for target in node.targets))
    if isinstance(node, ast.AnnAssign | ast.AugAssign):
        return _names_in(node.target, ast.Store)
    return frozenset()


def _names_in(node: ast.AST, context: type[ast.expr_context]) -> frozenset[str]:
    """Return the variable names that parsed code reads (ast.Load) or assigns (ast.Store)."""
    names = (child for child in ast.walk(node) if isinstance(child, ast.Name))
    return frozenset(name.id for name in names if isinstance(name.ctx, context))
