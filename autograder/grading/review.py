"""Taking back each zero that would be a guess, and saying why a person must look."""

import builtins
import re
from itertools import starmap, takewhile
from pathlib import Path

from autograder.grading.run import NotebookRun
from autograder.grading.score import name_of
from autograder.grading.written import places_among
from autograder.notebooks.align import AlignedCell, AlignedNotebook
from autograder.notebooks.doubts import Doubt, rival_function
from autograder.notebooks.locked_edits import left_out
from autograder.notebooks.master import Role, Slot
from autograder.notebooks.names import (
    lines_of,
    may_bind,
    names_in,
    needed_by,
    statements,
    values_in,
)
from autograder.plain_text import plain
from autograder.rules.results import ExerciseResult, NotebookResult, Result, answer_digest
from autograder.sandbox.lacks import lack_behind
from autograder.sandbox.replies import CellOutcome, Error

CHANGED = "was handed out with another question than it has now"
UNSOUND = "failed, but so does the assignment's own solution"
CORRECTED = "passed in the saved notebook, but fails the check as it is now"
ALTERED = "does better with the student's changes to locked cells"
UNTOLD = "did not pass, but that may be no fault of yours"
DEFINES_UNSEEN = re.compile(r"import +\*|%(run|load|store|paste)\b|\b(exec|globals)\(")
FILLED_PART = re.compile(r'^\s*"\w+":(?!\s*\.\.\.)', re.MULTILINE)
NUMPY_NUMBER = re.compile(r"np\.(?:float|u?int)\d+\((\d+\.?\d*)\)")
UNDEFINED = re.compile(r"name '(\w+)' is not defined")
NEWER_SYNTAX = re.compile(
    r"""f-string|multiple exception|\b(?i:r?[ft]|[ft]r)["'].*\{"""
    r"|\btype +\w+ *[=[]|\b(def|class) +\w+ *\[(.*] *[(:]|$)"
)
"""The parts of the grammar that have grown since Python 3.11."""
REFUSAL = re.compile(r"(Attribute|Type|Value|Key|Overflow|InvalidParameter)Error|\w*Warning")
"""The errors with which one version of a library refuses what another accepts."""
IN_ANY_VERSION = re.compile(
    r"\bshapes?\b|broadcast|dimensions?\b|scalar index|than one element|NoneType|ellipsis"
)
PYTHONS_OWN = re.compile(
    r"KeyError|TypeError: (?!.*(keyword| array|Frame|Series))|OverflowError: (?!Python int)"
    r"|AttributeError: '[a-z_]+' (?!.*is_integer)|ValueError: .*(unpack|math domain|\(\) )"
)
"""What Python says of its own types, as opposed to a compiled library that it has called."""
WITHOUT_AN_ANSWER = {
    Doubt.NEVER_ASKED: "is not in this notebook, which may be from before it was set",
    Doubt.UNPLACED: "has no answer in its place, but other code in the notebook may be one",
}


def send_doubts_to_review(
    result: NotebookResult,
    notebook: AlignedNotebook,
    run: NotebookRun,
    other_files: dict[str, Path],
    previous: Result | None,
) -> None:
    """Only the exercises in doubt lose their scores. `previous` is the student's last result."""
    tests = {item.slot.released.grade_id: item for item in notebook.cells if item.slot}
    before = {(e.notebook, e.cell, e.answer): e for e in (previous.exercises if previous else ())}
    passes = previous.passes(result.name) if previous else {}
    was_guess = previous and previous.version == 1  # It gave 0 for a changed question.
    for exercise in (exercise for exercise in result.exercises if not exercise.manual):
        test, last = tests[exercise.cell], before.get((result.name, exercise.cell, exercise.answer))
        assert test.slot
        outcome = run.outcomes.get(test, CellOutcome())
        passed_here = passes.get(exercise.cell) == answer_digest(exercise.answer)
        if exercise.points == exercise.max_points:
            # Since NumPy 2, nbgrader takes partial credit of such a type for full marks.
            number = NUMPY_NUMBER.fullmatch(outcome.value or "")
            if number and float(number[1]) < exercise.max_points:
                _refer(exercise, f"ends in {number[0]}, which may be its score", run)
            exercise.passed_before = passed_here and not exercise.has_passed
            continue
        if slots := run.better_if_altered.get(test):  # What they saw pass was another test.
            _refer(exercise, f"{ALTERED}: {', '.join(map(name_of, slots))}", run)
            continue
        doubt = notebook.doubts.get(test.slot.answer) if test.slot.answer else None
        is_shown = _shows_a_pass(notebook, exercise.name, test.slot, outcome)
        if test.slot.answer and not exercise.answer:
            cause = WITHOUT_AN_ANSWER.get(doubt) if doubt else None
            cause = cause or _defined_in(other_files, test.slot.answer.functions)
            cause = cause or _for_want(_lack_behind_blank(test.slot.answer, run))
        else:
            # If it was already found wrong, a later change of wording cannot be why.
            is_settled = last and last.points not in (None, last.max_points) and not was_guess
            twins = [(t, each) for each in (run, *run.others) if (t := each.tests().get(test.slot))]
            cause = _for_want(next(filter(None, starmap(_lack_behind, twins)), None))
            cause = cause or _cause(exercise, test, None if is_settled else doubt, is_shown, run)
            for twin, each in twins:  # Code that was cut here ran with their whole versions.
                if each is run or any(item.alters for item in each.outcomes):
                    cause = cause or _worked_there(twin, is_shown, notebook, each)
            cause = cause or (CHANGED if test in run.better_as_fetched else None)
        if exercise.answer:
            exercise.passed_before = passed_here or (is_shown and not outcome.failed_unseen)
        if run.stray and not cause:
            cause = f"failed, but {plain(run.stray)} may be meant in place of a given file"
        if cause := cause or _left_out(test, notebook) or _rival(test.slot, notebook):
            _refer(exercise, cause, run)
        elif exercise.passed_before and is_shown:  # The instructor is to say which check counts.
            exercise.withheld, exercise.points = exercise.points, None
            exercise.review = f"{exercise.name} {CORRECTED}."
    result.review = " ".join(e.review for e in result.exercises if e.review) or None


