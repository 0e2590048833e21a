"""What a cell's code defines and uses, found without running it."""

import ast
import re
import symtable
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
MAGIC = re.compile(r"^([ \t]*(?:\w[\w, ]*= *)?)(?:%time +(.*)|[%!].*)", re.MULTILINE)
DEFINITION = re.compile(
    r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *= *lambda\b)", re.MULTILINE
)


@dataclass(frozen=True)
class Names:
    """Names at a notebook's top level."""

    functions: frozenset[str]
    """Functions and classes that the cell defines. They are found even if it has a syntax error."""
    bound: frozenset[str]
    """The code's functions, and the other names that it assigns or imports."""
    used: frozenset[str]
    """What it reads, at once or when its functions are called."""
    is_python: bool = True


@lru_cache(1024)
def names_in(source: str) -> Names:
    """The names in a cell's code. Most cells are the same for a whole class, so they are kept."""
    for text in (source, without_magics(textwrap.dedent(source))):
        try:
            with warnings.catch_warnings(action="ignore"):
                table = symtable.symtable(text, "cell", "exec")
        except UNPARSABLE:
            continue
        symbols = table.get_symbols()
        bound = frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
        used = {s.get_name() for s in symbols if s.is_referenced()}
        scopes = table.get_children()
        functions = bound & ({scope.get_name() for scope in scopes} | _defined(text))
        for scope in scopes:
            used |= {s.get_name() for s in scope.get_symbols() if s.is_global()}
            scopes += scope.get_children()
        return Names(functions, bound, frozenset(used))
    return Names(_defined(text), _defined(text), frozenset(), is_python=False)


def may_bind(source: str) -> frozenset[str]:
    """The names that a cell binds. If it cannot be parsed, any of its words may be one."""
    names = names_in(source)
    return names.bound if names.is_python else frozenset(re.findall(r"\w+", source))


def without_magics(source: str) -> str:
    """Plain Python with the same lines, that binds the same names."""
    return MAGIC.sub(lambda line: line[1] + (line[2] or "None"), source)


def needed_by(source: str, cells: Iterable[str]) -> set[str]:
    """The names that some code reads, at once or through what these cells define."""
    reads: dict[str, set[str]] = defaultdict(set)
    for cell in map(without_magics, cells):
        for part in [lines_of(cell, statement) for statement in statements(cell)] or [cell]:
            for name in names_in(part).bound:
                reads[name] |= names_in(part).used
    needed = set(names_in(source).used)
    while more := set().union(*(reads[name] for name in needed)) - needed:
        needed |= more
    return needed


def only_defines(source: str) -> bool:
    """Whether some code has nothing but imports, functions and classes."""
    definitions = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
    return all(isinstance(each, definitions) for each in statements(without_magics(source)))


def values_in(cells: Iterable[str]) -> set[str]:
    """The names that these cells bind, other than by an import or to a function."""
    body = (statement for cell in cells for statement in statements(without_magics(cell)))
    parts = (ast.unparse(s) for s in body if not isinstance(s, ast.Import | ast.ImportFrom))
    return {name for names in map(names_in, parts) for name in names.bound - names.functions}


def statements(source: str) -> list[ast.stmt]:
    """The top-level statements, or none if the cell is not plain Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except UNPARSABLE:
        return []


def lines_of(source: str, statement: ast.stmt) -> str:
    """A statement as it was typed, with its decorators."""
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return "\n".join(source.split("\n")[first - 1 : statement.end_lineno])


@lru_cache(1024)
def skeleton(source: str) -> str:
    """Equal for two cells that differ only in spacing, comments and docstrings."""
    module = ast.Module(statements(source), [])
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    try:
        return ascii(_nested(module)) if module.body else source
    except RecursionError:
        return source


def _nested(node: Any) -> Any:
    """What a node holds, alike in every Python. Newer ones add empty fields and empty texts."""
    if not isinstance(node, ast.AST):
        return [*map(_nested, node)] if isinstance(node, list) else node
    fields = {name: value for name, value in ast.iter_fields(node) if name not in ("ctx", "kind")}
    if isinstance(node, ast.JoinedStr):
        fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
    return type(node).__name__, {k: _nested(v) for k, v in fields.items() if v not in (None, [])}


def _defined(source: str) -> frozenset[str]:
    return frozenset("".join(groups) for groups in DEFINITION.findall(source))
