"""Running cells as a kernel would, and noting where the grader lacked what a kernel had."""

import __future__

import ast
import asyncio
import builtins
import linecache
import os
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import CO_COROUTINE
from itertools import takewhile
from types import ModuleType
from typing import Any

from autograder.limits import OUTPUT_CHARACTERS
from autograder.notebooks.names import names_in
from autograder.sandbox.lacks import CONFINED, NotInGrading, lack_behind
from autograder.sandbox.runner import stand_ins
from autograder.sandbox.runner.shell import start_shell
from autograder.sandbox.runner.stand_ins import GIVEN, STUDENT
from utils.checks import check, hint
from utils.checks.exercise import Case
from utils.checks.observe import observe
from utils.checks.plain import decode
from utils.checks.probe import probe

# The functions below keep these, whatever a notebook does to the `builtins` module.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

FIGURES = "autograder.sandbox.runner.figures"
IMPORTS = ast.Import | ast.ImportFrom
NEEDS_KERNEL = re.compile(r"async|await|ipython|globals|%[a-z]|\b(In|_i+h?\d*)\b")
"""An event loop and a history cost a fifth of a run, so they begin at the first such cell."""
LOOKS_FOR_FILES = re.compile(r"\b(r?glob|listdir|exists|is_?file|is_?dir|cwd|getcwd)\(")
HISTORY = re.compile(r"In|Out|_\d+|_i+\d*")


