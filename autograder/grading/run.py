"""Running an aligned notebook. A step that has to be stopped costs that step and no other."""

import ast
import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.errors import NeedsReview
from autograder.limits import FIGURE_BYTES, RESTARTS, Limits
from autograder.notebooks.align import AlignedCell, AlignedNotebook
from autograder.notebooks.master import Check, Master, OwnCheck, Role, Slot, Statements
from autograder.notebooks.names import names_in, statements, without_magics
from autograder.plain_text import plain
from autograder.sandbox.launch import Launcher, Needs
from autograder.sandbox.process import ENDED, OUT_OF_TIME, Process, Stopped
from autograder.sandbox.replies import CellOutcome, Error, libraries_in
from utils.checks.exercise import VISIBLE_SEED, Exercise
from utils.checks.judge import judge
from utils.checks.notebook import out_of_time
from utils.checks.registry import find
from utils.checks.verdict import Verdict, failed

KEPT_VERDICTS = 4096
_verdicts: dict[tuple[str, int, bytes], tuple[Verdict, str, Error | None, set[str], bool]] = {}


@dataclass
class NotebookRun:
    """`folder` gives the working directory, afresh for each restart."""

    launcher: Launcher
    folder: Callable[[], AbstractContextManager[Path]]
    limits: Limits
    own_modules: Iterable[str] = ()
    own_checks: str = ""
    has_secrets: bool = False
    """Whether the code can reach hidden tests or files. No student is then shown what it says."""
    stray: str | None = None
    """A file of the student's that may be meant in place of one that the run has as given."""
    find_lines: bool = False
    """Whether a failed check looks for the faulty line, which is slow and changes no score."""
    outcomes: dict[AlignedCell, CellOutcome] = field(default_factory=dict)
    passed_after: dict[AlignedCell, AlignedCell] = field(default_factory=dict)
    """Tests that did better at a second turn, and the cell that had to run first."""
    better_if_altered: dict[AlignedCell, list[Slot]] = field(default_factory=dict)
    """Tests that did better only with the student's versions of locked cells, and those cells."""
    better_as_fetched: set[AlignedCell] = field(default_factory=set)
    """Tests that did better only with an earlier release's locked cells."""
    others: list["NotebookRun"] = field(default_factory=list)
    """The further runs of the student's own code that were needed."""

    def __call__(self, notebook: AlignedNotebook) -> None:
        """Fill in `outcomes`. A repair is a guess, so it may not cost a point.

        Work that loses one runs in its other ways too.
        """
        self._run(notebook.master, notebook.cells)
        tests, tried = self.tests(), [[item.code for item in self.outcomes]]
        for cells in notebook.other_ways:
            lost = {slot for slot, test in tests.items() if self._shortfall(test)}
            code = [item.code for item in cells if item.code]
            if code in tried or not any(item.slot in lost for item in cells):
                continue
            tried.append(code)
            again = replace(self, outcomes={}, passed_after={}, others=[])
            again._run(notebook.master, cells)
            edits = {c.typed_in: c.cell for c in cells if c.alters and c.typed_in and c.cell}
            is_earlier = any(cell.is_as_released for cell in edits.values())
            self.others += [] if is_earlier else [again]
            for slot, twin in again.tests().items():
                if again._shortfall(twin) >= self._shortfall(tests[slot]):
                    continue
                if is_earlier:
                    self.better_as_fetched.add(tests[slot])
                elif edits:
                    self.better_if_altered[tests[slot]] = list(edits)
                else:
                    self.outcomes[tests[slot]] = again.outcomes[twin]

    def _run(self, master: Master, cells: list[AlignedCell]) -> None:
        self._needs = needs_of(master, self.own_modules, self.own_checks)
        self._history: list[tuple[dict[str, Any], float]] = []
        self._process: Process | None = None
        self._starts, self._seconds, self._figure_bytes = 0, 0.0, 0
        with ExitStack() as self._cleanup:
            for number, item in enumerate(cells, start=1):
                if item.code:
                    self.outcomes[item] = self._cell(item, number)
                for test in item.retests:
                    self._retest(test, cells.index(test) + 1, item)

    def error_in_answer(self, test: AlignedCell) -> Error | None:
        """What ended the cell of the answer that this test is for."""
        answer = test.slot and test.slot.answer
        errors = (o.error for item, o in self.outcomes.items() if item.cell and item.slot is answer)
        return next(errors, None) if answer else None

    def tests(self) -> dict[Slot, AlignedCell]:
        """The tests that ran."""
        return {c.slot: c for c in self.outcomes if c.slot and c.slot.role is Role.TEST}

    def _shortfall(self, test: AlignedCell, outcome: CellOutcome | None = None) -> float:
        """The points that a test loses with this outcome, or else with the one that it has."""
        assert test.slot and test.slot.points is not None
        return test.slot.points - (outcome or self.outcomes[test]).score(test.slot.points)

    def _retest(self, test: AlignedCell, number: int, after: AlignedCell) -> None:
        if lost := self._shortfall(test):
            second = self._cell(test, number)
            undefined = (error := self.outcomes[test].error) and error.name == "NameError"
            if self._shortfall(test, second) < lost:
                self.passed_after[test] = after
            if test in self.passed_after or undefined:
                self.outcomes[test] = second

    def _cell(self, item: AlignedCell, number: int) -> CellOutcome:
        outcome = CellOutcome()
        is_test = item.slot and item.slot.role is Role.TEST
        is_given = item.slot or item.typed_in
        seconds = self.limits.cell_seconds if is_given else self.limits.extra_cell_seconds
        for step in item.slot.steps if item.slot and is_test else [Statements()]:
            if isinstance(step, Statements):
                request = {"source": item.code, "number": number, "student": bool(item.cell)}
                self._statements(request | vars(step), seconds, outcome)
                if item.slot and outcome.error and outcome.error.place:
                    outcome.failed_unseen = not item.slot.shows(outcome.error.place)
            elif isinstance(step, Check):
                self._check(step, outcome)
            else:
                self._own_check(step, outcome)
            if outcome.error or outcome.failure:
                break
        self._figure_bytes += sum(map(len, outcome.figures))
        if self._figure_bytes > FIGURE_BYTES:
            outcome.figures.clear()
        return outcome

    def _statements(self, request: dict[str, Any], seconds: float, outcome: CellOutcome) -> None:
        try:
            outcome.add(_parsed(self._ask(request, seconds)))
        except Stopped as stopped:
            outcome.error = Error.stopped(stopped.cause)
            request = request | {"stop": stopped.statement or request["start"]}
            if stopped.cause != ENDED:  # A kernel has none of the grader's limits.
                rest = statements(without_magics(request["source"]))[request["stop"] :]
                outcome.unrun = "\n".join(map(ast.unparse, rest)) or request["source"]
                unsure = {"", *names_in(outcome.unrun).bound}
                outcome.unsure |= dict.fromkeys(unsure, f"stopped a cell that {stopped.cause}")
        self._history.append((request, seconds))

    def _check(self, check: Check, outcome: CellOutcome) -> None:
        task = find(check.name)
        request = {"check": check.name, "answer": check.answer, "seed": check.seed}
        outcome.failed_unseen = check.seed != VISIBLE_SEED and isinstance(task, Exercise)
        try:
            reply = self._ask(request | {"locate": self.find_lines}, *self.limits.check_seconds)
        except Stopped as stopped:
            verdict = failed(task, f"{check.name} {stopped.cause}.")
            if stopped.cause == OUT_OF_TIME:
                verdict = out_of_time(check.name)
            outcome.add_verdict(verdict, stopped.cause)
            outcome.raised = Error.stopped(stopped.cause)
            return
        # Most of a class gives one of a few replies, and some verdicts take a training run.
        key = (check.name, check.seed, hashlib.sha256(reply).digest())
        judged = _verdicts.get(key)
        if not judged:
            data = _parsed(reply)
            if "error" in data:
                outcome.add(data)
                return
            report = data.get("report")
            verdict = judge(check.name, report, check.seed, quick=not self.find_lines)
            libraries = libraries_in(data) | ({verdict.missing} if verdict.missing else set())
            if len(_verdicts) >= KEPT_VERDICTS:
                _verdicts.clear()
            evidence = "" if verdict.passed else _outputs(report)
            judged = verdict, evidence, _raised(report), libraries, "chained" in data
            _verdicts[key] = judged
        verdict, evidence, outcome.raised, libraries, chained = judged
        outcome.chained |= chained
        outcome.add_verdict(verdict, evidence)
        outcome.libraries |= libraries

    def _own_check(self, check: OwnCheck, outcome: CellOutcome) -> None:
        request = {"answer": check.answer, "calls": check.calls}
        try:
            data = _parsed(self._ask(request, *self.limits.check_seconds))
        except Stopped as stopped:
            data = {"report": {"outcomes": {"stopped": stopped.cause}}}
            outcome.raised = Error.stopped(stopped.cause)
        outcome.add(data)
        if not outcome.error:
            report = data["report"] if isinstance(data.get("report"), dict) else {}
            marked = check.judge(report.get("outcomes"))
            outcome.add_verdict(marked.verdict, _outputs(report))
            outcome.share, outcome.right_for = marked.credit, tuple(marked.right_for)
            outcome.raised = outcome.raised or _raised(report)

    def _ask(self, request: dict[str, Any], *seconds: float) -> bytes:
        process = self._process or self._restart()
        if self._seconds + process.seconds > self.limits.notebook_seconds:
            raise NeedsReview(f"ran for more than {self.limits.notebook_seconds:g} seconds in all")
        try:
            return process.ask(request, *seconds)
        except Stopped:
            self._seconds += process.seconds
            self._process = None
            self._cleanup.close()
            raise

    def _restart(self) -> Process:
        """A new process, brought to where the last one was, less the statements that stopped it."""
        while not self._process:
            self._starts += 1
            if self._starts > RESTARTS:
                raise NeedsReview(f"had to be stopped {RESTARTS} times")
            folder = self._cleanup.enter_context(self.folder())
            self._process = Process(
                self.launcher, folder, self.limits.memory_mb, self._needs, self.own_modules
            )
            self._cleanup.callback(self._process.close)
            for request, seconds in self._history:
                try:
                    self._ask(request, seconds)
                except Stopped as stopped:
                    request["stop"] = stopped.statement or request["start"]
                    break
        return self._process