def _shows_a_pass(notebook: AlignedNotebook, name: str, test: Slot, outcome: CellOutcome) -> bool:
    """Whether the saved notebook passes what failed here. An `assert` does so in silence."""
    if outcome.failure:
        return outcome.failure.exercise in notebook.passed_checks
    if outcome.error and notebook.ran_cleanly(test) and not test.own_check:
        return True
    is_assert = outcome.error and outcome.error.name == "AssertionError"
    return name in notebook.passed_checks and not is_assert


def _refer(exercise: ExerciseResult, cause: str, run: NotebookRun) -> None:
    """The cause may quote the run, so with secrets in that it is for the instructor alone."""
    exercise.points = exercise.fingerprint = exercise.mistake = exercise.advice = None
    exercise.mistakes, exercise.review = [], f"{exercise.name} {cause}."
    exercise.message = f"Needs review: {exercise.name} {UNTOLD if run.has_secrets else cause}."


def _cause(
    exercise: ExerciseResult,
    test: AlignedCell,
    doubt: Doubt | None,
    is_shown: bool,
    run: NotebookRun,
) -> str | None:
    """Why the test or its question may be at fault. `is_shown` says that it passed when saved."""
    assert test.slot
    outcome = run.outcomes[test]
    error = outcome.raised or outcome.error
    if test.slot.solution_fails:
        return UNSOUND
    if doubt is Doubt.CHANGED or (doubt and is_shown and not outcome.failed_unseen):
        return CHANGED
    if error and test.slot.own_check and FILLED_PART.findall(exercise.answer)[1:]:
        return f"may have parts that are right, but it {run.error_in_answer(test) or error}"
    if outcome.complained and not (error or outcome.failure or "stderr" in test.code):
        return "failed only because a library or a module wrote to standard error"
    return None


def _worked_there(
    test: AlignedCell, is_shown: bool, notebook: AlignedNotebook, run: NotebookRun
) -> str | None:
    """A faster computer, another Python or NumPy, or another order of cells can avoid an error."""
    assert test.slot
    outcome, own = run.outcomes[test], [item for item in run.outcomes if item.cell]
    in_test, in_answer = outcome.raised or outcome.error, run.error_in_answer(test)
    undefined = set(UNDEFINED.findall(f"{in_test} {in_answer}"))
    for place, item in enumerate(own):
        error = run.outcomes[item].error
        if error and _may_have_run(item, error, own[place + 1 :], run):
            names, needed = names_in(item.code), needed_by(test.code, (each.code for each in own))
            unparsed = not names.is_python and undefined & may_bind(item.code)
            if names.bound & needed or unparsed or (item.slot and item.slot is test.slot.answer):
                return f"needs a cell that may have worked for the student, but here it {error}"
    is_exam, ran_cleanly = bool(test.slot.own_check), notebook.ran_cleanly(test.slot)
    # Another check works on copies of its own inputs.
    bearing = (o for o in run.outcomes.values() if o is outcome or not (o.success or o.failure))
    if ran_cleanly is not False and any(each.chained for each in bearing):
        return "may work with pandas 2, which assigns through a chain such as df[a][b] = c"
    error = in_answer if in_test and in_test.name == "NameError" else in_test
    if not error or (error is outcome.error and error.name == "AssertionError"):
        return None
    if is_shown and (error.is_stop or not outcome.failed_unseen):
        return f"passed in the saved notebook, but here it {error}"
    # An exam's check tells the student neither a verdict nor a limit, and an `assert` no limit.
    if (error.is_stop and (is_exam or ran_cleanly)) or (is_exam and ran_cleanly):
        return f"may have worked for the student, but here it {error}"
    if ran_cleanly is not False and _is_by_version(error, run):
        return f"may work with another version of Python or a library, but here it {error}"
    return None