class Notebook:
    """The namespace that a notebook's cells share."""

    def __init__(self, folder: str) -> None:
        self._shell: Any = start_shell()
        self._shell.on_error = self._note_error
        self._shell.on_value = lambda text: self._reply.update(value=text[:OUTPUT_CHARACTERS])
        self.namespace = self._shell.user_ns
        self._loop: asyncio.AbstractEventLoop | None = None
        self._cell_number = 0
        self._unrecorded: list[tuple[str, str]] = []
        vars(builtins).update(input=stand_ins.no_input, check=check, hint=hint)
        os.environ.__class__ = stand_ins.Environment
        sys.meta_path.append(stand_ins.LastFinder(folder, self._note_missing))
        warnings.showwarning = self._warn  # type: ignore[assignment]
        stand_ins.watch_for_chains(lambda: self._reply.update(chained=True))
        self._printed = stand_ins.Printed()
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._unsure: dict[str, str] = {}
        """Names that a kernel may have given other values, each with what the grader lacked."""
        self._reply: dict[str, Any] = {}
        self._lack: str | None = None
        """What the statement now running has lacked."""

    def step(self, request: dict[str, Any], progress: Callable[[int], None]) -> dict[str, Any]:
        """Probe an answer, or run a range of a cell's statements."""
        self._printed.clear()
        sys.stdout, sys.stderr = self._printed.streams
        reply = self._reply = {}
        if "answer" in request:
            with self._reporting_error():
                reply["report"] = self._probe(eval(request["answer"], self.namespace), request)
            if "report" in reply:
                return reply
        elif self._loop or NEEDS_KERNEL.search(request["source"]):
            self._loop = self._loop or asyncio.new_event_loop()
            self._loop.run_until_complete(self._cell(request, progress))
        else:
            next(self._cell(request, progress).__await__(), None)
        if (figures := sys.modules.get(FIGURES)) and sys.modules["matplotlib.pyplot"].get_fignums():
            figures.show()
        if figures and figures.drawn:
            reply["figures"], figures.drawn[:] = figures.drawn[:], []
        printed = self._printed
        return reply | {"printed": "".join(printed.parts), "complained": printed.complained}

    @contextmanager
    def _reporting_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            if isinstance(error, NotInGrading) and "unsure" not in self._reply:
                self._doubt(str(error), {""})
            self._reply["error"] = _describe(error)

    async def _cell(self, request: dict[str, Any], progress: Callable[[int], None]) -> None:
        """A kernel runs each cell inside its event loop, and shows a final expression's value."""
        with self._reporting_error():
            if (value := await self._run(request, progress)) is not None:
                self._record_history()
                self._shell.displayhook(value)

    def _record_history(self) -> None:
        for source, typed in self._unrecorded:
            self._shell.history_manager.store_inputs(self._shell.execution_count, source, typed)
            self._shell.execution_count += 1
        self._unrecorded.clear()

    def _probe(self, answer: Any, request: dict[str, Any]) -> Any:
        if "calls" in request:
            return {"outcomes": observe(answer, [Case(*decode(c)) for c in request["calls"]])}
        return probe(request["check"], answer, request["seed"], request["locate"])

    async def _run(self, request: dict[str, Any], progress: Callable[[int], None]) -> Any:
        """A statement that fails for a lack worked in the student's kernel, so the cell goes on."""
        name = f"{STUDENT if request['student'] else GIVEN}{request['number']}>"
        source, body = self._parse(request["source"], name)
        if request["number"] != self._cell_number:
            self._cell_number = request["number"]
            self._unrecorded.append((source, request["source"]))
        if self._loop:
            self._record_history()
        value, first_error, cell_lack, cut_short = None, None, None, False
        for index, statement in list(enumerate(body))[request["start"] : request["stop"]]:
            if request["student"] and _is_check(statement):
                continue  # A pasted test that fails must not cut off the answers below it.
            if cut_short and not self._only_adds(statement):
                continue
            if index > request["start"]:
                progress(index)
            if cell_lack and not isinstance(statement, IMPORTS):
                # Unless it failed there too, and these names were never changed.
                self._doubt(cell_lack, _bound_by(statement) & self.namespace.keys())
            self._lack = None
            try:
                value = await self._execute(statement, name, statement is body[-1])
                if first_error:
                    self._reply["went_on"] = True
            except Exception as error:
                self._note_error(error)
                used = names_in(ast.unparse(statement)).used
                if request["student"] and any(map(HISTORY.fullmatch, used)):
                    self._lack = self._lack or "numbers cells differently"
                found_none = isinstance(error, IndexError | AssertionError)
                if request["student"] and found_none and LOOKS_FOR_FILES.search(source):
                    self._lack = self._lack or "has only the files that were handed in"
                first_error = first_error or error
                self._lack = cell_lack = self._lack or cell_lack
                if not cell_lack and not (request["student"] and isinstance(error, NameError)):
                    raise
                cut_short = not cell_lack
            finally:
                if self._lack:
                    whole_cell = request["source"].lstrip().startswith("%%")
                    text = request["source"] if whole_cell else ast.unparse(statement)
                    self._doubt(self._lack, {"", *self._affected_by(text)})
                    self._reply["unrun"] = f"{self._reply.get('unrun', '')}{text}\n"
        if first_error:
            raise first_error
        return value

    def _parse(self, source: str, name: str) -> tuple[str, list[ast.stmt]]:
        tree: Any
        try:
            tree = compile(source, name, "exec", ast.PyCF_ONLY_AST)
        except SyntaxError:
            # IPython sees a cell magic only on the first line, and fails the cell on any other.
            source = self._shell.transform_cell(
                re.sub(r"\A(?:[ \t]*(?:#.*)?\n)+(?=%%)", "", source)
            )
            tree = compile(source, name, "exec", ast.PyCF_ONLY_AST)
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        return source, tree.body

    async def _execute(self, statement: ast.stmt, name: str, is_last: bool) -> Any:
        if is_last and isinstance(statement, ast.Expr):
            code = compile(ast.Expression(statement.value), name, "eval", self._flags)
        else:
            code = compile(ast.Module([statement], []), name, "exec", self._flags)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        value = eval(code, self.namespace)
        return await value if code.co_flags & CO_COROUTINE else value

    def _note_missing(self, library: str) -> None:
        self._reply.setdefault("libraries", []).append(library)
        self._lack = self._lack or f"lacks {library}"

    def _note_error(self, error: BaseException) -> None:
        if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
            self._note_missing(error.name)
        inherited = self._unsure.get(error.name or "-") if isinstance(error, NameError) else None
        self._lack = self._lack or inherited or lack_behind(type(error).__name__, _text_of(error))
        # A library may turn the sandbox's refusal into an error of its own.
        if isinstance(error.__cause__ or error.__context__, PermissionError):
            self._lack = self._lack or CONFINED
        *_, (frame, _) = (None, 0), *traceback.walk_tb(error.__traceback__)
        in_ipython = frame and frame.f_globals.get("__name__", "").startswith("IPython.")
        if in_ipython or getattr(error, "obj", None) is self._shell:
            self._lack = self._lack or f"has only part of a kernel ({_text_of(error)[:100]})"

    def _doubt(self, lack: str, names: set[str]) -> None:
        """The name "" stands for any that the failed statement may have defined unseen."""
        self._unsure |= dict.fromkeys(names, lack)
        self._reply.setdefault("unsure", {}).update(dict.fromkeys(sorted(names), lack))

    def _affected_by(self, source: str) -> set[str]:
        """The names that some code binds, and the objects that it names, imported ones too."""
        names = names_in(source)
        values = {name: self.namespace[name] for name in names.used & self.namespace.keys()}
        mutable = {n for n, v in values.items() if not (callable(v) or isinstance(v, ModuleType))}
        return mutable | names.bound

    def _only_adds(self, statement: ast.stmt) -> bool:
        """Such a statement can run after an error, since it spoils nothing that already works."""
        if isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign):
            bound = _bound_by(statement)
            return bool(bound) and bound.isdisjoint([*self.namespace, *dir(builtins)])
        return isinstance(statement, IMPORTS)

    def _warn(self, message: Any, category: type[Warning], *where: Any) -> None:
        self._printed.streams[0].write(f"{category.__name__}: {message}\n")


def _bound_by(statement: ast.stmt) -> set[str]:
    return set(names_in(ast.unparse(statement)).bound)


def _is_check(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str()), _])):
            return True
    return False


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""


def _describe(error: BaseException) -> dict[str, Any]:
    """The error, and the lines of the notebook that it passed through, outermost first."""
    name, text = type(error).__name__, _text_of(error)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return {"name": name, "text": str(error.msg), "lines": [(error.text or "").strip()]}
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    own = [place for place in places if place[0].startswith((STUDENT, GIVEN))]
    lines = [linecache.getline(*place).strip() for place in own[:1] + own[1:][-5:]]
    inner = takewhile(lambda place: place not in own, reversed(places))
    where = {"place": own and own[0][1], "in_library": any("-packages" in f for f, _ in inner)}
    return {"name": name, "text": text, "lines": lines} | where
