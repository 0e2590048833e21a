"""A digest of just the library code that some names lead to, found without running any of it."""

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib.util import resolve_name
from pathlib import Path

import utils
from autograder.files import digest_of, files_in
from autograder.notebooks.names import fields_of

Reference = tuple[str, str]
"""A module, and a name in it or "*"."""

LIBRARY = Path(utils.__file__).parent
TABLES = (".csv", ".tsv", ".txt", ".json", ".gz", ".npy", ".npz")
ONLY_DRAWS = re.compile(r"\.(plots|explorers)\b")
SENTENCE = re.compile(r"\S \S.*[.?!:]\W*\Z", re.DOTALL)
ADVICE = ("section", "mistakes")
"""The fields of an exercise that shape a verdict's words, but not whether it passes."""


@dataclass
class Essence:
    """Some code without its comments, docstrings and layout, and the names that it reads."""

    tokens: list[object] = field(default_factory=list)
    uses: set[Reference] = field(default_factory=set)

    @cached_property
    def text(self) -> str:
        return ascii(self.tokens)


@dataclass
class Definition:
    """One top-level statement."""

    statement: ast.stmt
    module: str
    package: str

    @cached_property
    def essences(self) -> tuple[Essence, Essence]:
        """What can alter a score, and what can alter only the words of a verdict."""
        scoring, words = Essence(), Essence()
        self._add(self.statement, scoring, words)
        return scoring, words

    def _add(self, node: object, essence: Essence, words: Essence) -> None:
        if isinstance(node, ast.Name):
            essence.tokens.append(node.id)
            essence.uses.add((self.module, node.id))
        elif isinstance(node, ast.Constant):
            is_sentence = isinstance(node.value, str) and SENTENCE.search(node.value)
            (words if is_sentence else essence).tokens.append([node.value])
        elif isinstance(node, list):
            for item in node:
                self._add(item, essence, words)
            essence.tokens.append(")")
        elif not isinstance(node, ast.AST):
            essence.tokens.append(node)
        elif isinstance(node, ast.keyword) and node.arg in (*ADVICE, "hints"):
            self._add(node.value, *[words if node.arg in ADVICE else Essence()] * 2)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for name, target in imported_by(node, self.package):
                essence.uses.add(target)
                essence.tokens += [] if target[0].startswith("utils") else [name, target]
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            essence.tokens.append(type(node).__name__)
            for name, value in fields_of(node):
                essence.tokens.append(name)
                self._add(value, essence, words)
            essence.tokens.append(")")


def code_digest(roots: Iterable[Reference], wording: bool) -> str:
    """Without `wording`, it ignores advice and sentences, which cannot alter a score."""
    definitions_in = cache(_definitions_in)
    waiting, seen, code = list(roots), set(), set()
    while waiting:
        module, name = reference = waiting.pop()
        if reference in seen or (table := definitions_in(module)) is None:
            continue
        seen.add(reference)
        if name not in table and name.isidentifier() and "__path__" in table:
            waiting.append((f"{module}.{name}", "*"))
        waiting.append((module, ""))
        for key in table if name == "*" else (name,):
            for definition in table.get(key, ()):
                for essence in definition.essences[: 1 + wording]:
                    code.add(essence.text)
                    waiting += essence.uses
    text = "\n".join(sorted(code))
    tables = (p for p in files_in(LIBRARY, ["__pycache__", "*.py"]).values() if p.suffix in TABLES)
    named = {path.name: path for path in tables if path.stem in text}
    return hashlib.sha256((text + digest_of(named)).encode()).hexdigest()


def imported_by(tree: ast.AST, package: str = "") -> Iterator[tuple[str, Reference]]:
    """Each name that an import binds anywhere in the tree, and what it stands for."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (((a.asname or a.name).split(".")[0], (a.name, "*")) for a in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((alias.asname or alias.name, (module, alias.name)) for alias in node.names)


def _definitions_in(module: str) -> dict[str, list[Definition]] | None:
    """None for a module that is not in `utils`, or only draws."""
    first, *rest = module.split(".")
    stem = LIBRARY.joinpath(*rest)
    if first == "utils" and not ONLY_DRAWS.search(module):
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return _definitions(module, path.name == "__init__.py", path.read_bytes())
    return None


@lru_cache(512)
def _definitions(module: str, is_package: bool, source: bytes) -> dict[str, list[Definition]]:
    """By the name that each binds. Those under "" run for their effect, so they always count."""
    package = module if is_package else module.rpartition(".")[0]
    table: dict[str, list[Definition]] = defaultdict(list, {"__path__": []} if is_package else {})
    for statement in ast.parse(source, module).body:
        for name, part in _named_parts(statement):
            table[name].append(Definition(part, module, package))
    return dict(table)


def _named_parts(statement: ast.stmt) -> list[tuple[str, ast.stmt]]:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return [(name, statement)]
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return [(name, statement)]
        case ast.Import(aliases):
            return [((a.asname or a.name).split(".")[0], ast.Import([a])) for a in aliases]
        case ast.ImportFrom(module, aliases, level):
            parts = [(a.asname or a.name, ast.ImportFrom(module, [a], level)) for a in aliases]
            return [(name.strip("*"), part) for name, part in parts]
        case ast.Expr(ast.Constant()):
            return []
    return [("", statement)]