def _may_have_run(
    item: AlignedCell, error: Error, below: list[AlignedCell], run: NotebookRun
) -> bool:
    """Whether a student's cell that raises here may not have for them. A saved run settles it."""
    if item.cell and item.cell.ran_cleanly is not None:
        return item.cell.ran_cleanly
    if missing := UNDEFINED.match(error.text):
        return any(missing[1] in names_in(other.code).bound for other in below)
    return _is_by_version(error, run)


def _is_by_version(error: Error, run: NotebookRun) -> bool:
    """Whether another version may not raise it. A refusal is in doubt unless known to be a slip."""
    line = "".join(error.lines[-1:])
    if error.name == "SyntaxError":
        return bool(NEWER_SYNTAX.search(f"{error.text}\n{line}"))
    own = set(run.own_modules).union(*(names_in(c.code).functions for c in run.outcomes))
    subject = re.split(r"[.(']", error.text.removeprefix("module '"))[0]
    is_own = subject in own or line.startswith("raise ")
    if is_own or not REFUSAL.fullmatch(error.name) or IN_ANY_VERSION.search(error.text):
        return False
    return error.in_library or not PYTHONS_OWN.match(f"{error.name}: {error.text}")


def _left_out(test: AlignedCell, notebook: AlignedNotebook) -> str | None:
    """A name that the test needs, and that code cut from a locked cell sets or may change."""
    steps = (names_in(lines_of(test.code, each)) for each in statements(test.code))
    its_own = {name for names in steps for name in names.bound - names.used}
    its_own.difference_update(*(names_in(item.code).used for item in notebook.cells if item.cell))
    for slot, cell in notebook.copies.items():
        if slot.role is Role.LOCKED and slot.is_code and cell.source != slot.released.source:
            code = [item.code for item in notebook.cells]
            cut = left_out(slot, cell, code) - its_own - vars(builtins).keys()
            if cut and (names := cut & needed_by(test.code, code)):
                return f"needs {plain(min(names))[:80]}, from their version of {name_of(slot)}"
    return None


def _rival(test: Slot, notebook: AlignedNotebook) -> str | None:
    """In an exam, no check tells the student that the wrong function is being tested."""
    own = [item.code for item in notebook.cells if item.cell]
    name = test.answer and rival_function(test.answer, notebook.master, own, bool(test.own_check))
    return f"is not passed, but the answer may be {plain(name)[:80]}" if name else None


def _defined_in(files: dict[str, Path], functions: frozenset[str]) -> str | None:
    for place in places_among(files):
        if names_in(place.text).functions & functions:
            return f"has no answer in the notebook, but {place.place} defines one"
    return None


def _for_want(lack: str | None) -> str | None:
    return lack and f"failed, perhaps only because the grader {lack}"


def _lack_behind_blank(answer: Slot, run: NotebookRun) -> str | None:
    """What the grader lacked for a statement that may have defined the missing answer."""
    for item, outcome in run.outcomes.items():
        for name, lack in outcome.unsure.items():
            if name in answer.tested or DEFINES_UNSEEN.search(item.code):
                return lack
    return None


def _lack_behind(test: AlignedCell, run: NotebookRun) -> str | None:
    """What the grader lacked for the test, or for a statement on which that depends."""
    outcome = run.outcomes[test]
    error = outcome.raised or outcome.error
    if outcome.libraries:
        return f"lacks {' and '.join(sorted(outcome.libraries))}"
    if lack := error and lack_behind(error.name, error.text):
        return lack
    unsure = {name: lack for o in run.outcomes.values() for name, lack in o.unsure.items()}
    code = [item.code for item in run.outcomes]
    needed = needed_by(test.code, code) if unsure else set()
    if error and error.name == "NameError":
        needed.add("")
    # An unfinished `model.fit()` binds nothing. But a test that is stopped has a cause of its own.
    for item in takewhile(lambda item: item is not test, run.outcomes):
        above, is_test = run.outcomes[item], item.slot and item.slot.role is Role.TEST
        if above.unrun and "" in above.unsure and not is_test and not (error and error.is_stop):
            objects = needed_by(above.unrun, code) & values_in(code)
            unsure |= dict.fromkeys(objects, above.unsure[""])
    return next((lack for name, lack in unsure.items() if name in needed), None)
