"""The assignment's own notebook, onto which a student's work is aligned."""

import ast
import builtins
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Protocol

from autograder.notebooks.cells import Cell
from autograder.notebooks.names import names_in, skeleton, statements, without_magics
from utils.checks.exercise import VISIBLE_SEED
from utils.checks.registry import find

CHECK_IMPORT = "from utils.checks import check"


class Role(Enum):
    """Whose text a cell holds after aligning."""

    ANSWER = auto()
    """The student's cell."""
    TEST = auto()
    LOCKED = auto()
    FREE = auto()
    """Given, but not locked: the student's if it is still there, or else the assignment's."""


@dataclass(frozen=True)
class Check:
    """A statement `check("name", answer, seed=...)`, whose two halves the grader runs apart."""

    name: str
    answer: str
    seed: int


class OwnCheck(Protocol):
    """A test that brings its own calls and judge, as each student's exam paper does."""

    @property
    def answer(self) -> str:
        """An expression for the function to call."""

    @property
    def calls(self) -> list[Any]:
        """The arguments of each call, as `utils.checks.plain.encode` gives them."""

    def judge(self, outcomes: Any) -> Any:
        """Something with a `verdict`, a `credit` from 0 to 1, and `right_for`.

        `outcomes` is untrusted: what `observe` gave for each call, or `{"stopped": cause}`.
        """


@dataclass(frozen=True)
class Statements:
    """A range of a cell's top-level statements."""

    start: int = 0
    stop: int | None = None


@dataclass(eq=False)
class Slot:
    """One cell of the master."""

    json: dict[str, Any]
    """The cell with its hidden tests, but with the stub in place of any solution."""
    released: Cell
    """The cell as students were given it."""
    tested: frozenset[str] = frozenset()
    """For an answer: the names that it is there to define."""
    answer: "Slot | None" = None
    """For a cell with points: the answer that earns them."""
    own_check: OwnCheck | None = None
    solution_fails: bool = False
    """For a test: the assignment's own solution fails it, where the work is graded."""

    @cached_property
    def source(self) -> str:
        return "".join(self.json["source"])

    @property
    def metadata(self) -> dict[str, Any]:
        return self.json["metadata"].get("nbgrader", {})

    @cached_property
    def is_code(self) -> bool:
        return self.released.kind == "code"

    @cached_property
    def points(self) -> float | None:
        graded = self.metadata.get("grade") or self.metadata.get("task")
        return float(self.metadata["points"]) if graded else None

    @cached_property
    def role(self) -> Role:
        if self.metadata.get("solution"):
            return Role.ANSWER
        if self.metadata.get("grade") and self.is_code:
            return Role.TEST
        return Role.LOCKED if self.metadata.get("locked") or self.points is not None else Role.FREE

    @cached_property
    def is_picture(self) -> bool:
        """Such a cell only draws, so grading need not run it."""
        return self.role is Role.LOCKED and "picture" in self.json["metadata"].get("tags", ())

    @cached_property
    def functions(self) -> frozenset[str]:
        """For an answer: the functions that its stub begins."""
        is_stub = self.is_code and self.role is Role.ANSWER
        return names_in(self.source).functions if is_stub else frozenset()

    @cached_property
    def steps(self) -> list[Check | OwnCheck | Statements]:
        """For a test: its calls of `check`, and the ranges of other statements between them."""
        if self.own_check:
            return [self.own_check]
        body = statements(self.source)
        checks = [_as_check(statement) for statement in body]
        others = [ast.unparse(s) for s, check in zip(body, checks) if check is None]
        if CHECK_IMPORT not in others or not any(checks):
            return [Statements()]
        if others == [CHECK_IMPORT]:
            return [check for check in checks if check]
        return [check or Statements(i, i + 1) for i, check in enumerate(checks)]

    def shows(self, line: int) -> bool:
        """Whether students could run this cell as far as a line, but for hidden `assert`s above."""
        given = set(map(ast.dump, statements(without_magics(self.released.source))))
        ran = [s for s in statements(without_magics(self.source)) if s.lineno <= line]
        telling = [s for s in ran if s is ran[-1] or not isinstance(s, ast.Assert)]
        return given.issuperset(map(ast.dump, telling))

    def is_untouched(self, cell: Cell) -> bool:
        """Whether a student's cell says no more than this answer's stub."""
        if not cell.text or cell.reads_as(self.released):
            return True
        suspect = self.is_code and "NotImplementedError" in cell.source
        return suspect and skeleton(cell.source) == skeleton(self.source)