def needs_of(master: Master, own_modules: Iterable[str], own_checks: str) -> Needs:
    """The assignment's own modules are left out, since a run may have edited copies."""
    modules = sorted(m for m in master.imports if m.partition(".")[0] not in own_modules)
    checks = tuple((check.name, check.seed) for check in master.checks)
    return Needs(tuple(modules), checks, own_checks)


def _parsed(reply: bytes) -> dict[str, Any]:
    try:
        data = json.loads(reply)
    except (ValueError, RecursionError):
        data = None
    return data if isinstance(data, dict) else {"error": {"text": "its reply was garbled"}}


def _raised(report: Any) -> Error | None:
    match report:
        case {"outcomes": list(outcomes)}:
            for outcome in outcomes:
                match outcome:
                    case {"error": str(name), "text": str(text)}:
                        said = plain(name)[:100], plain(text)[:300]
                        line = plain(outcome.get("line", ""))[:200]
                        return Error(*said, (line,), in_library=bool(outcome.get("in_library")))
    return None


def _outputs(report: Any) -> str:
    """A digest of what an answer returned or raised, without its wording or what it printed."""
    match report:
        case {"outcomes": list(outcomes)} if all(isinstance(o, dict) for o in outcomes):
            report = [(o.get("value"), o.get("error"), o.get("changed")) for o in outcomes]
    return hashlib.sha256(json.dumps(report).encode()).hexdigest()