class Master:
    """One notebook of an assignment."""

    def __init__(
        self,
        name: str,
        notebook: dict[str, Any],
        released: list[str],
        own_checks: Mapping[str, OwnCheck] | None = None,
    ) -> None:
        self.name = name
        self.metadata = notebook["metadata"]
        self.slots = [
            Slot(cell, _released(cell, source)) for cell, source in zip(notebook["cells"], released)
        ]
        for slot in self.slots:
            slot.own_check = (own_checks or {}).get(slot.released.grade_id or "")
        self.answers = [slot for slot in self.slots if slot.role is Role.ANSWER]
        self.graded = [slot for slot in self.slots if slot.points is not None]
        self._link_tests()
        self.functions = frozenset[str]().union(*(slot.functions for slot in self.answers))
        owners = Counter(name for slot in self.answers for name in slot.tested)
        self.reused = frozenset(name for name, count in owners.items() if count > 1)
        """Names that more than one exercise defines."""

    def having(self, field: str, value: str | None) -> list[Slot]:
        """The slots that were released with this `grade_id`, `id` or `text`."""
        slots = [] if value is None else self.slots
        return [slot for slot in slots if getattr(slot.released, field) == value]

    def as_released(self) -> "Master":
        """The notebook without its hidden tests. A test that is wholly hidden is no test in it."""
        cells = [slot.json | {"source": slot.released.source} for slot in self.slots]
        for cell, slot in zip(cells, self.slots):
            if slot.role is Role.TEST and not statements(without_magics(cell["source"])):
                cell["metadata"] = {"nbgrader": slot.metadata | {"grade": False, "locked": True}}
        notebook = {"cells": cells, "metadata": self.metadata}
        return Master(self.name, notebook, [cell["source"] for cell in cells])

    @cached_property
    def hides_code(self) -> bool:
        """Whether a run is sent code that students were not given. Of a `check` it gets no code."""
        hiding = (s for s in self.slots if s.is_code and s.source != s.released.source)
        return any(isinstance(step, Statements) for slot in hiding for step in slot.steps)

    @cached_property
    def checks(self) -> list[Check]:
        """The calls of `check` in all its tests."""
        tests = (slot for slot in self.slots if slot.role is Role.TEST)
        return [step for test in tests for step in test.steps if isinstance(step, Check)]

    @cached_property
    def imports(self) -> set[str]:
        """The modules that the given code imports, and those that its checks need."""
        modules = set()
        for slot in self.slots:
            body = statements(slot.source) if slot.is_code and not slot.is_picture else []
            for node in ast.walk(ast.Module(body, [])):
                match node:
                    case ast.Import(aliases):
                        modules |= {alias.name for alias in aliases}
                    case ast.ImportFrom(str(module), _, 0):
                        modules.add(module)
        for check in self.checks:
            if library := find(check.name).needs:
                modules |= {library.module, *library.slow_parts}
        return modules

    def _link_tests(self) -> None:
        by_id = {slot.released.grade_id: slot for slot in self.answers}
        given = set(vars(builtins))
        above: list[Slot] = []
        for slot in self.slots:
            if slot.is_code and slot.role is not Role.ANSWER:
                given |= names_in(slot.source).bound
            if slot.role is Role.ANSWER:
                slot.answer, slot.tested = slot, slot.functions
                above[:0] = [slot] * slot.is_code
            elif slot.role is Role.TEST:
                stem = (slot.released.grade_id or "").removesuffix("_check")
                used = names_in(slot.source).used
                # The nearest answer above, unless that is a function which the test never calls.
                fitting = [s for s in above[:1] if not s.functions]
                fitting += [s for s in above if s.functions & used]
                slot.answer = by_id.get(stem) or next(iter(fitting + above), None)
                if slot.answer and not slot.answer.functions:
                    slot.answer.tested |= used - given


def _released(cell: dict[str, Any], source: str) -> Cell:
    kind = "code" if cell["cell_type"] == "code" else "markdown"
    return Cell(kind, source, cell["metadata"].get("nbgrader", {}).get("grade_id"), cell.get("id"))


def _as_check(statement: ast.stmt) -> Check | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), answer, *rest], named)):
            match [*rest, *(keyword.value for keyword in named)]:
                case []:
                    return Check(name, ast.unparse(answer), VISIBLE_SEED)
                case [ast.Constant(int(seed))]:
                    return Check(name, ast.unparse(answer), seed)
    return None
